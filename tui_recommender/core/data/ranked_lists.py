"""Another model's recommendation lists, with their own ids, and their alignment to a dataset's ids."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..linalg.arrays import Array, compute_offsets, gather_group_positions
from ..messages import Notice
from .id_index import MISSING_INDEX, IdIndex

_INTEGER = re.compile(r"0*([0-9]+)(\.0+)?")
_MAX_PADDED_BYTES = 64  # one long id must not multiply the memory of all


@dataclass(frozen=True, eq=False, repr=False)
class RankedLists:
    """One non-empty list for each of `users`, best item first, with no item twice."""

    name: str  # a file's stem, or the key under which it was passed
    users: IdIndex
    items: IdIndex
    offsets: Array  # (users + 1,) into `item_indices`
    item_indices: Array  # (rows,) int32 indices into `items`
    notices: Sequence[Notice] = ()
    paths: Sequence[str] = ()  # of the files that were read

    def __repr__(self) -> str:
        return f"<{self.name}: {len(self.users):,} lists, {len(self.item_indices):,} rows>"

    def align(self, users: IdIndex, items: IdIndex) -> AlignedLists:
        """Return a list for each of `users`, as indices into `items`. The lists of other users are dropped."""
        user_indices, item_indices = match_ids(users, self.users), match_ids(items, self.items)
        unknown_items = np.flatnonzero(item_indices == MISSING_INDEX)
        item_indices[unknown_items] = len(items) + np.arange(len(unknown_items))

        known_users = np.flatnonzero(user_indices != MISSING_INDEX)
        known_users = known_users[np.argsort(user_indices[known_users], kind="stable")]
        lengths = np.zeros(len(users), np.int64)
        lengths[user_indices[known_users]] = np.diff(self.offsets)[known_users]
        entries = self.item_indices
        if not np.array_equal(known_users, np.arange(len(self.users))):
            entries = entries[gather_group_positions(self.offsets, known_users)[0]]
        unknown_user_count = len(self.users) - len(known_users)
        return AlignedLists(
            compute_offsets(lengths), item_indices[entries], self.items.take(unknown_items), unknown_user_count
        )


@dataclass(frozen=True, eq=False)
class AlignedLists:
    """The result of `RankedLists.align(users, items)`. An unknown item keeps its rank."""

    offsets: Array  # (users + 1,) into `item_indices`
    item_indices: Array  # (rows,) int32 indices into `items`, continued by `unknown_items`
    unknown_items: IdIndex
    unknown_user_count: int

    @property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    def get_list(self, user: int) -> Array:
        return self.item_indices[self.offsets[user] : self.offsets[user + 1]]

    def take_top_n(self, users: Array, n: int) -> Array:
        """Return the first `n` items of each of `users` as (users, n) int32, padded with `MISSING_INDEX`."""
        starts, stops = self.offsets[users], self.offsets[users + 1]
        if len(self.item_indices) == 0:
            return np.full((len(users), n), MISSING_INDEX, np.int32)
        positions = starts[:, None] + np.arange(n)
        top_items = self.item_indices.take(positions, mode="clip")
        top_items[positions >= stops[:, None]] = MISSING_INDEX
        return top_items


def match_ids(known: IdIndex, listed: IdIndex) -> Array:
    """Return the int32 index in `known` of each id of `listed`, or `MISSING_INDEX`. No index occurs twice.

    A script that parsed ids as numbers writes 007 as 7 or 7.0. These match if the value is unique on both sides.
    """
    if np.array_equal(known.ids.offsets, listed.ids.offsets) and np.array_equal(known.ids.utf8, listed.ids.utf8):
        return np.arange(len(known), dtype=np.int32)
    indices = _locate_in_bulk(known, listed)
    if unmatched := _index_by_integer(listed, np.flatnonzero(indices == MISSING_INDEX)):
        is_unclaimed = np.ones(len(known), bool)
        is_unclaimed[indices[indices != MISSING_INDEX]] = False
        candidates = _index_by_integer(known, np.flatnonzero(is_unclaimed))
        for digits in unmatched.keys() & candidates.keys():
            indices[unmatched[digits]] = candidates[digits]
    return indices


def _locate_in_bulk(known: IdIndex, listed: IdIndex) -> Array:
    """Return `known.locate(listed)`, by a binary search among padded ids, which has no loop in Python."""
    width = max(int(np.diff(id_index.ids.offsets).max(initial=1)) for id_index in (known, listed))
    if width > _MAX_PADDED_BYTES or len(known) == 0:
        return known.locate(listed)
    known_keys, listed_keys = (_pad_ids(id_index, width)[id_index.byte_order] for id_index in (known, listed))
    positions = np.minimum(np.searchsorted(known_keys, listed_keys), len(known) - 1)
    indices = np.empty(len(listed), np.int32)
    is_match = known_keys[positions] == listed_keys
    indices[listed.byte_order] = np.where(is_match, known.byte_order[positions], MISSING_INDEX)
    return indices


def _pad_ids(id_index: IdIndex, width: int) -> Array:
    """Return the ids as byte strings of `width`. No id contains the NUL that pads them."""
    offsets = id_index.ids.offsets
    padded = np.zeros((len(id_index), width), np.uint8)
    padded[np.arange(width) < np.diff(offsets)[:, None]] = id_index.ids.utf8[offsets[0] : offsets[-1]]
    return padded.view(f"S{width}").ravel()


def _index_by_integer(id_index: IdIndex, indices: Array) -> dict[str, int]:
    """Return those of `indices` whose id spells an integer that no other of them spells, by its unpadded digits."""
    matches = zip(map(_INTEGER.fullmatch, id_index.ids.take(indices)), indices.tolist(), strict=True)
    pairs = [(match[1], index) for match, index in matches if match]
    counts = Counter(digits for digits, _ in pairs)
    return {digits: index for digits, index in pairs if counts[digits] == 1}
