"""Top-n selection for all recommenders: which items are candidates, and how scores order them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..data.histories import AD_HOC_USER, Histories
from ..linalg.arrays import Array, rank_in_group, take_optional
from ..linalg.sparse import CsrMatrix, broadcast_by_row, expand_row_indices, filter_values
from ..linalg.top_k import order_with_ties, select_smallest_per_row
from .reranking import Ranking, rerank
from .rules import ListRules


@dataclass(frozen=True, eq=False)
class Candidates:
    """The items that may be recommended. A user's returns and dislikes, and the user themself, never are."""

    allowed: Array | None = None  # mask of shape (items,), or (batch, items) from `restrict`; None allows all
    repeats: bool = False  # whether the items in a user's history are allowed
    excluded_pairs: CsrMatrix | None = None  # (the dataset's users, items); a stored entry is never offered
    rules: ListRules | None = None

    @property
    def has_exposure_cap(self) -> bool:
        """Whether the lists depend on each other, and so must come from `batch.capped.recommend_with_cap`."""
        return self.rules is not None and self.rules.max_exposure is not None

    def restrict(self, mask: Array | None) -> Candidates:
        """Return the candidates that the (batch, items) `mask` also allows."""
        if mask is None:
            return self
        return replace(self, allowed=mask if self.allowed is None else mask & self.allowed)

    def get_excluded_pairs(self, histories: Histories) -> CsrMatrix | None:
        """Return the batch's rows of `excluded_pairs`. The row of an ad hoc user is empty."""
        if self.excluded_pairs is None:
            return None
        rows = self.excluded_pairs[histories.users]
        return filter_values(rows, broadcast_by_row(rows, histories.users != AD_HOC_USER))

    def get_exclusions(self, histories: Histories) -> list[CsrMatrix]:
        """Return (batch, items) matrices whose stored entries mark the items excluded for each user."""
        # The history includes the low ratings, so they need to be identified only if repeats are allowed.
        matrices = [histories.find_never_offered()] if self.repeats else [histories.values, histories.excluded]
        return [matrix for matrix in (*matrices, self.get_excluded_pairs(histories)) if matrix is not None]

    def is_exhausted(self, history: Histories) -> bool:
        """Return whether no candidate remains for one user."""
        is_candidate = np.ones(history.values.shape[1], bool)
        if self.allowed is not None:
            is_candidate &= self.allowed
        for excluded in self.get_exclusions(history):
            is_candidate[excluded.indices] = False
        return not is_candidate.any()


@dataclass(frozen=True, eq=False)
class ItemScores:
    """Arrays of shape (batch, items)."""

    values: Array  # higher is better; NaN is never recommended
    disliked: Array | None = None  # mask of the items that rank after all others, regardless of score


@dataclass(frozen=True, eq=False)
class ScoredItems:
    """Parallel arrays with one entry per (user, item) pair."""

    query: Array  # the user's row in the batch
    item: Array
    score: Array
    disliked: Array

    def take(self, indexer: Array | slice) -> ScoredItems:
        return ScoredItems(self.query[indexer], self.item[indexer], self.score[indexer], self.disliked[indexer])

    def slice_queries(self, start: int, stop: int) -> ScoredItems:
        """Return the entries of these queries, renumbered from 0. The entries must be sorted by query."""
        entries = self.take(slice(*np.searchsorted(self.query, [start, stop])))
        return replace(entries, query=entries.query - start)


def build_lists(
    shortlist: Callable[[Array, Candidates, int], ScoredItems], user_count: int, candidates: Candidates, n: int
) -> ScoredItems:
    """Return each user's list of `n` under `candidates.rules`, except a cap on exposure.

    `shortlist(rows, candidates, count)` returns a superset of the best `count` for those rows of the batch.
    """

    def rank_rows(rows: Array, mask: Array | None, count: int) -> Ranking:
        return vars(select_top_n(shortlist(rows, candidates.restrict(mask), count), count))

    return ScoredItems(**rerank(rank_rows, user_count, candidates.rules, n))


def select_lists(scores: ItemScores, histories: Histories, candidates: Candidates, n: int) -> ScoredItems:
    """Return `build_lists` for scores that are already computed."""

    def shortlist(rows: Array, row_candidates: Candidates, count: int) -> ScoredItems:
        indexer = slice(None) if len(rows) == len(histories) else rows
        row_scores = ItemScores(scores.values[indexer], take_optional(scores.disliked, indexer))
        return shortlist_scores(row_scores, histories.take_rows(rows), row_candidates, count)

    return build_lists(shortlist, len(histories), candidates, n)


def shortlist_scores(scores: ItemScores, histories: Histories, candidates: Candidates, n: int) -> ScoredItems:
    """Return an unordered superset of each user's `n` best candidates and their ties."""
    cost = np.negative(scores.values, order="C", dtype=np.float64)
    if candidates.allowed is not None:
        np.copyto(cost, np.nan, where=~candidates.allowed)
    for excluded in candidates.get_exclusions(histories):
        cost[expand_row_indices(excluded), excluded.indices] = np.nan

    if scores.disliked is None:
        query, item = select_smallest_per_row(cost, n)
        return ScoredItems(query, item, -cost[query, item], np.zeros(len(item), bool))
    query, item = select_smallest_per_row(np.where(scores.disliked, np.nan, cost), n)
    short_rows = np.flatnonzero(np.bincount(query, minlength=len(histories)) < n)
    if len(short_rows):
        disliked_cost = np.where(scores.disliked[short_rows], cost[short_rows], np.nan)
        row, disliked_item = select_smallest_per_row(disliked_cost, n)
        query = np.concatenate([query, short_rows[row]])
        item = np.concatenate([item, disliked_item])
    return ScoredItems(query, item, -cost[query, item], scores.disliked[query, item])


def select_top_n(shortlist: ScoredItems, n: int) -> ScoredItems:
    """Return each user's `n` best entries in rank order. Disliked items rank last, and the lower index wins a tie."""
    order, costs = order_with_ties(shortlist.query, shortlist.disliked, -shortlist.score, 0.0, shortlist.item)
    keep_mask = rank_in_group(shortlist.query[order]) < n
    entries = order[keep_mask]
    scores = -costs[keep_mask]
    return ScoredItems(shortlist.query[entries], shortlist.item[entries], scores, shortlist.disliked[entries])
