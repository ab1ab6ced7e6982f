"""The compiled integer dot product, for a query on many quantized vectors."""

import numpy as np

from .arrays import Array
from .jit import compile_strict


@compile_strict
def multiply_rows(codes: Array, query_codes: Array) -> Array:
    """Return the int32 dot product of each int8 row of `codes` with the int16 `query_codes`."""
    products = np.empty(len(codes), np.int32)
    for row in range(len(codes)):
        total = np.int32(0)
        for column in range(len(query_codes)):
            # Without the casts Numba widens to int64, which has no vectorised multiply-add.
            total = np.int32(total + np.int32(codes[row, column]) * np.int32(query_codes[column]))
        products[row] = total
    return products
