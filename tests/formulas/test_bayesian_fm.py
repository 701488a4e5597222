"""The numpy conditionals against their formulas, and the formulas against scipy."""

import numpy as np
import pytest
from scipy import optimize, stats

from fmtheory.formulas import bayesian_fm as formulas
from fmtheory.formulas.fm_symbols import rho, targets, theta, v, x
from fmtheory.proof import evaluate
from fmtheory.reference import bayesian_fm, fm_als

rng = np.random.default_rng(9)
G, H, R = rng.normal(size=(3, 7))
OLD, TAU, MU, LAM, RHO = 0.8, 2.5, -0.3, 1.2, 1.7
SUMS = H @ H, H @ (R - G - OLD * H)
SHARED = {formulas.mu: MU, formulas.lam: LAM}
ROWS = SHARED | {formulas.g: G, formulas.h: H, targets: R}
ROWS |= {formulas.theta_old: OLD, formulas.tau: TAU, rho: RHO}

THETAS = rng.normal(size=4)
PRIOR = bayesian_fm.Hyperprior(a0=1.5, b0=0.7, mu0=0.4, beta0=2.3)
FIELD = SHARED | {formulas.members: THETAS, formulas.M: 4, formulas.mu0: PRIOR.mu0}
FIELD |= {formulas.a0: PRIOR.a0, formulas.b0: PRIOR.b0, formulas.beta0: PRIOR.beta0}
SQUARES = ((THETAS - MU) ** 2).sum()


def assert_both_sides(formula, values, computed):
    for side in formula.left, formula.right:
        np.testing.assert_allclose(evaluate(side, values), computed, rtol=1e-9)


def assert_conditional(terms, values, variable, law):
    """The terms of the log joint and the law's log density differ by a constant."""
    gaps = [evaluate(terms, values | {variable: z}) - law.logpdf(z) for z in (0.3, 1.1, 2.6, 4.0)]
    assert np.ptp(gaps) < 1e-9


def test_factor_slope():
    xs, V = np.random.default_rng(1).normal(size=5), np.random.default_rng(2).normal(size=(5, 3))
    slopes = fm_als.factor_slope(xs[:, None], V, xs @ V)
    assert_both_sides(formulas.FACTOR_SLOPE, {x: xs, v: V}, slopes)


def test_als_update():
    best = fm_als.als_update(OLD, *SUMS, RHO)
    assert_both_sides(formulas.ALS_UPDATE, ROWS, best)
    found = optimize.minimize_scalar(lambda z: evaluate(formulas.J, ROWS | {theta: z}))
    assert best == pytest.approx(found.x, abs=1e-6)


def test_parameter_mean():
    mean, _ = bayesian_fm.parameter_conditional(OLD, *SUMS, TAU, MU, LAM)
    assert_both_sides(formulas.PARAMETER_MEAN, ROWS, mean)


def test_parameter_precision():
    mean, precision = bayesian_fm.parameter_conditional(OLD, *SUMS, TAU, MU, LAM)
    assert_both_sides(formulas.PARAMETER_PRECISION, ROWS, precision)
    assert_conditional(formulas.parameter_terms, ROWS, theta, stats.norm(mean, precision**-0.5))


def test_field_mean():
    mean, precision = bayesian_fm.field_mean_conditional(4, THETAS.sum(), LAM, PRIOR)
    assert_both_sides(formulas.FIELD_MEAN, FIELD, mean)
    assert_conditional(formulas.field_terms, FIELD, formulas.mu, stats.norm(mean, precision**-0.5))


def test_field_shape():
    shape, _ = bayesian_fm.field_precision_conditional(4, SQUARES, MU, PRIOR)
    assert_both_sides(formulas.FIELD_SHAPE, FIELD, shape)


def test_field_rate():
    shape, rate = bayesian_fm.field_precision_conditional(4, SQUARES, MU, PRIOR)
    assert_both_sides(formulas.FIELD_RATE, FIELD, rate)
    law = stats.gamma(shape, scale=1 / rate)
    assert_conditional(formulas.field_terms, FIELD, formulas.lam, law)
