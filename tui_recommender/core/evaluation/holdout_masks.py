"""Selects the rows that each split holds out, as a boolean mask over the rows of `Interactions`."""

import numpy as np

from .. import progress
from ..data.interactions import Interactions
from ..data.merging import find_item_runs
from ..linalg.arrays import Array, compute_chunk_bounds, compute_offsets, rank_in_group, take_optional
from ..linalg.sparse import CHUNK_SIZE


def compute_holdout_sizes(sizes: Array) -> Array:
    """Return a fifth of each size, rounded to the nearest integer, so that sizes 1 and 2 give 0."""
    holdout_sizes: Array = (sizes + 2) // 5
    return holdout_sizes


def select_random_items(rows: Interactions, seed: int) -> Array:
    """Select all rows of a random fifth of each user's items."""
    if rows.is_canonical:
        return _select_latest(rows.offsets, None, compute_holdout_sizes(np.diff(rows.offsets)), seed)
    run_starts, offsets = find_item_runs(rows.to_matrix())
    run_mask = _select_latest(offsets, None, compute_holdout_sizes(np.diff(offsets)), seed)
    return np.repeat(run_mask, np.diff(run_starts, append=len(rows)))


def select_latest_rows(rows: Interactions, seed: int) -> Array:
    """Select the latest fifth of each user's rows."""
    return _select_latest(rows.offsets, rows.time, compute_holdout_sizes(np.diff(rows.offsets)), seed)


def select_last_item(rows: Interactions, is_positive: Array, seed: int) -> Array:
    """Select each user's last positive row, unless it is their only one, and all negative rows from its time on."""
    assert rows.time is not None
    if is_positive.all():
        return _select_latest(rows.offsets, rows.time, np.diff(rows.offsets) > 1, seed)
    offsets = compute_offsets(is_positive)[rows.offsets]
    mask = np.zeros(len(rows), bool)
    mask[is_positive] = _select_latest(offsets, rows.time[is_positive], np.diff(offsets) > 1, seed)
    users = rows.expand_user_indices()
    last_times = np.full(len(rows.users), np.inf)
    last_times[users[mask]] = rows.time[mask]
    is_later_negative: Array = ~is_positive & (rows.time >= last_times[users])
    return mask | is_later_negative


def draw_random_ranks(groups: Array, rng: np.random.Generator) -> Array:
    """Return each entry's 0-based int32 rank in a random permutation of its group."""
    draws = rng.integers(1 << 32, size=len(groups))
    order = np.argsort((groups.astype(np.int64) << 32) | draws)
    ranks = np.empty(len(groups), np.int32)
    ranks[order] = rank_in_group(groups[order])
    return ranks


def _select_latest(offsets: Array, times: Array | None, counts: Array, seed: int) -> Array:
    """Select the `counts[u]` latest rows of each user u, breaking ties at random. Without `times`, all rows tie."""
    rng = np.random.default_rng(seed)
    mask = np.zeros(offsets[-1], bool)
    for start, stop in compute_chunk_bounds(offsets, CHUNK_SIZE):
        progress.raise_if_cancelled()
        rows = slice(offsets[start], offsets[stop])
        sizes = np.diff(offsets[start : stop + 1])
        chunk_times = take_optional(times, rows)
        mask[rows] = _select_latest_in_chunk(sizes, chunk_times, counts[start:stop].astype(np.int64), rng)
    return mask


def _select_latest_in_chunk(sizes: Array, times: Array | None, counts: Array, rng: np.random.Generator) -> Array:
    users = np.repeat(np.arange(len(sizes)), sizes)
    if times is None or len(users) == 0:
        return draw_random_ranks(users, rng) < counts[users]
    if times.dtype == np.uint32:
        time_keys = times.astype(np.int64)
    else:  # dense ranks preserve the order and the ties of times that do not fit in 32 bits
        _, time_keys = np.unique(times, return_inverse=True)
    sort_keys = (users << 32) | time_keys
    boundary_positions = np.cumsum(sizes) - np.maximum(counts, 1)  # of each user's oldest selected row, when sorted
    boundaries = np.sort(sort_keys)[boundary_positions][users]
    mask: Array = sort_keys > boundaries
    remaining_counts = counts - np.bincount(users[mask], minlength=len(sizes))
    tied_rows = np.flatnonzero(sort_keys == boundaries)
    mask[tied_rows] = draw_random_ranks(users[tied_rows], rng) < remaining_counts[users[tied_rows]]
    return mask
