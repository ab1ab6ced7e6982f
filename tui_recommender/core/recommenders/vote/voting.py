"""Selects the voters of each user, and sums their votes into item scores."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...fit_context import FitContext
from ...linalg.arrays import Array, compute_chunk_bounds, compute_offsets, rank_in_group
from ...linalg.chunked import sum_arrays
from ...linalg.sparse import make_transposed_view, replace_values
from ...linalg.top_k import argsort_descending
from ...parallel import parallel_map
from ...similarity.pairs import Pairs
from ...similarity.search import NeighbourSearch
from ..base import Votes
from ..top_n import ItemScores
from .rules import VoteRule


@dataclass(frozen=True, eq=False)
class Voters:
    query_count: int
    pairs: Pairs  # sorted by query
    weight: Array  # one per pair

    def take_nearest(self, k: int) -> Voters:
        keep_mask = rank_in_group(self.pairs.query) < k
        return Voters(self.query_count, self.pairs.take(keep_mask), self.weight[keep_mask])


def select_voters(search: NeighbourSearch, rule: VoteRule, k: int) -> Voters:
    """Return the `k` nearest users (or all, by `rule`) who have a weight and an item that the query lacks."""
    distances = search.distances
    is_eligible = search.shared_counts < search.similarity.dataset.activity
    if rule.uses_all_users:
        is_eligible &= np.abs(distances.values) > distances.absolute_tolerance
        pairs = search.score_pairs(*np.nonzero(is_eligible))
        if search.similarity.context.settings.min_overlap is not None:
            pairs = pairs.take(~pairs.thin)
    else:
        if search.similarity.higher_is_closer:
            is_eligible &= distances.values < -distances.absolute_tolerance
        pairs = search.find_nearest(k, is_eligible).take_first(k)
    return Voters(len(search.queries), pairs, rule.compute_weights(search, pairs))


def sum_votes(context: FitContext, rule: VoteRule, voters: Voters) -> ItemScores:
    """Return Σ weight × vote per item, or NaN where that is not positive.

    An item is disliked if the voters with a positive weight rated it below the scale's midpoint on average.
    """
    dataset = context.dataset
    is_voter = np.bincount(voters.pairs.user, minlength=len(dataset.users)) > 0
    users = np.flatnonzero(is_voter)
    voter_rows = np.cumsum(is_voter) - 1
    weights = np.zeros((len(users), voters.query_count))  # (voters, queries)
    weights[voter_rows[voters.pairs.user], voters.pairs.query] = voters.weight
    low, high = dataset.scale
    chunks = compute_chunk_bounds(compute_offsets(dataset.activity[users]), context.chunk_size)

    def sum_chunk(chunk: tuple[int, int]) -> Array:
        """Return shape (1 or 2, items, queries): partial scores and, for ratings, deviations from the midpoint."""
        start, stop = chunk
        rows = dataset.matrix[users[start:stop]]
        votes = replace_values(rows, rule.compute_votes(dataset, rows.data))
        scores = make_transposed_view(votes) @ weights[start:stop]
        if not dataset.traits.has_ratings:
            return np.expand_dims(scores, 0)
        deviations = np.subtract(rows.data, (low + high) / 2, dtype=np.float64)
        is_positive = (weights[start:stop] > 0).astype(np.float64)
        deviation_sums = make_transposed_view(replace_values(rows, deviations)) @ is_positive
        return np.stack([scores, deviation_sums])

    totals = sum_arrays(parallel_map(sum_chunk, chunks))
    scores = np.ascontiguousarray(totals[0].T)
    np.putmask(scores, scores <= 0, np.nan)
    if not dataset.traits.has_ratings:
        return ItemScores(scores)
    tolerance = 1e-9 * (high - low)
    return ItemScores(scores, disliked=np.less(totals[1].T, -tolerance, order="C"))


def collect_votes(context: FitContext, rule: VoteRule, voters: Voters, items: Array) -> list[Votes]:
    """Return the individual votes of a single query's voters for each of `items`."""
    dataset = context.dataset
    users = voters.pairs.user
    if dataset.activity[users].sum() < context.chunk_size:
        voters_by_items = dataset.matrix[users][:, items]
    else:  # slicing the rows first would copy most of the matrix
        voters_by_items = dataset.matrix[:, items][users]
    by_item = voters_by_items.tocsc()

    votes_by_item = []
    for start, stop in pairwise(by_item.indptr):
        voter = by_item.indices[start:stop]
        value = by_item.data[start:stop]
        weight = voters.weight[voter]
        part = weight * rule.compute_votes(dataset, value)
        order = argsort_descending(np.abs(part))
        votes_by_item.append(Votes(users[voter][order], value[order], weight[order], part[order]))
    return votes_by_item
