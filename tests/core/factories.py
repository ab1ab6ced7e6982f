"""Builds datasets in memory, so that the core is tested independently of the readers."""

import csv
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array

from tui_recommender import LoadedData, Recommender
from tui_recommender.core.data.dataset import Dataset, PostDataset, Posts
from tui_recommender.core.data.id_index import IdIndex
from tui_recommender.core.data.store import ArrayStore
from tui_recommender.core.data.string_array import StringArray
from tui_recommender.core.linalg.arrays import compute_offsets
from tui_recommender.core.recommenders.vote.rules import get_default_rule
from tui_recommender.core.settings import Settings
from tui_recommender.core.similarity.factory import get_similarity
from tui_recommender.core.similarity.registry import list_metrics
from tui_recommender.core.similarity.search import NeighbourSearch
from tui_recommender.sources.options import ReadOptions
from tui_recommender.sources.report import ReadReport

KIND_METRIC_PAIRS = [(kind, metric) for kind in ("ratings", "counts") for metric in list_metrics(kind)]


def build_string_array(texts):
    encoded = [text.encode() for text in texts]
    sizes = np.array([len(text) for text in encoded], np.int64)
    return StringArray(np.frombuffer(b"".join(encoded), np.uint8), compute_offsets(sizes))


def make_id_index(ids):
    byte_order = sorted(range(len(ids)), key=lambda index: ids[index].encode())
    return IdIndex(build_string_array(ids), np.array(byte_order, np.int32))


def make_csr_matrix(rows, columns, values, shape):
    coordinates = np.array(rows, np.int32), np.array(columns, np.int32)
    return coo_array((np.array(values, np.float64), coordinates), shape).tocsr()


def make_dataset_from_table(table, kind="ratings"):
    """Build a dataset from a (users, items) array with NaN for absent values. The ids are u0, u1… and i0, i1…"""
    table = np.asarray(table, np.float64)
    rows, columns = np.nonzero(~np.isnan(table))
    matrix = make_csr_matrix(rows, columns, table[rows, columns], table.shape)
    users = make_id_index([f"u{index}" for index in range(table.shape[0])])
    items = make_id_index([f"i{index}" for index in range(table.shape[1])])
    return Dataset.from_matrix(kind, matrix, users, items)


def make_dataset(values, kind="ratings"):
    """Build a dataset from {user: {item: value}}."""
    users = sorted(values)
    items = sorted({item for row in values.values() for item in row})
    table = [[values[user].get(item, np.nan) for item in items] for user in users]
    matrix = make_dataset_from_table(table, kind).matrix
    return Dataset.from_matrix(kind, matrix, make_id_index(users), make_id_index(items))


def make_post_dataset(posts):
    """Build a dataset from (user, text) pairs, tokenising on whitespace."""
    word_counts = {user: Counter() for user, _ in posts}
    for user, text in posts:
        word_counts[user].update(text.split())
    counts = make_dataset(word_counts, "posts")
    cells = [(post, counts.items.find(word), 1) for post, (_, text) in enumerate(posts) for word in text.split()]
    words = make_csr_matrix(*zip(*cells, strict=True), (len(posts), len(counts.items)))
    authors = np.array([counts.users.find(user) for user, _ in posts])
    texts = build_string_array(text for _, text in posts)
    return PostDataset.from_posts(counts.matrix, counts.users, counts.items, Posts(texts, authors, words, counts.items))


def load_bands():
    ratings = {}
    with (Path(__file__).parents[2] / "data" / "bands.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            ratings.setdefault(row["user"], {})[row["item"]] = float(row["rating"])
    return make_dataset(ratings)


def generate_table(kind, user_count=30, item_count=40, density=0.3, seed=0):
    """Return random half-star ratings or long-tailed counts, with uneven activity and no empty row or column."""
    rng = np.random.default_rng(seed)
    shape = (user_count, item_count)
    values = rng.integers(1, 11, shape) / 2 if kind == "ratings" else rng.geometric(0.3, shape)
    is_stored = rng.random(shape) < density * rng.uniform(0.2, 1.8, (user_count, 1))
    is_stored[np.arange(user_count), rng.integers(item_count, size=user_count)] = True
    is_stored[rng.integers(user_count, size=item_count), np.arange(item_count)] = True
    return np.where(is_stored, values, np.nan)


def get_user_values(table, user):
    """Return a row of `table` as the {item: value} of an ad hoc user."""
    return {f"i{item}": value for item, value in enumerate(table[user]) if not np.isnan(value)}


def make_loaded_data(dataset, **settings):
    return LoadedData(dataset, ReadReport(), ReadOptions(), Settings(**settings), ArrayStore(), None)


def make_recommender(dataset, chunk_size=None, single_query=False, **settings):
    """A tiny `chunk_size` sends small data through the code paths for large data."""
    recommender = Recommender(make_loaded_data(dataset, **settings), single_query=single_query)
    if chunk_size:
        fit_context = replace(recommender.fit_context, chunk_size=chunk_size)
        recommender.context = replace(recommender.context, fit_context=fit_context)
    return recommender


def make_table_recommender(table, kind="ratings", **options):
    return make_recommender(make_dataset_from_table(table, kind), **options)


def find_neighbours(recommender, user, metric=None, k=1000):
    return recommender.neighbours(user, metric, k)


def recommend(recommender, user, metric=None, k=50, n=1000):
    return recommender.recommend(user, metric, k, n)


def predict(recommender, user, item, metric=None, k=50):
    return recommender.predict(user, item, metric, k)


def compare(recommender, user, other, metric=None):
    return recommender.compare_users(user, other, metric)


def find_weighted_neighbours(recommender, user, metric):
    """Return all of a user's neighbours in order, their vote weights, and the rule that computed the weights."""
    similarity = get_similarity(recommender.fit_context, metric)
    search = NeighbourSearch(similarity, recommender.dataset.get_history(user))
    pairs = search.find_nearest(len(recommender.dataset.users))
    rule = get_default_rule(similarity)
    return pairs, rule.compute_weights(search, pairs), rule
