import datetime

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from fmtheory.estimators.ids import UNSEEN, look_up, number_ids, read_pairs


def known(*ids):
    return number_ids(pd.Series(ids), "user")[1]


@pytest.mark.parametrize(
    ("first", "second", "unseen"),
    [
        (7, 10**12, -1),
        (2**63 + 1, 2**63 + 2, 2**63),
        (0.5, 2.0, 3),
        ("007", "7", "NA"),
        (1, "1", "2"),
        (True, "no", False),
        (("a", 1), ("a", 2), ("b", 1)),
        (datetime.date(2020, 1, 2), datetime.date(2020, 1, 1), datetime.date(2021, 1, 1)),
        (pd.Timestamp(2020, 1, 2), pd.Timestamp(2020, 1, 1), pd.Timestamp(2021, 1, 1)),
    ],
)
def test_ids_of_any_type_get_one_row_each(first, second, unseen):
    users, _ = read_pairs([(first, "x"), (second, "x"), (first, "y")])
    codes, ids = number_ids(users, "user")
    assert (codes.tolist(), ids.tolist()) == ([0, 1, 0], [first, second])
    asked, _ = read_pairs([(second, "x"), (unseen, "x"), (first, "x"), (second, "x")])
    assert look_up(asked, ids, "user").tolist() == [1, UNSEEN, 0, 1]


def test_a_category_without_ratings_gets_no_row():
    codes, ids = number_ids(pd.Series(pd.Categorical(["c", "a"], ["a", "b", "c"])), "user")
    assert (codes.tolist(), ids.tolist()) == ([0, 1], ["c", "a"])


def test_a_whole_float_is_the_same_id_as_the_integer():
    assert look_up(pd.Series([2.0, 1.0]), known(1, 2), "user").tolist() == [1, 0]


@pytest.mark.parametrize(
    ("fitted", "asked", "message"),
    [
        (["1", "2"], [1, 2], "id 1 has the type number.*type text, such as '1'"),
        ([1, 2], [1, "2"], "id '2' has the type text.*type number, such as 1"),
        (["a"], [b"a"], "type bytes.*type text"),
        ([0, 1], [True], "type bool.*type number"),
    ],
)
def test_ids_of_another_type_are_refused(fitted, asked, message):
    with pytest.raises(ValueError, match=message):
        look_up(pd.Series(asked), known(*fitted), "user")


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA, np.inf, -np.inf])
@pytest.mark.parametrize("present", [1, "a"])
def test_a_missing_id_is_refused_with_its_row(present, missing):
    with pytest.raises(ValueError, match="item id in row 2 of X is missing"):
        number_ids(pd.Series([present, present, missing]), "item")


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([], "no rows"),
        (np.empty((0, 2)), "no rows"),
        ([(1, 2, 3)], "has 3 column.*takes 2"),
        (["ann", "tea"], "has 1 column.*takes 2"),
        (csr_array(np.eye(2)), "sparse.*FMRegressor"),
    ],
)
def test_anything_but_pairs_is_refused(X, message):
    with pytest.raises(ValueError, match=message):
        read_pairs(X)
