import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import approx_fprime

from fmtheory.reference import losses
from fmtheory.reference.fm import Parameters, predict
from fmtheory.reference.fm_sgd import batch_gradient, sgd_epochs, sgd_step, touch_counts

rng = np.random.default_rng(0)
X = rng.normal(size=(9, 5)) * (rng.random((9, 5)) < 0.7)
r = rng.normal(size=9)
start = Parameters(0.3, rng.normal(size=5), 0.5 * rng.normal(size=(5, 2)))
RHO = 0.7, 1.9

layouts = pytest.mark.parametrize("layout", [np.array, sparse.csr_array])


def flat(theta):
    return np.r_[theta.w0, theta.w, theta.V.ravel()]


def objective_gradient(p, r, loss):
    def objective(p):
        theta = Parameters(p[0], p[1:6], p[6:].reshape(5, 2))
        return losses.objective(loss(predict(X, *theta), r), theta, *RHO)

    return approx_fprime(p, objective)


def test_touch_counts_ignore_a_stored_zero():
    stored = sparse.csr_array(([2.0, 0.0, -1.0], [0, 1, 0], [0, 2, 3]), shape=(2, 3))
    assert touch_counts(stored).tolist() == touch_counts(stored.toarray()).tolist() == [2, 0, 0]


@layouts
@pytest.mark.parametrize(
    ("loss", "derivative", "r"),
    [
        (losses.squared_loss, losses.squared_loss_derivative, r),
        (losses.logistic_loss, losses.logistic_loss_derivative, 1.0 * (r > 0)),
    ],
)
def test_the_batches_of_an_epoch_add_up_to_the_objectives_gradient(loss, derivative, r, layout):
    total = sum(
        flat(batch_gradient(layout(X[rows]), r[rows], start, *RHO, touch_counts(X), derivative))
        for rows in ([0], [1, 2, 3], [4, 5, 6, 7, 8])
    )
    assert total == pytest.approx(objective_gradient(flat(start), r, loss), abs=1e-5)


def test_a_case_worked_by_hand():
    x, theta = np.ones((1, 2)), Parameters(0.0, np.zeros(2), np.array([[1.0], [2.0]]))
    g = batch_gradient(x, np.array([5.0]), theta, 0, 1, touch_counts(x))
    assert g.V.ravel().tolist() == [-5, -1]
    assert flat(sgd_step(theta, g, 0.5)).tolist() == [1.5, 1.5, 1.5, 3.5, 2.5]


@layouts
def test_batches_of_one_row_are_the_plain_loop(layout):
    w0, w, V = start.w0, start.w.copy(), start.V.copy()
    order, counts = np.random.default_rng(1), np.count_nonzero(X, axis=0)
    options = {"alpha": 0.03, "n_epochs": 3, "n_batches": 9, "adaptive": False}
    epochs = list(sgd_epochs(layout(X), r, start, *RHO, np.random.default_rng(1), **options))
    assert len(epochs) == 3
    for theta in epochs:
        for row in order.permutation(9):
            x = X[row]
            error, q = predict(x[None], w0, w, V)[0] - r[row], x @ V
            w0 -= 0.03 * error
            for i in np.flatnonzero(x):
                w[i] -= 0.03 * (error * x[i] + RHO[0] * w[i] / counts[i])
                V[i] -= 0.03 * (error * (x[i] * q - V[i] * x[i] ** 2) + RHO[1] * V[i] / counts[i])
        assert flat(theta) == pytest.approx(flat(Parameters(w0, w, V)))


@pytest.mark.parametrize("scales", [None, np.arange(2.0, 7.0)])
def test_adaptive_steps_are_adagrad_with_a_decaying_alpha(scales):
    divisor = 1 if scales is None else np.r_[1, scales, np.repeat(scales, 2)]
    options = {"alpha": 0.3, "n_epochs": 3, "n_batches": 1, "scales": scales}
    epochs = sgd_epochs(X, r, start, *RHO, np.random.default_rng(1), **options)
    p, history = flat(start), 0
    for alpha, theta in zip([0.3, 0.2, 0.1], epochs, strict=True):
        g = objective_gradient(p, r, losses.squared_loss)
        history += g**2
        p = p - alpha * g / np.sqrt(history) / divisor
        assert flat(theta) == pytest.approx(p, abs=1e-5)


def test_a_parameter_that_no_row_touches_stays_put():
    *_, theta = sgd_epochs(X * [1, 1, 0, 1, 1], r, start, *RHO, np.random.default_rng(1))
    assert (theta.w == start.w).tolist() == [False, False, True, False, False]
    assert theta.V[2].tolist() == start.V[2].tolist()
