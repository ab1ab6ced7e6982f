"""Helpers for compressed sparse row (CSR) matrices. Results share memory with the arguments wherever possible."""

import numpy as np
from scipy.sparse import csc_array, csr_array

from ..parallel import parallel_map
from .arrays import Array, compute_chunk_bounds, rank_in_group, split_range, take_optional

type CsrMatrix = csr_array

CHUNK_SIZE = 1 << 19  # stored values per chunk; fits in the last-level CPU cache
_HASH_MULTIPLIERS = (np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9))


def make_csr_view(values: Array, columns: Array, offsets: Array, column_count: int) -> CsrMatrix:
    """Return a matrix backed by the given arrays. SciPy's constructor would copy those that are views."""
    matrix = csr_array((len(offsets) - 1, column_count), dtype=values.dtype)
    matrix.data = values
    matrix.indices = columns
    matrix.indptr = offsets.astype(columns.dtype, copy=False)
    return matrix


def make_transposed_view(matrix: CsrMatrix) -> csc_array:
    """Return the transpose, backed by the same arrays. SciPy's `.T` would copy those that are views."""
    transposed = csc_array(matrix.shape[::-1], dtype=matrix.dtype)
    transposed.data = matrix.data
    transposed.indices = matrix.indices
    transposed.indptr = matrix.indptr
    return transposed


def replace_values(matrix: CsrMatrix, values: Array) -> CsrMatrix:
    """Return a matrix with the sparsity pattern of `matrix` and the (nnz,) `values`."""
    return make_csr_view(values, matrix.indices, matrix.indptr, matrix.shape[1])


def binarise(matrix: CsrMatrix, dtype: type = np.float64) -> CsrMatrix:
    """Return a matrix with 1 for every stored value, including stored zeros."""
    return replace_values(matrix, np.ones(matrix.nnz, dtype))


def filter_values(matrix: CsrMatrix, keep_mask: Array) -> CsrMatrix:
    """Return a matrix of the same shape with only the stored values that the (nnz,) `keep_mask` selects."""
    positions = np.flatnonzero(keep_mask)  # indexing by an irregular mask is several times slower than `take`
    offsets = np.searchsorted(positions, matrix.indptr)
    return make_csr_view(matrix.data.take(positions), matrix.indices.take(positions), offsets, matrix.shape[1])


def slice_rows(matrix: CsrMatrix, start: int, stop: int) -> CsrMatrix:
    """Return `matrix[start:stop]` as a view."""
    stored = slice(matrix.indptr[start], matrix.indptr[stop])
    offsets = matrix.indptr[start : stop + 1] - stored.start
    return make_csr_view(matrix.data[stored], matrix.indices[stored], offsets, matrix.shape[1])


def split_rows(matrix: CsrMatrix, size: int = CHUNK_SIZE) -> list[CsrMatrix]:
    """Return views of consecutive rows with about `size` stored values each, to keep temporary arrays small."""
    if matrix.indptr[-1] <= size:
        return [matrix]
    return [slice_rows(matrix, start, stop) for start, stop in compute_chunk_bounds(matrix.indptr, size)]


def count_per_row(matrix: CsrMatrix) -> Array:
    """Return the (rows,) numbers of stored values."""
    offsets: Array = matrix.indptr
    return np.diff(offsets)


def broadcast_by_row(matrix: CsrMatrix, row_values: Array) -> Array:
    """Expand the (rows,) `row_values` to (nnz,), aligned with `matrix.data`."""
    return np.repeat(row_values, count_per_row(matrix))


def expand_row_indices(matrix: CsrMatrix) -> Array:
    """Return the (nnz,) int32 row index of each stored value."""
    return broadcast_by_row(matrix, np.arange(matrix.shape[0], dtype=np.int32))


def find_positions(matrix: CsrMatrix, rows: Array, columns: Array) -> Array:
    """Return the position in `matrix.data` of each (row, column), or −1. Columns must be sorted within each row."""
    if matrix.nnz == 0:
        return np.full(len(rows), -1)
    positions, stops = matrix.indptr[rows].astype(np.int64), matrix.indptr[rows + 1]
    if len(rows) and (rows == rows[0]).all():
        positions += np.searchsorted(matrix.indices[positions[0] : stops[0]], columns)
    else:  # a binary search in all rows at once
        for bit in reversed(range(int((stops - positions).max(initial=0)).bit_length())):
            probes = positions + ((1 << bit) - 1)
            positions += ((probes < stops) & (matrix.indices.take(probes, mode="clip") < columns)) << bit
    return np.where((positions < stops) & (matrix.indices.take(positions, mode="clip") == columns), positions, -1)


def get_values(matrix: CsrMatrix, rows: Array, columns: Array) -> Array:
    """Return the float64 value at each (row, column), or NaN if none is stored. See `find_positions`."""
    positions = find_positions(matrix, rows, columns)
    values = np.full(len(rows), np.nan)
    values[positions >= 0] = matrix.data[positions[positions >= 0]]
    return values


def sum_by_row(matrix: CsrMatrix, values: Array, dtype: type = np.float64) -> Array:
    """Return the (rows,) sums of the (nnz,) `values`, accumulated in `dtype`."""
    sums: Array = np.zeros(matrix.shape[0], dtype)
    is_nonempty = count_per_row(matrix) > 0
    sums[is_nonempty] = np.add.reduceat(values, matrix.indptr[:-1][is_nonempty], dtype=dtype)
    return sums


def sum_by_column(matrix: CsrMatrix, values: Array | None = None) -> Array:
    """Return the (columns,) float64 sums of the (nnz,) `values`, or without them the int64 counts of stored values."""
    column_count = matrix.shape[1]
    chunk_size = max(CHUNK_SIZE, 4 * column_count)  # bincount makes 64-bit copies of its arguments
    sums = np.zeros(column_count, np.int64 if values is None else np.float64)
    for chunk in split_range(len(matrix.indices), chunk_size):
        sums += np.bincount(matrix.indices[chunk], take_optional(values, chunk), column_count)
    return sums


def sum_row_powers(matrix: CsrMatrix, power: int) -> Array:
    """Return the (rows,) float64 sums of |value| ** `power`, which is 1 or 2."""

    def sum_chunk(chunk: CsrMatrix) -> Array:
        if power == 1:
            return sum_by_row(chunk, np.abs(chunk.data))
        return sum_by_row(chunk, np.square(chunk.data, dtype=np.float64))

    return np.concatenate(list(parallel_map(sum_chunk, split_rows(matrix))))


def normalise_rows(matrix: CsrMatrix, power: int) -> CsrMatrix:
    """Return a float64 matrix whose rows have unit L1 (`power` 1) or L2 (`power` 2) norm. Zero rows stay zero."""
    norms = sum_row_powers(matrix, power) ** (1 / power)
    norms[norms == 0] = 1
    divisors = broadcast_by_row(matrix, norms)
    return replace_values(matrix, np.divide(matrix.data, divisors, out=divisors))


def rank_duplicate_rows(matrix: CsrMatrix, row_mask: Array) -> Array:
    """Return, for each row in `row_mask`, the number of identical rows in the mask before it. Other rows get 0."""
    column_keys = np.random.default_rng(0).integers(0, 1 << 64, matrix.shape[1], np.uint64)
    hashes = np.concatenate([_hash_rows(chunk, column_keys) for chunk in split_rows(matrix)])
    rows = np.flatnonzero(row_mask)
    _, hash_codes = np.unique(hashes[rows], return_inverse=True)
    order = np.argsort(hash_codes, kind="stable")
    ranks = np.zeros(matrix.shape[0], np.int64)
    ranks[rows[order]] = rank_in_group(hash_codes[order])
    return ranks


def _hash_rows(matrix: CsrMatrix, column_keys: Array) -> Array:
    """Return (rows,) uint64 hashes: the sum of a row's values, each mixed with its column's random key."""
    mixed = matrix.data.astype(np.float64).view(np.uint64) ^ column_keys[matrix.indices]
    for multiplier in _HASH_MULTIPLIERS:
        mixed ^= mixed >> 32
        mixed *= multiplier
    return sum_by_row(matrix, mixed, np.uint64)
