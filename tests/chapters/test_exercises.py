"""Every worked solution is right, and every typical wrong answer is told so."""

import re
import tomllib
from pathlib import Path

import pytest

from fmtheory.teaching import Code, Derive, check
from fmtheory.teaching.checking import all_exercises
from tests.chapters.pages import CHAPTERS, tagged

EXERCISES = all_exercises()


def on_page(chapter):
    """Each exercise's number, with its blank cell and its solution cell."""
    pairs = zip(tagged(chapter, "answer"), tagged(chapter, "solution"), strict=True)
    return {re.search(r'check\("(.+?)"', a.source)[1]: (a.source, s.source) for a, s in pairs}


def feedback(number, answer):
    chapter, names = int(number.split(".")[0]), {}
    setup, blank = tagged(chapter, "setup")[0].source, on_page(chapter)[number][0]
    exec(f"{setup}\n{answer}\nfeedback = {blank.splitlines()[-1]}", names)
    return names["feedback"]


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_a_chapter_has_three_to_five_exercises_with_a_derivation_and_some_code(chapter):
    numbers = [number for number in EXERCISES if number.startswith(f"{chapter}.")]
    assert list(on_page(chapter)) == numbers
    assert 3 <= len(numbers) <= 5
    assert {Code, Derive} <= {type(EXERCISES[number]) for number in numbers}
    for cell in tagged(chapter, "answer"):
        assert cell.outputs[-1].data["text/plain"].startswith("Not answered yet")


@pytest.mark.parametrize("number", EXERCISES)
def test_the_solution_is_right_and_the_usual_slip_is_wrong(number):
    chapter = int(number.split(".")[0])
    solution = on_page(chapter)[number][1]
    assert re.findall("<summary>(.*?)</summary>", solution) == ["Hint", "Solution"]
    (code,) = re.findall(r"```python\n(.*?)```", solution, re.DOTALL)
    assert feedback(number, code).status == "right"
    slips = (Path(__file__).parent / "wrong_answers" / f"{chapter:02}.toml").read_text("utf-8")
    assert feedback(number, tomllib.loads(slips)[number]).status == "wrong"


@pytest.mark.parametrize("number", [n for n, e in EXERCISES.items() if isinstance(e, Derive)])
def test_a_disguised_copy_of_the_question_earns_nothing(number):
    assert check(number, 1 * EXERCISES[number].target).status == "wrong"
