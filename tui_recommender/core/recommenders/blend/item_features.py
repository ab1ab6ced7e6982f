"""Per-item statistics that are independent of the user: popularity, its change over time, and approval."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ...data.dataset import Dataset
from ...data.store import Arrays
from ...linalg.arrays import Array, compute_chunk_bounds
from ...linalg.sparse import CHUNK_SIZE, sum_by_column
from ...parallel import parallel_map
from ..popularity import estimate_time_range
from .chronology import DECAY_CUTOFF, Sequences
from .config import ItemFeatureConfig
from .preference import PreferenceScale

# Time constants of the decayed counts, as fractions of the dataset's time range. The learned weights mix them.
HORIZONS = {"shortest": 0.003, "short": 0.01, "medium": 0.03, "long": 0.1}
GROWTH_HORIZONS = ("short", "long")
_FIRST_TIME_HORIZON = "medium"  # of the growth among the users who have had the item only once
GROWTH_FEATURES = (*(f"{horizon}_growth" for horizon in GROWTH_HORIZONS), "first_time_growth")


@dataclass(frozen=True, eq=False)
class ItemStatistics:
    """All arrays have shape (items,)."""

    counts: Arrays  # sums of preferences, over all time and (shrunk) by horizon, scaled to a maximum of 1
    features: Arrays  # logarithms, centred so that their mean over the stored values is 0
    disliked: Array

    @classmethod
    def from_dataset(
        cls, dataset: Dataset, scale: PreferenceScale, sequences: Sequences, config: ItemFeatureConfig
    ) -> ItemStatistics:
        totals = _aggregate_by_item(dataset, scale)
        popularity = dataset.popularity
        user_counts = popularity.astype(np.float64)
        dislike_counts = totals["dislikes"]
        if (rejections := dataset.find_rejections()) is not None:
            dislike_counts = dislike_counts + sum_by_column(rejections)
            # A rejected pair with a positive total is already counted in `popularity`.
            user_counts += sum_by_column(rejections) - sum_by_column(rejections.multiply(dataset.matrix))
        early_counts, late_counts = _count_users_by_position(sequences, len(dataset.items), config.position_decay)
        features = {
            "popularity": np.log(popularity + config.shrinkage),
            "approval": _compute_log_lift(totals["all_time"], user_counts, config.shrinkage),
            "light_users": _compute_log_lift(totals["light_users"], popularity, config.shrinkage),
            "earliness": _compute_log_lift(early_counts, popularity, config.position_shrinkage),
            "lateness": _compute_log_lift(late_counts, popularity, config.position_shrinkage),
            "age": np.log(totals["age"] + config.age_offset),
        }
        relative_counts = _compute_relative_user_counts(popularity)
        time_credibility = _compute_time_credibility(totals["age"], relative_counts)
        for name in GROWTH_FEATURES:
            features[name] = time_credibility * _compute_log_lift(totals[name], popularity, config.shrinkage)
        credibility = time_credibility * relative_counts / (relative_counts + 1)
        counts = {"all_time": totals["all_time"]} | {horizon: totals[horizon] * credibility for horizon in HORIZONS}
        shares = popularity / max(popularity.sum(), 1)
        return cls(
            counts={name: values / (values.max(initial=0) or 1) for name, values in counts.items()},
            features={name: values - shares @ values for name, values in features.items()},
            disliked=dislike_counts > config.disliked_share * user_counts,
        )


def _compute_relative_user_counts(user_counts: Array) -> Array:
    """Return each item's number of users as a multiple of the mean over the items that have any.

    The mean scales with the data, so the multiple is about the same on a tuning sample as on all users.
    """
    mean_user_count = user_counts.sum() / max(np.count_nonzero(user_counts), 1)
    relative_counts: Array = user_counts / max(mean_user_count, 1)
    return relative_counts


def _compute_time_credibility(ages: Array, relative_user_counts: Array) -> Array:
    """Return the factor from 0 to 1 that shrinks the trend of an item that has been observed only briefly.

    The users of a launch's first days are one burst, which says little about a lasting rate. The factor is the share
    of the short horizon's weight that the item's lifetime covers. It rises faster with more users than the mean.
    """
    observed_horizons = np.maximum(ages, HORIZONS["shortest"]) / HORIZONS["short"]
    credibility: Array = -np.expm1(-observed_horizons * np.maximum(relative_user_counts, 1))
    return credibility


def _compute_log_lift(counts: Array, user_counts: Array, shrinkage: float) -> Array:
    """Return the smoothed log ratio of `counts` to the counts expected from `user_counts`."""
    if not counts.any():
        return np.zeros(len(counts))
    rescaled_counts = counts * (user_counts.sum() / counts.sum())
    lift: Array = np.log((rescaled_counts + shrinkage) / (user_counts + shrinkage))
    return lift


def _count_users_by_position(sequences: Sequences, item_count: int, time_constant: float) -> tuple[Array, Array]:
    """Count each item's users, weighted by its closeness to the start of their history, and to the end of it."""
    early_counts, late_counts = np.zeros((2, item_count))
    starts, stops = sequences.offsets[:-1], sequences.offsets[1:]
    for distance in range(int(DECAY_CUTOFF * time_constant)):
        is_long_enough = stops - starts > distance
        starts, stops = starts[is_long_enough], stops[is_long_enough]
        weight = np.exp(-distance / time_constant)
        np.add.at(early_counts, sequences.items[starts + distance], weight)
        np.add.at(late_counts, sequences.items[stops - 1 - distance], weight)
    return early_counts, late_counts


def _aggregate_by_item(dataset: Dataset, scale: PreferenceScale) -> Arrays:
    """Return sums and the age of each item, from one pass. Without dates, the arrays that need them are 0."""
    item_count = len(dataset.items)
    times = dataset.times if dataset.has_dates else None
    start_time, end_time = (0.0, 0.0) if times is None else estimate_time_range(times)
    offsets = dataset.matrix.indptr

    def aggregate_chunk(bounds: tuple[int, int]) -> Arrays:
        start, stop = bounds
        chunk = slice(offsets[start], offsets[stop])
        lengths = np.diff(offsets[start : stop + 1])
        items = dataset.matrix.indices[chunk].astype(np.intp)
        values = dataset.matrix.data[chunk]
        preference = scale.compute_preference(values)
        sums: Arrays = {
            "all_time": np.bincount(items, preference, item_count),
            "dislikes": np.bincount(items, scale.is_dislike(values), item_count),
            "light_users": np.bincount(items, np.repeat(np.maximum(lengths, 1) ** -0.5, lengths), item_count),
        }
        if times is None:
            return sums
        ages = (end_time - times[chunk].astype(np.float64)) / (end_time - start_time or 1.0)
        ages = np.maximum(np.fmin(ages, 1), 0)  # an unknown time counts as the oldest
        sums["age"] = np.zeros(item_count)
        np.maximum.at(sums["age"], items, ages)
        for horizon, time_constant in HORIZONS.items():
            decay = np.exp(ages / -time_constant)
            sums[horizon] = np.bincount(items, decay * preference, item_count)
            if horizon in GROWTH_HORIZONS:
                sums[f"{horizon}_growth"] = np.bincount(items, decay, item_count)
            if horizon == _FIRST_TIME_HORIZON and dataset.repeat_counts is not None:
                sums["first_time_growth"] = np.bincount(items, decay * (dataset.repeat_counts[chunk] == 1), item_count)
        return sums

    chunks = compute_chunk_bounds(offsets, max(CHUNK_SIZE, 4 * item_count))
    totals: Arrays = defaultdict(lambda: np.zeros(item_count))
    for sums in parallel_map(aggregate_chunk, chunks):
        for name, values in sums.items():
            combine = np.maximum if name == "age" else np.add
            totals[name] = combine(totals[name], values)
    return totals
