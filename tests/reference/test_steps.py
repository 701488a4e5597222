import numpy as np
import pytest

from fmtheory.reference.steps import adagrad_step, decayed_step_size, minibatches


@pytest.mark.parametrize(
    ("n_rows", "n_batches", "sizes"), [(11, 3, [4, 4, 3]), (3, 10, [1, 1, 1]), (5, 1, [5])]
)
def test_an_epoch_sees_every_row_once(n_rows, n_batches, sizes):
    batches = minibatches(n_rows, n_batches, np.random.default_rng(0))
    assert [len(rows) for rows in batches] == sizes
    assert sorted(np.concatenate(batches)) == list(range(n_rows))


def test_each_epoch_deals_the_rows_anew():
    rng = np.random.default_rng(0)
    assert set(minibatches(40, 2, rng)[0]) != set(minibatches(40, 2, rng)[0])


def test_step_size_falls_in_a_line_and_never_reaches_zero():
    sizes = [decayed_step_size(0.2, epoch, 4) for epoch in range(4)]
    assert sizes == pytest.approx([0.2, 0.15, 0.1, 0.05])


def test_adagrad_divides_by_the_root_of_each_parameters_own_history():
    first, history = adagrad_step(np.array([3.0, -5.0, 0.0]), np.zeros(3), 0.5)
    second, later = adagrad_step(np.array([-4.0, 12.0, 0.0]), history, 0.5)
    assert first == pytest.approx([0.5, -0.5, 0])
    assert second == pytest.approx([-0.5 * 4 / 5, 0.5 * 12 / 13, 0])
    assert (history.tolist(), later.tolist()) == ([9, 25, 0], [25, 169, 0])


def test_no_adagrad_step_is_longer_than_alpha_or_goes_uphill():
    step, _ = adagrad_step(np.logspace(-15, 3, 19), np.zeros(19), 0.5)
    assert ((step > 0) & (step <= 0.5)).all()
