"""The formulas of probabilistic matrix factorization, against the numpy code and scipy."""

import numpy as np
from numpy.testing import assert_allclose
from scipy import stats

from fmtheory.formulas import mf_symbols as symbols
from fmtheory.formulas import pmf as formulas
from fmtheory.proof import evaluate
from fmtheory.reference import gaussian, mf, pmf, pmf_training
from fmtheory.reference.ratings import Ratings

rng = np.random.default_rng(0)
MASK = np.array([[1, 1, 0, 1, 1], [1, 0, 1, 1, 0], [0, 0, 1, 0, 0], [1, 1, 0, 0, 1]])
STARS, U, V = rng.normal(1, 1, (4, 5)), rng.normal(size=(4, 3)), rng.normal(size=(5, 3))
USER_MEAN, ITEM_MEAN = rng.normal(size=(2, 3))
ITEM_BIAS = rng.normal(size=5)
SIGMA, USER_PRECISION, ITEM_PRECISION, EVIDENCE = 1.3, 2.2, 0.6, 0.03
RATINGS = Ratings.from_matrix(STARS, MASK)
PENALTY = pmf.Penalty(
    SIGMA**2 * USER_PRECISION, SIGMA**2 * ITEM_PRECISION, USER_MEAN, ITEM_MEAN, bias=1.7
)
VALUES = {
    symbols.R: STARS,
    symbols.O: MASK,
    symbols.u: U,
    symbols.v: V,
    symbols.c: ITEM_BIAS,
    symbols.sigma: SIGMA,
    symbols.mu_U: USER_MEAN,
    symbols.mu_V: ITEM_MEAN,
    symbols.lambda_U: USER_PRECISION,
    symbols.lambda_V: ITEM_PRECISION,
    symbols.rho_U: PENALTY.user,
    symbols.rho_V: PENALTY.item,
    symbols.rho_b: PENALTY.bias,
    formulas.evidence: EVIDENCE,
}
USER_DENSITIES = stats.multivariate_normal.pdf(U, USER_MEAN, 1 / USER_PRECISION)
ITEM_DENSITIES = stats.multivariate_normal.pdf(V, ITEM_MEAN, 1 / ITEM_PRECISION)


def assert_gives(formula, expected, values=VALUES):
    for side in formula.left, formula.right:
        assert_allclose(evaluate(side, values), expected, rtol=1e-9)


def test_user_density():
    assert_gives(formulas.USER_DENSITY, USER_DENSITIES)
    logs = [gaussian.log_density(row[None], USER_MEAN, USER_PRECISION * np.eye(3)) for row in U]
    assert_gives(formulas.USER_DENSITY, np.exp(logs))


def test_item_density():
    assert_gives(formulas.ITEM_DENSITY, ITEM_DENSITIES)


def test_bayes():
    likelihood = stats.norm.pdf(STARS, U @ V.T, SIGMA)[MASK == 1].prod()
    joint = likelihood * USER_DENSITIES.prod() * ITEM_DENSITIES.prod()
    assert_gives(formulas.BAYES, joint / EVIDENCE)


def test_user_log_prior():
    log_prior = gaussian.log_density(U, USER_MEAN, USER_PRECISION * np.eye(3))
    assert_gives(formulas.USER_LOG_PRIOR, log_prior)


def test_log_posterior():
    log_joint = pmf.log_posterior(
        RATINGS, U, V, SIGMA**2, USER_PRECISION, ITEM_PRECISION, USER_MEAN, ITEM_MEAN
    )
    assert_gives(formulas.LOG_POSTERIOR, log_joint - np.log(EVIDENCE))
    assert_gives(formulas.MAP_OBJECTIVE, log_joint - np.log(EVIDENCE))


def test_objective():
    assert_gives(formulas.OBJECTIVE, pmf.objective(RATINGS, U, V, PENALTY))


def test_user_gradient():
    assert_gives(formulas.USER_GRADIENT, pmf.gradients(RATINGS, U, V, PENALTY)[0])


def test_item_gradient():
    assert_gives(formulas.ITEM_GRADIENT, pmf.gradients(RATINGS, U, V, PENALTY)[1])


def test_als_update():
    assert_gives(formulas.ALS_UPDATE, pmf.als_update(RATINGS, V, PENALTY.user, USER_MEAN))


def test_rating_gradient():
    pieces = evaluate(formulas.RATING_GRADIENT.left, VALUES)
    for row, (user, item) in enumerate(zip(RATINGS.users, RATINGS.items, strict=True)):
        share = PENALTY._replace(user=PENALTY.user / RATINGS.counts[user])
        by_users, _ = pmf.gradients(RATINGS[np.array([row])], U, V, share)
        assert_allclose(pieces[user, item], by_users[user], rtol=1e-9)


def test_biased_objective():
    start = pmf_training.Factors(U, V, np.zeros(4), ITEM_BIAS)
    [(factors, objective)] = pmf_training.als(RATINGS, start, PENALTY, n_epochs=1)
    fitted = dict(zip([symbols.u, symbols.v, symbols.b, symbols.c], factors, strict=True))
    assert_gives(formulas.BIASED_OBJECTIVE, objective, VALUES | fitted)


def test_bias_update():
    errors = mf.residuals(RATINGS, U, V).less(c=ITEM_BIAS)
    assert_gives(formulas.BIAS_UPDATE, pmf.bias_update(errors, PENALTY.bias))
