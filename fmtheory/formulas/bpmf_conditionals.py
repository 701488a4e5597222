"""The conditionals of BPMF. Each says: the log joint is this log density plus a constant."""

from fmtheory.formulas.bpmf import joint, log_normal_wishart
from fmtheory.formulas.bpmf_symbols import (
    W0,
    Lambda_U,
    Lambda_V,
    a0,
    b0,
    beta0,
    lambda_b,
    lambda_c,
    mu0,
    nu0,
)
from fmtheory.formulas.densities import determinant_rule, log_gamma, log_normal
from fmtheory.formulas.formula import Formula
from fmtheory.formulas.mf_symbols import M, N, O, R, b, c, i, j, mu_U, mu_V, tau, u, v
from fmtheory.notation import at, define, half, inverse, sum_over
from fmtheory.notation.tree import Entry, Index, Named, Node, Relation


def plus_constant(total: Node, density: Node, fixed: dict[Entry, Node | int]) -> Node:
    """density + const, where const is total − density with some unknowns fixed at any values.

    That equals `total` exactly when their difference does not depend on those unknowns.
    """
    difference = total - density
    for unknown, value in fixed.items():
        difference = at(difference, unknown, value)
    return density + define("const", difference, latex=r"\text{const}")


def _conditional(
    title: str,
    density: Node,
    fixed: dict,
    reference: str,
    misprint: str = "",
    given: tuple[Relation, ...] = (),
) -> Formula:
    right = plus_constant(joint, density, fixed)
    return Formula(
        f"Conditional of {title}",
        joint,
        right,
        "proved",
        7,
        reference=reference,
        misprint=misprint,
        given=given,
    )


# The biases: E is what a rating leaves for the user's bias to explain, and F for the item's.
E = define("E", R[i, j] - c[j] - u[i].T @ v[j], i, j, latex="r^{(b)}_{#1#2}")
p = define("p", lambda_b + tau * sum_over(j, O[i, j]))
b_hat = define("bhat", tau / p * sum_over(j, O[i, j] * E), latex=r"\hat{b}")
F = define("F", R[i, j] - b[i] - u[i].T @ v[j], i, j, latex="r^{(c)}_{#1#2}")
q = define("q", lambda_c + tau * sum_over(i, O[i, j]))
c_hat = define("chat", tau / q * sum_over(i, O[i, j] * F), latex=r"\hat{c}")

# The factors: r is the rating less both biases.
r = define("r", R[i, j] - b[i] - c[j], i, j)
P = define("P", Lambda_U + tau * sum_over(j, O[i, j] * v[j] @ v[j].T))
h = define("h", Lambda_U @ mu_U + tau * sum_over(j, O[i, j] * r * v[j]))
u_hat = define("uhat", inverse(P) @ h, latex=r"\hat{\mathbf{u}}")
Q = define("Q", Lambda_V + tau * sum_over(i, O[i, j] * u[i] @ u[i].T))
g = define("g", Lambda_V @ mu_V + tau * sum_over(i, O[i, j] * r * u[i]))
v_hat = define("vhat", inverse(Q) @ g, latex=r"\hat{\mathbf{v}}")

# The scalar precisions.
e = define("e", R[i, j] - b[i] - c[j] - u[i].T @ v[j], i, j)
a_tau = define("a_tau", a0 + half * sum_over(i, j, O[i, j]))
b_tau = define("b_tau", b0 + half * sum_over(i, j, O[i, j] * e**2))


def _normal_wishart(factors: Entry, row: Index) -> tuple[Named, ...]:
    """The mean and the scatter of the rows, then μ*, β*, W*⁻¹, W* and ν*."""
    count = row.size
    bar = rf"\bar{{\mathbf{{{factors.name}}}}}"
    mean = define("mean", 1 / count * sum_over(row, factors[row]), latex=bar)
    scatter = define("S", sum_over(row, (factors[row] - mean) @ (factors[row] - mean).T))
    beta, nu = define("beta*", beta0 + count), define("nu*", nu0 + count)
    mu = define("mu*", (beta0 * mu0 + count * mean) / beta)
    shift = beta0 * count / beta * (mean - mu0) @ (mean - mu0).T
    W_inverse = define("Winv", inverse(W0) + scatter + shift, latex=r"{\mathbf{W}^{\ast}}^{-1}")
    return mean, scatter, mu, beta, W_inverse, define("W*", inverse(W_inverse)), nu


u_bar, S, mu_star, beta_star, W_star_inverse, W_star, nu_star = _normal_wishart(u, i)
_, _, _mu, _beta, _, _W, _nu = _normal_wishart(v, j)

USER_BIAS = _conditional(
    "a user's bias", log_normal(b[i], b_hat, p), {b[i]: 0}, "bpmf.bias_conditional"
)
ITEM_BIAS = _conditional(
    "an item's bias", log_normal(c[j], c_hat, q), {c[j]: 0}, "bpmf.bias_conditional"
)
USER_FACTORS = _conditional(
    "a user's factors",
    log_normal(u[i], u_hat, P),
    {u[i]: 0},
    "bpmf.factor_conditional",
    "The mask left out, so that blanks count as ratings of 0.",
)
ITEM_FACTORS = _conditional(
    "an item's factors", log_normal(v[j], v_hat, Q), {v[j]: 0}, "bpmf.factor_conditional"
)
NOISE_PRECISION = _conditional(
    "the noise precision", log_gamma(tau, a_tau, b_tau), {tau: 1}, "conjugate.gamma_conditional"
)
USER_BIAS_PRECISION = _conditional(
    "the precision of the users' biases",
    log_gamma(lambda_b, a0 + M / 2, b0 + half * sum_over(i, b[i] ** 2)),
    {lambda_b: 1},
    "conjugate.gamma_conditional",
)
ITEM_BIAS_PRECISION = _conditional(
    "the precision of the items' biases",
    log_gamma(lambda_c, a0 + N / 2, b0 + half * sum_over(j, c[j] ** 2)),
    {lambda_c: 1},
    "conjugate.gamma_conditional",
)
USER_POPULATION = _conditional(
    "the users' mean and precision",
    log_normal_wishart(mu_U, Lambda_U, mu_star, beta_star, W_star, nu_star),
    {mu_U: mu0, Lambda_U: W0},
    "bpmf.hyper_conditional",
    "Σ uᵢuᵢᵀ in place of the scatter about the mean, Σ (uᵢ − ū)(uᵢ − ū)ᵀ.",
    tuple(determinant_rule(beta, A) for beta in (beta0, beta_star) for A in (Lambda_U, W0)),
)
ITEM_POPULATION = _conditional(
    "the items' mean and precision",
    log_normal_wishart(mu_V, Lambda_V, _mu, _beta, _W, _nu),
    {mu_V: mu0, Lambda_V: W0},
    "bpmf.hyper_conditional",
    given=tuple(determinant_rule(beta, A) for beta in (beta0, _beta) for A in (Lambda_V, W0)),
)
