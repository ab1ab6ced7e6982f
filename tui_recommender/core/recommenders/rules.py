"""The rules that a list must meet as a whole. They hold only numeric arrays, so a cluster receives no text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack

from ..linalg.arrays import Array, compute_row_dots, gather_group_positions
from ..linalg.sparse import CsrMatrix, binarise, expand_row_indices, filter_values, find_positions, sum_by_row
from ..memoization import locked_cached_property
lazy from .diversity_kernel import multiply_row_pairs

_SIGNATURE_BITS = 64
_POOL_FACTOR = 2
_MIN_POOL_SIZE = 20
_MIN_COMPILED_PAIRS = 1 << 10


@dataclass(frozen=True, eq=False)
class TagLimits:
    """The maximum number of items in one list that may have each tag, over the tags of all limited attributes."""

    membership: CsrMatrix  # int32 (items, tags), with sorted indices
    max_counts: Array  # (tags,)

    @classmethod
    def from_attributes(cls, memberships: Sequence[CsrMatrix], max_counts: Sequence[int]) -> TagLimits:
        """Each attribute has an (items, tags) membership matrix, and one limit for all of its tags."""
        membership = binarise(hstack(memberships, format="csr").sorted_indices(), np.int32)
        return cls(membership, np.repeat(max_counts, [matrix.shape[1] for matrix in memberships]))

    def list_tags(self, items: Array) -> tuple[Array, Array]:
        """Return a position in `items` and a tag, for each tag of each item."""
        positions, offsets = gather_group_positions(self.membership.indptr, items)
        return np.repeat(np.arange(len(items)), np.diff(offsets)), self.membership.indices[positions]

    def has_tag(self, items: Array, tags: Array) -> Array:
        """Return whether each of the (rows, columns) `items` has the tag of its row in the (rows,) `tags`."""
        mask: Array = self._signatures[items] & _to_signature_bits(tags)[:, None] != 0
        if len(self.max_counts) > _SIGNATURE_BITS:  # tags share bits, so a match may be a false positive
            rows, columns = np.nonzero(mask)
            mask[rows, columns] = find_positions(self.membership, items[rows, columns], tags[rows]) >= 0
        return mask

    def find_full_tags(self, lists: Array) -> CsrMatrix:
        """Return a (rows, tags) matrix that stores the tags that are at their limit in the (rows, length) `lists`."""
        offsets = np.arange(len(lists) + 1) * lists.shape[1]
        shape = len(lists), self.membership.shape[0]
        counts = csr_array((np.ones(lists.size, np.int32), lists.ravel(), offsets), shape=shape) @ self.membership
        return filter_values(counts, counts.data >= self.max_counts[counts.indices])

    def build_allowed_mask(self, lists: Array) -> Array:
        """Return the (rows, items) mask of the items that have no tag at its limit in the (rows, length) `lists`."""
        item_count = self.membership.shape[0]
        full_tags = self.find_full_tags(lists)
        tags, tag_rows = np.unique(full_tags.indices, return_inverse=True)
        tag_items = self._items_by_tag[tags]
        tag_bitsets = np.zeros((len(tags), -(-item_count // 8)), np.uint8)
        item_bits = (128 >> (tag_items.indices & 7)).astype(np.uint8)
        np.add.at(tag_bitsets, (expand_row_indices(tag_items), tag_items.indices >> 3), item_bits)

        blocked = np.zeros((len(lists), tag_bitsets.shape[1]), np.uint8)
        tag_counts = np.diff(full_tags.indptr)
        for index in range(tag_counts.max(initial=0)):
            rows = np.flatnonzero(tag_counts > index)
            blocked[rows] |= tag_bitsets[tag_rows[full_tags.indptr[rows] + index]]
        return np.unpackbits(~blocked, axis=1, count=item_count).view(bool)

    @locked_cached_property
    def _signatures(self) -> Array:
        """A Bloom filter of each item's tags, in one uint64."""
        signatures = np.zeros(self.membership.shape[0], np.uint64)
        np.bitwise_or.at(signatures, expand_row_indices(self.membership), _to_signature_bits(self.membership.indices))
        return signatures

    @locked_cached_property
    def _items_by_tag(self) -> CsrMatrix:
        return self.membership.T.tocsr()


@dataclass(frozen=True, eq=False)
class Diversity:
    """Maximal marginal relevance: (1 − weight) × relevance − weight × 2 / n × Σ cosines with the listed items.

    The sum is what an item adds to the mean cosine within its list. The maximum costs more nDCG for as much.
    """

    weight: float
    vectors: CsrMatrix | Array  # float32 (items, features); the dot product of two rows is their cosine
    prefers_kernel: bool = False

    def compute_cosines(self, items: Array, others: Array) -> Array:
        """Return the cosine of each of `items` with the corresponding one of `others`."""
        if isinstance(self.vectors, np.ndarray):
            return compute_row_dots(self.vectors[items], self.vectors[others])
        if self.prefers_kernel and len(items) >= _MIN_COMPILED_PAIRS:
            return multiply_row_pairs(self.vectors, items, others)
        item_count = self.vectors.shape[0]
        pairs, pair_indices = np.unique(others.astype(np.int64) * item_count + items, return_inverse=True)
        products = self.vectors[pairs // item_count].multiply(self.vectors[pairs % item_count])
        cosines: Array = sum_by_row(products, products.data)[pair_indices]  # many lists share their pairs
        return cosines


@dataclass(frozen=True, eq=False)
class ListRules:
    item_count: int
    tag_limits: TagLimits | None = None
    diversity: Diversity | None = None
    max_exposure: float | None = None  # a share of all lists, so only `exposure.cap_exposure` applies it

    def get_pool_size(self, n: int) -> int:
        """Return how many candidates are fetched at a time for a list of `n`. Only `diversity` depends on it."""
        return min(max(_POOL_FACTOR * n, _MIN_POOL_SIZE), self.item_count)


def _to_signature_bits(tags: Array) -> Array:
    bits: Array = np.uint64(1) << (tags % _SIGNATURE_BITS).astype(np.uint64)
    return bits
