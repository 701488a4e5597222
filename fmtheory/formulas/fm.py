"""The factorization machine: equations (1) to (4), and the fast form."""

from fmtheory.formulas.fm_symbols import W, i, j, t, v, w, w0, x
from fmtheory.formulas.formula import Formula
from fmtheory.notation import define, dot, half, sum_over

linear = w0 + sum_over(i, w[i] * x[i])
weighted_pairs = sum_over(i, j > i, W[i, j] * x[i] * x[j])
pairs = sum_over(i, j > i, dot(v[i], v[j]) * x[i] * x[j])
pairs_by_factor = sum_over(i, j > i, t, v[i, t] * v[j, t] * x[i] * x[j])
fast_pairs = half * sum_over(
    t, sum_over(i, v[i, t] * x[i]) ** 2 - sum_over(i, v[i, t] ** 2 * x[i] ** 2)
)

y_linear = define("y", linear)
y_pairwise = define("y", linear + weighted_pairs)
y = define("y", linear + pairs)

LINEAR = Formula.defining("Linear model", y_linear, 1, number="1", reference="fm.linear")
PAIRWISE = Formula.defining("Pairwise model", y_pairwise, 1, number="2", reference="fm.pairwise")
FACTORIZED = Formula.defining(
    "Factorization machine",
    y,
    2,
    number="3",
    reference="fm.slow_interaction",
    misprint="Taken to be the same model as (2). With few factors it is a narrower one.",
)
BY_FACTOR = Formula(
    "Factorization machine, factor by factor",
    y,
    linear + pairs_by_factor,
    "proved",
    2,
    number="4",
    reference="fm.predict",
)
CROSS_TERM = Formula(
    "Cross-term identity",
    pairs,
    fast_pairs,
    "proved",
    3,
    reference="fm.interaction",
    misprint="xᵢ in place of xᵢ² in the last sum, which no test on 0/1 data can see.",
)
FAST_FORM = Formula(
    "Factorization machine, fast form", y, linear + fast_pairs, "proved", 3, reference="fm.predict"
)
