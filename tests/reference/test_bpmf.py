import numpy as np
import pytest
from numpy.testing import assert_allclose

from fmtheory.reference import bpmf
from fmtheory.reference.bpmf import Model, NormalWishart
from tests.reference.bpmf_checks import MODEL, PRIOR, K, prior_draw, scipy_log_joint
from tests.reference.small_ratings import RATINGS


@pytest.mark.parametrize("biases", [True, False])
@pytest.mark.parametrize("tau", [None, 1.7])
def test_the_log_joint_is_a_sum_of_scipys_densities(biases, tau):
    model = MODEL._replace(biases=biases, tau=tau)
    state = prior_draw(model, np.random.default_rng(0))
    assert bpmf.log_joint(RATINGS, state, model) == pytest.approx(scipy_log_joint(state, model))


def test_by_default_the_model_has_biases_and_samples_the_noise_under_gamma_1_1():
    assert Model(PRIOR)[1:] == (True, None, 1, 1)


def test_the_log_joint_at_beta0_0_is_the_limit_without_its_constant():
    state = prior_draw(MODEL, np.random.default_rng(0))
    flat, nearly = (MODEL._replace(prior=PRIOR._replace(beta=beta)) for beta in (0, 1e-10))
    limit = scipy_log_joint(state, nearly) - 2 * (K / 2) * np.log(1e-10)
    assert bpmf.log_joint(RATINGS, state, flat) == pytest.approx(limit)


def test_the_normal_wishart_update_worked_by_hand():
    prior = NormalWishart(np.zeros(1), 2, np.eye(1), 2)
    mu, beta, W, nu = bpmf.hyper_conditional(np.array([[1.0], [3.0]]), prior)
    assert_allclose([mu.item(), beta, 1 / W.item(), nu * W.item()], [1, 4, 7, 4 / 7])


def test_at_beta0_0_the_conditional_forgets_mu0_and_stays_proper():
    U = np.random.default_rng(0).normal(size=(5, K))
    mu, beta, W, _ = bpmf.hyper_conditional(U, PRIOR._replace(beta=0))
    assert_allclose(mu, U.mean(axis=0))
    assert_allclose(np.linalg.inv(W), np.linalg.inv(PRIOR.W) + 4 * np.cov(U.T))
    assert beta == 5
