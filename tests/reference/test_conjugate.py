import numpy as np
from numpy.testing import assert_allclose
from scipy import stats

from fmtheory.reference.conjugate import draw_precision, gamma_conditional


def test_the_conditional_is_proportional_to_prior_times_likelihood():
    deviations, precisions = np.array([0.4, -1.3, 2.2]), np.array([0.2, 0.9, 3.1])
    shape, rate = gamma_conditional(3, deviations @ deviations, a0=1.7, b0=0.6)
    joint = stats.gamma.logpdf(precisions, 1.7, scale=1 / 0.6) + [
        stats.norm.logpdf(deviations, scale=precision**-0.5).sum() for precision in precisions
    ]
    assert_allclose(np.diff(stats.gamma.logpdf(precisions, shape, scale=1 / rate)), np.diff(joint))


def test_the_default_prior_has_shape_and_rate_1():
    assert_allclose(gamma_conditional([4, 0], [6, 0]), [[3, 1], [4, 1]])


def test_draws_follow_the_conditional():
    rng, counts = np.random.default_rng(0), np.full(5000, 4)
    assert (
        stats.kstest(draw_precision(counts, 6, rng), stats.gamma(3, scale=1 / 4).cdf).pvalue > 1e-3
    )
    draws = draw_precision(counts, 6, rng, a0=2.5, b0=0.5)
    assert stats.kstest(draws, stats.gamma(4.5, scale=1 / 3.5).cdf).pvalue > 1e-3
