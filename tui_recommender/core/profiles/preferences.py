"""Measures that all descriptions share: preference strength, item rarity, an item's fans, and over-representation."""

from dataclasses import dataclass

import numpy as np

from ..data.dataset import Dataset, PostDataset
from ..fit_context import FitContext
from ..linalg.arrays import Array
from ..linalg.sparse import slice_rows
from ..linalg.top_k import select_largest


@dataclass(frozen=True)
class PreferenceConfig:
    """Thresholds, as fractions of the rating scale."""

    favourite_threshold: float = 0.74  # 4 of 5 stars, with or without half stars, or 8 of 10
    disagreement_threshold: float = 0.3  # a difference of 1.5 stars, or of 3 points out of 10


@dataclass(frozen=True)
class FanCounts:
    """The numbers of fans of two items, and of both."""

    item_count: int
    other_count: int
    shared_count: int


def is_favourite(dataset: Dataset, values: Array, config: PreferenceConfig) -> Array:
    """Return a mask of the `values` that mark a favourite: high ratings, or any count."""
    if not dataset.traits.has_ratings:
        return np.ones(len(values), bool)
    return dataset.to_unit_scale(values) >= config.favourite_threshold


def compute_preference(dataset: Dataset, values: Array) -> Array:
    """Return ratings on the unit scale, or log-scaled counts, for all of one user's `values`.

    Counts other than word counts are relative to the user's median, so that a bulk buyer does not prefer everything.
    """
    if dataset.traits.has_ratings or len(values) == 0:
        return dataset.to_unit_scale(values)
    typical_count = 1 if isinstance(dataset, PostDataset) else np.median(values)
    return np.log1p(values / typical_count)


def compute_idf(dataset: Dataset, items: Array) -> Array:
    """Return the inverse document frequencies of `items`, smoothed so that all are positive."""
    return np.log((len(dataset.users) + 1) / np.maximum(dataset.popularity[items], 1))


def compute_kl_terms(p: Array, q: Array) -> Array:
    """Return the Kullback–Leibler terms p × log(p / q) for positive `p` and `q`, or 0 where p < q.

    This is `scipy.special.rel_entr`, clipped, without that module's import time.
    """
    ratios = np.maximum(p / q, 1)
    relative_excess = np.maximum((p - q) / q, 0)
    return p * np.where(ratios < 2, np.log1p(relative_excess), np.log(ratios))  # log1p is more accurate near 1


def get_item_users(context: FitContext, item: int) -> tuple[Array, Array]:
    """Return the ascending indices of the users who have `item`, and their values."""
    row = slice_rows(context.item_user_matrix, item, item + 1)
    return row.indices, row.data


def find_top_fans(context: FitContext, item: int, n: int) -> tuple[Array, Array]:
    """Return the n users with the highest values for `item`, and those values. The lower index wins a tie."""
    users, values = get_item_users(context, item)
    order = select_largest(values, n)
    return users[order], values[order]


def find_fans(context: FitContext, item: int, config: PreferenceConfig) -> Array:
    """Return the ascending indices of the users for whom `item` is a favourite."""
    users, values = get_item_users(context, item)
    return users[is_favourite(context.dataset, values, config)]


def count_shared_fans(context: FitContext, item: int, other: int, config: PreferenceConfig) -> FanCounts:
    item_fans = find_fans(context, item, config)
    other_fans = find_fans(context, other, config)
    is_item_fan = np.zeros(len(context.dataset.users), bool)
    is_item_fan[item_fans] = True
    return FanCounts(len(item_fans), len(other_fans), int(is_item_fan[other_fans].sum()))
