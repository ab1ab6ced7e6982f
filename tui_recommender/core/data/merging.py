"""Merges a user's rows for one item into one value: the latest rating, or the sum of the amounts."""

from dataclasses import replace

import numpy as np

from ..kinds import KIND_TRAITS, KindName
from ..linalg.arrays import Array, compute_offsets, downcast_losslessly, take_optional
from ..linalg.sparse import CsrMatrix, count_per_row, filter_values, make_csr_view, replace_values, sum_by_column
from .dataset import Dataset, PostDataset, compute_neutral_rating
from .exclusions import Action, Exclusion, add_self_exclusions, is_refunded, settle_runs
from .interactions import Interactions


def merge_interactions(interactions: Interactions, kind: KindName) -> Dataset:
    """Return the dataset with one value per user and item."""
    matrix = interactions.to_matrix()
    unmerged = Dataset(kind, matrix, interactions.users, interactions.items, interactions, interactions.time)
    has_repeats = not interactions.is_canonical
    if KIND_TRAITS[kind].has_ratings:
        return _select_latest(unmerged) if has_repeats or interactions.action is not None else unmerged
    if has_repeats or matrix.data.min(initial=1) <= 0:
        return _sum_amounts(unmerged)
    return unmerged


def merge_subset(rows: Interactions, dataset: Dataset) -> Dataset:
    """Return the dataset of `rows`, which are a subset of `dataset.interactions`, without catalogue-only items."""
    subset = replace(merge_interactions(rows, dataset.kind), catalogue=dataset.catalogue)
    return mark_as_network(subset) if dataset.is_network else subset


def classify_pairs(rows: Interactions, kind: KindName) -> CsrMatrix:
    """Return the users × items matrix with the int8 `Exclusion` of every pair in `rows`, which is at least OWNED."""
    pairs = rows.to_matrix()
    selected: Array | slice = slice(None)
    starts = None
    if not rows.is_canonical:
        starts, offsets = find_item_runs(pairs)
        selected = _find_latest_rows(rows, starts) if KIND_TRAITS[kind].has_ratings else starts
        pairs = make_csr_view(rows.value[selected], rows.item[selected], offsets, len(rows.items))
    if KIND_TRAITS[kind].has_ratings:
        exclusions = _classify_ratings(pairs.data, take_optional(rows.action, selected))
    else:
        exclusions = settle_runs(rows, np.arange(len(rows)) if starts is None else starts)[1]
    return replace_values(pairs, np.maximum(exclusions, np.int8(Exclusion.OWNED)))


def _classify_ratings(values: Array, actions: Array | None) -> Array:
    """Return the int8 `Exclusion` that each rating or its action implies."""
    exclusions = np.zeros(len(values), np.int8)
    ratings = values if actions is None else values[~is_refunded(values, actions)]
    neutral_rating = compute_neutral_rating(ratings, float(ratings.min()), float(ratings.max()))
    exclusions[values < np.float64(neutral_rating)] = Exclusion.DISLIKED
    return exclusions if actions is None else np.maximum(exclusions, _classify_actions(actions))


def _classify_actions(actions: Array) -> Array:
    exclusions = np.zeros(len(actions), np.int8)
    exclusions[actions == Action.DISLIKE] = Exclusion.DISLIKED
    exclusions[actions == Action.RETURN] = Exclusion.RETURNED
    return exclusions


def transpose_dataset(dataset: Dataset, vocabulary_size: int | None = None) -> Dataset:
    """Return `dataset` with users and items swapped. Posts become counts of at most `vocabulary_size` words."""
    posts = dataset if isinstance(dataset, PostDataset) and vocabulary_size is not None else None
    if vocabulary_size is not None:
        dataset = dataset.limit_vocabulary(vocabulary_size)
    transposed = merge_interactions(dataset.interactions.transpose(), dataset.traits.transposed_kind)
    return replace(transposed, users=dataset.items, items=dataset.users, transposed_posts=posts)


def mark_as_network(dataset: Dataset) -> Dataset:
    """Return `dataset` with each user excluded from the item that has the same id."""
    return replace(
        dataset, excluded=add_self_exclusions(dataset.excluded, dataset.users, dataset.items), is_network=True
    )


def find_item_runs(rows: CsrMatrix) -> tuple[Array, Array]:
    """Return the start of each run of rows with the same user and item, and each user's offset into the runs."""
    is_run_start = np.ones(rows.nnz, bool)
    is_run_start[1:] = rows.indices[1:] != rows.indices[:-1]
    is_run_start[rows.indptr[:-1][count_per_row(rows) > 0]] = True
    starts = np.flatnonzero(is_run_start)
    return starts, np.searchsorted(starts, rows.indptr)


def _find_latest_rows(rows: Interactions, run_starts: Array) -> Array:
    """Return the latest row of each run, and the last in source order among equal times."""
    run_sizes = np.diff(run_starts, append=len(rows))
    if rows.time is None:
        last_rows: Array = run_starts + run_sizes - 1
        return last_rows
    latest = np.repeat(np.fmax.reduceat(rows.time, run_starts), run_sizes)
    is_latest = (rows.time == latest) | np.isnan(latest)
    candidates = np.where(is_latest, np.arange(len(rows), dtype=np.int32), 0)
    return np.maximum.reduceat(candidates, run_starts)


def _select_latest(unmerged: Dataset) -> Dataset:
    rows = unmerged.matrix
    starts, offsets = find_item_runs(rows)
    selected_rows = _find_latest_rows(unmerged.interactions, starts)
    times = take_optional(unmerged.times, selected_rows)
    matrix = make_csr_view(rows.data[selected_rows], rows.indices[selected_rows], offsets, rows.shape[1])
    actions = take_optional(unmerged.interactions.action, selected_rows)
    if actions is None:
        return replace(unmerged, matrix=matrix, times=times)
    keep_mask = ~is_refunded(matrix.data, actions)
    dataset = replace(unmerged, matrix=matrix, times=take_optional(times, keep_mask))
    return _apply_exclusions(dataset, keep_mask, _classify_actions(actions))


def _sum_amounts(unmerged: Dataset) -> Dataset:
    rows = unmerged.matrix
    starts, offsets = find_item_runs(rows)
    totals, exclusions = settle_runs(unmerged.interactions, starts)
    keep_mask = totals > 0
    merged = make_csr_view(downcast_losslessly(totals), rows.indices[starts], offsets, rows.shape[1])

    is_positive = rows.data > 0
    repeats = np.add.reduceat(is_positive, starts, dtype=np.int32)[keep_mask]
    times = unmerged.times
    if times is not None:  # a return does not update the time of a purchase
        positive_times = np.where(is_positive, times, np.fmin.reduce(times))
        times = np.fmax.reduceat(positive_times, starts)[keep_mask]
    repeat_counts = repeats if repeats.max(initial=1) > 1 else None
    dataset = replace(unmerged, matrix=merged, times=times, repeat_counts=repeat_counts)
    return _apply_exclusions(dataset, keep_mask, exclusions)


def _apply_exclusions(dataset: Dataset, keep_mask: Array, exclusions: Array) -> Dataset:
    """Keep the stored values in `keep_mask`, and record `exclusions`. Both are aligned with `dataset.matrix.data`."""
    if keep_mask.all() and not exclusions.any():
        return dataset
    excluded = filter_values(replace_values(dataset.matrix, exclusions), exclusions != Exclusion.NONE)
    return _drop_empty_ids(replace(dataset, matrix=filter_values(dataset.matrix, keep_mask)), excluded)


def _drop_empty_ids(dataset: Dataset, excluded: CsrMatrix) -> Dataset:
    """Drop the users and items whose only entries are in `excluded`."""
    is_empty_user = (dataset.activity == 0) & (count_per_row(excluded) > 0)
    is_empty_item = (dataset.popularity == 0) & (sum_by_column(excluded) > 0)
    users = np.flatnonzero(~is_empty_user)
    items = np.flatnonzero(~is_empty_item)
    new_index = np.cumsum(~is_empty_item, dtype=np.int32) - 1
    offsets = compute_offsets(dataset.activity[users])
    matrix = make_csr_view(dataset.matrix.data, new_index[dataset.matrix.indices], offsets, len(items))
    return replace(
        dataset,
        matrix=matrix,
        users=dataset.users.take(users),
        items=dataset.items.take(items),
        excluded=excluded[users][:, items],
    )
