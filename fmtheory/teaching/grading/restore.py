"""Give a submission back the cells and the metadata that it was handed out with."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import NbGraderPreprocessor
from nbgrader.utils import is_grade, is_locked


class RestoreCells(NbGraderPreprocessor):
    """Some editors strip the metadata by which nbgrader knows its cells, and students delete cells.

    A lost test goes at the end, and any other lost read-only code at the start.
    """

    def preprocess(self, nb: NotebookNode, resources: dict) -> tuple[NotebookNode, dict]:
        course, names = CourseDirectory(config=self.config), resources["nbgrader"]
        folder = Path(course.format_path(course.release_directory, ".", names["assignment"]))
        released = nbformat.read(folder / f"{names['notebook']}.ipynb", as_version=4)

        unknown, first, last = list(nb.cells), [], []
        for original in filter(_name, released.cells):
            if cell := _find(original, unknown):
                unknown = [other for other in unknown if other is not cell]
                cell.metadata = original.metadata
            elif is_grade(original):
                original.metadata["put_back"] = True
                last.append(original)
            elif is_locked(original) and original.cell_type == "code":
                first.append(original)
        for cell in unknown:
            cell.metadata.pop("nbgrader", None)
        nb.cells = first + nb.cells + last
        return nbformat.v4.upgrade(nb), resources


def _name(cell: NotebookNode) -> str | None:
    return cell.metadata.get("nbgrader", {}).get("grade_id")


def _find(original: NotebookNode, cells: list[NotebookNode]) -> NotebookNode | None:
    """The last cell with the original's name, or else its id, or else its text."""
    for key in _name, lambda cell: cell.get("id"), lambda cell: cell.source.strip():
        if same := [cell for cell in cells if key(original) and key(cell) == key(original)]:
            return same[-1]
    return None
