"""Matrix factorization, R ≈ UVᵀ on the observed entries.

Each function for the users serves the items too: pass `ratings.T`, and U in place of V.
"""

from dataclasses import replace

import numpy as np

from fmtheory.reference.ratings import Indices, Matrix, Ratings, Vector

_BLOCK = 4096  # pairs predicted together, so that their rows of U and V stay in the cache


def predict(
    users: Indices,
    items: Indices,
    U: Matrix,
    V: Matrix,
    b: Vector | None = None,
    c: Vector | None = None,
) -> Vector:
    """uᵢᵀvⱼ for each pair (i, j), plus the biases bᵢ + cⱼ if they are given."""
    y = np.empty(len(users))
    for start in range(0, len(y), _BLOCK):
        block = slice(start, start + _BLOCK)
        y[block] = np.einsum("nk,nk->n", U.take(users[block], 0), V.take(items[block], 0))
    if b is not None:
        y += b.take(users)
    if c is not None:
        y += c.take(items)
    return y


def residuals(ratings: Ratings, U: Matrix, V: Matrix) -> Ratings:
    """Eᵢⱼ = Rᵢⱼ − uᵢᵀvⱼ at the observed entries."""
    return replace(ratings, values=ratings.values - predict(ratings.users, ratings.items, U, V))


def objective(ratings: Ratings, U: Matrix, V: Matrix) -> float:
    """J = ½ Σᵢⱼ Oᵢⱼ (Rᵢⱼ − uᵢᵀvⱼ)²."""
    return float(0.5 * np.sum(residuals(ratings, U, V).values ** 2))


def gradients(ratings: Ratings, U: Matrix, V: Matrix) -> tuple[Matrix, Matrix]:
    """∂J/∂uᵢ = −Σⱼ Oᵢⱼ Eᵢⱼ vⱼ and ∂J/∂vⱼ = −Σᵢ Oᵢⱼ Eᵢⱼ uᵢ, in the shapes of U and V."""
    E = residuals(ratings, U, V).R
    return -(E @ V), -(E.T @ U)


def gram(ratings: Ratings, V: Matrix) -> Matrix:
    """Gᵢ = Σⱼ Oᵢⱼ vⱼvⱼᵀ for every user, as (M, K, K). Only one triangle is summed."""
    K = V.shape[1]
    triangles = ratings.O @ np.hstack([V[:, k, None] * V[:, k:] for k in range(K)])
    k, l = np.triu_indices(K)
    place = np.empty((K, K), dtype=int)
    place[k, l] = place[l, k] = np.arange(len(k))
    return triangles.T[place].T  # the users lie last in memory, as `draw_gaussian` reads them


def als_update(ratings: Ratings, V: Matrix) -> Matrix:
    """The U that minimises J for this V: uᵢ = Gᵢ⁻¹ Σⱼ Oᵢⱼ Rᵢⱼ vⱼ.

    A user with fewer than K ratings has a singular Gᵢ and many exact fits. The pseudo-inverse
    picks the shortest.
    """
    inverse = np.linalg.pinv(gram(ratings, V), rtol=1e-12, hermitian=True)
    return np.einsum("ikl,il->ik", inverse, ratings.R @ V)
