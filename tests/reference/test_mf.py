import numpy as np
import pytest
from numpy.testing import assert_allclose

from fmtheory.reference import mf
from fmtheory.reference.ratings import Ratings
from tests.reference.small_ratings import (
    ITEMS,
    RATINGS,
    TRIPLES,
    USERS,
    VALUES,
    B,
    C,
    K,
    M,
    N,
    U,
    V,
    finite_differences,
)


def test_the_prediction_is_an_entry_of_the_product():
    users, items = np.random.default_rng(0).integers([M, N], size=(9000, 2)).T
    assert_allclose(mf.predict(users, items, U, V), (U @ V.T)[users, items])
    assert_allclose(mf.predict(users, items, U, V, B, C), (U @ V.T + B[:, None] + C)[users, items])


def test_residuals_and_the_objective_agree_with_a_plain_loop():
    errors = [r - U[i] @ V[j] for i, j, r in TRIPLES]
    assert_allclose(mf.residuals(RATINGS, U, V).values, errors)
    assert mf.objective(RATINGS, U, V) == pytest.approx(sum(e * e for e in errors) / 2)


def test_the_gradients_agree_with_finite_differences():
    dU, dV = mf.gradients(RATINGS, U, V)
    assert_allclose(dU, finite_differences(lambda U: mf.objective(RATINGS, U, V), U), atol=1e-6)
    assert_allclose(dV, finite_differences(lambda V: mf.objective(RATINGS, U, V), V), atol=1e-6)


def test_the_gram_matrices_agree_with_a_plain_loop():
    expected = np.zeros((M, K, K))
    for i, j, _ in TRIPLES:
        expected[i] += np.outer(V[j], V[j])
    assert_allclose(mf.gram(RATINGS, V), expected)


def test_the_als_update_is_each_users_shortest_least_squares_solution():
    expected = [np.linalg.lstsq(V[ITEMS[i == USERS]], VALUES[i == USERS])[0] for i in range(M)]
    assert_allclose(mf.als_update(RATINGS, V), expected, atol=1e-9)


def test_als_fills_a_blank_and_does_not_take_it_for_zero():
    ratings, V = Ratings.from_matrix([[1, 1], [1, np.nan]]), np.array([[0.3], [0.8]])
    for _ in range(100):
        U = mf.als_update(ratings, V)
        V = mf.als_update(ratings.T, U)
    assert U[1] @ V[1] == pytest.approx(1)
