"""Samples the users of a large dataset, so that tuning costs the same at any size."""

import numpy as np

from ..linalg.arrays import gather_group_positions, take_optional
from .dataset import Dataset
from .interactions import Interactions
from .merging import merge_subset


def sample_users(dataset: Dataset, max_values: int, min_users: int, seed: int) -> Dataset:
    """Return `dataset`, or a random sample of its users with about `max_values` values, but at least `min_users`."""
    rows = dataset.interactions
    user_count = len(rows.users)
    sample_size = max(user_count * max_values // dataset.matrix.nnz, min_users)
    if sample_size >= user_count:
        return dataset
    users = np.sort(np.random.default_rng(seed).choice(user_count, sample_size, replace=False))
    positions, offsets = gather_group_positions(rows.offsets, users)
    columns = (take_optional(column, positions) for column in (rows.time, rows.action, rows.quantity))
    items, values = rows.item[positions], rows.value[positions]
    sample = Interactions(rows.users.take(users), rows.items, offsets, items, values, *columns)
    return merge_subset(sample, dataset)
