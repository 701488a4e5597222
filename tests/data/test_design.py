import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from fmtheory.data import load_ratings, one_hot_design

FILMS = pd.DataFrame(
    {
        "user": ["ben", "ana", "ben", "ana"],
        "item": [30, 7, 7, 12],
        "rating": [4.0, 3.5, 2.0, 1.0],
        "title": ["C", "A", "A", "B"],
        "year": [1994, 1990, 1995, np.nan],
        "genres": ["Drama|War", "Comedy", "Comedy", "War"],
    }
)


def test_each_row_has_a_one_for_its_user_and_its_item():
    X, fields = one_hot_design(FILMS)
    assert isinstance(X, sparse.csr_array)
    assert fields.tolist() == ["user"] * 2 + ["item"] * 3
    assert X.toarray().tolist() == [
        [0, 1, 0, 0, 1],
        [1, 0, 1, 0, 0],
        [0, 1, 1, 0, 0],
        [1, 0, 0, 1, 0],
    ]


def test_years_fall_in_bins_of_five_and_genres_share_one_unit():
    X, fields = one_hot_design(FILMS, side=True)
    X = X.toarray()
    assert X[:, fields == "year"].tolist() == [[1, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]
    assert X[:, fields == "genres"].tolist() == [[0, 0.5, 0.5], [1, 0, 0], [1, 0, 0], [0, 0, 1]]


def test_insteval_has_one_column_per_level():
    X, fields = one_hot_design(load_ratings("insteval"), side=True)
    widths = {"user": 2972, "item": 1128, "studage": 4, "lectage": 6, "service": 2, "dept": 14}
    assert pd.Series(fields).value_counts().to_dict() == widths
    assert (X.sum(axis=1) == 6).all()


def test_missing_columns_are_named():
    with pytest.raises(ValueError, match="'user' and 'item'"):
        one_hot_design(FILMS.drop(columns="item"))
    with pytest.raises(ValueError, match="side=True needs"):
        one_hot_design(FILMS[["user", "item", "rating"]], side=True)
