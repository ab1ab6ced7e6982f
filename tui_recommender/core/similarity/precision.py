"""Chooses float32 where it sums without rounding, as for half stars and small counts. That halves memory traffic."""

import numpy as np

from ..data.histories import Histories
from ..fit_context import FitContext
from ..linalg.arrays import Array, find_max_magnitude, split_range
from ..linalg.sparse import sum_row_powers

_CHUNK_SIZE = 1 << 18
_MAX_EXACT_INTEGER = 2**24  # in float32


def choose_query_dtype(context: FitContext, queries: Histories) -> type:
    """Return the narrowest float dtype that sums squared differences or products over a query's items exactly."""
    if context.single_query:  # inspecting every stored value would cost more than it saves
        return np.float64
    max_terms = min(_get_dataset_max_terms(context), _compute_max_terms(queries.values.data))
    return np.float32 if queries.item_counts.max() < max_terms else np.float64


def choose_all_pairs_dtype(context: FitContext, sums_differences: bool) -> type:
    """Return the narrowest float dtype that is exact for any two rows of the dataset.

    No sum of products exceeds the largest Σ a², and no sum of squared differences exceeds four times that.
    """
    if _get_dataset_max_terms(context) == 0:
        return np.float64
    max_sum = sum_row_powers(context.dataset.matrix, 2).max() * (4 if sums_differences else 1)
    return np.float32 if 4 * max_sum < _MAX_EXACT_INTEGER else np.float64  # the sums are multiples of 0.25


def _get_dataset_max_terms(context: FitContext) -> int:
    return context.memoize("max float32 terms", lambda: _compute_max_terms(context.dataset.matrix.data))


def _compute_max_terms(values: Array) -> int:
    """Return how many squared differences of `values` float32 sums exactly; 0 unless all are multiples of 0.5."""
    max_doubled = 1.0
    for chunk in split_range(len(values), _CHUNK_SIZE):
        doubled = 2 * values[chunk]
        if (doubled != np.rint(doubled)).any():
            return 0
        max_doubled = max(max_doubled, find_max_magnitude(doubled))
    return int(_MAX_EXACT_INTEGER / (2 * max_doubled) ** 2)
