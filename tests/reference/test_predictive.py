import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm

from fmtheory.reference.predictive import predictive_interval, predictive_moments


def test_the_variance_is_the_models_plus_the_noise():
    rng = np.random.default_rng(0)
    predictions, noise = rng.normal(3, 2, (7, 4)), rng.gamma(2, size=(7, 4))
    mean, variance = predictive_moments(zip(predictions, noise, strict=True))
    assert_allclose(mean, predictions.mean(axis=0))
    assert_allclose(variance, predictions.var(axis=0) + noise.mean(axis=0))


def test_a_large_mean_does_not_cancel_the_variance():
    _, variance = predictive_moments((np.array([1e9 + d]), 0.5) for d in (-1, 1))
    assert_allclose(variance, [1.5])


def test_no_draws_are_refused():
    with pytest.raises(ValueError, match="no draws"):
        predictive_moments([])


@pytest.mark.parametrize("level", [0.5, 0.9])
def test_the_interval_is_scipys(level):
    mean, variance = np.array([1.0, -2.0, 0.3]), np.array([0.5, 3.0, 9.0])
    expected = np.transpose(norm.interval(level, mean, np.sqrt(variance)))
    assert_allclose(predictive_interval(mean, variance, level), expected)


@pytest.mark.parametrize("level", [0, 1, 90, -0.1, np.nan])
def test_a_level_outside_0_to_1_is_refused(level):
    with pytest.raises(ValueError, match="0.9 for 90%"):
        predictive_interval(np.zeros(1), np.ones(1), level)
