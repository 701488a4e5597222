"""Bundled ratings, planted data, design matrices and readers for the reader's own files."""

from fmtheory.data.bundled import load_ratings, standard_split
from fmtheory.data.design import one_hot_design
from fmtheory.data.libfm import read_libfm
from fmtheory.data.planted import planted_clicks, planted_ratings
from fmtheory.data.ratings_file import read_ratings

__all__ = [
    "load_ratings",
    "one_hot_design",
    "planted_clicks",
    "planted_ratings",
    "read_libfm",
    "read_ratings",
    "standard_split",
]
