"""`nbgrader export`, with no final score for a submission that still waits for the lecturer."""

import csv
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook
from nbgrader.plugins import ExportPlugin

COLUMNS = [
    *["assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"],
    *["raw_score", "late_submission_penalty", "score", "max_score", "needs_manual_grade"],
]


class ExportMarks(ExportPlugin):
    """nbgrader's own columns, and one that names the exercises to look at."""

    def export(self, gradebook: Gradebook) -> None:
        # A student whose folder holds no notebook is not in the gradebook yet.
        for folder in self._folder("submitted", ".", ".").glob("*/"):
            if folder.is_dir() and not folder.name.startswith("."):
                gradebook.update_or_create_student(folder.name)
        rows = [
            self._row(assignment, student)
            for assignment in gradebook.assignments
            if not self.assignment or assignment.name in map(str, self.assignment)
            for student in gradebook.students
            if not self.student or student.id in map(str, self.student)
        ]
        path = self.to or "grades.csv"
        with open(path, "w", newline="", encoding="utf-8-sig") as file:
            writer = csv.DictWriter(file, COLUMNS)
            writer.writeheader()
            writer.writerows({key: _as_text(entry) for key, entry in row.items()} for row in rows)
        self.log.info("Wrote %s.", path)
        for row in rows:
            if row["needs_manual_grade"]:
                self.log.warning(
                    "No score yet for %(student_id)s in %(assignment)s: %(needs_manual_grade)s", row
                )

    def _row(self, assignment: Any, student: Any) -> dict[str, Any]:
        work = next((s for s in student.submissions if s.assignment is assignment), None)
        grades = [grade for notebook in work.notebooks for grade in notebook.grades] if work else []
        waiting = " ".join(sorted(grade.name for grade in grades if grade.needs_manual_grade))
        handed_in, graded = (
            self._folder(step, student.id, assignment.name).exists()
            for step in ("submitted", "autograded")
        )
        if handed_in and not graded:
            waiting = "handed in, but not autograded"
        raw, penalty = (work.score, work.late_submission_penalty) if work else (0.0, 0.0)
        return {
            "assignment": assignment.name,
            "duedate": assignment.duedate,
            "timestamp": work and work.timestamp,
            "student_id": student.id,
            "last_name": student.last_name,
            "first_name": student.first_name,
            "email": student.email,
            "raw_score": raw,
            "late_submission_penalty": penalty,
            "score": None if waiting else max(0.0, raw - penalty),
            "max_score": assignment.max_score,
            "needs_manual_grade": waiting,
        }

    def _folder(self, step: str, student: str, assignment: str) -> Path:
        course = self.parent.coursedir
        return Path(course.format_path(getattr(course, f"{step}_directory"), student, assignment))


def _as_text(entry: Any) -> Any:
    """Keep a spreadsheet from running a name as a formula."""
    risky = isinstance(entry, str) and entry.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{entry}" if risky else entry
