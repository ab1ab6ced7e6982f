"""Unit vectors stored as int8, at a quarter of the size of float32."""

from dataclasses import dataclass

import numpy as np

from ..parallel import parallel_map
from .arrays import Array
lazy from .quantization_kernel import multiply_rows

_MAX_CODE = np.iinfo(np.int8).max
_QUERY_NORM = np.iinfo(np.int16).max  # with `_MAX_CODE`, it keeps every dot product within int32
_VALUES_PER_TASK = 1 << 24
_MIN_KERNEL_VALUES = 1 << 25  # below this, importing Numba costs more than it saves


@dataclass(frozen=True, eq=False)
class QuantizedVectors:
    """Vector i is `codes[i] * scales[i]`, which has unit length or is zero."""

    codes: Array  # int8, vectors × dimensions; may be a read-only memory map
    scales: Array  # float32

    @classmethod
    def from_vectors(cls, vectors: Array) -> QuantizedVectors:
        """Return the directions of the rows of `vectors`. A row's result does not depend on the other rows."""
        peaks = np.abs(vectors).max(axis=1, keepdims=True)
        codes = np.rint(vectors / np.where(peaks > 0, peaks, 1) * _MAX_CODE).astype(np.int8)
        norms = np.sqrt(np.square(codes, dtype=np.int32).sum(axis=1))
        return cls(codes, np.divide(1, norms, out=np.zeros(len(norms)), where=norms > 0).astype(np.float32))

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def dimension(self) -> int:
        return int(self.codes.shape[1])

    def take(self, indices: Array | slice) -> Array:
        """Return the vectors at `indices` as float32."""
        vectors: Array = self.codes[indices] * self.scales[indices][..., None]
        return vectors

    def dot(self, query: Array) -> Array:
        """Return the float32 dot product of each vector with the vector `query`.

        The sums are in integers, so that a product does not depend on the row order, the threads or the CPU.
        """
        query_scale = float(np.linalg.norm(query)) / _QUERY_NORM or 1.0
        query_codes = np.rint(query / query_scale).astype(np.int16)
        multiply = multiply_rows if self.codes.size >= _MIN_KERNEL_VALUES else _multiply_rows_in_numpy
        products = np.empty(len(self), np.float32)
        batch_size = _VALUES_PER_TASK // self.dimension

        def multiply_batch(start: int) -> None:
            rows = slice(start, start + batch_size)
            products[rows] = multiply(self.codes[rows], query_codes)
            products[rows] *= self.scales[rows] * np.float32(query_scale)

        list(parallel_map(multiply_batch, range(0, len(self), batch_size)))
        return products


def _multiply_rows_in_numpy(codes: Array, query_codes: Array) -> Array:
    return np.asarray(np.einsum("ij,j->i", codes, query_codes, dtype=np.int32))
