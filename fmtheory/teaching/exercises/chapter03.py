"""The cross-term identity."""

from numpy.random import Generator

from fmtheory.formulas.fm_symbols import i, j, n, v, x
from fmtheory.notation import dot, norm2, sum_over
from fmtheory.reference import fm
from fmtheory.teaching.goals import nested_sums
from fmtheory.teaching.kinds import Code, Derive, Value


def _sparse_row(rng: Generator) -> tuple:
    return rng.permutation(6)[:3], rng.integers(2, 9, 3) / 2, rng.integers(-4, 5, (6, 2)) / 2


EXERCISES = {
    "3.1": Value(
        -8,
        {
            -16: "The square holds every pair twice. Is the ½ missing?",
            -3: "The second sum needs xᵢ², not xᵢ.",
        },
    ),
    "3.2": Derive(sum_over(i, j != i, dot(v[i], v[j]) * x[i] * x[j]), nested_sums(n, at_most=1)),
    "3.3": Derive(sum_over(i, j > i, norm2(v[i] - v[j])), nested_sums(n, at_most=1)),
    "3.4": Code(
        lambda columns, values, V: fm.slow_interaction(values[None], V[columns])[0], _sparse_row
    ),
}
