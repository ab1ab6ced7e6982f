"""The supports of all pairs of items that a model can cite, as fitted arrays that hold no user's data."""

from dataclasses import dataclass

import numpy as np

from ..data.id_index import MISSING_INDEX
from ..data.store import Arrays
from ..linalg.arrays import Array
from ..linalg.sparse import CsrMatrix, replace_values

UNKNOWN_COUNT = -1


@dataclass(frozen=True, eq=False)
class CitablePairs:
    """The pairs of a history item and a recommended item for which a model can have a contribution."""

    sparse: CsrMatrix  # (items, items); its stored entries, for any reason
    block_slots: Array  # (items,) a slot or MISSING_INDEX; all pairs of items with a slot, for "taste"


@dataclass(frozen=True, eq=False)
class PairSupport:
    """One reason's numbers of users, among all users.

    `arrays["sparse"]` is aligned with the values of `pairs.sparse`, and holds each count plus 1, so that 0 is a pair
    that it omits. `arrays["block"]`, if present, is the lower triangle of the counts by slot, row by row.
    """

    pairs: CitablePairs
    arrays: Arrays

    def get_counts(self, sources: Array, targets: Array) -> Array:
        """Return the int64 count of each pair, or UNKNOWN_COUNT for one that is not among `pairs`."""
        counts: Array = replace_values(self.pairs.sparse, self.arrays["sparse"])[sources, targets].astype(np.int64) - 1
        if "block" in self.arrays:
            slots = self.pairs.block_slots[np.stack([sources, targets])].astype(np.int64)
            is_in_block = slots.min(axis=0) != MISSING_INDEX
            column, row = np.sort(slots[:, is_in_block], axis=0)
            counts[is_in_block] = self.arrays["block"][row * (row + 1) // 2 + column]
        return counts
