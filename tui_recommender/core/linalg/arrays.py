"""Helpers for dense arrays."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]


def compute_offsets(sizes: Array) -> Array:
    """Return the int64 start offsets of consecutive groups, followed by the total: (2, 3) gives (0, 2, 5)."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def compute_chunk_bounds(offsets: Array, size: int) -> list[tuple[int, int]]:
    """Return (start, stop) ranges of the groups that `offsets` delimits, with about `size` entries per range."""
    group_count = len(offsets) - 1
    total = offsets[-1]
    if total <= size:
        return [(0, group_count)]
    boundaries = np.searchsorted(offsets, np.arange(size, total, size))
    return list(pairwise(sorted({0, *boundaries.tolist(), group_count})))


def split_range(length: int, size: int) -> list[slice]:
    """Return consecutive slices of at most `size` elements that cover `range(length)`."""
    return [slice(start, start + size) for start in range(0, length, size)]


def take_optional(values: Array | None, indexer: Array | slice) -> Array | None:
    """Return `values[indexer]`, or None if `values` is None."""
    return None if values is None else values[indexer]


def gather_group_positions(offsets: Array, groups: Array) -> tuple[Array, Array]:
    """Return the concatenated positions of the entries of `groups`, and each group's offset in that result."""
    starts = offsets[groups]
    sizes = offsets[groups + 1] - starts
    new_offsets = compute_offsets(sizes)
    positions = np.repeat(starts - new_offsets[:-1], sizes)
    positions += np.arange(new_offsets[-1])
    return positions, new_offsets


def rank_in_group(groups: Array) -> Array:
    """Return each element's rank among its equals, for sorted small integers: (0, 0, 2) gives (0, 1, 0)."""
    starts: Array = compute_offsets(np.bincount(groups))[groups]
    return np.arange(len(groups)) - starts


def compute_row_dots(left: Array, right: Array) -> Array:
    """Return the (n,) dot products of the corresponding rows of two (n, d) arrays."""
    dots: Array = np.einsum("ij,ij->i", left, right)
    return dots


def find_max_magnitude(values: Array) -> float:
    """Return the largest absolute value, or 0 for an empty array, without allocating a temporary array."""
    return max(float(values.max(initial=0)), -float(values.min(initial=0)))


def downcast_losslessly(values: Array) -> Array:
    """Return `values` as float32 if that represents all of them exactly, and otherwise unchanged."""
    with np.errstate(over="ignore"):
        downcast = values.astype(np.float32)
    return downcast if np.array_equal(downcast, values) else values


def round_significant(values: Array) -> Array:
    """Return `values` as float64 with 12 significant digits, so that 0.30000000000000004 becomes 0.3."""
    values = np.asarray(values, np.float64)
    with np.errstate(divide="ignore", invalid="ignore"):
        magnitude = np.floor(np.log10(np.abs(values)))
        scale = 10.0 ** np.clip(11 - magnitude, 0, 200)
    rounded: Array = np.round(values * scale) / scale
    return rounded + 0.0  # turns -0.0 into 0.0
