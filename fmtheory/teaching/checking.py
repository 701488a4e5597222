"""`check`: is this answer right, and if not, why not?"""

from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from fmtheory.teaching import exercises
from fmtheory.teaching.kinds import UNANSWERED, Code, Derive, Feedback, Value

Exercise = Derive | Code | Value


class NotRight(AssertionError):
    """Raised by a strict check. Its `feedback` has the status and the reason."""

    def __init__(self, feedback: Feedback) -> None:
        super().__init__(str(feedback))
        self.feedback = feedback

    def _render_traceback_(self) -> list[str]:
        """Jupyter shows the message alone."""
        return [f"NotRight: {self}"]


def all_exercises() -> dict[str, Exercise]:
    """The workbook's exercises by number, such as "3.1"."""
    modules = (f"{exercises.__name__}.{module.name}" for module in iter_modules(exercises.__path__))
    return {number: e for name in modules for number, e in import_module(name).EXERCISES.items()}


def check(exercise: str | Exercise, answer: Any, strict: bool = False) -> Feedback:
    """Judge an answer to one of the workbook's exercises, or to one of your own.

    With `strict`, anything but a right answer raises NotRight.
    """
    if not isinstance(exercise, Exercise):
        known = all_exercises()
        if exercise not in known:
            raise ValueError(f'There is no exercise {exercise!r}. Give its number as text: "3.1".')
        exercise = known[exercise]
    feedback = UNANSWERED if answer is ... or answer is None else exercise.judge(answer)
    if strict and not feedback:
        raise NotRight(feedback)
    return feedback
