"""Two ways down the same objective: PMF's, plus ½ρ_b(Σᵢbᵢ² + Σⱼcⱼ²) if there are biases.

Each yields the factors and the objective after every epoch. With `Penalty(0, 0)` they fit MF.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fmtheory.reference import mf, pmf
from fmtheory.reference.pmf import Penalty
from fmtheory.reference.ratings import Matrix, Ratings, Vector
from fmtheory.reference.steps import adagrad_step, decayed_step_size, minibatches


class Factors(NamedTuple):
    """What PMF learns. In a model without biases, b and c stay 0."""

    U: Matrix
    V: Matrix
    b: Vector
    c: Vector

    @classmethod
    def near_prior(
        cls, shape: tuple[int, int], K: int, penalty: Penalty, rng: np.random.Generator, sd: float
    ) -> "Factors":
        """A start around the prior means. It is random because U = V = 0 never moves."""
        M, N = shape
        U, V = rng.normal(penalty.user_mean, sd, (M, K)), rng.normal(penalty.item_mean, sd, (N, K))
        return cls(U, V, np.zeros(M), np.zeros(N))


def als(
    ratings: Ratings, start: Factors, penalty: Penalty, n_epochs: int
) -> Iterator[tuple[Factors, float]]:
    """Alternating least squares. Each block moves to its exact minimum, so nothing goes uphill."""
    U, V, b, c = start
    errors = mf.residuals(ratings, U, V)
    for _ in range(n_epochs):
        if penalty.bias is not None:
            b = pmf.bias_update(errors.less(c=c), penalty.bias)
            c = pmf.bias_update(errors.less(b=b).T, penalty.bias)
        unbiased = ratings.less(b, c)
        U = pmf.als_update(unbiased, V, penalty.user, penalty.user_mean)
        V = pmf.als_update(unbiased.T, U, penalty.item, penalty.item_mean)
        errors = mf.residuals(ratings, U, V)
        factors = Factors(U, V, b, c)
        yield factors, _objective(errors, factors, penalty)


def sgd(
    ratings: Ratings,
    start: Factors,
    penalty: Penalty,
    n_epochs: int,
    alpha: float,
    rng: np.random.Generator,
    n_batches: int = 10,
) -> Iterator[tuple[Factors, float]]:
    """Stochastic gradient descent on minibatches, with Adagrad's step for each parameter."""
    theta, history = list(start), [np.zeros_like(part) for part in start]
    counts = np.maximum(ratings.counts, 1), np.maximum(ratings.T.counts, 1)
    # The objective is least when whoever has no rating sits at the prior mean.
    theta[0] = np.where(ratings.counts[:, None] > 0, start.U, penalty.user_mean)
    theta[1] = np.where(ratings.T.counts[:, None] > 0, start.V, penalty.item_mean)
    for epoch in range(n_epochs):
        step_size = decayed_step_size(alpha, epoch, n_epochs)
        for rows in minibatches(len(ratings), n_batches, rng):
            batch_gradients = _batch_gradients(ratings[rows], Factors(*theta), penalty, *counts)
            for n, gradient in enumerate(batch_gradients):
                step, history[n] = adagrad_step(gradient, history[n], step_size)
                theta[n] = theta[n] - step
        factors = Factors(*theta)
        yield factors, _objective(mf.residuals(ratings, factors.U, factors.V), factors, penalty)


def _batch_gradients(
    batch: Ratings, factors: Factors, penalty: Penalty, user_counts: Vector, item_counts: Vector
) -> list[Matrix]:
    """The gradients by U and V, and by b and c if there are biases, on one minibatch.

    A user's penalty is shared among that user's ratings. So an epoch applies it once, not once
    per rating, and the gradients of its batches sum to the objective's.
    """
    U, V, b, c = factors
    user_share, item_share = batch.counts / user_counts, batch.T.counts / item_counts
    unbiased = batch.less(b, c)
    dU, dV = mf.gradients(unbiased, U, V)
    dU += penalty.user * user_share[:, None] * (U - penalty.user_mean)
    dV += penalty.item * item_share[:, None] * (V - penalty.item_mean)
    if penalty.bias is None:
        return [dU, dV]
    errors = mf.residuals(unbiased, U, V)
    db = -errors.totals + penalty.bias * user_share * b
    dc = -errors.T.totals + penalty.bias * item_share * c
    return [dU, dV, db, dc]


def _objective(errors: Ratings, factors: Factors, penalty: Penalty) -> float:
    """The objective with biases, from the errors Rᵢⱼ − uᵢᵀvⱼ."""
    U, V, b, c = factors
    e = errors.less(b, c).values
    return float(0.5 * e @ e + penalty.cost(U, V) + 0.5 * (penalty.bias or 0) * (b @ b + c @ c))
