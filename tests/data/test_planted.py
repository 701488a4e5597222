import numpy as np
import pytest

from fmtheory.data import planted_clicks, planted_ratings


def full_matrix(**arguments):
    ratings = planted_ratings(120, 90, 120 * 90, **arguments)
    return ratings.pivot(index="user", columns="item", values="rating").to_numpy()


def test_without_noise_the_ratings_are_biases_plus_a_product_of_the_given_rank():
    R = full_matrix(rank=4, noise=0)
    interaction = R - R.mean(axis=0) - R.mean(axis=1, keepdims=True) + R.mean()
    assert np.linalg.matrix_rank(interaction, tol=1e-8) == 4
    assert interaction.std() == pytest.approx(np.sqrt(4) / 2, rel=0.15)
    assert R.mean() == pytest.approx(3, abs=0.2)
    assert [R.mean(axis=0).std(), R.mean(axis=1).std()] == pytest.approx([0.5, 0.5], rel=0.2)


def test_noise_is_a_standard_deviation():
    assert (full_matrix(noise=0.4) - full_matrix(noise=0)).std() == pytest.approx(0.4, rel=0.03)


def test_pairs_are_distinct_even_in_a_huge_matrix():
    for ratings in planted_ratings(), planted_ratings(200_000, 100_000, 15_000):
        assert list(ratings.columns) == ["user", "item", "rating"]
        assert len(ratings.drop_duplicates(["user", "item"])) == len(ratings) == 15_000


@pytest.mark.parametrize("plant", [planted_ratings, planted_clicks])
def test_the_seed_decides_the_data(plant):
    assert plant(seed=1).equals(plant(seed=1))
    assert not plant(seed=1).equals(plant(seed=2))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"n_ratings": 60_001}, "only 60000 pairs"), ({"noise": -1}, "at least 0")],
)
def test_impossible_sizes_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        planted_ratings(**arguments)


def test_clicks_depend_on_the_pair_and_on_neither_alone():
    clicks = planted_clicks(40_000)
    for column in "gender", "product":
        np.testing.assert_allclose(clicks.groupby(column).click.mean(), 0.5, atol=0.02)
    rates = clicks.pivot_table("click", "gender", "product")
    expected = [[0.88, 0.12, 0.27, 0.73], [0.12, 0.88, 0.73, 0.27]]
    np.testing.assert_allclose(rates, expected, atol=0.025)
