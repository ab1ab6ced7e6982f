"""Multithreaded sparse matrix products and reductions over chunks of rows."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from ..parallel import parallel_map
from .arrays import Array, compute_chunk_bounds
from .sparse import CHUNK_SIZE, CsrMatrix, make_transposed_view, replace_values, slice_rows


class _Chunk(NamedTuple):
    rows: slice
    matrix: CsrMatrix
    transposed: csc_array


class ChunkedMatrix:
    """A float64 matrix M that shares the index arrays of `matrix`. With `binary`, every stored value is 1."""

    def __init__(self, matrix: CsrMatrix, binary: bool = False, chunk_size: int = CHUNK_SIZE) -> None:
        self.shape: tuple[int, int] = matrix.shape
        # Each chunk's transposed product is dense over all columns, so chunks grow with the column count.
        bounds = compute_chunk_bounds(matrix.indptr, max(chunk_size, 4 * matrix.shape[1]))
        views = [slice_rows(matrix, start, stop) for start, stop in bounds]
        if binary:
            ones = np.ones(max(view.nnz for view in views))
            views = [replace_values(view, ones[: view.nnz]) for view in views]
        else:
            views = [replace_values(view, view.data.astype(np.float64, copy=False)) for view in views]
        self._chunks = [
            _Chunk(slice(start, stop), view, make_transposed_view(view))
            for (start, stop), view in zip(bounds, views, strict=True)
        ]

    def multiply(self, dense: Array) -> Array:
        """Return M @ dense."""
        return np.concatenate(list(parallel_map(lambda chunk: chunk.matrix @ dense, self._chunks)))

    def multiply_transposed(self, dense: Array) -> Array:
        """Return M.T @ dense."""
        return sum_arrays(parallel_map(lambda chunk: chunk.transposed @ dense[chunk.rows], self._chunks))

    def multiply_gram(self, dense: Array) -> Array:
        """Return M.T @ M @ dense, using each chunk twice while it is in the CPU cache."""
        return sum_arrays(parallel_map(lambda chunk: chunk.transposed @ (chunk.matrix @ dense), self._chunks))


def sum_arrays(arrays: Iterable[Array]) -> Array:
    """Return the elementwise sum, consuming `arrays` one at a time and modifying none of them."""
    remaining = iter(arrays)
    total = next(remaining)
    for index, array in enumerate(remaining):
        if index == 0:
            total = total + array  # allocates the accumulator
        else:
            total += array
    return total


def find_value_range(arrays: Iterable[Array]) -> tuple[float, float]:
    """Return the minimum and the maximum over all `arrays`, none of which may be empty."""
    ranges = np.array(list(parallel_map(lambda values: (values.min(), values.max()), arrays)))
    return float(ranges[:, 0].min()), float(ranges[:, 1].max())
