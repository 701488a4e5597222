"""Mark each test cell, and flag for the lecturer each failure that may not be the student's."""

import re

from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader.preprocessors import SaveAutoGrades
from nbgrader.utils import is_grade, is_locked

from fmtheory.teaching.checking import NotRight
from fmtheory.teaching.grading.run import STOPPED

# A wrong answer, a failed assert in a lecturer's test, and an answer that was never defined.
PLAIN_FAILURES = NotRight.__name__, "AssertionError", "NameError"
# What `check` says, and what a step of the student's own Derivation says.
UNDECIDED = re.compile(r"^Not decided\.|\bUndecided\.")


class SaveMarks(SaveAutoGrades):
    """A flagged exercise gets no score, and nbgrader's "needs manual grade"."""

    def preprocess(self, nb: NotebookNode, resources: dict) -> tuple[NotebookNode, dict]:
        self.doubts = _doubts(nb.cells)
        return super().preprocess(nb, resources)

    def preprocess_cell(
        self, cell: NotebookNode, resources: dict, cell_index: int
    ) -> tuple[NotebookNode, dict]:
        if is_grade(cell) and cell.cell_type == "code":
            cell.outputs = [_tidy(output) for output in cell.outputs]
        super().preprocess_cell(cell, resources, cell_index)
        if doubt := self.doubts.get(cell_index):
            name, student = cell.metadata.nbgrader.grade_id, self.student_id
            grade = self.gradebook.find_grade(name, self.notebook_id, self.assignment_id, student)
            grade.auto_score, grade.needs_manual_grade = None, True
            self.gradebook.db.commit()
            cell.outputs.append(new_output("stream", text=f"Left to the lecturer: {doubt}.\n"))
            self.log.warning("Needs a manual grade: %s, %s (%s).", student, name, doubt)
        return cell, resources


def _doubts(cells: list[NotebookNode]) -> dict[int, str]:
    """The places of the failed tests that a person should look at, each with the reason."""
    doubts, broken_setup = {}, False
    errors: list[NotebookNode] = []  # since the test before
    for place, cell in enumerate(cells):
        own = [output for output in cell.get("outputs", []) if output.output_type == "error"]
        errors += own
        if not is_grade(cell):
            broken_setup |= bool(own) and is_locked(cell)
            continue
        if own:
            reasons = {
                "the prover could not decide": any(UNDECIDED.search(e.evalue) for e in errors),
                "a setup cell failed": broken_setup,
                "a cell did not finish": any(error.ename == STOPPED for error in errors),
                "its test cell was missing": cell.metadata.get("put_back"),
                "the test itself failed": own[0].ename not in PLAIN_FAILURES,
            }
            doubts[place] = next((reason for reason, holds in reasons.items() if holds), "")
        errors = []
    return doubts


def _tidy(output: NotebookNode) -> NotebookNode:
    if output.output_type == "error":  # A traceback would quote hidden tests in the feedback.
        output.traceback = [f"{output.ename}: {output.evalue}"]
    elif output.output_type == "stream":  # nbgrader gives 0 for a mere warning on stderr.
        output.name = "stdout"
    elif output.output_type == "execute_result" and "text/markdown" in output.data:
        return new_output("display_data", output.data)  # It reads a result as partial credit.
    return output
