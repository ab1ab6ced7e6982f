"""Generated datasets, and blend configurations that run the large-data code paths on small data."""

from dataclasses import replace

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st

from tests.core.factories import build_string_array, make_id_index
from tui_recommender.core.data.catalogue import Catalogue
from tui_recommender.core.data.interactions import Interactions
from tui_recommender.core.data.merging import merge_interactions
from tui_recommender.core.fit_context import FitContext
from tui_recommender.core.recommenders.blend.algorithm import Blend
from tui_recommender.core.recommenders.blend.config import BlendConfig, ContentConfig, EaseConfig

START_TIME = 1_700_000_000


SMALL_EASE_CONFIG = BlendConfig(  # most items are outside the EASE matrix, and most features have pruned postings
    ease=EaseConfig(max_items=12), content=ContentConfig(items_per_feature=4, items_per_feature_if_large=4)
)


COMPILED_CONFIG = replace(SMALL_EASE_CONFIG, large_value_count=0)


def build_dataset(rows, kind="counts"):
    """Return a dataset from (user, item, value[, time]) rows with integer users and items."""
    user, item, value, *time = (np.array(column) for column in zip(*rows, strict=True))
    users, user = np.unique(user, return_inverse=True)
    items, item = np.unique(item, return_inverse=True)
    user_ids = make_id_index([f"u{number}" for number in users])
    item_ids = make_id_index([f"i{number}" for number in items])
    return merge_interactions(Interactions.from_rows(user_ids, item_ids, user, item, value.astype(float), *time), kind)


def generate_dataset(seed, kind, times, users=40, items=50):
    """Return data with repeats, returns and tied times. `times` is None, "dates", "order" or "gaps" (some NaN)."""
    rng = np.random.default_rng(seed)
    size = 8 * users
    user = np.sort(rng.integers(users, size=size))
    item = (items * rng.random(size) ** 2).astype(int)
    value = rng.integers(1, 11, size) / 2 if kind == "ratings" else rng.choice([-2, 1, 1, 1, 2, 9], size)
    value[0] = 5
    if times is None:
        return build_dataset(zip(user, item, value, strict=True), kind)
    time = START_TIME + 86_400 * rng.integers(30, size=size)
    if times == "order":
        time = 1 + np.arange(size) - np.searchsorted(user, user)
    if times == "gaps":
        time = np.where(rng.random(size) < 0.2, np.nan, time)
    return build_dataset(zip(user, item, value, time, strict=True), kind)


def attach_catalogue(dataset, cold_count):
    """Return `dataset` with titles of frequent and rare words, and `cold_count` items that only the catalogue has."""
    rng = np.random.default_rng(cold_count)
    ids = [*dataset.interactions.items.ids, *(f"new{number}" for number in range(cold_count))]
    word_lists = [(40 * rng.random(rng.integers(5)) ** 3).astype(int) for _ in ids]
    titles = build_string_array([" ".join(f"word{word}" for word in words) for words in word_lists])
    items = replace(make_id_index(ids), labels=titles)
    row_items = items.take(np.arange(len(dataset.interactions.items)))
    labelled = dataset.with_labels(dataset.interactions.users, row_items)
    return replace(labelled, catalogue=Catalogue(items, np.ones(len(ids), bool))).with_catalogue_items()


def fit_blend(dataset, config=SMALL_EASE_CONFIG, **options):
    return Blend(config=config, **options).fit(FitContext(dataset))


random_datasets = st.builds(
    generate_dataset,
    seed=st.integers(0, 10_000),
    kind=st.sampled_from(["ratings", "counts"]),
    times=st.sampled_from([None, "dates", "order", "gaps"]),
    users=st.sampled_from([1, 3, 20, 60]),
    items=st.sampled_from([1, 4, 50]),
).filter(lambda dataset: dataset.matrix.nnz > 0)


random_catalogue_datasets = st.builds(attach_catalogue, random_datasets, cold_count=st.sampled_from([15, 60]))


property_settings = settings(max_examples=40, deadline=None, derandomize=True, database=None)
