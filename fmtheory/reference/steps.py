"""Which rows a step of stochastic gradient descent sees, and how far it goes."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def minibatches(n_rows: int, n_batches: int, rng: np.random.Generator) -> list[NDArray[np.intp]]:
    """One epoch: every row once, dealt at random into batches of nearly equal size.

    With as many batches as rows this is the plain loop, one row at a time.
    """
    batches = np.array_split(rng.permutation(n_rows), min(n_batches, n_rows))
    return [np.sort(rows) for rows in batches]  # rows in order are read faster from memory


def decayed_step_size(alpha: float, epoch: int, n_epochs: int) -> float:
    """α (1 − epoch / n_epochs), counting from epoch 0: shrinking steps let the noise die down."""
    return alpha * (1 - epoch / n_epochs)


def adagrad_step(gradient: Array, history: Array, alpha: float) -> tuple[Array, Array]:
    """The step α g / √G to subtract from each θ, and the new history G ← G + g².

    G starts at 0 and sums a parameter's own squared gradients, so the parameters of a rare
    feature keep long steps while those of a common one settle.
    """
    history = history + gradient**2
    return alpha * gradient / (np.sqrt(history) + 1e-12), history
