import numpy as np
import pytest

from fmtheory.estimators.arguments import (
    check_choice,
    check_count,
    check_number,
    make_generator,
    mean_and_scale,
)


@pytest.mark.parametrize("value", [0, -1, 2.5, "3", None])
def test_a_bad_count_is_named(value):
    with pytest.raises((TypeError, ValueError), match="n_factors"):
        check_count(value, "n_factors")


@pytest.mark.parametrize("value", [0, -0.1, np.nan, np.inf, "1", None])
def test_a_bad_number_is_named(value):
    with pytest.raises((TypeError, ValueError), match="learning_rate"):
        check_number(value, "learning_rate")


def test_good_values_come_back():
    assert check_count(np.int32(0), "burn_in", minimum=0) == 0
    assert check_number(0, "penalty", allow_zero=True) == 0
    assert check_number(np.float32(0.5), "penalty") == 0.5


def test_a_bad_choice_lists_the_good_ones():
    with pytest.raises(ValueError, match="solver == 'adam', must be 'sgd' or 'als'"):
        check_choice("adam", "solver", ("sgd", "als"))


@pytest.mark.parametrize("kind", [int, np.random.RandomState, np.random.default_rng])
def test_every_kind_of_seed_repeats_itself(kind):
    first, again, other = (make_generator(kind(seed)).random() for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("seed", [-1, 0.5, "seed"])
def test_a_bad_seed_is_named(seed):
    with pytest.raises((TypeError, ValueError), match="random_state"):
        make_generator(seed)


def test_mean_and_scale():
    assert mean_and_scale(np.array([1.0, 7.0])) == (4, 3)
    assert mean_and_scale(np.full(7, 0.1)) == (pytest.approx(0.1), 1)
    assert mean_and_scale(np.zeros(3)) == (0, 1)
    with pytest.raises(ValueError, match="Rescale y"):
        mean_and_scale(np.array([0, 1e200]))
