import numpy as np
import pytest

from fmtheory.estimators.tuning import choose_penalty


@pytest.mark.parametrize(
    ("error", "chosen"),
    [
        (lambda penalty: 1 + np.log(penalty / 2) ** 2, 2),
        (lambda penalty: 1 / penalty, 16),
        (lambda penalty: 0.996 ** np.log2(16 / penalty), 16),
        (lambda penalty: 0.994 ** np.log2(16 / penalty), 16 / 2**8),
        (lambda penalty: 0.0, 16),
        (lambda penalty: penalty if penalty > 5 else np.nan, 8),
    ],
)
def test_halves_while_the_held_out_rows_gain_half_a_percent(error, chosen):
    rng = np.random.default_rng(0)
    assert choose_penalty(lambda penalty, *_: error(penalty), 16, 50, rng) == chosen


def test_every_candidate_is_judged_on_the_same_unseen_tenth():
    splits = set()

    def error(penalty, fitting, held_out):
        splits.add((tuple(fitting), tuple(held_out)))
        return penalty

    choose_penalty(error, 16, 200, np.random.default_rng(0))
    [(fitting, held_out)] = splits
    assert len(held_out) == 20
    assert sorted(fitting + held_out) == list(range(200))


def test_too_few_rows_keep_the_start():
    assert choose_penalty(lambda penalty, *_: penalty, 16, 49, np.random.default_rng(0)) == 16
