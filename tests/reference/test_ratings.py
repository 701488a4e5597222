import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from fmtheory.reference.ratings import Ratings
from tests.reference.small_ratings import RATINGS, TRIPLES, B, C, M, N


def test_the_mask_and_the_sums_agree_with_a_plain_loop():
    O, R = np.zeros((M, N)), np.zeros((M, N))
    for i, j, r in TRIPLES:
        O[i, j] += 1
        R[i, j] += r
    for ratings, mask, matrix in [(RATINGS, O, R), (RATINGS.T, O.T, R.T)]:
        assert_array_equal(ratings.O.toarray(), mask)
        assert_allclose(ratings.R.toarray(), matrix)
        assert_array_equal(ratings.counts, mask.sum(axis=1))
        assert_allclose(ratings.totals, matrix.sum(axis=1))


def test_less_takes_off_either_bias_or_both():
    assert_allclose(RATINGS.less(B).values, [r - B[i] for i, _, r in TRIPLES])
    assert_allclose(RATINGS.less(c=C).values, [r - C[j] for _, j, r in TRIPLES])
    assert_allclose(RATINGS.less(B, C).values, [r - B[i] - C[j] for i, j, r in TRIPLES])


def test_a_selection_of_rows_keeps_the_shape():
    some = RATINGS[np.array([4, 1])]
    assert list(zip(some.users, some.items, some.values, strict=True)) == [TRIPLES[4], TRIPLES[1]]
    assert (len(some), some.shape) == (2, (M, N))


def test_from_a_matrix_a_blank_is_nan_or_masked_and_zero_is_a_rating():
    blank = Ratings.from_matrix([[0, np.nan, 2], [np.nan, 5, np.nan]])
    masked = Ratings.from_matrix([[0, 9, 2], [9, 5, 9]], [[1, 0, 1], [0, 1, 0]])
    for ratings in (blank, masked):
        assert_array_equal(
            [ratings.users, ratings.items, ratings.values], [[0, 0, 1], [0, 2, 1], [0, 2, 5]]
        )
        assert ratings.shape == (2, 3)
