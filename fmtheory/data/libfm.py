"""Read libFM's text format: a target, then ``index:value`` for each feature that is not 0."""

import math
import re
from array import array
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from fmtheory.data.tables import check_size

MAX_FEATURES = 10_000_000
_FLOAT = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
_INDEX = re.compile(r"[0-9]{1,30}")


def read_libfm(
    path: str | PathLike[str], n_features: int | None = None
) -> tuple[sparse.csr_array, NDArray[np.float64]]:
    """Read a libFM file of up to 300 MB and 10 million features, and return ``(X, y)``.

    Index 3 is column 3, whether or not the file uses index 0. X is as wide as the largest index
    needs. Pass ``n_features`` to give a test file the width of its training file.
    """
    if n_features is not None and not 0 <= n_features <= MAX_FEATURES:
        raise ValueError(f"n_features must be between 0 and {MAX_FEATURES:,}, not {n_features}.")
    path = Path(path).expanduser()
    check_size(path, path.stat().st_size)
    y, values, indices, row_starts = array("d"), array("d"), array("i"), array("i", [0])
    # Only a comment may hold anything but ASCII, so its encoding does not matter.
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for line, text in enumerate(file, start=1):
            if not (words := text.partition("#")[0].split()):
                continue
            try:
                y.append(_number(words[0], "the target"))
                features = _features(words[1:], n_features)
            except ValueError as error:
                raise ValueError(f"{path}, line {line}: {error}") from None
            indices.extend(features)
            values.extend(features.values())
            row_starts.append(len(indices))
    if not y:
        raise ValueError(f"{path} has no rows. Each should look like: 4.5 0:1 17:0.5")
    shape = (len(y), max(indices, default=-1) + 1 if n_features is None else n_features)
    X = sparse.csr_array((np.array(values), np.array(indices), np.array(row_starts)), shape=shape)
    X.sort_indices()
    return X, np.array(y)


def _features(words: list[str], n_features: int | None) -> dict[int, float]:
    features: dict[int, float] = {}
    for word in words:
        name, colon, value = word.partition(":")
        if ":" in value:
            raise ValueError(
                f"{word[:30]!r} is libffm's field:index:value. Remove each field: prefix."
            )
        if not colon or not _INDEX.fullmatch(name):
            raise ValueError(
                f"{word[:30]!r} is not index:value. Write an index as a whole number, 0 or more, "
                "with no space round the colon."
            )
        index = int(name)
        if index in features:
            raise ValueError(f"index {index} is repeated. Give each feature one value.")
        if index >= MAX_FEATURES:
            raise ValueError(
                f"index {index} is past the limit of {MAX_FEATURES:,} features. "
                "Number the features from 0, without gaps."
            )
        if n_features is not None and index >= n_features:
            raise ValueError(
                f"index {index} does not fit n_features={n_features}, as indices count from 0. "
                "Raise n_features."
            )
        features[index] = _number(value, f"the value of index {index}")
    return features


def _number(text: str, what: str) -> float:
    if not _FLOAT.fullmatch(text) or not math.isfinite(number := float(text)):
        raise ValueError(
            f"{what} is {text[:30]!r}, which is not a finite number. A row should look like "
            "4.5 0:1 17:0.5, in UTF-8 or ASCII, and a comment starts with #."
        )
    return number
