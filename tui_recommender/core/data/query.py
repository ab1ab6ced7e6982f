"""The user that a model is asked about: a stored user, an ad hoc one, or a stored one with further events."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ..kinds import KIND_TRAITS, KindName
from ..linalg.arrays import Array
from ..linalg.sparse import filter_values, make_csr_view
from .dataset import Dataset
from .exclusions import Exclusion
from .histories import AD_HOC_USER, Histories


@dataclass(frozen=True)
class UserQuery:
    """Build one with a `from_*` method. Users and items are indices into their `IdIndex`."""

    user: int = AD_HOC_USER
    values: dict[int, float] = field(default_factory=dict)  # rating or count by item, in addition to a stored user's
    positions: dict[int, int] | None = None  # 1-based position of each item's last event; None if unordered
    repeat_counts: dict[int, int] | None = None  # number of events by item; None if always 1
    text: str | None = None  # that the words of `values` were counted in

    @classmethod
    def from_user(cls, user: int) -> UserQuery:
        return cls(user)

    @classmethod
    def from_values(cls, values: Mapping[int, float]) -> UserQuery:
        """Return the query for unordered ratings or counts."""
        return cls(values=dict(values))

    @classmethod
    def from_text(cls, text: str, word_counts: Mapping[int, float]) -> UserQuery:
        return cls(values=dict(word_counts), text=text)

    @classmethod
    def from_history(cls, events: Iterable[tuple[int, float]], kind: KindName, user: int = AD_HOC_USER) -> UserQuery:
        """Return the query for (item, value) events, oldest first, which follow the stored history of `user`.

        Repeated items are merged as in a dataset of this `kind`: the last rating wins, and counts are summed.
        """
        history = list(events)
        positions = {item: position for position, (item, _) in enumerate(history, 1)}
        if KIND_TRAITS[kind].has_ratings or len(positions) == len(history):
            return cls(user, dict(history), positions)
        totals = dict.fromkeys(positions, 0.0)
        for item, count in history:
            totals[item] += count
        return cls(user, totals, positions, Counter(item for item, _ in history))

    def to_histories(self, item_count: int, dataset: Dataset | None = None) -> Histories:
        """Return the query as a batch of one user, with `item_count` columns.

        `dataset` supplies a stored user's history, and the threshold for an ad hoc user's dislikes.
        Raise `ValueError` if it is None for a stored user.
        """
        if self.user != AD_HOC_USER:
            if dataset is None:
                raise ValueError(f"dataset is required to look up the history of stored user {self.user}")
            return self._extend_stored_history(dataset) if self.values else dataset.get_history(self.user)
        items = sorted(self.values)

        def to_array(value_by_item: Mapping[int, int] | None) -> Array | None:
            if value_by_item is None:
                return None
            return np.array([value_by_item[item] for item in items])

        values = np.array([self.values[item] for item in items], np.float64)
        offsets = np.array([0, len(items)])
        row = make_csr_view(values, np.array(items, np.int32), offsets, item_count)
        times, repeats = to_array(self.positions), to_array(self.repeat_counts)
        if dataset is not None and dataset.times is None:  # a model of unordered data has no evidence of what follows
            times = None
        is_dislike = None if dataset is None else dataset.is_dislike
        texts = None if self.text is None else (self.text,)
        return Histories(row, np.array([AD_HOC_USER]), times, repeats, is_dislike=is_dislike, texts=texts)

    def _extend_stored_history(self, dataset: Dataset) -> Histories:
        """Return the stored user's history with the events of this query merged in as the latest rows."""
        stored = dataset.get_history(self.user)
        items = stored.values.indices.tolist()
        values = dict(zip(items, stored.values.data.tolist(), strict=True))
        repeat_counts = None
        if dataset.traits.has_ratings:
            values |= self.values
        else:
            values |= {item: values.get(item, 0) + count for item, count in self.values.items()}
            repeat_counts = Counter(items)
            if stored.repeats is not None:
                repeat_counts = Counter(dict(zip(items, stored.repeats.tolist(), strict=True)))
            repeat_counts.update(self.repeat_counts or self.values.keys())

        positions = None
        if stored.times is not None and self.positions is not None:
            _, ranks = np.unique(np.nan_to_num(stored.times, nan=-np.inf), return_inverse=True)
            positions = dict(zip(items, (ranks + 1).tolist(), strict=True))
            positions |= {item: len(items) + position for item, position in self.positions.items()}

        excluded = stored.excluded
        if excluded is not None:  # as in a dataset, a later event for the same item lifts a return or a dislike
            is_lifted = np.isin(excluded.indices, list(self.values)) & (excluded.data != Exclusion.SELF)
            excluded = filter_values(excluded, ~is_lifted)
        merged = UserQuery(AD_HOC_USER, values, positions, repeat_counts).to_histories(len(dataset.items), dataset)
        return replace(merged, users=stored.users, excluded=excluded, is_extended=True)
