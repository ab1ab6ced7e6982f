"""Containers for scored (query, user) pairs, and for two sparse rows aligned by item."""

from dataclasses import dataclass, fields

import numpy as np

from ..kinds import KindTraits
from ..linalg.arrays import Array, rank_in_group
from ..linalg.sparse import CsrMatrix


@dataclass(frozen=True, eq=False)
class Pairs:
    """Parallel arrays of shape (pairs,)."""

    query: Array  # row index in the batch of queries
    user: Array  # user index in the dataset
    value: Array  # the metric's float64 value
    shared: Array  # number of shared items
    thin: Array  # whether `shared` is below the minimum overlap

    def __len__(self) -> int:
        return len(self.query)

    def take(self, indexer: Array | slice) -> Pairs:
        return Pairs(*(getattr(self, field.name)[indexer] for field in fields(self)))

    def take_first(self, k: int) -> Pairs:
        """Return each query's first k pairs. The pairs must be sorted by query."""
        return self.take(rank_in_group(self.query) < k)

    @classmethod
    def concatenate(cls, batches: list[Pairs]) -> Pairs:
        columns = ([getattr(batch, field.name) for batch in batches] for field in fields(cls))
        return cls(*map(np.concatenate, columns))


@dataclass(frozen=True, eq=False)
class AlignedRows:
    """Two users' float64 values `a` and `b` over the sorted union of their `items`. An absent value is 0."""

    items: Array
    a: Array
    b: Array
    has_a: Array
    has_b: Array

    @classmethod
    def from_rows(cls, first: CsrMatrix, second: CsrMatrix) -> AlignedRows:
        """Align two matrices of one row each."""
        items = np.union1d(first.indices, second.indices)
        values = np.zeros((2, len(items)))
        is_stored = np.zeros((2, len(items)), bool)
        for side, row in enumerate((first, second)):
            positions = np.searchsorted(items, row.indices)
            values[side, positions] = row.data
            is_stored[side, positions] = True
        return cls(items, values[0], values[1], is_stored[0], is_stored[1])

    @property
    def is_shared(self) -> Array:
        return self.has_a & self.has_b

    def get_shared_values(self) -> tuple[Array, Array]:
        return self.a[self.is_shared], self.b[self.is_shared]

    def get_display_values(self, traits: KindTraits) -> tuple[Array, Array]:
        """Return `a` and `b` with NaN for an absent rating, which is unknown. An absent count stays 0."""
        if not traits.has_ratings:
            return self.a, self.b
        return np.where(self.has_a, self.a, np.nan), np.where(self.has_b, self.b, np.nan)

    def expand_shared(self, shared_values: Array | float) -> Array:
        """Return an array aligned with `items`, with `shared_values` at the shared items and NaN elsewhere."""
        expanded = np.full(len(self.items), np.nan)
        expanded[self.is_shared] = shared_values
        return expanded
