import numpy as np
from numpy.linalg import inv
from pytest import approx
from scipy import stats

from fmtheory.formulas import bpmf as f
from fmtheory.formulas.bpmf_symbols import beta0
from fmtheory.proof import evaluate
from fmtheory.reference import bpmf, gaussian
from tests.formulas.bpmf_world import ERRORS, MASK, MODEL, RATINGS, STATE, USERS, WORLD


def test_bpmf_likelihood():
    expected = stats.norm.logpdf(ERRORS[MASK == 1], scale=STATE.tau**-0.5).sum()
    assert evaluate(f.BPMF_LIKELIHOOD.right, WORLD) == approx(expected)


def test_factor_prior():
    computed = gaussian.log_density(USERS.factors, USERS.mu, USERS.Lambda)
    assert evaluate(f.FACTOR_PRIOR.right, WORLD) == approx(computed)


def test_normal_wishart_prior():
    mu, beta, W, nu = MODEL.prior
    expected = stats.multivariate_normal.logpdf(USERS.mu, mu, inv(beta * USERS.Lambda))
    expected += stats.wishart.logpdf(USERS.Lambda, nu, W)
    assert evaluate(f.NORMAL_WISHART_PRIOR.right, WORLD) == approx(expected)


def test_log_joint():
    assert evaluate(f.LOG_JOINT.right, WORLD) == approx(bpmf.log_joint(RATINGS, STATE, MODEL))


def test_textbook_joint():
    users, items = (side._replace(bias=0 * side.bias) for side in STATE[:2])
    model = MODEL._replace(biases=False, tau=STATE.tau)
    computed = bpmf.log_joint(RATINGS, STATE._replace(users=users, items=items), model)
    assert evaluate(f.TEXTBOOK_JOINT.right, WORLD) == approx(computed)


def test_a_flat_prior_on_the_mean_is_the_limit_without_its_constant():
    flat, tiny, K = MODEL._replace(prior=MODEL.prior._replace(beta=0.0)), 1e-12, len(USERS.mu)
    limit = evaluate(f.joint, WORLD | {beta0: tiny}) - 2 * K / 2 * np.log(tiny)  # two populations
    assert bpmf.log_joint(RATINGS, STATE, flat) == approx(limit)


def test_a_term_is_named_after_what_it_is_conditioned_on():
    assert str(f.likelihood) == "log p(R | U, V, b, c, τ)"
    assert [str(f.prior_b), str(f.prior_c)] == ["log p(b | λ_b)", "log p(c | λ_c)"]
    assert [str(f.prior_U), str(f.prior_V)] == ["log p(U | μ_U, Λ_U)", "log p(V | μ_V, Λ_V)"]
