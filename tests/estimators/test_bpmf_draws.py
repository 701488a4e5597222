import numpy as np
import pytest

from fmtheory.estimators.bpmf_draws import draw_prediction, draw_variance
from fmtheory.estimators.ids import UNSEEN
from tests.reference.bpmf_checks import MODEL, prior_draw


@pytest.mark.parametrize("biases", [True, False])
@pytest.mark.parametrize(("user", "item"), [(1, 2), (UNSEEN, 2), (1, UNSEEN), (UNSEEN, UNSEEN)])
def test_mean_and_variance_are_those_of_simulated_ratings(user, item, biases):
    rng, size = np.random.default_rng(0), 200_000
    draw = prior_draw(MODEL._replace(biases=biases), rng)

    def simulate(side, row):
        if row != UNSEEN:
            return side.factors[row], side.bias[row]
        factors = rng.multivariate_normal(side.mu, np.linalg.inv(side.Lambda), size)
        return factors, biases * rng.normal(0, side.bias_precision**-0.5, size)

    (u, b), (v, c) = simulate(draw.users, user), simulate(draw.items, item)
    ratings = rng.normal(b + c + np.sum(u * v, axis=-1), draw.tau**-0.5, size)
    users, items = np.array([0, user]), np.array([0, item])
    assert draw_prediction(draw, users, items)[1] == pytest.approx(ratings.mean(), abs=0.03)
    assert draw_variance(draw, users, items, biases)[1] == pytest.approx(ratings.var(), rel=0.02)
