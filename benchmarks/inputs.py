"""Seeded synthetic inputs for the benchmarks. Each file is generated once, and cached in a temporary directory."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl

CACHE_DIRECTORY = Path(tempfile.gettempdir(), "tui-recommender-benchmarks")
RATINGS_SIZES = {  # (rating count, user count, item count)
    "100k": (100_000, 700, 9_000),
    "3m": (3_000_000, 20_000, 25_000),
    "5m": (5_000_000, 32_000, 30_000),
    "10m": (10_000_000, 65_000, 45_000),
    "32m": (32_000_000, 200_000, 84_000),
    "100m": (100_000_000, 620_000, 120_000),
}
POSTS_SIZES = {"25k": 25_000, "100k": 100_000, "1m": 1_000_000}  # user count
CLUSTER_COUNT = 30


def get_ratings_path(size: str) -> Path:
    """Return a CSV in the MovieLens layout: sorted by user and item, with half-star ratings and timestamps."""
    path = CACHE_DIRECTORY / size / "ratings.csv"
    if not path.exists():
        write_atomically(_generate_ratings(*RATINGS_SIZES[size]), path)
    return path


def get_posts_path(size: str) -> Path:
    path = CACHE_DIRECTORY / f"posts-{size}" / "posts.csv"
    if not path.exists():
        write_atomically(_generate_posts(POSTS_SIZES[size]), path)
    return path


def write_atomically(frame: pl.DataFrame, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    frame.write_csv(path.with_suffix(".part"))
    path.with_suffix(".part").replace(path)


def _sample_items(
    rng: np.random.Generator, popularity: np.ndarray, clusters: np.ndarray, affinity: float
) -> np.ndarray:
    """Sample an item by `popularity` for each of `clusters`. With probability `affinity`, shift it into that cluster.

    An item's cluster is its index modulo `CLUSTER_COUNT`.
    """
    items = np.searchsorted(np.cumsum(popularity / popularity.sum()), rng.random(len(clusters)))
    shift_mask = rng.random(len(clusters)) < affinity
    items[shift_mask] += clusters[shift_mask] - items[shift_mask] % CLUSTER_COUNT
    return np.minimum(items, len(popularity) - 1)


def _sample_clusters(rng: np.random.Generator, user_count: int) -> np.ndarray:
    weights = 1 / (np.arange(CLUSTER_COUNT) + 8)
    return rng.choice(CLUSTER_COUNT, user_count, p=weights / weights.sum())


def _generate_ratings(rating_count: int, user_count: int, item_count: int) -> pl.DataFrame:
    rng = np.random.default_rng(1)
    activity = 15 + np.minimum(rng.lognormal(4.2, 1.25, user_count), item_count / 6)
    clusters = _sample_clusters(rng, user_count)
    popularity = (np.arange(item_count) + 120.0) ** -1.4
    users = np.repeat(np.arange(user_count), (activity * 1.4 * rating_count / activity.sum()).astype(int))
    item_by_rank = rng.permutation(item_count)
    cells = np.unique(users * item_count + item_by_rank[_sample_items(rng, popularity, clusters[users], 0.25)])
    users, items = np.divmod(cells[np.sort(rng.choice(len(cells), rating_count, replace=False))], item_count)
    cluster_bonus = 0.5 * (np.argsort(item_by_rank)[items] % CLUSTER_COUNT == clusters[users])
    means = 3.4 + rng.normal(0, 0.4, user_count)[users] + rng.normal(0, 0.45, item_count)[items] + cluster_bonus
    ratings = np.clip(np.round(2 * (means + rng.normal(0, 0.75, rating_count))) / 2, 0.5, 5)
    timestamps = rng.integers(900_000_000, 1_700_000_000, rating_count)
    return pl.DataFrame({"userId": users + 1, "movieId": items * 3 + 1, "rating": ratings, "timestamp": timestamps})


def _generate_posts(user_count: int) -> pl.DataFrame:
    """Return posts of 6 to 19 words from a Zipf-distributed vocabulary of 60,000. Every tenth user has two posts."""
    rng = np.random.default_rng(2)
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    vocabulary = pl.Series(["".join(rng.choice(syllables, rng.integers(2, 5))) for _ in range(60_000)])
    authors = rng.permutation(np.concatenate([np.arange(user_count), np.arange(0, user_count, 10)]))
    post_indices = np.repeat(np.arange(len(authors)), rng.integers(6, 20, len(authors)))
    popularity = 1 / (np.arange(len(vocabulary)) + 12.0)
    word_indices = _sample_items(rng, popularity, _sample_clusters(rng, user_count)[authors[post_indices]], 0.5)
    tokens = pl.DataFrame({"post": post_indices, "text": vocabulary.gather(word_indices)})
    posts = tokens.group_by("post", maintain_order=True).agg("text")
    return posts.select(user="user" + pl.Series(authors).cast(pl.String), text=pl.col("text").list.join(" ") + ".")
