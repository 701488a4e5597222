"""Three tests of a sampler, at generic hyperparameters: ratio, exact draw and parallel Geweke.

They look each function up in its module when they run, so a test can plant a bug there.
"""

from dataclasses import replace

import numpy as np
from numpy.linalg import inv
from numpy.testing import assert_allclose
from scipy import stats

from fmtheory.reference import bpmf, bpmf_gibbs, mf
from fmtheory.reference.bpmf import Model, NormalWishart, Side, State
from fmtheory.reference.conjugate import gamma_conditional
from tests.reference.small_ratings import ITEMS, RATINGS, USERS, M, N

K = 2
PRIOR = NormalWishart(np.array([1.1, -0.7]), 1.6, np.array([[0.9, -0.5], [-0.5, 0.6]]), 4.5)
MODEL = Model(PRIOR, a0=3.0, b0=1.7)


def prior_draw(model, rng):
    mu0, beta0, W0, nu0 = model.prior

    def side(size):
        Lambda = stats.wishart.rvs(nu0, W0, random_state=rng)
        root = np.linalg.cholesky(inv(Lambda))
        mu = mu0 + root @ rng.normal(size=K) / np.sqrt(beta0)
        precision = rng.gamma(model.a0, 1 / model.b0)
        bias = rng.normal(0, precision**-0.5, size) * model.biases
        return Side(mu + rng.normal(size=(size, K)) @ root.T, mu, Lambda, bias, precision)

    return State(side(M), side(N), model.tau or rng.gamma(model.a0, 1 / model.b0))


def expected_ratings(state):
    users, items, _ = state
    return (users.factors @ items.factors.T + users.bias[:, None] + items.bias)[USERS, ITEMS]


def log_normal(x, mean, precision):
    return np.sum(stats.multivariate_normal.logpdf(x, mean, inv(precision)))


def log_normal_wishart(side, law):
    wishart = stats.wishart.logpdf(side.Lambda, law.nu, law.W)
    return wishart + log_normal(side.mu, law.mu, law.beta * side.Lambda)


def log_gamma(x, shape, rate):
    return stats.gamma.logpdf(x, shape, scale=1 / rate)


def scipy_log_joint(state, model=MODEL):
    total = stats.norm.logpdf(RATINGS.values, expected_ratings(state), state.tau**-0.5).sum()
    for side in state[:2]:
        total += log_normal(side.factors, side.mu, side.Lambda)
        total += log_normal_wishart(side, model.prior)
        if model.biases:
            total += stats.norm.logpdf(side.bias, 0, side.bias_precision**-0.5).sum()
            total += log_gamma(side.bias_precision, model.a0, model.b0)
    return total if model.tau else total + log_gamma(state.tau, model.a0, model.b0)


def log_conditionals(ratings, side, other, tau):
    """For each block of one side, its conditional log density at the side's own values."""
    unbiased = ratings.less(side.bias, other.bias)
    P, h = bpmf.factor_conditional(unbiased, other.factors, side.mu, side.Lambda, tau)
    errors = mf.residuals(ratings.less(c=other.bias), side.factors, other.factors)
    p, g = bpmf.bias_conditional(errors, side.bias_precision, tau)
    gamma = gamma_conditional(len(side.bias), side.bias @ side.bias, MODEL.a0, MODEL.b0)
    return {
        ("factors",): sum(
            log_normal(u, inv(P[i]) @ h[i], P[i]) for i, u in enumerate(side.factors)
        ),
        ("mu", "Lambda"): log_normal_wishart(side, bpmf.hyper_conditional(side.factors, PRIOR)),
        ("bias",): stats.norm.logpdf(side.bias, g / p, p**-0.5).sum(),
        ("bias_precision",): log_gamma(side.bias_precision, *gamma),
    }


def ratio_test():
    """Change one block: its conditional's log density must change as the joint's does."""
    rng = np.random.default_rng(0)
    state, donor = prior_draw(MODEL, rng), prior_draw(MODEL, rng)
    joint = scipy_log_joint(state)
    for name, ratings, other in [
        ("users", RATINGS, state.items),
        ("items", RATINGS.T, state.users),
    ]:
        side = getattr(state, name)
        for block, before in log_conditionals(ratings, side, other, state.tau).items():
            moved = side._replace(**{part: getattr(getattr(donor, name), part) for part in block})
            after = log_conditionals(ratings, moved, other, state.tau)[block]
            change = scipy_log_joint(state._replace(**{name: moved})) - joint
            assert_allclose(after - before, change, err_msg=f"{name} {block}")
    e = RATINGS.values - expected_ratings(state)
    gamma = gamma_conditional(len(e), e @ e, MODEL.a0, MODEL.b0)
    change = scipy_log_joint(state._replace(tau=donor.tau)) - joint
    assert_allclose(log_gamma(donor.tau, *gamma) - log_gamma(state.tau, *gamma), change)


def exact_draw_test():
    """A draw is m + Az. Feed the identity matrix as noise: then Pm = h and AAᵀ = P⁻¹."""
    users, items, tau = prior_draw(MODEL, np.random.default_rng(0))
    P, h = bpmf.factor_conditional(RATINGS, items.factors, users.mu, users.Lambda, tau)
    mean = bpmf_gibbs.draw_gaussian(P, h, np.zeros((M, K)))
    columns = [bpmf_gibbs.draw_gaussian(P, h, np.tile(z, (M, 1))) - mean for z in np.eye(K)]
    A = np.stack(columns, axis=-1)
    assert_allclose(np.einsum("ikl,il->ik", P, mean), h)
    assert_allclose(A @ A.mT, inv(P))


def pivots(ratings, state, model):
    """Statistics of the ratings and the state, each with the law that the model gives it."""
    mu0, beta0, W0, nu0 = model.prior
    e = ratings.values - expected_ratings(state)
    yield "errors", state.tau * e @ e, "chi2", len(e)
    if model.tau is None:
        yield "tau", state.tau * model.b0, "gamma", model.a0
    for name, (U, mu, Lambda, b, precision) in [("users", state.users), ("items", state.items)]:
        yield f"{name} factors", np.sum((U - mu) @ Lambda * (U - mu)), "chi2", U.size
        yield f"{name} mu", beta0 * (mu - mu0) @ Lambda @ (mu - mu0), "chi2", K
        yield f"{name} Lambda", np.trace(inv(W0) @ Lambda), "chi2", nu0 * K
        if model.biases:
            yield f"{name} bias", precision * b @ b, "chi2", len(b)
            yield f"{name} bias precision", precision * model.b0, "gamma", model.a0


def geweke_test(model=MODEL, n_chains=200, n_sweeps=2):
    """Chains start at the prior and alternate new ratings with a sweep, so they must stay there."""
    rng, ends = np.random.default_rng(0), []
    for _ in range(n_chains):
        state = prior_draw(model, rng)
        for _ in range(n_sweeps):
            ratings = replace(RATINGS, values=rng.normal(expected_ratings(state), state.tau**-0.5))
            state = bpmf_gibbs.sweep(ratings, state, model, rng)
        ends.append(list(pivots(ratings, state, model)))
    for pivot in zip(*ends, strict=True):
        name, _, law, shape = pivot[0]
        p = stats.kstest([value for _, value, _, _ in pivot], law, (shape,)).pvalue
        assert p > 1e-4, f"{name} has left its prior (p = {p:.1g})"
