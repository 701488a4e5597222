import numpy as np
import pytest
from numpy.linalg import inv
from scipy import stats

from fmtheory.formulas import densities as d
from fmtheory.formulas.mf_symbols import R, i, j, l, tau, u, v
from fmtheory.notation import latex
from fmtheory.proof import evaluate
from fmtheory.reference import gaussian

rng = np.random.default_rng(0)
PRECISION, SCALE = (root @ root.T for root in rng.normal(size=(2, 3, 5)))
X, MEAN = rng.normal(size=(4, 3)), rng.normal(size=3)


def test_normal():
    value = evaluate(d.NORMAL.right, {d.number: 0.3, d.centre: -1.1, d.precision: 2.7})
    assert value == pytest.approx(stats.norm.logpdf(0.3, -1.1, 2.7**-0.5))


def test_gamma():
    value = evaluate(d.GAMMA.right, {d.precision: 0.8, d.shape: 3.4, d.rate: 1.7})
    assert value == pytest.approx(stats.gamma.logpdf(0.8, 3.4, scale=1 / 1.7))


def test_multivariate_normal():
    at = {d.mu: MEAN, d.Lambda: PRECISION}
    values = [evaluate(d.MULTIVARIATE_NORMAL.right, at | {d.vector: x}) for x in X]
    assert values == pytest.approx(stats.multivariate_normal.logpdf(X, MEAN, inv(PRECISION)))
    assert gaussian.log_density(X, MEAN, PRECISION) == pytest.approx(sum(values))


def test_wishart():
    value = evaluate(d.WISHART.right, {d.Lambda: PRECISION, d.W: SCALE, d.nu: 4.6})
    assert value == pytest.approx(stats.wishart.logpdf(PRECISION, 4.6, SCALE))


def test_scaled_determinant():
    for side in d.SCALED_DETERMINANT.left, d.SCALED_DETERMINANT.right:
        value = evaluate(side, {d.beta: 1.9, d.Lambda: PRECISION})
        assert value == pytest.approx(np.linalg.slogdet(1.9 * PRECISION).logabsdet)


def test_a_name_shows_the_covariance_and_follows_its_indices():
    density = d.log_normal(R[i, j], u[i].T @ v[j], tau)
    mean = latex(u[l].T @ v[j])
    assert latex(density[l, j]) == rf"\log \mathcal{{N}}(R_{{lj}} \mid {mean}, {latex(tau**-1)})"


def test_a_mean_of_zero():
    value = evaluate(d.log_normal(d.number, 0, d.precision), {d.number: 0.3, d.precision: 2.7})
    assert value == pytest.approx(stats.norm.logpdf(0.3, 0, 2.7**-0.5))


def test_a_vectors_name_shows_the_covariance_too():
    assert str(d.log_normal(d.vector, d.mu, d.Lambda)) == "log N(x | μ, Λ^(-1))"


def test_an_assumed_formula_says_so_on_the_page():
    assert d.NORMAL._repr_markdown_().endswith(f"$$\n\n**Assumed.** Source: {d.BISHOP}.")
