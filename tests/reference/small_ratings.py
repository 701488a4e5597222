"""A small generic problem: not square, with a repeated pair, a rating of 0 and an idle user."""

import numpy as np

from fmtheory.reference.ratings import Ratings

M, N, K = 6, 4, 3
_rng = np.random.default_rng(0)
USERS = np.array([3, 0, 1, 0, 2, 4, 1, 3, 0, 4, 2, 0, 3, 1])
ITEMS = np.array([1, 0, 2, 1, 3, 0, 0, 2, 2, 3, 1, 1, 0, 3])
VALUES = np.append(_rng.normal(1, 2, len(USERS) - 1), 0.0)
RATINGS = Ratings(USERS, ITEMS, VALUES, (M, N))
TRIPLES = list(zip(USERS, ITEMS, VALUES, strict=True))
U, V = _rng.normal(size=(M, K)), _rng.normal(size=(N, K))
B, C = _rng.normal(size=M), _rng.normal(size=N)


def finite_differences(function, at, step=1e-6):
    gradient = np.zeros(at.shape)
    for index in np.ndindex(at.shape):
        shift = np.zeros(at.shape)
        shift[index] = step
        gradient[index] = (function(at + shift) - function(at - shift)) / (2 * step)
    return gradient


def positive_definite(size, rng):
    A = rng.normal(size=(size, size))
    return A @ A.T / size + 0.3 * np.eye(size)
