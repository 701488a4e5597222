import numpy as np
import pytest

from fmtheory import Derivation
from fmtheory.formulas.fm import fast_pairs, pairs
from fmtheory.formulas.fm_symbols import W, i, l, n, v, w, w0, x
from fmtheory.notation import Eq, Scalar, define, half, log, logdet, norm2, partial, sum_over
from fmtheory.teaching import Code, Derive, Value, check, goals
from fmtheory.teaching.checking import NotRight

FAST = Derive(pairs, goals.nested_sums(n, at_most=1))
DOUBLE = Code(lambda a: (2 * a, a.sum()), lambda rng: (rng.normal(size=3),))
p = Scalar("p", positive=True)
SCALED = Derive(logdet(p * W))


@pytest.mark.parametrize(
    ("exercise", "answer", "status", "words"),
    [
        (FAST, fast_pairs, "right", "Proved for all n and k"),
        (FAST, 0.5 * (norm2(v.T @ x) - sum_over(i, norm2(x[i] * v[i]))), "right", "Proved"),
        (FAST, Derivation(pairs).step(fast_pairs, "why"), "right", "Proved"),
        (FAST, ..., "unanswered", "three dots"),
        (FAST, pairs, "wrong", "the question itself"),
        (
            FAST,
            define("s", pairs + 0),
            "wrong",
            "correct, but not yet in the form asked for. It nests 2",
        ),
        (FAST, half * (x.T @ (v @ v.T) @ x - sum_over(i, norm2(x[i] * v[i]))), "wrong", "nests 2"),
        (FAST, 2 * fast_pairs, "wrong", "Refuted: at n = 2"),
        (FAST, fast_pairs / 2, "wrong", "It needs doubling."),
        (FAST, x, "wrong", "Cannot equate"),
        (FAST, "half of it", "wrong", "not str"),
        (
            Derive(partial(norm2(x), x[l])),
            2 * partial(norm2(x) / 2, x[l]),
            "wrong",
            "Work the derivative",
        ),
        (
            Derive(sum_over(i, 1), goals.nested_sums(n, 0)),
            sum_over(l, 1),
            "wrong",
            "still has a sum",
        ),
        (Derive(w0 + 1, goals.without(w)), w0 + 1 + 0 * w[l], "wrong", "without w"),
        (Derive(w0**2, given=[Eq(w0**2, w0)]), w0, "right", "provided that"),
        (Derive((w0 + p) ** 2, wrt=w0), w0**2 + 2 * w0 * p, "right", "Proved"),
        (Derive((w0 + p) ** 2, wrt=w0), w0**2, "wrong", "should be constant"),
        (SCALED, n * log(p) + logdet(W), "undecided", "determinants"),
        (DOUBLE, lambda a: [a + a, sum(a)], "right", "five sets"),
        (DOUBLE, lambda a: None, "unanswered", "returns nothing"),
        (DOUBLE, lambda a: (a, a.sum()), "wrong", "your function gave"),
        (DOUBLE, lambda a: (2 * a[None], a.sum()), "wrong", "of shape (1, 3)"),
        (DOUBLE, lambda a: (2 * a, np.nan), "wrong", "nan"),
        (DOUBLE, lambda a: 2 * a, "wrong", "your function gave"),
        (DOUBLE, lambda a: (a.__imul__(0), 0.0), "wrong", "your function gave"),
        (DOUBLE, lambda a: (2 * a, -a.sum()), "wrong", "Result 2 of 2 differs. The sign is"),
        (DOUBLE, lambda a: (a[7], 0), "wrong", "raised IndexError"),
        (DOUBLE, 3, "wrong", "without calling it"),
        (Value(2 / 3), 0.667, "right", "Right."),
        (Value(2 / 3), 0.66, "wrong", "not 0.66"),
        (Value(100_000), 100_001, "wrong", "one number"),
        (Value((1, 2)), np.array([1, 2]), "right", "Right."),
        (Value(3, {4: "One too many."}), 4, "wrong", "One too many."),
        (Value(3), "three", "wrong", "not three"),
    ],
)
def test_feedback(exercise, answer, status, words):
    feedback = check(exercise, answer)
    assert (feedback.status, bool(feedback)) == (status, status == "right")
    assert words in repr(feedback)


def test_a_strict_check_raises_unless_the_answer_is_right():
    assert check(FAST, fast_pairs, strict=True)
    for exercise, answer in (FAST, ...), (FAST, pairs), (SCALED, n * log(p) + logdet(W)):
        with pytest.raises(NotRight) as caught:
            check(exercise, answer, strict=True)
        assert caught.value.feedback == check(exercise, answer)


def test_an_unknown_exercise_is_named():
    with pytest.raises(ValueError, match="no exercise 3.1"):
        check(3.1, 0)


def test_an_answer_stays_text_in_the_feedback():
    page = check(Value(3), "<b>$x$</b>")._repr_markdown_()
    assert "<b>" not in page
    assert "$x$" not in page
