"""The BPMF posterior."""

from numpy.linalg import inv
from numpy.random import Generator

from fmtheory.formulas.bpmf_conditionals import e
from fmtheory.formulas.bpmf_symbols import a0, b0, lam, m0, mu
from fmtheory.formulas.densities import log_gamma, log_normal
from fmtheory.formulas.mf import binary_mask
from fmtheory.formulas.mf_symbols import O, i, j, lambda_U, mu_U, t, tau, u
from fmtheory.notation import latex, sum_over
from fmtheory.notation.tree import Node
from fmtheory.reference import bpmf
from fmtheory.reference.ratings import Matrix, Vector
from fmtheory.teaching.goals import Goal
from fmtheory.teaching.kinds import Code, Derive, Value


def _one_density(example: Node, call: str) -> Goal:
    """The answer is a single density: of the same law, and of the same unknown, as the example."""
    opening = latex(example).partition(r"\mid")[0]

    def goal(answer: Node) -> str | None:
        named = getattr(answer, "latex", "").startswith(opening)
        return None if named else f"Give one density, as {call}."

    return goal


def _population(rng: Generator) -> tuple:
    root = rng.integers(1, 4, (2, 1)) / 2
    W0 = root @ root.T + [[1, 0], [0, 2]]
    return rng.integers(-4, 9, (3, 2)) / 2, rng.integers(1, 5, 2) / 2, rng.integers(4, 9) / 2, W0


def _update(U: Matrix, mu0: Vector, beta0: float, W0: Matrix) -> tuple[Vector, Matrix]:
    posterior = bpmf.hyper_conditional(U, bpmf.NormalWishart(mu0, beta0, W0, nu=len(W0)))
    return posterior.mu, inv(posterior.W).astype(float)


_precision_prior, _offset_prior = log_gamma(lambda_U, a0, b0), log_normal(mu, m0, lam)

EXERCISES = {
    "7.1": Value(
        (4 / 3, 1 / 12),
        {
            (4 / 3, 12): "12 is the precision. The variance is its inverse.",
            (16 / 30, 1 / 30): "The third item is not rated, so its mask is 0.",
            (14 / 12, 1 / 12): "The prior pulls too: h begins with Λμ.",
        },
    ),
    "7.2": Derive(
        sum_over(i, t, log_normal(u[i, t], mu_U[t], lambda_U)) + _precision_prior,
        _one_density(_precision_prior, "log_gamma(lambda_U, shape, rate)"),
        wrt=lambda_U,
    ),
    "7.3": Derive(
        sum_over(i, j, O[i, j] * log_normal(e, mu, tau)) + _offset_prior,
        _one_density(_offset_prior, "log_normal(mu, mean, precision)"),
        given=[binary_mask],
        wrt=mu,
    ),
    "7.4": Code(_update, _population),
}
