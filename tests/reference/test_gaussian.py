import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal

from fmtheory.reference.gaussian import draw_gaussian, log_density
from tests.reference.small_ratings import K, U, positive_definite


def test_the_log_density_is_scipys():
    rng = np.random.default_rng(0)
    mean, precision = rng.normal(size=K), positive_definite(K, rng)
    expected = multivariate_normal(mean, np.linalg.inv(precision)).logpdf(U).sum()
    assert log_density(U, mean, precision) == pytest.approx(expected)


@pytest.mark.parametrize("size", [1, 2, 5])
def test_one_draw_has_the_right_mean_and_covariance(size):
    rng = np.random.default_rng(size)
    P, h = positive_definite(size, rng), rng.normal(size=size)
    mean = draw_gaussian(P, h, np.zeros(size))
    A = np.column_stack([draw_gaussian(P, h, z) - mean for z in np.eye(size)])
    assert_allclose(P @ mean, h)
    assert_allclose(A @ A.T, np.linalg.inv(P))


@pytest.mark.parametrize(("count", "size"), [(1, 1), (3, 3), (7, 5), (4500, 2)])
def test_a_stack_of_draws_equals_the_draws_one_by_one(count, size):
    rng = np.random.default_rng(count)
    P = np.array([positive_definite(size, rng) for _ in range(count)])
    h, z = rng.normal(size=(2, count, size))
    expected = [draw_gaussian(*one) for one in zip(P, h, z, strict=True)]
    assert_allclose(draw_gaussian(P, h, z), expected, atol=1e-12)


@pytest.mark.parametrize("corner", [1.0, 0.5, np.nan])
def test_a_precision_that_is_not_positive_definite_is_refused(corner):
    P = np.array([np.eye(2), [[1, 1], [1, corner]]])
    with pytest.raises(np.linalg.LinAlgError, match="positive definite"):
        draw_gaussian(P, np.ones((2, 2)), np.ones((2, 2)))
