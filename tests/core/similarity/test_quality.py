"""Regression thresholds for the metrics' quality on public data sets."""

import csv
import json
from collections import Counter

import numpy as np
import polars as pl
import pytest

from benchmarks.quality_split import load_train_test
from tui_recommender import Recommender

SCIENCE_FICTION = [
    "Star Wars: Episode IV - A New Hope (1977)",
    "Matrix, The (1999)",
    "Blade Runner (1982)",
    "Alien (1979)",
    "Terminator 2: Judgment Day (1991)",
]


def read_csv_rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def movielens(real_data):
    return Recommender(real_data / "ml-latest-small", no_cache=True)


@pytest.mark.parametrize("metric", ["manhattan", "pca", "cosine", "regression"])
def test_science_fiction_ratings_yield_popular_science_fiction(real_data, movielens, metric):
    genres = {row["movieId"]: row["genres"] for row in read_csv_rows(real_data / "ml-latest-small" / "movies.csv")}
    items = [row.item for row in movielens.recommend(dict.fromkeys(SCIENCE_FICTION, 5), metric)]
    assert min(movielens.dataset.popularity[movielens.dataset.items.find(item)] for item in items) >= 50
    assert sum("Sci-Fi" in genres[item] for item in items[:5]) >= 3


def test_user_gets_a_recommendation_exactly_if_a_neighbour_has_an_unseen_item(real_data):
    recommender = Recommender(real_data / "movietweetings", no_cache=True)
    dataset = recommender.dataset
    binary = dataset.matrix.copy()
    binary.data[:] = 1
    users = np.arange(0, binary.shape[0], 40)
    has_candidates = np.diff((binary[users] @ binary.T @ binary).indptr) > dataset.activity[users]
    assert 0.9 < has_candidates.mean() < 1
    has_recommendation = [bool(recommender.recommend(dataset.users.ids[user], k=50, n=1)) for user in users]
    assert has_recommendation == has_candidates.tolist()


def test_ndcg_and_rmse_on_movielens(real_data):
    train, test = load_train_test(real_data / "ml-latest-small" / "ratings.csv")
    rows = Recommender(train).evaluate(test, 4, metric=["manhattan", "residual", "regression"], k=50, sample=610)
    scores = {row.metric: row for row in rows}
    assert scores["popular"].ndcg == pytest.approx(0.155, abs=0.001)
    assert scores["regression"].ndcg >= 0.32
    assert scores["manhattan"].ndcg >= 0.23
    assert scores["residual"].rmse <= 0.85


def test_neighbours_in_congress_have_the_same_party(real_data):
    directory = real_data / "congress-tweets"
    parties = {row["screen_name"]: row["party"] for row in read_csv_rows(directory / "parties.csv")}
    tweets = [tweet for path in (directory / "days").glob("*.json") for tweet in json.loads(path.read_bytes())]
    posts = [(tweet["screen_name"], tweet["text"]) for tweet in tweets if not tweet["text"].startswith("RT @")]
    post_counts = Counter(author for author, _ in posts if author in parties)
    rows = [(author, text) for author, text in posts if post_counts[author] >= 20]
    recommender = Recommender(pl.DataFrame(rows, ["user", "text"], orient="row"))
    for metric, min_accuracy in [(None, 0.89), ("manhattan", 0.85)]:  # scikit-learn's TF-IDF cosine reaches 0.888
        links = recommender.graph(metric, 5)
        assert np.mean([parties[link.user] == parties[link.neighbour] for link in links]) >= min_accuracy
