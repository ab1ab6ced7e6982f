"""Converts a sparse matrix to and from the named arrays that an `ArrayStore` holds."""

import numpy as np

from ..linalg.sparse import CsrMatrix, make_csr_view
from .store import Arrays


def pack_matrix(name: str, matrix: CsrMatrix) -> Arrays:
    """Return the arrays of `matrix` under keys that start with `name`."""
    width = np.array([matrix.shape[1]])
    arrays = {"values": matrix.data, "columns": matrix.indices, "offsets": matrix.indptr, "width": width}
    return {f"{name}_{key}": array for key, array in arrays.items()}


def unpack_matrix(name: str, arrays: Arrays) -> CsrMatrix:
    """Invert `pack_matrix`, without copying any array."""
    values, columns, offsets, width = (arrays[f"{name}_{key}"] for key in ("values", "columns", "offsets", "width"))
    return make_csr_view(values, columns, offsets, int(width[0]))
