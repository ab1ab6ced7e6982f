"""Top-k selection and sorting with deterministic tie-breaking."""

import numpy as np

from .arrays import Array

RELATIVE_TIE_TOLERANCE = 1e-11
_MIN_GROUP_COUNT = 1024


def select_smallest_per_row(
    table: Array, k: int, absolute_tolerance: Array | float = 0.0, relative_tolerance: float = 1e-9
) -> tuple[Array, Array]:
    """Return the row and column indices of a small superset of each row's k smallest entries, never including NaN.

    It includes all entries within the tolerances of the k-th. `absolute_tolerance` is a scalar or has shape (rows,).
    """
    bound = _compute_kth_upper_bound(table, k)
    threshold = bound + np.abs(bound) * relative_tolerance + absolute_tolerance
    threshold = np.fmin(threshold, np.finfo(table.dtype).max).astype(table.dtype)  # a NaN bound admits every number
    return np.divmod(np.flatnonzero(table <= threshold[:, None]), table.shape[1])


def _compute_kth_upper_bound(table: Array, k: int) -> Array:
    """Return (rows,) upper bounds on each row's k-th smallest entry, or NaN for a row with too few entries.

    The k-th smallest of the minima of column groups is such a bound, and takes a single pass.
    """
    row_count, column_count = table.shape
    group_count = max(4 * min(k, column_count), _MIN_GROUP_COUNT)
    minima = table
    if column_count > 2 * group_count:
        grouped = table[:, : column_count - column_count % group_count].reshape(row_count, -1, group_count)
        minima = np.fmin.reduce(grouped, axis=1)
    if k >= minima.shape[1]:
        return np.full(row_count, np.nan)
    return np.partition(minima, k - 1, axis=1)[:, k - 1]


def order_with_ties(
    rows: Array, tiers: Array, values: Array, tolerance: Array | float, tie_breakers: Array
) -> tuple[Array, Array]:
    """Sort (n,) entries by row, tier, value and tie-breaker, treating values within `tolerance` as equal.

    Return the permutation, and the sorted values with each tie set to its smallest value.
    """
    if len(values) == 0:
        return np.zeros(0, int), values
    order = np.lexsort((values, tiers, rows))
    rows, tiers, values = rows[order], tiers[order], values[order]
    tolerances = np.broadcast_to(tolerance, values.shape)[order] + RELATIVE_TIE_TOLERANCE * np.abs(values)

    starts_tie = np.ones(len(values), bool)
    starts_tie[1:] = np.diff(values) > tolerances[1:]
    for keys in (rows, tiers):
        starts_tie[1:] |= keys[1:] != keys[:-1]
    tie_ids = np.cumsum(starts_tie) - 1
    order_within_ties = np.lexsort((tie_breakers[order], tie_ids))
    return order[order_within_ties], values[starts_tie][tie_ids]


def argsort_descending(values: Array) -> Array:
    """Return the indices that sort `values` in descending order. The lower index wins a tie."""
    return np.argsort(-values, kind="stable")


def select_largest(values: Array, n: int) -> Array:
    """Return `argsort_descending(values)[:n]` without sorting all values."""
    if len(values) <= n:
        return argsort_descending(values)
    threshold = np.partition(values, -n)[-n]
    above = np.flatnonzero(values > threshold)
    tied = np.flatnonzero(values == threshold)[: n - len(above)]
    selected = np.concatenate([above, tied])
    return selected[argsort_descending(values[selected])]


def rank_positive(values: Array) -> Array:
    """Return the indices of all positive values in descending order of value. The lower index wins a tie."""
    positive = np.flatnonzero(values > 0)
    return positive[argsort_descending(values[positive])]
