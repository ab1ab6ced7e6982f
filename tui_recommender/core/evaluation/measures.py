"""Measures of top-n lists, and confidence intervals for their means. A measure returns one float64 per user."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
lazy from scipy.special import stdtrit

from ..linalg.arrays import Array, rank_in_group
from ..linalg.sparse import CsrMatrix, binarise, count_per_row
from .top_lists import TopLists

LIST_LENGTH = 10


@dataclass(frozen=True, eq=False)
class Hits:
    """The relevant items in the users' lists. `user` and `rank` have one entry per hit, sorted by both."""

    user: Array
    rank: Array  # from 0
    relevant_counts: Array  # (users,)
    cutoff: int

    def sum_by_user(self, values: Array | None = None) -> Array:
        """Return each user's sum of `values`, which has one entry per hit, or else their number of hits."""
        return np.bincount(self.user, values, len(self.relevant_counts)).astype(np.float64)

    def divide_by_relevant(self, sums: Array) -> Array:
        shares: Array = sums / np.maximum(self.relevant_counts, 1)
        return shares


def mask_stored_pairs(matrix: CsrMatrix, rows: Array, columns: Array) -> Array:
    """Return a mask of the (`rows`, `columns`) pairs that `matrix` stores. A column may exceed its width."""
    if len(rows) == 0:
        return np.zeros(0, bool)
    width = matrix.shape[1]
    is_stored: Array = binarise(matrix, bool)[rows, np.minimum(columns, width - 1)] & (columns < width)
    return is_stored


def find_hits(lists: TopLists, relevant: CsrMatrix, cutoff: int) -> Hits:
    """Return the hits of `lists`, which have at most `cutoff` items, in the users × items matrix `relevant`."""
    rows = lists.expand_rows()
    positions = np.flatnonzero(mask_stored_pairs(relevant, rows, lists.items))
    users = rows[positions]
    return Hits(users, positions - lists.offsets[users], count_per_row(relevant), cutoff)


def compute_ndcg(hits: Hits) -> Array:
    """Return Σ 1 / log₂(rank + 1) over each user's hits, divided by that sum for an ideal ranking."""
    ideal_lengths = np.clip(hits.relevant_counts.astype(np.int64), 1, hits.cutoff)
    ideal_dcg = np.cumsum(1 / np.log2(np.arange(ideal_lengths.max(initial=1)) + 2))
    ndcg: Array = hits.sum_by_user(1 / np.log2(hits.rank + 2)) / ideal_dcg[ideal_lengths - 1]
    return ndcg


def compute_precision(hits: Hits) -> Array:
    return hits.sum_by_user() / hits.cutoff


def compute_recall(hits: Hits) -> Array:
    return hits.divide_by_relevant(hits.sum_by_user())


def compute_average_precision(hits: Hits) -> Array:
    """Return the sum of the precision at each hit, divided by the number of relevant items, even above the cutoff."""
    return hits.divide_by_relevant(hits.sum_by_user((rank_in_group(hits.user) + 1) / (hits.rank + 1)))


def compute_reciprocal_rank(hits: Hits) -> Array:
    """Return 1 / the rank of each user's first hit, or 0 without one."""
    return hits.sum_by_user((rank_in_group(hits.user) == 0) / (hits.rank + 1))


ACCURACY_MEASURES: dict[str, Callable[[Hits], Array]] = {
    "ndcg": compute_ndcg,
    "precision": compute_precision,
    "recall": compute_recall,
    "map": compute_average_precision,
    "mrr": compute_reciprocal_rank,
}


def compute_novelty(lists: TopLists, popularity: Array, user_count: int) -> Array:
    """Return each list's mean of −log₂(the item's share of the `user_count` training users), or NaN if it is empty.

    `popularity` has the number of users of each training item. An item beyond it counts as having one user.
    """
    bits = np.log2(user_count / np.append(np.maximum(popularity, 1), 1))
    novelty = np.full(len(lists), np.nan)
    rows = np.flatnonzero(lengths := lists.lengths)
    novelty[rows] = np.add.reduceat(bits.take(lists.items, mode="clip"), lists.offsets[rows]) / lengths[rows]
    return novelty


def compute_margin_of_error(per_user: Array) -> float:
    """Return half of the 95% confidence interval of the mean, by Student's t, or 1 for fewer than two users."""
    user_count = len(per_user)
    if user_count < 2:
        return 1.0
    standard_error = per_user.std(ddof=1) / np.sqrt(user_count)
    return float(stdtrit(user_count - 1, 0.975) * standard_error)


def is_significantly_lower(per_user: Array, leader_per_user: Array) -> bool:
    """Return whether the mean of `per_user` is below the leader's, by a two-sided paired t-test at 5%."""
    differences = leader_per_user - per_user
    return bool(differences.mean() > compute_margin_of_error(differences) + 1e-12)
