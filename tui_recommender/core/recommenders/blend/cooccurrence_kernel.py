"""The compiled form of `cooccurrence._count_pairs`. It gives the same counts, but drops most small ones early."""

import numpy as np

from ...linalg.arrays import Array
from ...linalg.jit import compile_strict
from ...linalg.sparse import CsrMatrix, make_csr_view
from .chronology import Sequences

_BUCKET_SHIFT = 20  # the remaining bits of a float32 select one of eight histogram buckets per power of two
_BUCKET_COUNT = 1 << (31 - _BUCKET_SHIFT)


def count_largest_pairs(
    occurrences: CsrMatrix, sequences: Sequences, gap_weights: Array, target_factors: Array, count: int
) -> CsrMatrix:
    """Return, per row of `occurrences`, weighted counts that include the `count` largest."""
    capacity = occurrences.nnz * len(gap_weights) + 1
    targets = np.empty(capacity, np.int32)
    values = np.empty(capacity, np.float32)
    offsets = np.zeros(len(occurrences.indptr), np.int64)
    positions = occurrences.data.astype(np.int64)
    max_gap = len(gap_weights) // 2
    window_starts = np.maximum(positions - max_gap, sequences.offsets[occurrences.indices])
    window_stops = np.minimum(positions + max_gap + 1, sequences.offsets[occurrences.indices + 1])
    _count_windows(
        occurrences.indptr.astype(np.int64),
        window_starts.view(np.uint64),
        window_stops.view(np.uint64),
        (window_starts - positions + max_gap).view(np.uint64),
        sequences.items.astype(np.int32, copy=False).view(np.uint32),
        gap_weights,
        target_factors,
        count,
        np.zeros(len(target_factors), np.float32),
        np.zeros(_BUCKET_COUNT, np.int32),
        targets.view(np.uint32),
        values,
        values.view(np.uint32),
        offsets,
    )
    return make_csr_view(values[: offsets[-1]], targets[: offsets[-1]], offsets, len(target_factors))


@compile_strict
def _count_windows(
    occurrence_offsets: Array,
    window_starts: Array,
    window_stops: Array,
    first_gaps: Array,
    items: Array,
    gap_weights: Array,
    target_factors: Array,
    count: int,
    totals: Array,
    histogram: Array,
    targets: Array,
    values: Array,
    value_bits: Array,
    offsets: Array,
) -> None:
    """Write CSR rows to `targets`, `values` and `offsets`. `totals` (zeroed) and `histogram` are scratch space."""
    for row in range(len(offsets) - 1):
        # Copy the windows first: these loads are independent, so the CPU overlaps their cache misses.
        start = np.uint64(offsets[row])
        stop = start
        for occurrence in range(occurrence_offsets[row], occurrence_offsets[row + 1]):
            window_start = window_starts[occurrence]
            first_gap = first_gaps[occurrence]
            size = window_stops[occurrence] - window_start
            for step in range(size):
                targets[stop + step] = items[window_start + step]
                values[stop + step] = gap_weights[first_gap + step]
            stop += size
        for entry in range(start, stop):
            totals[targets[entry]] += values[entry]
        for entry in range(start, stop):  # a target's first entry gets its total, and its duplicates 0
            target = targets[entry]
            values[entry] = totals[target] * target_factors[target]
            totals[target] = 0

        threshold_bits = _find_threshold_bits(value_bits[start:stop], count, histogram)
        write_position = start
        for entry in range(start, stop):
            if value_bits[entry] >= threshold_bits:
                targets[write_position] = targets[entry]
                values[write_position] = values[entry]
                write_position += np.uint64(1)
        offsets[row + 1] = write_position


@compile_strict
def _find_threshold_bits(value_bits: Array, count: int, histogram: Array) -> int:
    """Return the bit pattern of a positive float that the `count` largest values reach, and few others."""
    if len(value_bits) <= count:
        return 1
    histogram[:] = 0
    for bits in value_bits:
        histogram[bits >> _BUCKET_SHIFT] += 1
    cumulative_count = 0
    for bucket in range(_BUCKET_COUNT - 1, 0, -1):
        cumulative_count += histogram[bucket]
        if cumulative_count >= count:
            return bucket << _BUCKET_SHIFT
    return 1
