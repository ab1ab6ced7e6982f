"""Counts the users whose rows support a reason. It reads the dataset, since a model holds no user's data."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

from ..data.dataset import Dataset
from ..data.id_index import MISSING_INDEX
from ..data.store import Arrays
from ..fit_context import FitContext
from ..linalg.arrays import Array
from ..linalg.sparse import expand_row_indices, find_positions, replace_values
from ..memoization import compute_once, locked_cached_property
from ..parallel import run_in_background
from .base import Model
from .pair_support import UNKNOWN_COUNT, CitablePairs, PairSupport
from .popularity import estimate_time_range
lazy from .pair_support_kernels import count_block_pairs, count_ordered_pairs

PAIR_REASONS = ("taste", "next")  # the reasons whose contributions have a support
_MIN_SUPPORT = 3
_SMALL_USER_COUNT = 30  # with fewer users, a support of 1 suffices
_TOP_FRACTION = 0.1  # of the items, by user count, that can be called popular or trending
_RECENT_FRACTION = 0.03  # of the time range
_MIN_TRENDING_LIFT = 1.25  # an item's share of the recent values, divided by its share of all values
_ON_DEMAND_COST = 100  # of counting one pair from the rows, relative to a pair of `fit_support`
_SAMPLE_USER_COUNT = 512  # of an item's users, from which a lower bound of a support is counted
_MAX_BITSET_BYTES = 1 << 26  # of the cached sets of each item's users


@dataclass(frozen=True, eq=False)
class Evidence:
    """Each count omits the corresponding one of `users`, which are user indices or AD_HOC_USER."""

    context: FitContext

    @property
    def min_support(self) -> int:
        """The lowest number of users that permits a claim about people."""
        return 1 if len(self.context.dataset.users) < _SMALL_USER_COUNT else _MIN_SUPPORT

    def get_pair_counter(self, model: Model) -> PairCounter:
        pairs = model.get_citable_pairs()
        return self.context.memoize((PairCounter, pairs), lambda: PairCounter(self.context, pairs))

    def count_users(self, items: Array, users: Array) -> Array:
        counts: Array = self.context.dataset.popularity[items] - (_find_own_values(self.context, users, items) >= 0)
        return counts

    def count_recent_users(self, items: Array, users: Array) -> Array:
        """Return how many users' latest row of each item is in the last `_RECENT_FRACTION` of the time range."""
        times, positions = self.context.dataset.times, _find_own_values(self.context, users, items)
        assert times is not None
        counts: Array = self._recent["counts"][items] - ((positions >= 0) & (times[positions] >= self._recent["start"]))
        return counts

    @locked_cached_property
    def popular_mask(self) -> Array:
        return _find_top_items(self.context.dataset.popularity)

    @locked_cached_property
    def trending_mask(self) -> Array:
        counts, popularity = self._recent["counts"], self.context.dataset.popularity
        expected_counts = popularity * (counts.sum() / popularity.sum())
        mask: Array = _find_top_items(counts) & (counts >= _MIN_TRENDING_LIFT * expected_counts)
        return mask

    @locked_cached_property
    def _recent(self) -> Arrays:
        def count_recent_values() -> Arrays:
            dataset = self.context.dataset
            assert dataset.times is not None
            first_time, last_time = estimate_time_range(dataset.times)
            start = np.float64(last_time - _RECENT_FRACTION * (last_time - first_time))
            counts = np.bincount(dataset.matrix.indices[dataset.times >= start], minlength=len(dataset.items))
            return {"start": np.array([start]), "counts": counts}

        return self.context.load_or_compute(f"users in the last {_RECENT_FRACTION}", count_recent_values)


@dataclass(frozen=True, eq=False)
class PairCounter:
    """Counts the users who support a pair of a history item and a recommended item.

    For "taste", they have both items and gave neither a low rating. For "next", they have a row of the first item
    strictly before a row of the second. A pair is counted from the rows, unless `fit_support` has it.
    """

    context: FitContext
    pairs: CitablePairs | None
    _supports: dict[str, Any] = field(default_factory=dict, init=False, repr=False)  # a `PairSupport` by reason

    def prepare_requests(self, reason: str, pair_count: float) -> None:
        """Call `fit_support` if that is faster than counting `pair_count` pairs on demand."""
        if self.pairs is not None and pair_count * _ON_DEMAND_COST > self.pairs.sparse.nnz:
            self.fit_support(reason)

    def fit_support(self, reason: str) -> PairSupport | None:
        """Count all `pairs`, if there are any. That takes as long as a thousand lists do without it."""
        if (pairs := self.pairs) is None:
            return None

        def load_or_count() -> PairSupport:
            digest = hashlib.sha256()
            for array in (pairs.sparse.indptr, pairs.sparse.indices, pairs.block_slots):
                digest.update(array.data)
            key = f"{reason} support of {digest.hexdigest()}"
            return PairSupport(pairs, self.context.load_or_compute(key, lambda: self._count_all(reason, pairs)))

        return compute_once(self._supports, reason, load_or_count)

    def count_support(self, reason: str, sources: Array, targets: Array, users: Array) -> Array:
        """Return the number of users who support each pair, other than the corresponding one of `users`."""
        counts = np.full(len(sources), UNKNOWN_COUNT)
        if reason in self._supports:
            counts = self._supports[reason].get_counts(sources, targets)
        if (is_unknown := counts == UNKNOWN_COUNT).any():
            item_count = np.int64(len(self.context.dataset.items))
            keys, indices = np.unique((sources * item_count + targets)[is_unknown], return_inverse=True)
            count_rows = self._count_next_rows if reason == "next" else self._count_taste_rows
            counts[is_unknown] = np.array(count_rows([divmod(key, int(item_count)) for key in keys.tolist()]))[indices]

        target_positions = _find_own_values(self.context, users, targets)
        owners = np.flatnonzero(target_positions >= 0)
        if len(owners):
            source_positions = _find_own_values(self.context, users[owners], sources[owners])
            counts[owners] -= (source_positions >= 0) & self._is_support(
                reason, source_positions, target_positions[owners]
            )
        return counts

    def has_next_support(self, sources: Array, targets: Array, users: Array, min_support: int) -> Array:
        """Return whether each "next" `count_support` is at least `min_support`. A lower bound decides most pairs."""
        has_support = np.zeros(len(sources), bool)
        if "next" not in self._supports:
            has_support = self._count_next_samples(sources, targets) > min_support  # a sample may include the user
        if (mask := ~has_support).any():
            has_support[mask] = self.count_support("next", sources[mask], targets[mask], users[mask]) >= min_support
        return has_support

    def _count_next_samples(self, sources: Array, targets: Array) -> Array:
        """Return the "next" support of each pair among the first `_SAMPLE_USER_COUNT` users of its rarer item."""
        users, first_times, last_times = self._columns
        counts = np.zeros(len(sources), np.int64)
        for index, pair in enumerate(zip(sources.tolist(), targets.tolist(), strict=True)):
            source, target = map(self._get_positions, pair)
            if source.stop - source.start <= target.stop - target.start:
                in_source, in_target = _match_sample(users[source], users[target])
            else:
                in_target, in_source = _match_sample(users[target], users[source])
            counts[index] = np.count_nonzero(first_times[source][in_source] < last_times[target][in_target])
        return counts

    @locked_cached_property
    def _columns(self) -> tuple[Array, Array, Array]:
        """The user of each value in `item_user_matrix`, and `_times_by_item`. Both are transposed concurrently."""
        with run_in_background(lambda: self._times_by_item) as times:
            return self.context.item_user_matrix.indices, *times.result()

    def _is_support(self, reason: str, source_positions: Array, target_positions: Array) -> Array:
        """Return whether each two values of one user in the dataset's matrix support the pair of their items."""
        dataset = self.context.dataset
        if reason == "next":
            assert dataset.times is not None
            return np.less(self._first_times[source_positions], dataset.times[target_positions])
        is_dislike = dataset.is_dislike(dataset.matrix.data[source_positions])
        return np.logical_not(is_dislike | dataset.is_dislike(dataset.matrix.data[target_positions]))

    def __getstate__(self) -> dict[str, object]:
        """Omit the cache of bit sets, which is a closure and cannot be pickled."""
        return {name: value for name, value in vars(self).items() if name != "_get_bitset"}

    def _count_taste_rows(self, pairs: list[tuple[int, int]]) -> list[int]:
        get_bitset = self._get_bitset
        return [int(np.bitwise_count(get_bitset(source) & get_bitset(target)).sum()) for source, target in pairs]

    @locked_cached_property
    def _get_bitset(self) -> Callable[[int], Array]:
        """Maps an item to the uint64 bit set of the users who have it and did not dislike it."""
        dataset, by_item = self.context.dataset, self.context.item_user_matrix
        word_count = len(dataset.users) // 64 + 1

        @lru_cache(maxsize=_MAX_BITSET_BYTES // (8 * word_count))
        def build_bitset(item: int) -> Array:
            positions = slice(by_item.indptr[item], by_item.indptr[item + 1])
            mask = np.zeros(64 * word_count, bool)
            mask[by_item.indices[positions].astype(np.intp)] = ~dataset.is_dislike(by_item.data[positions])
            return np.packbits(mask).view(np.uint64)

        return build_bitset

    def _count_next_rows(self, pairs: list[tuple[int, int]]) -> list[int]:
        """Count `pairs`, which are grouped by their first item."""
        users, first_times, last_times = self._columns
        max_time = np.inf if first_times.dtype.kind == "f" else np.iinfo(first_times.dtype).max
        counts = []
        for source, source_pairs in groupby(pairs, itemgetter(0)):
            source_times = np.full(len(self.context.dataset.users), max_time, first_times.dtype)
            source_times[users[self._get_positions(source)]] = first_times[self._get_positions(source)]
            for _, target in source_pairs:
                positions = self._get_positions(target)
                counts.append(int(np.count_nonzero(source_times.take(users[positions]) < last_times[positions])))
        return counts

    def _get_positions(self, item: int) -> slice:
        offsets = self.context.item_user_matrix.indptr
        return slice(offsets[item], offsets[item + 1])

    def _count_all(self, reason: str, pairs: CitablePairs) -> Arrays:
        """Return the arrays of a `PairSupport`."""
        dataset, by_item = self.context.dataset, self.context.item_user_matrix
        sources, targets = expand_row_indices(pairs.sparse), pairs.sparse.indices
        if reason == "next":
            arrays = {"sparse": 1 + count_ordered_pairs(by_item, *self._times_by_item, sources, targets)}
        else:
            has_slot = pairs.block_slots != MISSING_INDEX
            items = np.argsort(pairs.block_slots)[np.count_nonzero(~has_slot) :]
            arrays = {"sparse": np.zeros(len(sources), np.int64), "block": count_block_pairs(dataset, items)}
            is_dislike = dataset.is_dislike(by_item.data)
            # With these keys, the first is below the second only if the user dislikes neither item.
            keys = is_dislike.view(np.uint8), (~is_dislike).view(np.uint8)
            mask = ~(has_slot[sources] & has_slot[targets])
            arrays["sparse"][mask] = 1 + count_ordered_pairs(by_item, *keys, sources[mask], targets[mask])
        return {name: counts.astype(np.min_scalar_type(int(counts.max(initial=0)))) for name, counts in arrays.items()}

    @locked_cached_property
    def _first_times(self) -> Array:
        """The time of the first row of each value in the dataset's matrix."""
        dataset, times = self.context.dataset, self.context.dataset.times
        assert times is not None
        if dataset.interactions.is_canonical:
            return times
        return self.context.load_or_compute("first times", lambda: {"times": _find_first_times(dataset, times)})[
            "times"
        ]

    @locked_cached_property
    def _times_by_item(self) -> tuple[Array, Array]:
        """The time of the first row and of the last row of each value in `item_user_matrix`."""

        def transpose_times() -> Arrays:
            dataset = self.context.dataset
            assert dataset.times is not None
            times = {"last": dataset.times}
            if not dataset.interactions.is_canonical:
                times["first"] = self._first_times
            return {name: replace_values(dataset.matrix, values).tocsc().data for name, values in times.items()}

        arrays = self.context.load_or_compute("times by item", transpose_times)
        return arrays.get("first", arrays["last"]), arrays["last"]


def get_evidence(context: FitContext) -> Evidence:
    return context.memoize(Evidence, lambda: Evidence(context))


def _find_own_values(context: FitContext, users: Array, items: Array) -> Array:
    """Return the position of each (user, item) in the dataset's matrix, or −1."""
    return np.where(users >= 0, find_positions(context.dataset.matrix, np.maximum(users, 0), items), -1)


def _match_sample(users: Array, other_users: Array) -> tuple[Array, Array]:
    """Return the positions in both sorted arrays of their common users among the first `_SAMPLE_USER_COUNT` `users`."""
    sample = users[:_SAMPLE_USER_COUNT]
    other_positions = other_users.searchsorted(sample)
    positions = np.flatnonzero(other_users.take(other_positions, mode="clip") == sample)
    return positions, other_positions[positions]


def _find_top_items(counts: Array) -> Array:
    """Return a mask of the `counts` that are in the highest `_TOP_FRACTION` and above the mean."""
    mask: Array = (counts >= np.quantile(counts, 1 - _TOP_FRACTION, method="higher")) & (counts > counts.mean())
    return mask


def _find_first_times(dataset: Dataset, last_times: Array) -> Array:
    """Return the time of the earliest row, other than a return, of each value in `dataset.matrix`."""
    rows, matrix = dataset.interactions, dataset.matrix
    assert rows.time is not None
    users = dataset.users.locate(rows.users)[rows.expand_user_indices()]
    items = dataset.items.locate(rows.items)[rows.item]
    keep_mask = (users != MISSING_INDEX) & (items != MISSING_INDEX)
    if not dataset.traits.has_ratings:
        keep_mask &= rows.value > 0
    width = np.int64(matrix.shape[1])
    value_keys = expand_row_indices(matrix) * width + matrix.indices
    row_keys = (users * width + items)[keep_mask]
    positions = np.minimum(np.searchsorted(value_keys, row_keys), matrix.nnz - 1)
    has_value = value_keys[positions] == row_keys
    first_times = last_times.copy()
    np.fmin.at(first_times, positions[has_value], rows.time[keep_mask][has_value])
    return first_times
