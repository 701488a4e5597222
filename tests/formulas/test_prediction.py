import numpy as np
from pytest import approx
from scipy import stats

from fmtheory.formulas import prediction as f
from fmtheory.proof import evaluate
from fmtheory.reference import gaussian, predictive

rng = np.random.default_rng(0)
YS, TAUS = rng.normal(3, 1, 5), rng.gamma(4, 0.5, 5)
DRAWS = {f.y: YS, f.taus: TAUS}
MEAN, VARIANCE = predictive.predictive_moments(zip(YS, 1 / TAUS, strict=True))


def test_gaussian_draw():
    root, (h, z) = rng.normal(size=(3, 5)), rng.normal(size=(2, 3))
    P = root @ root.T
    value = evaluate(f.GAUSSIAN_DRAW.right, {f.L: np.linalg.cholesky(P), f.h: h, f.z: z})
    assert gaussian.draw_gaussian(P, h, z) == approx(value)
    assert gaussian.draw_gaussian(P[None], h[None], z[None])[0] == approx(value)


def test_posterior_predictive():
    value = evaluate(f.POSTERIOR_PREDICTIVE.right, DRAWS | {f.rating: 2.3})
    assert value == approx(stats.norm.pdf(2.3, YS, TAUS**-0.5).mean())


def test_bayes_action():
    value = evaluate(f.BAYES_ACTION.left, DRAWS | {f.guess: 1.7})
    assert value == approx((1.7 - MEAN) ** 2 + VARIANCE)


def test_total_variance():
    assert evaluate(f.TOTAL_VARIANCE.right, DRAWS) == approx(VARIANCE)


def test_the_moments_are_those_of_the_average_of_normals():
    r = np.linspace(-15, 20, 2001)
    density = stats.norm.pdf(r[:, None], YS, TAUS**-0.5).mean(axis=1)
    assert evaluate(f.y_bar, DRAWS) == approx(np.average(r, weights=density))
    loss = np.average((r - 1.7) ** 2, weights=density)
    assert evaluate(f.risk, DRAWS | {f.guess: 1.7}) == approx(loss)


def test_upper_bound():
    value = evaluate(f.UPPER_BOUND.right, DRAWS | {f.quantile: stats.norm.ppf(0.9)})
    assert predictive.predictive_interval(MEAN, VARIANCE, 0.8)[0] == approx(
        [2 * MEAN - value, value]
    )
