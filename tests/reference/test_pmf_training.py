import numpy as np
import pytest
from numpy.testing import assert_allclose

from fmtheory.reference import pmf_training
from fmtheory.reference.pmf import Penalty
from fmtheory.reference.pmf_training import Factors, als, sgd
from fmtheory.reference.ratings import Ratings
from tests.reference.small_ratings import RATINGS, TRIPLES, B, C, K, M, N, U, V, finite_differences

WITH_BIASES = Penalty(3.3, 2.1, np.array([0.3, -0.8, 0.5]), np.array([-0.2, 0.4, 1.1]), bias=1.6)
WITHOUT_BIASES = WITH_BIASES._replace(bias=None)
START = Factors(U, V, np.zeros(M), np.zeros(N))
both_models = pytest.mark.parametrize("penalty", [WITH_BIASES, WITHOUT_BIASES])


def plain_objective(factors, penalty):
    U, V, b, c = factors
    return (
        sum((r - b[i] - c[j] - U[i] @ V[j]) ** 2 for i, j, r in TRIPLES)
        + penalty.user * np.sum((U - penalty.user_mean) ** 2)
        + penalty.item * np.sum((V - penalty.item_mean) ** 2)
        + (penalty.bias or 0) * (b @ b + c @ c)
    ) / 2


def plain_gradient(factors, penalty, name):
    return finite_differences(
        lambda part: plain_objective(factors._replace(**{name: part}), penalty),
        getattr(factors, name),
    )


@both_models
def test_als_never_goes_uphill_and_ends_at_a_stationary_point(penalty):
    history, curve = zip(*als(RATINGS, START, penalty, 200), strict=True)
    assert len(curve) == 200
    assert_allclose(curve, [plain_objective(factors, penalty) for factors in history])
    assert np.diff(curve).max() < 1e-12
    for name in "UV" if penalty.bias is None else "UVbc":
        assert_allclose(plain_gradient(history[-1], penalty, name), 0, atol=1e-5)


@both_models
def test_sgd_reaches_the_objective_and_the_predictions_that_als_does(penalty):
    """With K = 1 there are no rotations, whose nearly flat valleys SGD is slow to follow."""
    penalty = penalty._replace(user_mean=0.8, item_mean=1.1)
    start = START._replace(U=U[:, :1], V=V[:, :1])
    *_, (by_als, least) = als(RATINGS, start, penalty, 200)
    *_, (by_sgd, reached) = sgd(RATINGS, start, penalty, 500, 1.0, np.random.default_rng(0), 2)
    assert reached == pytest.approx(plain_objective(by_sgd, penalty))
    assert reached == pytest.approx(least, rel=1e-4)
    assert_allclose(by_sgd.U @ by_sgd.V.T, by_als.U @ by_als.V.T, atol=0.02)
    assert_allclose([*by_sgd.b, *by_sgd.c], [*by_als.b, *by_als.c], atol=0.02)
    assert by_sgd.b.any() == by_als.b.any() == (penalty.bias is not None)


def test_an_epochs_batch_gradients_sum_to_the_objectives():
    at = Factors(np.vstack([U[:-1], WITH_BIASES.user_mean]), V, np.append(B[:-1], 0), C)
    counts = np.maximum(RATINGS.counts, 1), RATINGS.T.counts
    batches = [
        pmf_training._batch_gradients(RATINGS[rows], at, WITH_BIASES, *counts)
        for rows in np.array_split(np.arange(len(RATINGS)), 3)
    ]
    for name, parts in zip("UVbc", zip(*batches, strict=True), strict=True):
        assert_allclose(sum(parts), plain_gradient(at, WITH_BIASES, name), atol=1e-6)


def test_sgd_leaves_an_unrated_item_at_its_prior_mean():
    start = Factors(V, U, np.zeros(N), np.zeros(M))
    [(factors, _)] = sgd(RATINGS.T, start, WITH_BIASES, 1, 0.1, np.random.default_rng(0))
    assert_allclose(factors.V[-1], WITH_BIASES.item_mean)


def test_both_solvers_apply_a_penalty_once_and_not_once_per_rating():
    """A factor against v = 1 is a bias: three residuals of 4 and a penalty of 1 give 3, not 2."""
    ratings, penalty = Ratings.from_matrix([[4, 4, 4]]), Penalty(1, 1e9, item_mean=1.0)
    start = Factors(np.zeros((1, 1)), np.ones((3, 1)), np.zeros(1), np.zeros(3))
    *_, (by_als, _) = als(ratings, start, penalty, 5)
    *_, (by_sgd, _) = sgd(ratings, start, penalty, 100, 0.5, np.random.default_rng(0))
    assert [by_als.U.item(), by_sgd.U.item()] == pytest.approx([3, 3], abs=0.01)


def test_the_start_is_spread_around_the_prior_means():
    U, V, b, c = Factors.near_prior((3000, 2000), K, WITH_BIASES, np.random.default_rng(0), 0.3)
    assert_allclose(U.mean(axis=0), WITH_BIASES.user_mean, atol=0.03)
    assert_allclose(V.mean(axis=0), WITH_BIASES.item_mean, atol=0.03)
    assert_allclose([U.std(axis=0), V.std(axis=0)], 0.3, atol=0.03)
    assert (b.tolist(), c.tolist()) == ([0] * 3000, [0] * 2000)
