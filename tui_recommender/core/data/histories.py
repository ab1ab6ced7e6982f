"""The input of every model and similarity: the items of a batch of users."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..linalg.arrays import Array, gather_group_positions, take_optional
from ..linalg.sparse import CsrMatrix, count_per_row, filter_values, replace_values, slice_rows
from .exclusions import Exclusion

AD_HOC_USER = -1  # the index of a user who is not in the dataset


@dataclass(frozen=True, eq=False)
class Histories:
    """A single user is a batch of one. The optional fields are those of `Dataset`, restricted to the batch."""

    values: CsrMatrix  # (batch, items), unweighted
    users: Array  # each row's index in the dataset, or AD_HOC_USER
    times: Array | None = None
    repeats: Array | None = None
    excluded: CsrMatrix | None = None
    is_dislike: Callable[[Array], Array] | None = None  # lazy, since its threshold needs a pass over all ratings
    is_extended: bool = False  # whether events were appended to the stored users' rows; `times` are then ranks
    texts: tuple[str, ...] | None = None  # of ad hoc users of posts: the text that each row's words were counted in
    embeddings: Array | None = None  # of ad hoc users of posts: (batch, dimensions) means of their posts' vectors
    _cache: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.users)

    @property
    def item_counts(self) -> Array:
        return count_per_row(self.values)

    @property
    def stored_rows(self) -> Array:
        """Each row's index in the dataset, or AD_HOC_USER unless the dataset has these very values."""
        return np.full(len(self), AD_HOC_USER) if self.is_extended else self.users

    def find_exclusions(self) -> CsrMatrix:
        """Return the (batch, items) matrix of each user's `Exclusion`s: their own items, dislikes and `excluded`."""
        reasons = np.full(self.values.nnz, Exclusion.OWNED, np.int8)
        if self.is_dislike is not None:
            reasons[self.is_dislike(self.values.data)] = Exclusion.DISLIKED
        exclusions = replace_values(self.values, reasons)
        return exclusions if self.excluded is None else exclusions.maximum(self.excluded)

    def find_never_offered(self) -> CsrMatrix:
        """Return the entries of `find_exclusions` that apply even if repeats are allowed."""
        exclusions = self.find_exclusions()
        return filter_values(exclusions, exclusions.data != Exclusion.OWNED)

    def memoize[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return `compute()`, cached while the batch lives, so that scoring, explaining and predicting share work.

        The result must not refer to this batch: the reference cycle would keep its arrays alive.
        """
        if key not in self._cache:
            self._cache[key] = compute()
        result: T = self._cache[key]
        return result

    def truncate_items(self, item_count: int) -> Histories:
        """Return the batch with only the first `item_count` items."""
        keep_mask = self.values.indices < item_count
        return replace(
            self,
            values=self.values[:, :item_count],
            times=take_optional(self.times, keep_mask),
            repeats=take_optional(self.repeats, keep_mask),
            excluded=None if self.excluded is None else self.excluded[:, :item_count],
        )

    def get_row(self, row: int) -> Histories:
        return self.slice_rows(row, row + 1)

    def take_rows(self, rows: Array) -> Histories:
        """Return the batch of the distinct, ascending `rows`. For all rows, it is this batch with its cache."""
        if len(rows) == len(self):
            return self
        positions, _ = gather_group_positions(self.values.indptr, rows)
        return replace(
            self,
            values=self.values[rows],
            users=self.users[rows],
            times=take_optional(self.times, positions),
            repeats=take_optional(self.repeats, positions),
            excluded=None if self.excluded is None else self.excluded[rows],
            texts=None if self.texts is None else tuple(self.texts[row] for row in rows),
            embeddings=take_optional(self.embeddings, rows),
        )

    def slice_rows(self, start: int, stop: int) -> Histories:
        positions = slice(self.values.indptr[start], self.values.indptr[stop])
        return Histories(
            slice_rows(self.values, start, stop),
            self.users[start:stop],
            times=take_optional(self.times, positions),
            repeats=take_optional(self.repeats, positions),
            excluded=None if self.excluded is None else slice_rows(self.excluded, start, stop),
            is_dislike=self.is_dislike,
            is_extended=self.is_extended,
            texts=None if self.texts is None else self.texts[start:stop],
            embeddings=take_optional(self.embeddings, slice(start, stop)),
        )
