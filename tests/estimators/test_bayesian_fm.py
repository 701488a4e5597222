import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from fmtheory.data import one_hot_design, planted_ratings
from fmtheory.estimators.bayesian_fm import BayesianFM
from fmtheory.reference.bayesian_fm import Draw
from fmtheory.reference.fm import Parameters, predict

ratings = planted_ratings(40, 30, 900)
X, names = one_hot_design(ratings)
y = 10 * ratings["rating"].to_numpy()


def quick(**arguments):
    return BayesianFM(3, **{"burn_in": 30, "n_draws": 40, "random_state": 0} | arguments)


def with_draws(*draws):
    model = BayesianFM(1, burn_in=0, n_draws=1).fit([[1.0, 2.0], [3.0, 0.5]], [0, 1])
    model.draws_ = [
        Draw(Parameters(0.0, np.zeros(2), np.full((2, 1), v)), np.zeros((2, 2)), None, tau)
        for v, tau in draws
    ]
    return model


def test_predictions_are_averaged_not_factors():
    assert with_draws((2.0, 1), (-1.0, 1)).predict([[1, 1]]).tolist() == [2.5]


def test_an_interval_holds_the_spread_of_the_draws_and_the_noise():
    interval = with_draws((2.0, 4), (-1.0, 0.5)).predict_interval([[1, 1]], level=0.8)
    assert interval[0] == pytest.approx(stats.norm.interval(0.8, 2.5, (1.5**2 + 1.125) ** 0.5))


@pytest.mark.parametrize("level", [0, 1, 90])
def test_a_level_that_is_no_probability_is_refused(level):
    with pytest.raises(ValueError, match="level"):
        with_draws((2.0, 4)).predict_interval([[1, 1]], level)


def test_burn_in_and_thin_pick_their_sweeps():
    every = [draw.tau for draw in quick(burn_in=0, n_draws=10).fit(X, y).draws_]
    kept = [draw.tau for draw in quick(burn_in=3, n_draws=7, thin=3).fit(X, y).draws_]
    assert kept == [every[3], every[6], every[9]]


def test_draws_are_in_the_units_of_y():
    small, large = (quick(burn_in=2, n_draws=1).fit(X, unit * y).draws_[0] for unit in (1, 16))
    assert large.mu == pytest.approx(small.mu * [16, 4, 4, 4])
    assert large.lam == pytest.approx(small.lam / [256, 16, 16, 16])
    assert large.tau == pytest.approx(small.tau / 256)


def test_the_planted_noise_is_recovered():
    noise = np.mean([draw.tau**-0.5 for draw in quick().fit(X, y).draws_])
    assert noise == pytest.approx(3, rel=0.15)


def test_found_fields_are_the_one_hot_variables():
    found, given = quick().fit(X, y), quick(fields=names).fit(X, y)
    assert found.fields_.tolist() == [0] * 40 + [1] * 30
    assert found.predict(X).tolist() == given.predict(X).tolist()


def test_a_fields_columns_may_lie_anywhere_and_may_share_rows():
    order = np.random.default_rng(0).permutation(70)
    shuffled = quick(fields=names[order]).fit(X[:, order], y)
    assert shuffled.score(X[:, order], y) > 0.9
    assert shuffled.draws_[0].mu.shape == (2, 4)
    assert quick(fields=["all"] * 70).fit(X, y).draws_[0].mu.shape == (1, 4)


def test_fields_of_another_length_are_refused_with_both_numbers():
    with pytest.raises(ValueError, match=r"\(69,\).*70 columns"):
        quick(fields=names[1:]).fit(X, y)


def test_an_unseen_item_gets_the_priors_prediction_and_a_wider_interval():
    seen = ratings["item"].to_numpy() != 29
    model = quick(fields=names).fit(X[seen], y[seen])
    asked = np.eye(70)[[5, 5]] + np.eye(70)[[69, 68]]
    prior = [w0 + w[5] + mu[1, 0] + V[5] @ mu[1, 1:] for (w0, w, V), mu, _, _ in model.draws_]
    assert model.predict(asked)[0] == pytest.approx(np.mean(prior))
    unseen_width, seen_width = np.diff(model.predict_interval(asked)).ravel()
    assert unseen_width > 1.5 * seen_width


def test_an_id_that_the_encoder_leaves_blank_is_unseen_too():
    pipeline = make_pipeline(OneHotEncoder(handle_unknown="ignore"), quick())
    model = pipeline.fit(ratings[["user", "item"]], y)[-1]
    asked = pd.DataFrame({"user": [5, 5], "item": [10**12, 28]})
    prior = [w0 + w[5] + mu[1, 0] + V[5] @ mu[1, 1:] for (w0, w, V), mu, _, _ in model.draws_]
    assert pipeline.predict(asked)[0] == pytest.approx(np.mean(prior))
    unseen_width, seen_width = np.diff(model.predict_interval(pipeline[0].transform(asked))).ravel()
    assert unseen_width > 1.5 * seen_width


def test_a_zero_in_a_numeric_column_is_just_a_zero():
    rng = np.random.default_rng(0)
    dense = rng.normal(size=(300, 3))
    model = quick().fit(dense, dense[:, 0] * dense[:, 1] + 0.1 * rng.normal(size=300))
    asked = np.array([[0.0, 1.5, -1.0], [2.0, -1.0, 0.0]])
    expected = np.mean([predict(asked, *draw.theta) for draw in model.draws_], axis=0)
    assert model.predict(asked) == pytest.approx(expected)
    assert expected == pytest.approx([0, -2], abs=0.1)
