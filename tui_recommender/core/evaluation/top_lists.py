"""The ranked lists of the test users, from a recommender or from a file."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..linalg.arrays import Array, compute_offsets, gather_group_positions
from ..recommenders.top_n import ScoredItems


@dataclass(frozen=True, eq=False)
class TopLists:
    """Row i has the distinct item indices `items[offsets[i]:offsets[i + 1]]`, best first."""

    offsets: Array
    items: Array

    @classmethod
    def from_scored_items(cls, top: ScoredItems, row_count: int) -> TopLists:
        """`top` is sorted by query, and then by rank."""
        return cls(compute_offsets(np.bincount(top.query, minlength=row_count)), top.item.astype(np.int32))

    @classmethod
    def from_batches(cls, batches: Sequence[TopLists]) -> TopLists:
        lengths = np.concatenate([batch.lengths for batch in batches])
        return cls(compute_offsets(lengths), np.concatenate([batch.items for batch in batches]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    def expand_rows(self) -> Array:
        """Return the int32 row of each of `items`."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def take(self, rows: Array) -> TopLists:
        """Return the lists of the distinct, ascending `rows`."""
        if len(rows) == len(self):
            return self
        positions, offsets = gather_group_positions(self.offsets, rows)
        return TopLists(offsets, self.items[positions])
