"""Rating prediction: the baseline, plus the weighted mean residual of the nearest users who rated the item."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ... import progress
from ...data.id_index import MISSING_INDEX
from ...linalg.arrays import Array, compute_chunk_bounds, compute_offsets, rank_in_group
from ...linalg.sparse import broadcast_by_row, sum_by_column
from ...similarity.base import Similarity
from ...similarity.pairs import Pairs
from ...similarity.search import NeighbourSearch, compute_tiers
from .rules import VoteRule

_SHORTLIST_FACTOR = 40  # a popular item's raters are first searched among the nearest (this × k) users
_INT32_MAX = 0x7FFFFFFF


@dataclass(frozen=True, eq=False)
class _Ratings:
    """Parallel arrays of other users' ratings. A target is the index of a (query, item) pair to predict."""

    target: Array
    user: Array
    value: Array


def predict_ratings(
    search: NeighbourSearch, rule: VoteRule, query: Array, item: Array, k_values: Sequence[int]
) -> Array:
    """Return the rating of each (query, item) pair from the item's k nearest raters, with shape (k values, pairs)."""
    biases = search.similarity.context.biases
    item_baseline = biases.mean + np.where(item == MISSING_INDEX, 0, biases.item[item])
    baseline = item_baseline + biases.compute_user_biases(search.queries.values)[query]
    predicted = np.tile(baseline, (len(k_values), 1))

    for ratings in _iter_ratings(search, rule, query, item, max(k_values)):
        is_neighbour = ~np.isnan(search.distances.values[query[ratings.target], ratings.user])
        target = ratings.target[is_neighbour]
        raters = search.score_pairs(query[target], ratings.user[is_neighbour])
        weights = np.maximum(rule.compute_weights(search, raters), 0)
        residuals = ratings.value[is_neighbour] - item_baseline[target] - biases.user[raters.user]
        if rule.uses_all_users:
            masks = [weights > 0] * len(k_values)
        else:
            masks = _select_nearest_raters(search.similarity, raters, target, weights > 0, k_values)
        for row, mask in enumerate(masks):
            masked_weights = weights * mask
            residual_sums = np.bincount(target, masked_weights * residuals, len(item))
            predicted[row] += residual_sums / (np.bincount(target, masked_weights, len(item)) + rule.damping)
    clipped: Array = np.clip(predicted, *search.similarity.dataset.scale)
    return clipped


def _select_nearest_raters(
    similarity: Similarity, raters: Pairs, target: Array, has_weight: Array, k_values: Sequence[int]
) -> list[Array]:
    """Return, per k, the mask of raters who are no farther than their target's k-th nearest rater with a weight."""
    # Positive floats sort like their bit patterns, so one integer sort orders the raters of all targets.
    bits = np.abs(raters.value).astype(np.float32).view(np.int32)
    distance_bits = _INT32_MAX - bits if similarity.higher_is_closer else bits
    tier = compute_tiers(similarity, raters)
    bucket = target * (tier.max(initial=0) + 1) + tier
    keys = (bucket << 31) | distance_bits

    sorted_keys = np.append(np.sort(keys[has_weight]), 0)  # the 0 is a sentinel for targets without such a rater
    offsets = compute_offsets(np.bincount(target, has_weight).astype(int))
    starts, stops = offsets[:-1], offsets[1:]
    masks = []
    for k in k_values:
        kth_position = np.minimum(starts + min(k, len(keys)), stops) - 1
        masks.append(keys <= sorted_keys[kth_position][target])
    return masks


def _iter_ratings(search: NeighbourSearch, rule: VoteRule, query: Array, item: Array, k: int) -> Iterator[_Ratings]:
    """Yield all ratings that can affect a prediction, in chunks that never split a target."""
    context = search.similarity.context
    rater_counts = np.where(item == MISSING_INDEX, 0, context.dataset.popularity[item])
    is_pending = rater_counts > 0
    if not rule.uses_all_users:
        for ratings in _iter_shortlist_ratings(search, rule, query, item, rater_counts, k):
            is_pending[ratings.target] = False
            yield ratings

    targets = np.flatnonzero(is_pending)
    postings, positions = context.inverted_index.get_postings(item[targets])
    for start, stop in compute_chunk_bounds(compute_offsets(rater_counts[targets]), context.chunk_size):
        progress.raise_if_cancelled()
        chunk = postings[positions[start:stop]]
        yield _Ratings(broadcast_by_row(chunk, targets[start:stop]), chunk.indices, chunk.data)


def _iter_shortlist_ratings(
    search: NeighbourSearch, rule: VoteRule, query: Array, item: Array, rater_counts: Array, k: int
) -> Iterator[_Ratings]:
    """Fast path for popular items: yield the targets that have `k` raters among the query's nearest users."""
    dataset = search.similarity.dataset
    shortlist_size = _SHORTLIST_FACTOR * k
    expensive_rows = np.flatnonzero(np.bincount(query, rater_counts) > 2 * len(dataset.users))
    if len(expensive_rows) == 0 or 4 * shortlist_size >= len(dataset.users):
        return
    shortlist = search.find_nearest(shortlist_size)
    # Beyond `shortlist_size` the ranking is incomplete, so those entries serve only as ties with the last.
    is_certain = (rank_in_group(shortlist.query) < shortlist_size) & (rule.compute_weights(search, shortlist) > 0)
    for row in expensive_rows:
        row_mask = shortlist.query == row
        users = shortlist.user[row_mask]
        targets = np.flatnonzero((query == row) & (rater_counts > 0))
        ratings = dataset.matrix[users][:, item[targets]]  # (shortlist, targets)
        certain_counts = sum_by_column(ratings, broadcast_by_row(ratings, is_certain[row_mask]))
        mask = (certain_counts >= k)[ratings.indices]
        raters = broadcast_by_row(ratings, users)[mask]
        yield _Ratings(targets[ratings.indices[mask]], raters, ratings.data[mask])
