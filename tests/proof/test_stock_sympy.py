"""`prove` and `diff` on stock sympy, above all where sympy itself is silently wrong."""

import pytest
import sympy
from sympy import Eq, IndexedBase, KroneckerDelta, Rational, Sum, exp, log

from fmtheory import Derivation, diff, prove
from fmtheory.notation import NotationError

i, j, l, m, t, f, n, k = sympy.symbols("i j l m t f n k", integer=True)
x, w, v, W = map(IndexedBase, "xwvW")
a, p = sympy.Symbol("a"), sympy.Symbol("p", positive=True)
pairs = Sum(v[i, t] * v[j, t] * x[i] * x[j], (t, 1, k), (j, i + 1, n), (i, 1, n))
fast = 0.5 * Sum(
    Sum(v[i, t] * x[i], (i, 1, n)) ** 2 - Sum((v[i, t] * x[i]) ** 2, (i, 1, n)), (t, 1, k)
)
total = Sum(x[i], (i, 1, n))


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (pairs, fast),
        (
            Sum(x[i] * x[j], (j, i + 1, n), (i, 1, n - 1)),
            Sum(x[i] * x[j], (j, 1, i - 1), (i, 2, n)),
        ),
        (Sum(x[j], (j, i, n), (i, 1, n)), Sum(i * x[i], (i, 1, n))),
        (Sum(KroneckerDelta(i, l) * x[i], (i, 1, n)), x[l]),
        (Sum(x[i] * Sum(x[i], (i, 1, n)), (i, 1, n)), total**2),
        (Sum(x[l], (l, 1, n)) + x[l], total + x[l]),
        (Sum(x[i], (i, 1, 3)), x[1] + x[2] + x[3]),
        (w[0] + Sum(w[i], (i, 1, n)) - w[0] / 2, Sum(w[i] + w[0] / (2 * n), (i, 1, n))),
        (sympy.Derivative(total**2, x[l], 2), 2),
        (exp(-a) / (1 + exp(-a)), 1 / (1 + exp(a))),
        (log(sympy.sqrt(2 * sympy.pi * p) * sympy.E), 1 + log(2 * sympy.pi) / 2 + log(p) / 2),
        (Sum(x[i], (i, 1, n)) * Rational(1, 3), total * (1 / 3)),
    ],
)
def test_true_identities(left, right):
    assert prove(left, right, free={l: n}).status == "proved"
    assert prove(left, 2 * right, free={l: n}).status == "refuted"


def test_two_dummies_of_one_name_are_two_indices():
    first, second = sympy.Dummy("q"), sympy.Dummy("q")
    assert prove(Sum(x[first] * x[second], (first, 1, n), (second, 1, n)), total**2)


def test_symmetry_must_be_declared():
    upper, lower = (Sum(W[i, j], limit, (i, 1, n)) for limit in [(j, i + 1, n), (j, 1, i - 1)])
    assert prove(upper, lower, symmetric=[W])
    assert prove(upper, lower).counterexample.sizes == {"n": 2}


def test_the_two_axes_of_a_symmetric_array_have_one_size():
    column = Sum(W[i, 1], (i, 1, n))
    assert prove(column, column + W[1, 2] - W[2, 1], symmetric=[W])
    assert prove(Sum(W[t, l, 1], (t, 1, k)), Sum(W[t, 1, l], (t, 1, k)), {l: n}, symmetric=[W])


def test_minus_signs_and_denominators_are_shown_as_such():
    assert repr(Derivation(-a * p)).splitlines()[0] == "- a p"
    assert repr(Derivation(1 / a)).splitlines()[0] == "1/a"


def test_a_huge_expression_is_refused_before_it_is_read():
    with pytest.raises(NotationError, match="There are over 20000 symbols"):
        Derivation(sympy.Add(*[a] * 20_000, evaluate=False))


def test_givens_and_conditions():
    verdict = prove(Sum(x[i] - a, (i, 1, n)), 0, given=[Eq(a, total / n), Eq(a, a)])
    assert verdict
    assert str(verdict.conditions[-1]) == "n != 0"


@pytest.mark.parametrize(
    ("left", "hint"),
    [
        (x[m], "free={m: n}"),
        (total + i, "free={i: n}"),
        (x[l] * Sum(x[l], (l, 1, n)), "Rename the summed one"),
        (Sum(x[i] * x[j], (i, 1, n), (j, i + 1, n)), "innermost first"),
        (Sum(x[i] * w[j], (i, 1, n), (j, 1, i)), "innermost first"),
        (Sum(x[n], (n, 1, n)), "Rename"),
        (total + Sum(x[t], (t, 1, k)), "two shapes"),
        (total + Sum(x[i, i], (i, 1, n)), "two shapes"),
        (Sum(IndexedBase("z", shape=(k,))[i], (i, 1, n)), "two shapes"),
        (Sum(x[i], (i, 0, n - 1)), "Start at 1"),
        (Sum(x[i], (i, 0, n)), "Start at 1"),
        (w, "IndexedBase is out of reach"),
        (Sum(x[j], (j, i + 1, n - 1), (i, 1, n)), "Start at 1"),
        (Sum(x[i], (i, 1, n + k)), "Use one symbol"),
        (Sum(x[i + 1], (i, 1, n)), "plain index"),
        (sympy.sin(a), "sin is out of reach"),
        (a / (total - total), "identically zero"),
        (a + sympy.Symbol("a", real=True), "Two different symbols"),
        (sympy.Symbol("q", negative=True), "assumptions"),
        (sympy.Symbol("q", commutative=False), "assumptions"),
        (sympy.Symbol("q", nonnegative=True), "nonnegative"),
        (0.1 * 3 * a, "not an exact number"),
    ],
)
def test_slips_are_undecided_with_a_hint(left, hint):
    verdict = prove(left, 1, free={l: n})
    assert verdict.status == "undecided"
    assert hint in verdict.reason


def test_diff_never_captures():
    assert diff(Sum(w[i] * x[i], (i, 1, n)), w[i]) == x[i]
    slope = x[i] * Sum(v[j, t] * x[j], (j, 1, n)) - v[i, t] * x[i] ** 2
    for form in pairs, fast:
        assert prove(diff(form, v[i, t]), slope, free={i: n, t: k})


def unrolled(expression):
    expression = expression.subs(n, 3)
    while expression.has(Sum):
        expression = expression.replace(
            lambda e: (
                isinstance(e, Sum) and e.limits[-1][1].is_Integer and e.limits[-1][2].is_Integer
            ),
            lambda e: sum(
                (Sum(e.function, *e.limits[:-1]) if e.limits[:-1] else e.function).subs(
                    e.limits[-1][0], r
                )
                for r in range(e.limits[-1][1], e.limits[-1][2] + 1)
            ),
        )
    return expression


@pytest.mark.parametrize(
    "expression",
    [
        Sum(x[i] ** 3 * x[j], (j, 1, i - 1), (i, 1, n)) * sympy.pi,
        Sum(x[i] * w[j] * x[j], (j, i, n), (i, 1, n)) / n,
        Sum(x[j] * x[i] ** 2 * KroneckerDelta(i, j), (j, 1, i), (i, 1, n)),
        log(Sum(exp(a * x[i]), (i, 1, n))) + w[0] / total + sympy.sqrt(total),
    ],
)
def test_diff_agrees_with_sympy_on_sums_written_out(expression):
    numbers = {x[1]: 2, x[2]: 3, x[3]: 7, w[0]: 5, w[1]: -1, w[2]: 4, w[3]: 9, a: Rational(1, 3)}
    ours = unrolled(diff(expression, x[l]).subs(l, 2)).subs(numbers)
    assert float(ours) == pytest.approx(float(unrolled(expression).diff(x[2]).subs(numbers)))


def test_diff_by_a_symmetric_entry_and_by_a_symbol():
    form = Sum(W[i, j] * x[i] * x[j], (j, 1, n), (i, 1, n))
    assert diff(form, W[l, m]) == x[l] * x[m]
    slope = diff(form, W[l, m], symmetric=[W])
    assert sympy.expand(slope - (2 - KroneckerDelta(l, m)) * x[l] * x[m]) == 0
    assert diff(a**2 * total, a) == 2 * a * total
    assert diff(total, a) == 0
    with pytest.raises(NotationError, match="not a variable"):
        diff(total, 2 * a)


def test_a_derivation_takes_sympy():
    chain = Derivation(pairs + a).step(fast + a, "the identity").drop_constants(fast, "", wrt=v)
    assert chain.result == fast
    assert "Every step is proved for all" in repr(chain)
