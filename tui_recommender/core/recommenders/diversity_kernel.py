"""Compiled dot products of pairs of sparse rows, for `diversity` in large batches."""

import numpy as np

from ..linalg.arrays import Array
from ..linalg.jit import compile_strict
from ..linalg.sparse import CsrMatrix


def multiply_row_pairs(matrix: CsrMatrix, rows: Array, other_rows: Array) -> Array:
    """Return the float64 dot product of each pair. It is fastest if equal `other_rows` are adjacent."""
    dense_row = np.zeros(matrix.shape[1], np.float32)
    return np.asarray(_multiply_row_pairs(matrix.indptr, matrix.indices, matrix.data, rows, other_rows, dense_row))


@compile_strict
def _multiply_row_pairs(
    offsets: Array, columns: Array, values: Array, rows: Array, other_rows: Array, dense_row: Array
) -> Array:
    products = np.zeros(len(rows))
    dense_index = other_rows[0]  # of the row in `dense_row`
    for pair in range(len(rows)):
        if pair == 0 or other_rows[pair] != dense_index:
            for index in range(offsets[dense_index], offsets[dense_index + 1]):
                dense_row[columns[index]] = 0
            dense_index = other_rows[pair]
            for index in range(offsets[dense_index], offsets[dense_index + 1]):
                dense_row[columns[index]] = values[index]
        for index in range(offsets[rows[pair]], offsets[rows[pair] + 1]):
            products[pair] += values[index] * dense_row[columns[index]]
    return products
