"""Gaussians that are given by a precision P and a linear term h: N(P⁻¹h, P⁻¹).

Completing the square leaves a posterior in this form. P is (K, K) and h is (K,), or they are
stacks (M, K, K) and (M, K) with one Gaussian for each user.
"""

import numpy as np

from fmtheory.reference.ratings import Matrix, Vector

_BLOCK = 3000  # Gaussians solved together: enough to hide Python's loops, few enough for the cache


def log_density(X: Matrix, mean: Vector | float, precision: Matrix) -> float:
    """Σᵢ log N(xᵢ | μ, Λ⁻¹) = (M/2) log|Λ/2π| − ½ Σᵢ (xᵢ − μ)ᵀΛ(xᵢ − μ) over the M rows of X."""
    log_determinant = np.linalg.slogdet(precision / (2 * np.pi)).logabsdet
    return float(len(X) / 2 * log_determinant - 0.5 * np.sum((X - mean) @ precision * (X - mean)))


def draw_gaussian(P: Matrix, h: Matrix, z: Matrix) -> Matrix:
    """P⁻¹h + L⁻ᵀz with P = LLᵀ: a draw if z is standard normal, and the mean if z is 0."""
    if P.ndim == 2:
        L = np.linalg.cholesky(P)
        return np.linalg.solve(L.T, np.linalg.solve(L, h) + z)
    x = np.empty(h.shape)
    for start in range(0, len(h), _BLOCK):
        block = slice(start, start + _BLOCK)
        L = _cholesky(P[block].T)
        x[block] = _solve_transposed(L, _solve(L, h[block].T) + z[block].T).T
    return x


# LAPACK would take the small matrices one at a time. These three loop over the K coordinates
# instead, with the users along the last axis, which is several times faster.


def _cholesky(P: Matrix) -> Matrix:
    """Lower triangular L with LLᵀ = P, column by column. Its upper triangle is left unset."""
    L = np.empty(P.shape)
    for k in range(len(P)):
        column = P[k:, k] - np.einsum("ijm,jm->im", L[k:, :k], L[k, :k])
        if not (column[0] > 0).all():
            raise np.linalg.LinAlgError("A precision matrix is not positive definite.")
        L[k:, k] = column * (1 / np.sqrt(column[0]))
    return L


def _solve(L: Matrix, y: Matrix) -> Matrix:
    """L⁻¹y, from the first coordinate down."""
    x = np.empty(y.shape)
    for k in range(len(L)):
        x[k] = (y[k] - np.einsum("jm,jm->m", L[k, :k], x[:k])) / L[k, k]
    return x


def _solve_transposed(L: Matrix, y: Matrix) -> Matrix:
    """L⁻ᵀy, from the last coordinate up."""
    x = np.empty(y.shape)
    for k in reversed(range(len(L))):
        x[k] = (y[k] - np.einsum("jm,jm->m", L[k + 1 :, k], x[k + 1 :])) / L[k, k]
    return x
