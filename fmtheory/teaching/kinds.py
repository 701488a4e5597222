"""The three kinds of exercise: a derivation, a function and a value."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from inspect import signature
from typing import Any, Literal

import numpy as np

from fmtheory.notation.names import markdown_text
from fmtheory.notation.tree import Node, NotationError, as_node, common_shape
from fmtheory.proof import Derivation, Verdict, free_of, prove
from fmtheory.teaching.goals import Goal, worked_out
from fmtheory.teaching.results import SLIPS, agree, brief, diagnose


@dataclass(frozen=True, repr=False)
class Feedback:
    """What `check` says. Only a right answer is true."""

    status: Literal["right", "wrong", "undecided", "unanswered"]
    why: str = ""
    verdict: Verdict | None = None

    def __bool__(self) -> bool:
        return self.status == "right"

    def _words(self, markdown: bool) -> str:
        opening = {"right": "Right.", "wrong": "Not yet.", "undecided": "Not decided."}.get(
            self.status, "Not answered yet."
        )
        parts = [f"**{opening}**", markdown_text(self.why)] if markdown else [opening, self.why]
        if self.verdict is not None:
            parts.append(self.verdict.sentence(markdown))
        return " ".join(filter(None, parts))

    def __repr__(self) -> str:
        return self._words(markdown=False)

    def _repr_markdown_(self) -> str:
        return self._words(markdown=True)


UNANSWERED = Feedback("unanswered", "Replace the three dots, and run this cell again.")


class Derive:
    """The answer is an expression that is proved equal to `target` and that meets every goal.

    With `wrt`, it may differ from the target by terms that are free of that variable.
    """

    def __init__(
        self, target: Node, *goals: Goal, given: Iterable[Any] = (), wrt: Any = None
    ) -> None:
        self.target, self.goals, self.given, self.wrt = target, goals, list(given), wrt

    def judge(self, answer: Any) -> Feedback:
        try:
            answer = as_node(answer.result if isinstance(answer, Derivation) else answer)
            common_shape("equate", self.target, answer)
        except NotationError as slip:
            return Feedback("wrong", str(slip))
        if answer == self.target:
            return Feedback(
                "wrong", "That is the question itself. Rewrite it as the exercise asks."
            )
        verdict = self._verdict(answer, [])  # so that a right answer lists no idle condition
        if self.given and not verdict:
            verdict = self._verdict(answer, self.given)
        sides = "Take the question as the left side of an equation, and your answer as the right."
        if self.wrt is not None:
            sides = (
                "The question less your answer should be constant. The left side is that "
                "difference, and the right side is the same with the primed value put in."
            )
        if verdict.status == "refuted":
            for factor, remark in SLIPS.items():
                if self._verdict(answer / factor, self.given):
                    return Feedback("wrong", f"{remark} {sides}", verdict)
            return Feedback("wrong", sides, verdict)
        for goal in (worked_out, *self.goals):
            if complaint := goal(answer):
                equal = "Your expression is correct, but not yet" if verdict else "That is not"
                return Feedback("wrong", f"{equal} in the form asked for. {complaint}")
        if not verdict:
            return Feedback("undecided", str(verdict.reason))
        return Feedback("right", verdict=verdict)

    def _verdict(self, answer: Node, given: list[Any]) -> Verdict:
        if self.wrt is None:
            return prove(self.target, answer, given=given)
        return free_of(self.target - answer, self.wrt, given)


class Code:
    """The answer is a function that agrees with `expected` on seeded inputs.

    `inputs` makes a tuple of arguments from a numpy Generator.
    """

    def __init__(
        self, expected: Callable[..., Any], inputs: Callable[[np.random.Generator], tuple]
    ) -> None:
        self.expected, self.inputs = expected, inputs

    def judge(self, answer: Any) -> Feedback:
        if not callable(answer):
            return Feedback("wrong", "Pass the function itself, without calling it.")
        for seed in range(5):
            # Each call gets arguments of its own, in case a function changes them.
            ours, theirs, shown = (self.inputs(np.random.default_rng(seed)) for _ in range(3))
            names = signature(answer).parameters
            arguments = ", ".join(f"{n} = {brief(a)}" for n, a in zip(names, shown, strict=False))
            arguments = arguments if len(arguments) < 120 else "random inputs"
            called = f"Called with {arguments}, your function"
            try:
                got = answer(*theirs)
            except Exception as error:
                return Feedback("wrong", f"{called} raised {type(error).__name__}: {error}")
            if got is None or got is ...:
                return Feedback("unanswered", "Your function returns nothing so far.")
            if not agree(got, wanted := self.expected(*ours), 1e-7):
                gave = f"{called} gave {brief(got)}, not {brief(wanted)}."
                return Feedback("wrong", f"{diagnose(got, wanted)} {gave}".strip())
        return Feedback("right", "Checked on five sets of random inputs.")


class Value:
    """The answer is a number, or several. `slips` maps a likely wrong answer to what it shows."""

    def __init__(
        self, expected: Any, slips: Mapping[Any, str] | None = None, tolerance: float = 1e-3
    ) -> None:
        self.expected, self.slips, self.tolerance = expected, slips or {}, tolerance

    def judge(self, answer: Any) -> Feedback:
        if agree(answer, self.expected, self.tolerance):
            return Feedback("right")
        why = (why for slip, why in self.slips.items() if agree(answer, slip, self.tolerance))
        count = np.size(self.expected)
        form = "one number" if count == 1 else f"{count} numbers"
        return Feedback(
            "wrong", next(why, f"The answer is {form}, but not {brief(answer)}. Try the hint.")
        )
