"""The third-order term means what it says: every triple of features, once."""

from itertools import combinations

import numpy as np
import pytest

from fmtheory.formulas.fm_symbols import v, x
from fmtheory.formulas.third_order import THIRD_ORDER
from fmtheory.proof import evaluate


def test_third_order():
    rng = np.random.default_rng(10)
    xs, V = rng.normal(size=5), rng.normal(size=(5, 2))
    by_triples = sum((a * b * c).sum() for a, b, c in combinations(xs[:, None] * V, 3))
    for side in THIRD_ORDER.left, THIRD_ORDER.right:
        assert evaluate(side, {x: xs, v: V}) == pytest.approx(by_triples)
