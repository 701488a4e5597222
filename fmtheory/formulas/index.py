"""Every formula of the workbook, found where it is defined."""

from importlib import import_module
from pkgutil import iter_modules

from fmtheory import formulas
from fmtheory.formulas.formula import Formula


def all_formulas() -> dict[tuple[str, str], Formula]:
    """The formulas by (module, name), in the order of the chapters."""
    found = {
        (module.name, name): value
        for module in iter_modules(formulas.__path__)
        for name, value in vars(import_module(f"{formulas.__name__}.{module.name}")).items()
        if isinstance(value, Formula)
    }
    return dict(sorted(found.items(), key=lambda item: item[1].chapter))
