"""What MF, PMF and BPMF share: checking ratings, mapping ids, and recommending."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from fmtheory.estimators.arguments import check_choice, check_count, mean_and_scale
from fmtheory.estimators.ids import look_up, number_ids, read_pairs
from fmtheory.reference.ratings import Indices, Ratings, Vector


class RatingModel(RegressorMixin, BaseEstimator, ABC):
    """A regressor whose X has two columns, user id and item id, of any type."""

    @abstractmethod
    def _fit(self, ratings: Ratings) -> None:
        """Learn from the ratings, and set attributes only when nothing can fail any more."""

    @abstractmethod
    def _predict(self, users: Indices, items: Indices) -> Vector:
        """Predict for rows of U and V, any of which may be UNSEEN."""

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the pairs X and their ratings y. If this fails, an earlier fit stays."""
        user_column, item_column = read_pairs(X)
        values = _read_ratings(y, len(user_column))
        users, user_ids = number_ids(user_column, "user")
        items, item_ids = number_ids(item_column, "item")
        order = _cache_order(users, items)
        users, items, values = users[order], items[order], values[order]
        self._fit(Ratings(users, items, values, (len(user_ids), len(item_ids))))
        self.user_ids_, self.item_ids_, self.n_features_in_ = user_ids, item_ids, 2
        self._rated = users, items
        self._column_names = user_column.name, item_column.name
        return self

    def predict(self, X: Any) -> Vector:
        """The predicted rating of each pair, never clipped to the range of the ratings."""
        return self._predict(*self._rows(X))

    def recommend(self, user: Any, n: int = 10) -> pd.DataFrame:
        """The n best items that this user has not rated: columns `item` and `prediction`.

        A user with fewer unrated items gets them all. An unseen user gets the prior's ranking.
        """
        check_is_fitted(self)
        n = check_count(n, "n")
        row = look_up(pd.Series([user]), self.user_ids_, "user")[0]
        users, items = self._rated
        unrated = np.setdiff1d(np.arange(len(self.item_ids_)), items[users == row])
        predictions = self._predict(np.full(len(unrated), row), unrated)
        best = np.argsort(-predictions, kind="stable")[:n]
        return pd.DataFrame(
            {"item": self.item_ids_[unrated[best]], "prediction": predictions[best]}
        )

    def _rows(self, X: Any) -> tuple[Indices, Indices]:
        check_is_fitted(self)
        users, items = read_pairs(X)
        if isinstance(users.name, str) and (items.name, users.name) == self._column_names:
            raise ValueError(
                f"X has the columns {[users.name, items.name]}, but the model was fitted on "
                f"{list(self._column_names)}. Swap them."
            )
        return look_up(users, self.user_ids_, "user"), look_up(items, self.item_ids_, "item")


def centre_and_scale(y: Vector, biases: bool, standardize: bool) -> tuple[float, float]:
    """The model sees (y − centre) / scale. Biases are offsets from the mean, so they centre too."""
    check_choice(biases, "biases", (True, False))
    check_choice(standardize, "standardize", (True, False))
    mean, scale = mean_and_scale(y)
    return mean if biases or standardize else 0.0, scale if standardize else 1.0


def read_prior_mean(mean: Any, name: str, K: int) -> Vector:
    """A prior mean, given as one number or as K of them."""
    vector = np.array(mean, dtype=float)
    if vector.shape not in ((), (K,)) or not np.isfinite(vector).all():
        raise ValueError(f"{name} == {mean!r}, must be one finite number, or n_factors = {K}.")
    return vector + np.zeros(K)


def _cache_order(users: Indices, items: Indices) -> Indices:
    """An order of the ratings in which a sweep finds the factors it needs in the cache.

    It takes the side with fewer ids in bands, and within a band the other side in sequence.
    """
    few, many = sorted([users, items], key=np.max)
    return np.lexsort([many, few // 1024])


def _read_ratings(y: Any, n_rows: int) -> Vector:
    try:
        values = np.array(y, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"y must hold a number for every row of X: {error}.") from error
    if values.shape not in ((n_rows,), (n_rows, 1)):
        raise ValueError(
            f"X has {n_rows} rows, but y has the shape {values.shape}. Pass one rating per row."
        )
    values = values.ravel()
    if not np.isfinite(values).all():
        row = np.isfinite(values).argmin()
        raise ValueError(
            f"The rating in row {row} is {values[row]}. Drop the rows with NaN or infinity in y."
        )
    return values
