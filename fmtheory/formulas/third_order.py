"""The third-order term of a factorization machine: a sum over triples, and its fast form."""

from fmtheory.formulas.fm_symbols import i, j, l, t, v, x
from fmtheory.formulas.formula import Formula
from fmtheory.notation import define, frac, sum_over

triples = sum_over(i, j > i, l > j, t, v[i, t] * v[j, t] * v[l, t] * x[i] * x[j] * x[l])

# The power sums of factor t. Each takes one pass over the features.
A = define("A", sum_over(i, v[i, t] * x[i]), latex="A")
B = define("B", sum_over(i, v[i, t] ** 2 * x[i] ** 2), latex="B")
C = define("C", sum_over(i, v[i, t] ** 3 * x[i] ** 3), latex="C")

THIRD_ORDER = Formula(
    "Third-order term, fast form",
    triples,
    frac(1, 6) * sum_over(t, A**3 - 3 * A * B + 2 * C),
    "proved",
    10,
    misprint="A sixth of the cube less its diagonal, which leaves in the terms with two equal "
    "indices.",
)
