"""Learning a factorization machine by stochastic gradient descent, equation (5)."""

from collections.abc import Callable, Iterator

import numpy as np

from fmtheory.reference.fm import Design, Parameters, Vector, gradients, predict
from fmtheory.reference.losses import squared_loss_derivative
from fmtheory.reference.steps import adagrad_step, decayed_step_size, minibatches

Derivative = Callable[[Vector, Vector], Vector]


def touch_counts(X: Design) -> Vector:
    """c_i, the number of rows in which x_i ≠ 0. Those rows alone touch w_i and v_i."""
    return (X != 0).sum(axis=0)


def batch_gradient(
    X: Design,
    r: Vector,
    theta: Parameters,
    rho_w: float,
    rho_v: float,
    counts: Vector,
    loss_derivative: Derivative = squared_loss_derivative,
) -> Parameters:
    """The bracket of equation (5), ∂ℓ/∂y · ∂y/∂θ + ρθ/c_θ, summed over the rows that touch θ.

    X and r are one minibatch, and `counts` is `touch_counts` of the whole training set. Each row
    pays its share of the penalty, so the batches of an epoch add up to the objective's gradient.
    """
    fit = gradients(X, theta.V, loss_derivative(predict(X, *theta), r))
    share = touch_counts(X) / np.maximum(counts, 1)
    return Parameters(
        w0=fit.w0,
        w=fit.w + rho_w * theta.w * share,
        V=fit.V + rho_v * theta.V * share[:, None],
    )


def sgd_step(theta: Parameters, gradient: Parameters, alpha: float) -> Parameters:
    """Equation (5): θ ← θ − α g, where g is `batch_gradient`."""
    return Parameters(
        w0=theta.w0 - alpha * gradient.w0,
        w=theta.w - alpha * gradient.w,
        V=theta.V - alpha * gradient.V,
    )


def sgd_epochs(
    X: Design,
    r: Vector,
    theta: Parameters,
    rho_w: float,
    rho_v: float,
    rng: np.random.Generator,
    *,
    alpha: float = 0.2,
    n_epochs: int = 30,
    n_batches: int = 10,
    adaptive: bool = True,
    scales: Vector | None = None,
    loss_derivative: Derivative = squared_loss_derivative,
) -> Iterator[Parameters]:
    """Descend from `theta`, and yield θ after each epoch.

    If `adaptive`, each parameter has its own Adagrad step size and α decays. Otherwise every step
    is equation (5) with the same α, and `n_batches=len(r)` makes this the textbook's plain loop.
    `scales` divides the steps of each feature's w_i and v_i, for features that are far from 1.
    """
    counts = touch_counts(X)
    history = [np.zeros_like(part, dtype=float) for part in theta]
    for epoch in range(n_epochs):
        step_size = decayed_step_size(alpha, epoch, n_epochs) if adaptive else alpha
        for rows in minibatches(len(r), n_batches, rng):
            g = batch_gradient(X[rows], r[rows], theta, rho_w, rho_v, counts, loss_derivative)
            if adaptive:
                g, history = _adagrad_direction(g, history)
            if scales is not None:
                g = Parameters(g.w0, g.w / scales, g.V / scales[:, None])
            theta = sgd_step(theta, g, step_size)
        yield theta


def _adagrad_direction(gradient: Parameters, history: list) -> tuple[Parameters, list]:
    """Adagrad's g / √G for each of w₀, w and V, and their new histories."""
    parts = zip(map(np.asarray, gradient), history, strict=True)
    directions, histories = zip(*(adagrad_step(g, G, 1.0) for g, G in parts), strict=True)
    return Parameters(*directions), list(histories)
