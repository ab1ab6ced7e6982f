"""A categorical attribute of users or items, such as a party or a film's genres."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..linalg.arrays import Array, compute_offsets
from ..linalg.sparse import CsrMatrix, make_csr_view, sum_by_column
from ..linalg.top_k import rank_positive
from .string_array import StringArray


@dataclass(frozen=True, eq=False)
class Attribute:
    """Each row, a user or an item, has no tag, one (a country) or several (genres)."""

    tags: StringArray  # the distinct values, in natural order
    membership: CsrMatrix  # rows × tags, 1 where the row has the tag

    @classmethod
    def from_numbers(cls, numbers: Array, format_number: Callable[[float], str]) -> Attribute:
        """Return the attribute with one tag for each row of `numbers` that is not NaN."""
        has_value = ~np.isnan(numbers)
        distinct, tags = np.unique(numbers[has_value], return_inverse=True)
        offsets = compute_offsets(has_value.astype(np.int32))
        membership = make_csr_view(np.ones(len(tags), np.float32), tags.astype(np.int32), offsets, len(distinct))
        return cls(StringArray.from_strings(map(format_number, distinct.tolist())), membership)

    def mask_tagged_rows(self, tag_mask: Array) -> Array:
        """Return the mask of the rows that have any of the tags in `tag_mask`."""
        return np.asarray(self.membership @ tag_mask.astype(np.float32) > 0)

    def get_tags(self, index: int) -> list[str]:
        start, stop = self.membership.indptr[index : index + 2]
        return [self.tags[tag] for tag in self.membership.indices[start:stop]]

    def find_tagged_rows(self, tag: int) -> Array:
        """Return the ascending indices of the rows that have `tag`."""
        positions = np.flatnonzero(self.membership.indices == tag)
        return np.searchsorted(self.membership.indptr, positions, side="right") - 1

    def count_tags(self) -> Array:
        """Return the number of rows that have each tag."""
        return sum_by_column(self.membership)

    def rank_tags_by_frequency(self) -> Array:
        """Return the indices of the tags in use, most frequent first."""
        return rank_positive(self.count_tags())

    def take(self, indices: Array) -> Attribute:
        return Attribute(self.tags, self.membership[indices])
