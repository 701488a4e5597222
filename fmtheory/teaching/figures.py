"""Figures with alt text, and sliders that redraw them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from inspect import signature
from io import BytesIO
from typing import Any

import ipywidgets
import matplotlib as mpl
from cycler import cycler
from IPython.display import Image, display
from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay apart for readers with any kind of colour blindness.
BLUE, ORANGE, GREY = "#0072b2", "#e69f00", "#777777"
STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=[BLUE, ORANGE, "#000000", "#cc79a7", "#56b4e9", GREY]),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": "medium",
    "legend.frameon": False,
    "image.cmap": "cividis",
}
_destination: ContextVar[Callable[[Image], Any]] = ContextVar("destination", default=display)


@contextmanager
def figure(alt: str, columns: int = 1, size: tuple[float, float] | None = None) -> Iterator[Any]:
    """`with figure("What it shows.") as ax:` draws on one set of axes, or on a row of them."""
    with mpl.rc_context(STYLE):
        page = Figure(figsize=size or (6 if columns == 1 else 8, 3.4), layout="constrained")
        yield page.subplots(1, columns)
        png = BytesIO()
        page.savefig(png, dpi=90, facecolor="white", metadata={"Software": None})
    _destination.get()(_Picture(png.getvalue(), alt=alt))


class _Picture(Image):
    def __repr__(self) -> str:
        return f"Figure: {self.alt}"


class _Controls(ipywidgets.VBox):
    def __repr__(self) -> str:
        return "Run this cell to get the sliders."


def slider(draw: Callable[..., None], **choices: Sequence[Any]) -> None:
    """Show the figure that `draw` makes, with a slider over the choices for each named argument.

    The sliders start at `draw`'s default arguments. Both ends of each are drawn once unseen, so
    that running the chapter tests them.
    """

    def picture(values: dict[str, Any]) -> Image:
        pictures: list[Image] = []
        token = _destination.set(pictures.append)
        try:
            draw(**values)
        finally:
            _destination.reset(token)
        return pictures[0]

    start = {name: signature(draw).parameters[name].default for name in choices}
    for name, options in choices.items():
        for end in options[0], options[-1]:
            picture(start | {name: end})
    handle = display(picture(start), display_id=True)
    controls = {
        name: ipywidgets.SelectionSlider(
            options=[(f"{o:g}" if isinstance(o, float) else str(o), o) for o in options],
            value=start[name],
            description=name.replace("_", " "),
            continuous_update=False,
            style={"description_width": "initial"},
            layout={"width": "28em"},
        )
        for name, options in choices.items()
    }

    def redraw(_: Any) -> None:
        handle.update(picture({name: control.value for name, control in controls.items()}))

    for control in controls.values():
        control.observe(redraw, "value")
    display(_Controls(list(controls.values())))
