"""Choose a penalty that the user left at None, on rows held out of the training set."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]

HELD_OUT_SHARE = 0.1
MIN_HELD_OUT = 5
MIN_GAIN = 0.005
MAX_HALVINGS = 8


def choose_penalty(
    held_out_error: Callable[[float, Rows, Rows], float],
    start: float,
    n_rows: int,
    rng: np.random.Generator,
) -> float:
    """Halve the penalty, from `start`, while a held-out tenth of the rows gains 0.5% by it.

    `held_out_error(penalty, fitting, held_out)` fits on the rows `fitting` and returns the error
    (RMSE or log loss) on the rows `held_out`. It should start every fit from the same seed.
    Fewer than 50 rows are too few to judge by, and keep `start`.
    """
    n_held_out = int(HELD_OUT_SHARE * n_rows)
    if n_held_out < MIN_HELD_OUT:
        return start
    order = rng.permutation(n_rows)
    fitting, held_out = np.sort(order[n_held_out:]), np.sort(order[:n_held_out])
    penalty, error = start, held_out_error(start, fitting, held_out)
    for _ in range(MAX_HALVINGS):
        next_error = held_out_error(penalty / 2, fitting, held_out)
        if not next_error < (1 - MIN_GAIN) * error:
            break
        penalty, error = penalty / 2, next_error
    return penalty
