"""The features of the items in a user's history, which are the inputs of the personalised signals."""

from functools import cached_property

import numpy as np

from ...data.exclusions import Exclusion
from ...data.histories import Histories
from ...linalg.arrays import Array
from ...linalg.sparse import broadcast_by_row, count_per_row, expand_row_indices, sum_by_row
from .chronology import Recency
from .preference import PreferenceScale

# Time constants of recency, in positions from the end of a history. The learned weights mix them.
_SHORT_TERM = 1.0
_MEDIUM_TERM = 3.0
_LONG_TERM = 10.0

# A sum is divided by this instead of by the root of its history's length, which is the same at 100 items.
_SUM_DIVISOR = 10.0


class HistoryFeatures:
    """Each public property is a float32 per stored value of the batch, and a `Term` can name it as its feature.

    Most are normalised per user, so that a long history does not outweigh the non-personalised signals.

    A rejected item, which is one that the user disliked or returned, must have no positive contribution. So every
    feature but `dislike` is 0 for it. It still counts towards the length of the history and the positions in it.
    """

    def __init__(self, histories: Histories, scale: PreferenceScale) -> None:
        self._rows = histories.values
        self._times = histories.times
        self._repeat_counts = histories.repeats
        self._scale = scale
        self._is_accepted = ~_find_rejected_values(histories, scale)

    @cached_property
    def preference(self) -> Array:
        return np.multiply(self._raw_preference, self._length_factors)

    @cached_property
    def cubed_preference(self) -> Array:
        cubed: Array = self.preference * self._raw_preference * self._raw_preference
        return cubed

    @cached_property
    def summed_preference(self) -> Array:
        """Not normalised by length, so that taste can count for more in a long history."""
        summed: Array = self._raw_preference / np.float32(_SUM_DIVISOR)
        return summed

    @cached_property
    def dislike(self) -> Array:
        """The only negative feature. It needs a non-negative matrix, or its product could be positive."""
        return np.multiply(-self._scale.compute_dislike(self._rows.data), self._length_factors)

    @cached_property
    def amount(self) -> Array:
        return self._normalise(np.log1p(np.maximum(self._rows.data, 0)).astype(np.float32) * self._is_accepted)

    @cached_property
    def log_count(self) -> Array:
        if self._repeat_counts is None:
            return self._raw_preference
        log_counts: Array = np.log2(1 + self._repeat_counts, dtype=np.float32) * self._is_accepted
        return log_counts

    @cached_property
    def log_repeat_count(self) -> Array:
        """0 for an item with one event, which separates regular purchases from single ones."""
        if self._repeat_counts is None:
            return np.zeros(self._rows.nnz, np.float32)
        log_counts: Array = np.log2(self._repeat_counts, dtype=np.float32) * self._is_accepted
        return log_counts

    @cached_property
    def frequency(self) -> Array:
        return self._normalise(self.log_count)

    @cached_property
    def short_term_recency(self) -> Array:
        """Without times no item is known to follow another, so recency is weighted by preference, like taste."""
        decay = self._compute_decay(_SHORT_TERM)
        return np.multiply(decay, self._raw_preference) if self._times is None else decay

    @cached_property
    def medium_term_recency(self) -> Array:
        return self.medium_term_preference if self._times is None else self._medium_term_decay

    @cached_property
    def short_history_recency(self) -> Array:
        """Fades as the history grows, so that the latest items can count for more where little else is known."""
        factors = 2 * self._broadcast_inverse_root(1 + count_per_row(self._rows) / _LONG_TERM)
        recency: Array = self.medium_term_recency * factors
        return recency

    @cached_property
    def medium_term_preference(self) -> Array:
        return np.multiply(self._medium_term_decay, self._raw_preference)

    @cached_property
    def long_term_preference(self) -> Array:
        return np.multiply(self._compute_decay(_LONG_TERM), self._raw_preference)

    @cached_property
    def _raw_preference(self) -> Array:
        return np.multiply(self._scale.compute_preference(self._rows.data), self._is_accepted)

    @cached_property
    def _length_factors(self) -> Array:
        return self._broadcast_inverse_root(count_per_row(self._rows))

    @cached_property
    def _recency(self) -> Recency:
        return Recency.from_rows(self._rows, self._times)

    @cached_property
    def _medium_term_decay(self) -> Array:
        return self._compute_decay(_MEDIUM_TERM)

    def _compute_decay(self, time_constant: float) -> Array:
        weights = self._recency.compute_weights(time_constant)
        weights *= self._broadcast_inverse_root(sum_by_row(self._rows, weights))
        weights *= self._is_accepted  # after the norm, which would otherwise pass the weight on to the other items
        return weights

    def _normalise(self, values: Array) -> Array:
        return np.multiply(values, self._broadcast_inverse_root(sum_by_row(self._rows, values * values)))

    def _broadcast_inverse_root(self, row_totals: Array) -> Array:
        factors = 1 / np.sqrt(np.where(row_totals > 0, row_totals, 1))
        return broadcast_by_row(self._rows, factors.astype(np.float32))


def _find_rejected_values(histories: Histories, scale: PreferenceScale) -> Array:
    """Return a mask of the stored values that are low ratings, or whose item is excluded as disliked or returned."""
    rows = histories.values
    is_rejected = scale.is_dislike(rows.data)
    if histories.excluded is not None and rows.nnz > 0:
        exclusions = histories.excluded[expand_row_indices(rows), rows.indices]
        is_rejected |= (exclusions == Exclusion.DISLIKED) | (exclusions == Exclusion.RETURNED)
    return is_rejected
