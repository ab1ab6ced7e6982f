"""The re-ranking stage: builds lists that meet `ListRules` from any ranking, one position at a time.

Each list chooses from a pool of its best candidates. A pool that has no eligible candidate left is replaced by the best
eligible ones of the whole ranking, so a list is short only if no further item is allowed.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np

from .. import progress
from ..linalg.arrays import Array, rank_in_group, split_range
from ..parallel import parallel_map
from .rules import ListRules

# Parallel arrays, sorted by `query` and then by rank. The stage reads `query`, `item`, `score` (higher is better) and
# `disliked` (ranks after all others), and passes any other column through.
type Ranking = dict[str, Array]

# Maps (rows, mask, count) to the best `count` candidates of each row, where `query` is a position in `rows`.
# The mask has shape (rows, items) and further restricts the candidates, or is None.
type Ranker = Callable[[Array, Array | None, int], Ranking]

_MAX_MASK_SIZE = 1 << 24
_POOL_ENTRIES_PER_CHUNK = 1 << 15  # the temporary arrays of a chunk stay in the CPU cache
_DISLIKE_PENALTY = 5.0  # exceeds the range of the marginal relevance


def rerank(ranker: Ranker, row_count: int, rules: ListRules | None, n: int) -> Ranking:
    """Return a list of up to `n` items for each row, under the rules that concern one list at a time."""
    rows = np.arange(row_count)
    if rules is None or (rules.tag_limits is None and rules.diversity is None):
        return ranker(rows, None, n)
    return ListBuilder(ranker, [ranker(rows, None, rules.get_pool_size(n))], row_count, rules, n).build_lists()


def concatenate_rankings(rankings: Iterable[Ranking]) -> Ranking:
    parts = list(rankings)
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def offset_queries(ranking: Ranking, offset: int) -> Ranking:
    return ranking | {"query": ranking["query"] + offset}


class ListBuilder:
    """The mutable state of one run over `row_count` lists.

    `pools` are consecutive parts of the ranker's result for all rows, with `rules.get_pool_size(n)` as its count.
    With `max_lists`, no item is in more lists than that.
    """

    def __init__(
        self,
        ranker: Ranker,
        pools: Sequence[Ranking],
        row_count: int,
        rules: ListRules,
        n: int,
        max_lists: int | None = None,
    ) -> None:
        self._ranker = ranker
        self._rules = rules
        self._n = min(n, rules.item_count)
        self._pool_size = rules.get_pool_size(n)
        self._free_slots = None if max_lists is None else np.full(rules.item_count, max_lists)

        dtypes = {name: column.dtype for name, column in pools[0].items() if name != "query"}
        self._lists = {name: np.zeros((row_count, self._n), dtype) for name, dtype in dtypes.items()}
        self._lengths = np.zeros(row_count, int)

        shape = row_count, self._pool_size
        self._pools = {name: np.zeros(shape, dtype) for name, dtype in dtypes.items()}
        self._is_eligible = np.zeros(shape, bool)
        self._is_last_pool = np.zeros(row_count, bool)
        if rules.diversity is not None:
            self._relevance = np.zeros(shape, np.float32)
            self._cosine_sums = np.zeros(shape, np.float32)
        for pool in pools:
            self._store_pools(*np.unique(pool["query"], return_inverse=True), pool, length=0)
        self._active_rows = np.flatnonzero(self._is_eligible.any(axis=1))

    def build_lists(self) -> Ranking:
        """Fill each position of all lists before the next, so a capped item goes to the lists that rank it highest."""
        for position in range(self._n):
            progress.raise_if_cancelled()
            rows = self._active_rows
            while len(rows := self._ensure_candidates(rows, position)):
                rows = self._append_best(rows, position)
            self._active_rows = np.flatnonzero(self._lengths > position)
            if len(self._active_rows) == 0:
                break
            if position + 1 < self._n:
                list(parallel_map(partial(self._update_pools, position=position), self._split_rows(self._active_rows)))
        query, positions = np.nonzero(np.arange(self._n) < self._lengths[:, None])
        return {"query": query} | {name: column[query, positions] for name, column in self._lists.items()}

    def count_shortened_lists(self) -> int:
        """Return the number of built lists that have room for an item which only `max_lists` withholds."""
        count = 0
        for length in np.unique(self._lengths[self._lengths < self._n]).tolist():
            rows = np.flatnonzero(self._lengths == length)
            count += sum(len(ranking["item"]) for _, ranking in self._rank_eligible(rows, length, 1, None))
        return count

    def _split_rows(self, rows: Array) -> list[Array]:
        return [rows[chunk] for chunk in split_range(len(rows), _POOL_ENTRIES_PER_CHUNK // self._pool_size + 1)]

    def _ensure_candidates(self, rows: Array, length: int) -> Array:
        """Replace the exhausted pools of `rows`, whose lists have `length` items. Return the rows with a candidate."""
        available_mask = None if self._free_slots is None else self._free_slots > 0
        if available_mask is not None and not available_mask.all():
            self._is_eligible[rows] &= available_mask[self._pools["item"][rows]]
        exhausted_rows = rows[~self._is_eligible[rows].any(axis=1) & ~self._is_last_pool[rows]]
        for chunk, ranking in self._rank_eligible(exhausted_rows, length, self._pool_size, available_mask):
            self._store_pools(chunk, ranking["query"], ranking, length)
        remaining_rows: Array = rows[self._is_eligible[rows].any(axis=1)]
        return remaining_rows

    def _rank_eligible(
        self, rows: Array, length: int, count: int, available_mask: Array | None
    ) -> list[tuple[Array, Ranking]]:
        """Return chunks of `rows` with their best `count` items that could follow the `length` listed ones."""
        item_count, tag_limits = self._rules.item_count, self._rules.tag_limits

        def rank_chunk(chunk: slice) -> tuple[Array, Ranking] | None:
            lists = self._lists["item"][rows[chunk], :length]
            if tag_limits is None:
                mask = np.ones((len(lists), item_count), bool)
            else:
                mask = tag_limits.build_allowed_mask(lists)
            np.put_along_axis(mask, lists, False, axis=1)
            if available_mask is not None:
                mask &= available_mask
            has_items = mask.any(axis=1)
            if not has_items.any():
                return None
            return rows[chunk][has_items], self._ranker(rows[chunk][has_items], mask[has_items], count)

        chunks = split_range(len(rows), _MAX_MASK_SIZE // item_count + 1)
        return [result for result in parallel_map(rank_chunk, chunks) if result is not None]

    def _store_pools(self, rows: Array, query: Array, ranking: Ranking, length: int) -> None:
        """Make `ranking` the pools of `rows`, whose lists have `length` items. `query` is a position in `rows`."""
        entries = rows[query], rank_in_group(query)
        for name, column in self._pools.items():
            column[entries] = ranking[name]
        self._is_eligible[entries] = True
        self._is_last_pool[rows] = ~self._is_eligible[rows, -1]
        if self._rules.diversity is None:
            return
        for chunk in self._split_rows(rows):
            scores, disliked = self._pools["score"][chunk], self._pools["disliked"][chunk]
            relevance = _scale_scores(scores, self._is_eligible[chunk])
            self._relevance[chunk] = (1 - self._rules.diversity.weight) * relevance - _DISLIKE_PENALTY * disliked
            self._cosine_sums[chunk] = 0
            for position in range(length):
                self._update_cosines(chunk, position)

    def _append_best(self, rows: Array, position: int) -> Array:
        """Append each row's best eligible candidate. Return the rows that lost theirs to other lists."""
        values = self._is_eligible[rows]
        if (diversity := self._rules.diversity) is not None:
            penalties = diversity.weight * 2 / self._n * self._cosine_sums[rows]
            values = np.where(values, self._relevance[rows] - penalties, -np.inf)
        columns = values.argmax(axis=1)  # the first of equal values, which has the best rank
        is_accepted = self._take_slots(self._pools["item"][rows, columns], self._pools["score"][rows, columns])
        accepted_rows, columns = rows[is_accepted], columns[is_accepted]
        for name, column in self._lists.items():
            column[accepted_rows, position] = self._pools[name][accepted_rows, columns]
        self._is_eligible[accepted_rows, columns] = False
        self._lengths[accepted_rows] += 1
        rejected_rows: Array = rows[~is_accepted]
        return rejected_rows

    def _take_slots(self, items: Array, scores: Array) -> Array:
        """Return which requests for `items` get one of the item's free slots: the highest scores, then the first."""
        is_accepted = np.ones(len(items), bool)
        if self._free_slots is None:
            return is_accepted
        request_counts = np.bincount(items, minlength=len(self._free_slots))
        contested = np.flatnonzero((request_counts > self._free_slots)[items])
        contested = contested[np.lexsort((-scores[contested], items[contested]))]
        is_accepted[contested] = rank_in_group(items[contested]) < self._free_slots[items[contested]]
        self._free_slots -= np.minimum(request_counts, self._free_slots)
        return is_accepted

    def _update_pools(self, rows: Array, position: int) -> None:
        """Account for the items at `position` of the lists of `rows`."""
        if (limits := self._rules.tag_limits) is not None:
            indices, tags = limits.list_tags(self._lists["item"][rows, position])
            tag_rows = rows[indices]
            counts = limits.has_tag(self._lists["item"][tag_rows, : position + 1], tags).sum(axis=1)
            is_full = counts >= limits.max_counts[tags]
            tag_rows, tags = tag_rows[is_full], tags[is_full]
            indices, columns = np.nonzero(limits.has_tag(self._pools["item"][tag_rows], tags))
            self._is_eligible[tag_rows[indices], columns] = False
        self._update_cosines(rows, position)

    def _update_cosines(self, rows: Array, position: int) -> None:
        if (diversity := self._rules.diversity) is not None:
            indices, columns = np.nonzero(self._is_eligible[rows])
            entries = rows[indices], columns
            cosines = diversity.compute_cosines(self._pools["item"][entries], self._lists["item"][entries[0], position])
            self._cosine_sums[entries] += cosines


def _scale_scores(scores: Array, is_stored: Array) -> Array:
    """Return each pool's scores scaled to 0..1. They never increase with the rank, as a disliked item's may."""
    scores = np.minimum.accumulate(np.where(is_stored, scores, scores[:, :1]), axis=1)
    spans = scores[:, :1] - scores[:, -1:]
    scaled: Array = (scores - scores[:, -1:]) / np.where(spans > 0, spans, 1)
    return scaled
