"""The chapters as data, for the tests beside this file."""

from pathlib import Path

import nbformat

ROOT = Path(__file__).parents[2]
CHAPTERS = {
    int(path.name[:2]): nbformat.read(path, as_version=4)
    for path in sorted((ROOT / "notebooks").glob("*.ipynb"))
}


def path_of(number):
    return next((ROOT / "notebooks").glob(f"{number:02}_*.ipynb"))


def code_cells(number):
    return [cell for cell in CHAPTERS[number].cells if cell.cell_type == "code"]


def tagged(number, tag):
    return [cell for cell in CHAPTERS[number].cells if tag in cell.metadata.get("tags", [])]
