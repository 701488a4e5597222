"""Factorization machines, PMF and BPMF, with every derivation proved for all sizes."""

from fmtheory.data import load_ratings, read_libfm, read_ratings
from fmtheory.estimators import BPMF, MF, PMF, BayesianFM, FMClassifier, FMRegressor
from fmtheory.proof import Derivation, diff, prove

__all__ = [
    "BPMF",
    "MF",
    "PMF",
    "BayesianFM",
    "Derivation",
    "FMClassifier",
    "FMRegressor",
    "diff",
    "load_ratings",
    "prove",
    "read_libfm",
    "read_ratings",
]
