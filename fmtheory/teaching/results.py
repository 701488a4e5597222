"""Holding a learner's numbers against the right ones, and saying how they differ."""

from typing import Any

import numpy as np

SLIPS = {-1: "The sign is reversed.", 2: "It is twice too large.", 0.5: "It needs doubling."}


def agree(got: Any, wanted: Any, tolerance: float) -> bool:
    if isinstance(wanted, tuple):
        parts = list(got) if isinstance(got, tuple | list) or np.ndim(got) else []
        pairs = zip(parts, wanted, strict=False)
        return len(parts) == len(wanted) and all(agree(a, b, tolerance) for a, b in pairs)
    try:
        numbers = np.asarray(got, dtype=float)
    except (TypeError, ValueError):
        return False
    if np.asarray(wanted).dtype.kind in "iub":  # a count is exact
        tolerance = 1e-12
    return numbers.shape == np.shape(wanted) and np.allclose(numbers, wanted, tolerance, 1e-9)


def diagnose(got: Any, wanted: Any) -> str:
    """What is wrong with a result, if that can be said in a sentence."""
    if isinstance(wanted, tuple):
        if not isinstance(got, tuple | list) or len(got) != len(wanted):
            return f"Return {len(wanted)} things."
        place = next(p for p, part in enumerate(wanted) if not agree(got[p], part, 1e-7))
        return f"Result {place + 1} of {len(wanted)} differs. {diagnose(got[place], wanted[place])}"
    try:
        numbers = np.asarray(got, dtype=float)
    except (TypeError, ValueError):
        return "Return numbers."
    if numbers.shape != np.shape(wanted):
        return f"The shape should be {np.shape(wanted)}, not {numbers.shape}."
    if not np.isfinite(numbers).all():
        return "There is a NaN or an infinity in the result."
    return next((why for by, why in SLIPS.items() if np.allclose(numbers / by, wanted)), "")


def brief(thing: Any) -> str:
    if isinstance(thing, tuple):
        return "(" + ", ".join(map(brief, thing)) + ")"
    if isinstance(thing, np.ndarray) and thing.ndim:
        shape = f" of shape {thing.shape}" if thing.ndim > 1 or thing.size > 12 else ""
        return (
            np.array2string(thing, precision=4, threshold=12, edgeitems=2, separator=", ") + shape
        )
    return f"{thing:.7g}" if isinstance(thing, float) else str(thing)
