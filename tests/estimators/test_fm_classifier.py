import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from fmtheory.estimators.fm_classifier import FMClassifier
from fmtheory.reference.fm import predict

rng = np.random.default_rng(0)
X = rng.normal(size=(200, 4))
y = (rng.random(200) < expit(1 + X[:, 0] + 4 * X[:, 1] * X[:, 2])).astype(int)


def fit(y, n_factors=3):
    return FMClassifier(n_factors, penalty=(0.7, 1.9), random_state=0).fit(X, y)


def test_the_fitted_parameters_are_those_of_the_equation_and_of_the_curve():
    model = fit(y)
    p = expit(predict(X, model.w0_, model.w_, model.V_))
    assert model.predict_proba(X) == pytest.approx(np.column_stack([1 - p, p]))
    assert expit(model.decision_function(X)) == pytest.approx(p)
    penalty = 0.7 * model.w_ @ model.w_ + 1.9 * (model.V_**2).sum()
    assert model.objective_curve_[-1] == pytest.approx(200 * log_loss(y, p) + penalty / 2)
    assert model.score(X, y) > 0.8


def test_no_factors_is_logistic_regression():
    weights = np.full(len(y), 1 / 0.7)  # the same as a penalty of 0.7
    expected = LogisticRegression().fit(X, y, sample_weight=weights).predict_proba(X)
    assert fit(y, n_factors=0).predict_proba(X) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("labels", [(-1, 1), (1, 2), (False, True), ("no", "yes")])
def test_any_two_labels_give_the_same_probabilities_and_come_back(labels):
    plain, model = fit(y), fit([labels[i] for i in y])
    assert model.predict_proba(X).tolist() == plain.predict_proba(X).tolist()
    assert model.predict(X).tolist() == [labels[i] for i in plain.predict(X)]
    assert model.predict(X).dtype == np.array(labels).dtype


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (0 * y, "one class"),
        (np.arange(200) % 3, "3 classes"),
        (["no", "yes", None, "no"] * 50, "row 2"),
    ],
)
def test_other_labels_are_refused(labels, message):
    with pytest.raises(ValueError, match=message):
        fit(labels)


def test_divergence_is_an_error():
    with pytest.raises(ValueError, match="diverged at epoch 1"):
        FMClassifier(learning_rate=1, random_state=0).fit(X + 1000, y)
