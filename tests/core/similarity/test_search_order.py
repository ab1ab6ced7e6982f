"""The order of neighbours under ties and thin overlaps."""

import numpy as np
import polars as pl
import pytest

from tests.core.factories import find_neighbours, make_dataset, make_recommender
from tui_recommender import Recommender
from tui_recommender.core.similarity.registry import list_metrics


def rank_neighbours(values, metric=None, k=100, **settings):
    rows = find_neighbours(make_recommender(make_dataset(values), **settings), "Ilka", metric, k)
    return [row.user + "?" * row.thin for row in rows]


def test_tie_is_broken_by_shared_count_then_by_name():
    values = {"Ilka": {"a": 4, "b": 4}, "Ada": {"a": 3}, "Bo": {"a": 5}, "Zoe": {"a": 3, "b": 4}}
    assert rank_neighbours(values) == ["Zoe", "Ada", "Bo"]


def test_rounding_noise_is_a_tie():
    values = {"Ilka": {"a": 0, "b": 0}, "Ada": {"a": 0.1, "b": 0.2}, "Bo": {"a": 0.3, "b": 0}}
    rows = find_neighbours(make_recommender(make_dataset(values)), "Ilka")
    assert [(row.user, row.value) for row in rows] == [("Ada", 0.3), ("Bo", 0.3)]
    assert rank_neighbours(values, k=1) == ["Ada"]


@pytest.mark.parametrize("metric", ["pca", "regression"])
def test_symmetric_users_are_ordered_by_name(metric):
    values = {"Ilka": {"hub": 3}} | {f"u{n:02}": {"hub": 3, f"own{n * 7 % 15}": 4} for n in range(15)}
    assert rank_neighbours(values, metric) == [f"u{n:02}" for n in range(15)]


def test_truncated_tie_has_a_notice():
    values = {"Ilka": {"a": 4}, "Ada": {"a": 4}} | {f"u{n}": {"a": 3} for n in range(5)}
    recommender = make_recommender(make_dataset(values))
    assert find_neighbours(recommender, "Ilka", k=3).notices == ["The tie at 1 runs on past the end: 3 more."]
    assert find_neighbours(recommender, "Ilka", k=1).notices == find_neighbours(recommender, "Ilka", k=6).notices == []


@pytest.mark.parametrize("k", [2, 10])
def test_tie_of_all_neighbours_has_a_notice(k):
    values = {user: {"a": n, "b": 2} for n, user in enumerate(["Ilka", "Ada", "Bo", "Cy"])}
    assert (
        "All 3 neighbours tie under Jaccard"
        in find_neighbours(make_recommender(make_dataset(values)), "Ilka", "jaccard", k).notices[0]
    )


THIN_RATINGS = {
    "Ilka": dict.fromkeys("abcde", 4),
    "Ada": {"a": 4},
    "Bo": {"a": 3, "b": 3},
    "Cy": {"a": 4, "b": 3},
    "Zoe": dict.fromkeys("abc", 1),
}


@pytest.mark.parametrize("metric", ["manhattan", "euclidean"])
def test_thin_neighbours_come_last_by_shared_items_then_value(metric):
    assert rank_neighbours(THIN_RATINGS, metric) == ["Zoe", "Cy?", "Bo?", "Ada?"]
    assert rank_neighbours(THIN_RATINGS, metric, min_overlap=2) == ["Cy", "Bo", "Zoe", "Ada?"]
    assert rank_neighbours(THIN_RATINGS, metric, min_overlap=1) == ["Ada", "Cy", "Bo", "Zoe"]


def test_twenty_shared_items_are_always_enough():
    values = {user: {f"i{n}": 4 for n in range(size)} for user, size in [("Ilka", 90), ("Ada", 19), ("Bo", 20)]}
    assert rank_neighbours(values) == ["Bo", "Ada?"]


def test_pearson_requires_five_shared_items():
    values = {user: {f"i{n}": n for n in range(size)} for user, size in [("Ilka", 6), ("Ada", 4), ("Bo", 5), ("Cy", 1)]}
    assert rank_neighbours(values, "pearson") == ["Bo", "Ada?"]


def test_constant_ratings_have_no_pearson_neighbours():
    values = {"Ilka": dict.fromkeys("abc", 0.7), "Oren": {"a": 0.1, "b": 0.2, "c": 0.4}}
    for user in values:
        rows = find_neighbours(make_recommender(make_dataset(values)), user, "pearson")
        assert rows == []
        assert "neither user's ratings are constant" in rows.notices[0]


def test_results_are_independent_of_row_order():
    rng = np.random.default_rng(0)
    user, item = np.nonzero(rng.random((25, 12)) < 0.4)
    frame = pl.DataFrame({"user": user, "item": item, "rating": rng.choice([0.1, 0.2, 0.3], len(user))})
    original, shuffled = Recommender(frame), Recommender(frame[rng.permutation(len(frame))])
    for metric in list_metrics("ratings"):
        assert original.neighbours(3, metric) == shuffled.neighbours(3, metric) != []
        assert original.recommend(3, metric, k=3) == shuffled.recommend(3, metric, k=3) != []
