import numpy as np
import pytest
from scipy import stats

from fmtheory.reference import losses
from fmtheory.reference.fm import Parameters

y = np.array([-2.3, -0.4, 0.9, 3.1])
labels = np.array([1, 0, 1, 0])
ratings = np.array([0.5, -1.7, 2.2, 3.0])


def test_sigmoid():
    assert losses.sigmoid(y) == pytest.approx(1 / (1 + np.exp(-y)))


def test_squared_loss_is_a_normal_log_density_less_its_peak():
    expected = stats.norm.logpdf(0) - stats.norm.logpdf(ratings, y)
    assert losses.squared_loss(y, ratings) == pytest.approx(expected)


def test_logistic_loss_is_minus_the_log_probability_of_the_label():
    expected = -stats.bernoulli.logpmf(labels, stats.logistic.cdf(y))
    assert losses.logistic_loss(y, labels) == pytest.approx(expected)


@pytest.mark.filterwarnings("error")
def test_logistic_loss_does_not_overflow():
    far = np.array([-1000.0, -1000.0, 1000.0, 1000.0])
    assert losses.logistic_loss(far, labels).tolist() == [1000, 0, 0, 1000]
    assert losses.logistic_loss_derivative(far, labels).tolist() == [-1, 0, 0, 1]


@pytest.mark.parametrize(
    ("loss", "derivative", "r"),
    [
        (losses.squared_loss, losses.squared_loss_derivative, ratings),
        (losses.logistic_loss, losses.logistic_loss_derivative, labels),
    ],
)
def test_derivatives_match_finite_differences(loss, derivative, r):
    assert derivative(y, r) == pytest.approx((loss(y + 1e-5, r) - loss(y - 1e-5, r)) / 2e-5)


def test_objective_penalises_w_and_V_separately_and_w0_not_at_all():
    theta = Parameters(9.0, np.array([1.0, -3.0]), np.array([[2.0, 0.0, -1.0], [3.0, 1.0, 1.0]]))
    total = losses.objective(np.array([0.25, 1.5]), theta, rho_w=3, rho_v=7)
    assert total == 1.75 + 3 * 10 / 2 + 7 * 16 / 2
