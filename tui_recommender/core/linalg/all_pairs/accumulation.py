"""Kernels that accumulate a query's totals over the columns that it shares with other rows.

`totals` interleaves two numbers per position: the formula's sum, and the number of shared columns.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..jit import compile_fastmath
from ..sparse import CsrMatrix
from .formula import FormulaType
from .simd import SIMD_WIDTH, cast_like, load, make_zeros, prefetch, store, where

# Both kernels read memory in random order, so they prefetch.
_COLUMN_LOOKAHEAD = 2
_VALUE_LOOKAHEAD = np.uint64(24)
_PREFETCHED_VALUES = 64  # per column; the hardware prefetcher continues from there
_VALUES_PER_CACHE_LINE = 16


class CsrArrays(NamedTuple):
    """The arrays of a CSR matrix. Indices are unsigned, since Numba checks signed ones for wraparound on every use."""

    offsets: Array  # int64
    indices: Array  # uint32
    values: Array

    @classmethod
    def from_matrix(cls, matrix: CsrMatrix) -> CsrArrays:
        indices = matrix.indices.astype(np.int32, copy=False).view(np.uint32)
        return cls(matrix.indptr.astype(np.int64), indices, matrix.data)


class QueryTable(NamedTuple):
    """A dense buffer for the values of SIMD_WIDTH queries."""

    codes: Array  # value / `scale`, in the flattened layout (columns, SIMD_WIDTH)
    scale: float
    missing_code: float  # marks an absent value; fills the whole table between batches


@compile_fastmath
def accumulate_by_rows(
    rows: CsrArrays, formula_type: int, queries: Array, start: int, table: QueryTable, totals: Array
) -> None:
    """Set one row of `totals` for each of up to SIMD_WIDTH `queries`, for the positions from `start` on.

    It reads every stored value of those positions, so it suits long queries.
    """
    offsets, indices, values = rows
    codes, scale, missing_code = table
    for lane, query in enumerate(queries):
        for index in range(offsets[query], offsets[query + 1]):
            codes[indices[index] * SIMD_WIDTH + lane] = values[index] / scale

    last_index = np.uint64(len(indices) - 1)
    lane_totals = np.empty(2 * SIMD_WIDTH, totals.dtype)
    for other in range(start, len(offsets) - 1):
        sums = make_zeros(totals)
        shared = make_zeros(totals)
        for index in range(np.uint64(offsets[other]), np.uint64(offsets[other + 1])):
            prefetch(codes, indices[min(index + _VALUE_LOOKAHEAD, last_index)] * SIMD_WIDTH)
            query_codes = cast_like(load(codes, indices[index] * SIMD_WIDTH), totals)
            a = query_codes * scale
            b = values[index]
            if formula_type == FormulaType.COSINE:
                terms = a * b
            elif formula_type == FormulaType.SQUARED_EUCLIDEAN:
                terms = (a - b) * (a - b)
            else:
                terms = where(a >= b, a - b, a * -1 + b)
            has_column = query_codes > missing_code
            sums = where(has_column, sums + terms, sums)
            shared = where(has_column, shared + 1, shared)
        store(lane_totals, 0, sums)
        store(lane_totals, SIMD_WIDTH, shared)
        for lane in range(len(queries)):
            totals[lane, np.uint64(2 * other)] = lane_totals[lane]
            totals[lane, np.uint64(2 * other + 1)] = lane_totals[SIMD_WIDTH + lane]

    for query in queries:
        for index in range(offsets[query], offsets[query + 1]):
            store(codes, indices[index] * SIMD_WIDTH, missing_code)


@compile_fastmath
def accumulate_by_columns(
    rows: CsrArrays, columns: CsrArrays, formula_type: int, query: int, start: int, totals: Array
) -> None:
    """Add to one query's `totals` for the positions from `start` on, by reading the posting lists of its columns."""
    offsets, positions, values = columns
    one = totals.dtype.type(1)
    query_end = rows.offsets[query + 1]
    for query_index in range(rows.offsets[query], query_end):
        lookahead_end = offsets[rows.indices[min(query_index + _COLUMN_LOOKAHEAD, query_end - 1)] + 1]
        for distance in range(1, _PREFETCHED_VALUES, _VALUES_PER_CACHE_LINE):
            prefetch(positions, lookahead_end - distance)
            prefetch(values, lookahead_end - distance)

        column = rows.indices[query_index]
        a = totals.dtype.type(rows.values[query_index])
        # Iterating backwards avoids a binary search for `start`.
        for index in range(offsets[column + 1] - 1, offsets[column] - 1, -1):
            other = positions[np.uint64(index)]
            if other < start:
                break
            b = values[np.uint64(index)]
            if formula_type == FormulaType.COSINE:
                term = a * b
            elif formula_type == FormulaType.SQUARED_EUCLIDEAN:
                term = (a - b) * (a - b)
            else:
                term = abs(a - b)
            totals[np.uint64(2 * other)] += term
            totals[np.uint64(2 * other + 1)] += one
