"""The numpy gradients, losses and steps against their formulas and against finite differences."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from fmtheory.formulas import fm_learning as formulas
from fmtheory.formulas.fm_symbols import (
    O,
    alpha,
    design,
    r,
    rho,
    rho_v,
    rho_w,
    score,
    targets,
    theta,
    v,
    w,
    w0,
    x,
)
from fmtheory.proof import evaluate
from fmtheory.reference import fm, fm_sgd, losses, steps

rng = np.random.default_rng(0)
mask = np.array([[1, 1, 1], [1, 0, 1], [0, 1, 1], [0, 0, 1]])
X, rs = rng.normal(size=(4, 3)) * mask, rng.normal(size=4)
params = fm.Parameters(0.7, rng.normal(size=3), rng.normal(size=(3, 2)))
values = {x: X[0], design: X, targets: rs, O: mask, rho_w: 0.3, rho_v: 1.7}
values |= {w0: params.w0, w: params.w, v: params.V}
points = pytest.mark.parametrize(("guess", "target"), [(-2.3, 1.0), (0.6, 0.0), (1.9, 0.35)])


def assert_both_sides(formula, computed, at=values):
    for side in formula.left, formula.right:
        assert_allclose(computed, evaluate(side, at), rtol=1e-9, atol=1e-12)


def differences(function, part):
    """Central differences of a function of the parameters, by each entry of one of their parts."""
    here = np.asarray(getattr(params, part))
    slopes = np.zeros_like(here)
    for place in np.ndindex(here.shape):
        nudge = np.zeros_like(here)
        nudge[place] = 1e-5
        up, down = (function(params._replace(**{part: here + d})) for d in (nudge, -nudge))
        slopes[place] = (up - down) / 2e-5
    return slopes


def objective(at):
    return losses.objective(losses.squared_loss(fm.predict(X, *at), rs), at, 0.3, 1.7)


def gradient_of_row(number):
    return fm_sgd.batch_gradient(X[[number]], rs[[number]], params, 0.3, 1.7, mask.sum(axis=0))


def assert_gradient(formula, part):
    computed = getattr(fm.gradients(X[:1], params.V), part)
    assert_both_sides(formula, computed)
    assert_allclose(computed, differences(lambda at: fm.predict(X, *at)[0], part), atol=1e-8)


def assert_slope(formula, loss, derivative, guess, target):
    assert_both_sides(formula, derivative(guess, target), {score: guess, r: target})
    measured = (loss(guess + 1e-5, target) - loss(guess - 1e-5, target)) / 2e-5
    assert_allclose(derivative(guess, target), measured, atol=1e-8)


def assert_epoch(formula, share, part):
    by_row = np.array([getattr(gradient_of_row(number), part) for number in range(len(X))])
    assert_allclose(by_row, evaluate(share, values), rtol=1e-9, atol=1e-12)
    assert_both_sides(formula, by_row.sum(axis=0))
    assert_allclose(by_row.sum(axis=0), differences(objective, part), atol=1e-7)


def test_bias_gradient():
    assert_gradient(formulas.BIAS_GRADIENT, "w0")


def test_weight_gradient():
    assert_gradient(formulas.WEIGHT_GRADIENT, "w")


def test_factor_gradient():
    assert_gradient(formulas.FACTOR_GRADIENT, "V")


@points
def test_squared_loss(guess, target):
    computed = losses.squared_loss(guess, target)
    assert_both_sides(formulas.SQUARED_LOSS, computed, {score: guess, r: target})


@points
def test_squared_slope(guess, target):
    functions = losses.squared_loss, losses.squared_loss_derivative
    assert_slope(formulas.SQUARED_SLOPE, *functions, guess, target)


@points
def test_logistic_loss(guess, target):
    computed = losses.logistic_loss(guess, target)
    assert_both_sides(formulas.LOGISTIC_LOSS, computed, {score: guess, r: target})


@points
def test_logistic_slope(guess, target):
    functions = losses.logistic_loss, losses.logistic_loss_derivative
    assert_slope(formulas.LOGISTIC_SLOPE, *functions, guess, target)


def test_objective():
    assert_both_sides(formulas.OBJECTIVE, objective(params))


def test_touch_count():
    assert_both_sides(formulas.TOUCH_COUNT, fm_sgd.touch_counts(X))


def test_the_given_of_the_epoch_formulas_holds_for_a_real_mask():
    given = formulas.untouched_is_zero
    assert_both_sides(given, X)
    assert not evaluate(given.left - given.right, values).any()


def test_epoch_weights():
    assert_epoch(formulas.EPOCH_WEIGHTS, formulas.weight_share, "w")


def test_epoch_factors():
    assert_epoch(formulas.EPOCH_FACTORS, formulas.factor_share, "V")


@pytest.mark.parametrize(
    ("part", "place", "strength", "count"),
    [("w0", (), 0, 4), ("w", 1, 0.3, 2), ("V", (1, 0), 1.7, 2)],
)
def test_update(part, place, strength, count):
    moved = fm_sgd.sgd_step(params, gradient_of_row(0), 0.15)
    at = {
        theta: np.asarray(getattr(params, part))[place],
        alpha: 0.15,
        rho: strength,
        formulas.c_theta: count,
        formulas.loss_slope: fm.predict(X, *params)[0] - rs[0],
        formulas.model_slope: np.asarray(getattr(fm.gradients(X[:1], params.V), part))[place],
    }
    assert_both_sides(formulas.UPDATE, np.asarray(getattr(moved, part))[place], at)


def test_adagrad():
    gradients, history = [1.3, -0.4, 2.2, -0.9], 0.0
    for count, gradient in enumerate(gradients, start=1):
        step, history = steps.adagrad_step(gradient, history, 0.15)
        at = {theta: 0.6, alpha: 0.15, formulas.g: gradients[:count]}
        assert_both_sides(formulas.ADAGRAD, 0.6 - step, at)


def test_the_penalty_weighs_the_squares():
    wanted = 0.3 / 2 * np.sum(params.w**2) + 1.7 / 2 * np.sum(params.V**2)
    assert evaluate(formulas.penalty, values) == pytest.approx(wanted)
