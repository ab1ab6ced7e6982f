"""Compiled counting of the arrays of a `PairSupport`."""

import numpy as np

from .. import progress
from ..data.dataset import Dataset
from ..linalg.arrays import Array, compute_chunk_bounds, compute_offsets, split_range
from ..linalg.jit import compile_strict
from ..linalg.sparse import CsrMatrix, count_per_row, replace_values, slice_rows
from ..parallel import get_core_count, parallel_map

_VALUES_PER_TASK = 1 << 25
_USERS_PER_TILE = 1024  # their dense rows stay in the CPU cache
_MAX_BYTE_SUM = 255


def count_ordered_pairs(
    by_item: CsrMatrix, first_keys: Array, last_keys: Array, sources: Array, targets: Array
) -> Array:
    """Return, per pair, how many users' first key of the source is below their last key of the target.

    The keys are aligned with the values of the items × users matrix `by_item`. A pair costs as much as its item with
    fewer users, since the keys of the other item, its hub, are looked up by user.
    """
    user_counts = count_per_row(by_item)
    is_source_hub = user_counts[sources] >= user_counts[targets]
    hubs = np.where(is_source_hub, sources, targets).astype(np.int64)
    partners = np.where(is_source_hub, targets, sources).astype(np.int64)
    order = np.argsort(hubs)
    hubs, partners, is_source_hub = hubs[order], partners[order], is_source_hub[order]

    dtype = first_keys.dtype
    limits = np.array([-np.inf, np.inf] if dtype.kind == "f" else [np.iinfo(dtype).min, np.iinfo(dtype).max], dtype)
    offsets, users = by_item.indptr.astype(np.uint64), by_item.indices.astype(np.int32, copy=False).view(np.uint32)
    counts = np.empty(len(sources), np.int64)

    def count_chunk(bounds: tuple[int, int]) -> None:
        chunk = slice(*bounds)
        chunk_pairs = hubs[chunk], partners[chunk], is_source_hub[chunk]
        hub_keys = np.empty(by_item.shape[1], dtype)
        counts[order[chunk]] = _count_pairs(chunk_pairs, offsets, users, first_keys, last_keys, limits, hub_keys)

    chunks = compute_chunk_bounds(compute_offsets(user_counts[partners]), _VALUES_PER_TASK)
    for index, _ in enumerate(parallel_map(count_chunk, chunks), 1):
        progress.report("Counting the support of reasons", index / len(chunks))
    return counts


def count_block_pairs(dataset: Dataset, items: Array) -> Array:
    """Return the lower triangle, row by row, of the numbers of users who have two of `items` and dislike neither."""
    tiles = split_range(len(dataset.users), _USERS_PER_TILE)

    def count_tiles(task_tiles: list[slice]) -> Array:
        counts = np.zeros(len(items) * (len(items) + 1) // 2, np.uint32)
        for tile in task_tiles:
            progress.raise_if_cancelled()
            rows = slice_rows(dataset.matrix, tile.start, min(tile.stop, len(dataset.users)))
            flags = replace_values(rows, (~dataset.is_dislike(rows.data)).view(np.uint8))[:, items]
            flags.eliminate_zeros()
            by_item = flags.tocsc()
            _add_tile(flags.toarray(), by_item.indptr.astype(np.int64), by_item.indices.astype(np.uint32), counts)
        return counts

    task_count = min(get_core_count(), len(tiles), 4)  # each task has its own counts
    results = parallel_map(count_tiles, [tiles[start::task_count] for start in range(task_count)])
    total: Array = np.sum(list(results), axis=0, dtype=np.uint32)
    return total


@compile_strict
def _count_pairs(
    pairs: tuple[Array, Array, Array],
    offsets: Array,
    users: Array,
    first_keys: Array,
    last_keys: Array,
    limits: Array,
    hub_keys: Array,
) -> Array:
    """Count `pairs`, which are grouped by hub. A user without the hub has the limit that fails the comparison."""
    hubs, partners, is_source_hub = pairs
    counts = np.zeros(len(hubs), np.int64)
    source_keys, target_keys = hub_keys, hub_keys.copy()
    source_keys[:] = limits[1]
    target_keys[:] = limits[0]
    for pair in range(len(hubs)):
        hub = hubs[pair]
        if pair == 0 or hub != hubs[pair - 1]:
            for position in range(offsets[hub], offsets[hub + 1]):
                source_keys[users[position]] = first_keys[position]
                target_keys[users[position]] = last_keys[position]
        start, stop = offsets[partners[pair]], offsets[partners[pair] + 1]
        count = 0
        if is_source_hub[pair]:
            for position in range(start, stop):
                count += source_keys[users[position]] < last_keys[position]
        else:
            for position in range(start, stop):
                count += first_keys[position] < target_keys[users[position]]
        counts[pair] = count
        if pair + 1 < len(hubs) and hub != hubs[pair + 1]:
            for position in range(offsets[hub], offsets[hub + 1]):
                source_keys[users[position]] = limits[1]
                target_keys[users[position]] = limits[0]
    return counts


@compile_strict
def _add_tile(flags: Array, offsets: Array, users: Array, counts: Array) -> None:
    """Add, for each item, the (users, items) `flags` of its users. Sums in bytes fit the most lanes in a vector."""
    byte_sums = np.zeros(flags.shape[1], np.uint8)
    for item in range(flags.shape[1]):
        row = counts[item * (item + 1) // 2 :]
        for start in range(offsets[item], offsets[item + 1], _MAX_BYTE_SUM):
            for position in range(start, min(start + _MAX_BYTE_SUM, offsets[item + 1])):
                user_flags = flags[users[position]]
                for column in range(item + 1):
                    byte_sums[column] += user_flags[column]
            for column in range(item + 1):
                row[column] += byte_sums[column]
                byte_sums[column] = 0
