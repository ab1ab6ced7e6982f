"""The array types that the blend's kernels are compiled for, and their prefetching."""

import numpy as np

from ...linalg.all_pairs.simd import prefetch
from ...linalg.arrays import Array
from ...linalg.jit import compile_strict
from ...linalg.sparse import CsrMatrix

type CsrArrays = tuple[Array, Array, Array]  # offsets, columns, values

PREFETCH_DISTANCE = 4  # rows between a `prefetch_row` and the use of its row
VALUES_PER_CACHE_LINE = 16  # of 32 bits


def to_csr_arrays(matrix: CsrMatrix) -> CsrArrays:
    """Use unsigned indices, for which Numba omits the check for negative ones."""
    columns = matrix.indices.astype(np.int32, copy=False).view(np.uint32)
    return to_read_only(matrix.indptr.astype(np.uint64)), to_read_only(columns), to_read_only(matrix.data)


def to_read_only(array: Array) -> Array:
    """Match the arrays from the disk cache, which are read-only, so that each kernel is compiled only once."""
    view = array.view(np.ndarray)
    view.flags.writeable = False
    return view


@compile_strict
def prefetch_row(matrix: CsrArrays, row: int) -> None:
    """Start loading the columns and values of `row` into the CPU cache."""
    offsets, columns, values = matrix
    for index in range(np.int64(offsets[row]), np.int64(offsets[row + 1]), VALUES_PER_CACHE_LINE):
        prefetch(columns, index)
        prefetch(values, index)
