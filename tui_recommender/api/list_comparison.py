"""One user's history and held-out items, beside each method's list with its hits marked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..core.data.id_index import IdIndex
from ..core.evaluation.list_scoring import SampleLists
from ..core.evaluation.measures import compute_ndcg, find_hits
from ..core.evaluation.runner import FittedMethod
from ..core.evaluation.scoring import UserSample
from ..core.evaluation.top_lists import TopLists
from ..core.linalg.arrays import Array
from ..core.memoization import locked_cached_property
from ..core.messages import Notice
from ..core.recommenders.registry import DEFAULT_RECOMMENDER


@dataclass(frozen=True, slots=True)
class HistoryItem:
    item: str
    title: str
    value: float


@dataclass(frozen=True, slots=True)
class ListedItem:
    rank: int
    item: str
    title: str
    hit: bool
    already_had: bool
    unknown: bool  # whether the training data, the test data and the catalogue all lack it


@dataclass(frozen=True, slots=True)
class RankedList:
    items: list[ListedItem]
    ndcg: float | None  # None if the user has no relevant item


@dataclass(frozen=True, slots=True)
class UserLists:
    user: str
    history: list[HistoryItem]  # the training items, the latest first
    relevant: list[HistoryItem]  # the held-out items that count as a hit
    irrelevant: list[HistoryItem]  # the other held-out items
    lists: dict[str, RankedList]  # by method


@dataclass(frozen=True, eq=False)
class ListComparison:
    """The blend, fitted on a holdout's training data, and other models' lists."""

    all_users: UserSample  # of every row of the holdout, so a row is a user's index
    blend: FittedMethod
    blend_sample: UserSample  # the test users that the work budget allows
    files: Mapping[str, SampleLists]  # for `all_users`
    source_users: IdIndex
    notices: Sequence[Notice]

    @property
    def names(self) -> list[str]:
        return [DEFAULT_RECOMMENDER, *self.files]

    @property
    def description(self) -> str:
        """A phrase for the held-out data."""
        return self.all_users.holdout.description

    @locked_cached_property
    def users(self) -> list[str]:
        """The ids of the users with a relevant item, those whom training never saw last."""
        return self._get_user_ids(np.flatnonzero(self.all_users.is_scored))

    def rank_users_by_disagreement(self) -> list[str]:
        """Return the ids of the sampled test users, by how much the lists differ in hits, and then by the most hits."""
        sample = self.blend_sample
        hit_counts = [find_hits(self._blend_lists, sample.relevant, sample.cutoff).sum_by_user()]
        for file in self.files.values():
            hit_counts.append(find_hits(file.top.take(sample.users), sample.relevant, sample.cutoff).sum_by_user())
        order = np.lexsort((-np.max(hit_counts, axis=0), -np.ptp(hit_counts, axis=0)))
        return self._get_user_ids(sample.users[order[sample.is_scored[order]]])

    def get_user_lists(self, user: object) -> UserLists:
        """Return the comparison for an id or a label. Raise `InputError` if neither data set has that user."""
        holdout = self.all_users.holdout
        row = holdout.users.find(user_id := str(user))
        if row is None:
            user_id = self.source_users.ids[self.source_users.resolve(user, "user")]
            row = holdout.users.find(user_id)
        if row is None:  # all rows of the user are undated, or returned
            return UserLists(user_id, [], [], [], {name: RankedList([], None) for name in self.names})

        rows = np.array([row])
        history_items, history_values = self._get_history(row)
        lists = {DEFAULT_RECOMMENDER: self._mark_list(self._recommend(rows), row, history_items, None)}
        for name, file in self.files.items():
            lists[name] = self._mark_list(file.top.take(rows), row, history_items, file.unknown_items)
        positions = slice(*holdout.test_matrix.indptr[row : row + 2])
        items, values = holdout.test_matrix.indices[positions], holdout.test_matrix.data[positions]
        is_relevant = holdout.is_relevant[positions]
        return UserLists(
            holdout.users.ids[row],
            self._make_items(history_items, history_values),
            self._make_items(items[is_relevant], values[is_relevant]),
            self._make_items(items[~is_relevant], values[~is_relevant]),
            lists,
        )

    @locked_cached_property
    def _blend_lists(self) -> TopLists:
        [output] = self.blend.recommend(self.blend_sample)
        return output.lists

    def _recommend(self, rows: Array) -> TopLists:
        """Return the blend's list for the one user in `rows`. A cap on exposure spans only the sampled test users."""
        sample = self.blend_sample
        positions = np.flatnonzero((sample.users == rows[0]) & sample.is_scored)
        if self.blend.candidates.has_exposure_cap and len(positions):
            return self._blend_lists.take(positions)
        [output] = self.blend.drop_exposure_cap().recommend(UserSample(sample.holdout, rows, sample.cutoff))
        return output.lists

    def _get_user_ids(self, rows: Array) -> list[str]:
        return list(self.all_users.holdout.users.ids.take(rows))

    def _get_history(self, row: int) -> tuple[Array, Array]:
        """Return the training items and their values, the latest first, or else the highest value first."""
        train = self.all_users.holdout.train
        history = train.get_histories(np.array([row] if row < len(train.users) else [], np.int64))
        keys = history.values.data if history.times is None else history.times
        order = np.argsort(-keys.astype(np.float64), kind="stable")
        return history.values.indices[order], history.values.data[order]

    def _make_items(self, items: Array, values: Array) -> list[HistoryItem]:
        index = self.all_users.holdout.items
        pairs = zip(items.tolist(), values.tolist(), strict=True)
        return [HistoryItem(index.ids[item], index.get_title(item), value) for item, value in pairs]

    def _mark_list(self, top: TopLists, row: int, history_items: Array, unknown_items: IdIndex | None) -> RankedList:
        """`top` has the one list of `row`."""
        sample = self.all_users
        known_items = sample.holdout.items
        hits = find_hits(top, sample.relevant[[row]], sample.cutoff)
        hit_ranks, had_items = set(hits.rank.tolist()), set(history_items.tolist())
        records = []
        for rank, item in enumerate(top.items.tolist()):
            if unknown_items is not None and item >= len(known_items):
                item_id = unknown_items.ids[item - len(known_items)]
                records.append(ListedItem(rank + 1, item_id, item_id, hit=False, already_had=False, unknown=True))
            else:
                names = known_items.ids[item], known_items.get_title(item)
                records.append(ListedItem(rank + 1, *names, rank in hit_ranks, item in had_items, unknown=False))
        return RankedList(records, float(compute_ndcg(hits)[0]) if sample.is_scored[row] else None)
