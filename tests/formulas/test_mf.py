"""The formulas of matrix factorization, against the numpy code and scipy."""

import numpy as np
from numpy.testing import assert_allclose
from scipy import stats

from fmtheory.formulas import fm_symbols
from fmtheory.formulas import mf as formulas
from fmtheory.formulas.mf_symbols import O, R, b, c, d, i, j, sigma, u, v
from fmtheory.proof import evaluate
from fmtheory.reference import mf
from fmtheory.reference.ratings import Ratings

rng = np.random.default_rng(0)
MASK = np.array([[1, 1, 0, 1], [1, 0, 1, 1], [0, 1, 1, 0]])
STARS, U, V = rng.normal(3, 1, (3, 4)), rng.normal(size=(3, 2)), rng.normal(size=(4, 2))
USER_BIAS, ITEM_BIAS, MOVE = rng.normal(size=3), rng.normal(size=4), rng.normal(size=2)
RATINGS = Ratings.from_matrix(STARS, MASK)
PAIRS = np.indices(STARS.shape).reshape(2, -1)
VALUES = {R: STARS, O: MASK, u: U, v: V, b: USER_BIAS, c: ITEM_BIAS, d: MOVE, sigma: 0.7}


def assert_gives(formula, expected, values=VALUES):
    for side in formula.left, formula.right:
        assert_allclose(evaluate(side, values), expected, rtol=1e-9)


def test_prediction():
    assert_gives(formulas.PREDICTION, mf.predict(*PAIRS, U, V).reshape(3, 4))


def test_biased_prediction():
    predicted = mf.predict(*PAIRS, U, V, USER_BIAS, ITEM_BIAS)
    assert_gives(formulas.BIASED_PREDICTION, predicted.reshape(3, 4))


def test_residual():
    assert_gives(formulas.RESIDUAL, mf.residuals(Ratings.from_matrix(STARS), U, V).R.toarray())


def test_objective():
    assert_gives(formulas.OBJECTIVE, mf.objective(RATINGS, U, V))


def test_user_gradient():
    assert_gives(formulas.USER_GRADIENT, mf.gradients(RATINGS, U, V)[0])


def test_item_gradient():
    assert_gives(formulas.ITEM_GRADIENT, mf.gradients(RATINGS, U, V)[1])


def test_gram():
    assert_gives(formulas.GRAM, mf.gram(RATINGS, V))


def test_rated_sum():
    assert_gives(formulas.RATED_SUM, RATINGS.R @ V)


def test_count():
    assert_allclose(evaluate(formulas.count, VALUES), RATINGS.counts)


def test_als_update():
    assert_gives(formulas.ALS_UPDATE, mf.als_update(RATINGS, V))


def test_als_minimum():
    best = mf.als_update(RATINGS, V)
    moved = [best + np.outer(user, MOVE) for user in np.eye(3)]
    rises = [mf.objective(RATINGS, one, V) - mf.objective(RATINGS, best, V) for one in moved]
    assert_gives(formulas.ALS_MINIMUM, rises)


def test_rating_density():
    assert_gives(formulas.RATING_DENSITY, stats.norm.pdf(STARS, U @ V.T, 0.7))


def test_likelihood():
    assert_gives(formulas.LIKELIHOOD, stats.norm.pdf(STARS, U @ V.T, 0.7)[MASK == 1].prod())


def test_one_hot_fm():
    user, item = 1, 2
    values = {
        fm_symbols.x: np.concatenate([np.eye(3)[user], np.eye(4)[item]]),
        fm_symbols.n: 7,
        fm_symbols.w0: 0.4,
        fm_symbols.w: np.concatenate([USER_BIAS, ITEM_BIAS]),
        fm_symbols.v: np.vstack([U, V]),
        formulas.p: user + 1,
        formulas.q: 3 + item + 1,
    }
    biased = evaluate(formulas.biased_prediction, VALUES | {i: user + 1, j: item + 1})
    assert_gives(formulas.ONE_HOT_FM, 0.4 + biased, values)
    assert_gives(formulas.one_hot, values[fm_symbols.x], values)


def test_binary_mask():
    assert_gives(formulas.binary_mask, MASK)
    gap = formulas.binary_mask.left - formulas.binary_mask.right
    assert_allclose(evaluate(gap, {O: MASK}), np.zeros(MASK.shape), strict=True)
    assert evaluate(gap, {O: [[-1, 0.5, 2]]}).all()
