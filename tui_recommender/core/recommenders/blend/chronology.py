"""The chronological order of the items in each history: as sequences for fitting, and as recency for scoring."""

from dataclasses import dataclass

import numpy as np

from ...data.dataset import Dataset
from ...linalg.arrays import Array, compute_chunk_bounds, compute_offsets
from ...linalg.sparse import CHUNK_SIZE, CsrMatrix, broadcast_by_row, count_per_row, filter_values, slice_rows
from ...parallel import parallel_map
from .preference import PreferenceScale

DECAY_CUTOFF = 4  # beyond this many time constants, a weight is truncated to 0
_TIME_BITS = 32  # enough to distinguish the seconds of a century
_TIE_BITS = 10


@dataclass(frozen=True, eq=False)
class Sequences:
    """`items[offsets[u]:offsets[u + 1]]` are the items of user u, oldest first, with ties in random order.

    Without times the order is random and dislikes are dropped, since a co-occurrence can then indicate only taste.
    """

    items: Array
    offsets: Array
    is_ordered: bool

    @classmethod
    def from_dataset(cls, dataset: Dataset, scale: PreferenceScale, seed: int) -> Sequences:
        def sort_chunk(bounds: tuple[int, int]) -> tuple[Array, Array]:
            start, stop = bounds
            rows = slice_rows(dataset.matrix, start, stop)
            if dataset.times is None:
                rows = filter_values(rows, ~scale.is_dislike(rows.data))
                times, random_bits = None, _TIME_BITS
            else:
                times, random_bits = dataset.times[indptr[start] : indptr[stop]], _TIE_BITS
            tie_breakers = np.random.default_rng([seed, start]).integers(1 << random_bits, size=rows.nnz)
            return rows.indices[np.argsort(_compute_sort_keys(rows, times) | tie_breakers)], count_per_row(rows)

        indptr = dataset.matrix.indptr
        items, lengths = zip(*parallel_map(sort_chunk, compute_chunk_bounds(indptr, CHUNK_SIZE // 4)), strict=True)
        return cls(np.concatenate(items), compute_offsets(np.concatenate(lengths)), dataset.times is not None)


@dataclass(frozen=True, eq=False)
class Recency:
    """Per stored value: the number of later values in its row, and the number with the same time (at least 1)."""

    later_counts: Array
    tie_counts: Array

    @classmethod
    def from_rows(cls, rows: CsrMatrix, times: Array | None) -> Recency:
        if times is None:
            return cls(np.zeros(rows.nnz, np.int32), broadcast_by_row(rows, count_per_row(rows)))
        keys = _compute_sort_keys(rows, times)
        order = _argsort_keys(rows, keys)
        tie_ends = np.flatnonzero(np.diff(keys[order], append=-1)).astype(np.int32) + 1
        tie_sizes = np.diff(tie_ends, prepend=np.int32(0))
        later_counts = np.empty(rows.nnz, np.int32)
        tie_counts = np.empty(rows.nnz, np.int32)
        later_counts[order] = broadcast_by_row(rows, rows.indptr[1:]) - np.repeat(tie_ends, tie_sizes)
        tie_counts[order] = np.repeat(tie_sizes, tie_sizes)
        return cls(later_counts, tie_counts)

    def compute_weights(self, time_constant: float) -> Array:
        """Return exp(−position from the end / `time_constant`) as float32, averaged over items with the same time."""
        window = int(DECAY_CUTOFF * time_constant)
        position_weights = np.exp(-np.arange(window) / time_constant)
        cumulative = np.concatenate([[0], np.cumsum(position_weights)]).astype(np.float32)
        recent = np.flatnonzero(self.later_counts < window)
        starts, tie_counts = self.later_counts[recent], self.tie_counts[recent]
        weights = np.zeros(len(self.later_counts), np.float32)
        weights[recent] = (cumulative[np.minimum(starts + tie_counts, window)] - cumulative[starts]) / tie_counts
        return weights


def _argsort_keys(rows: CsrMatrix, keys: Array) -> Array:
    """Return `np.argsort(keys)`. Sorting keys with their positions in the low bits is faster, if 63 bits suffice."""
    position_bits = rows.nnz.bit_length()
    if rows.shape[0].bit_length() + _TIME_BITS + position_bits > 63:
        return np.argsort(keys)
    packed: Array = (keys >> _TIE_BITS << position_bits) | np.arange(rows.nnz)
    packed.sort()
    packed &= (1 << position_bits) - 1
    return packed


def _compute_sort_keys(rows: CsrMatrix, times: Array | None) -> Array:
    """Return an int64 per stored value that sorts by row and then by time. Its lowest `_TIE_BITS` bits are 0."""
    keys = broadcast_by_row(rows, np.arange(rows.shape[0], dtype=np.int64) << (_TIME_BITS + _TIE_BITS))
    if times is None or rows.nnz == 0:
        return keys
    lengths = count_per_row(rows)
    starts = rows.indptr[:-1][lengths > 0]
    lengths = lengths[lengths > 0]
    first_times = np.fmin.reduceat(times, starts)
    spans = (np.fmax.reduceat(times, starts) - first_times).astype(np.float64)
    ticks_per_unit = (2**_TIME_BITS - 2) / np.where(spans > 0, spans, 1)
    ticks = (times - np.repeat(first_times, lengths)) * np.repeat(ticks_per_unit, lengths)
    ticks += 1
    np.fmax(ticks, 0, out=ticks)  # an unknown time sorts first
    keys |= ticks.astype(np.int64) << _TIE_BITS
    return keys
