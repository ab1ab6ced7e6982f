"""Compiled top-n lists for large batches, without a (batch, items) array.

The kernels inline the formula of `BlendModel.compute_blend_scores` for the built-in signals, in the same order of
operations, and are tested against it. A list can contain only items in the EASE matrix, items that the history
reaches through co-occurrences, repeats or content postings, cold items whose content bound is high enough, and the
best remaining items, whose order is the same for all users.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ...data.histories import Histories
from ...data.id_index import MISSING_INDEX
from ...linalg.all_pairs.simd import (
    SIMD_WIDTH,
    count_trailing_zeros,
    load,
    to_bitmask,
)
from ...linalg.arrays import Array
from ...linalg.jit import compile_strict
from ...linalg.sparse import (
    CsrMatrix,
    binarise,
    broadcast_by_row,
    count_per_row,
    filter_values,
    sum_by_row,
    sum_row_powers,
)
from ...linalg.top_k import argsort_descending
from ...memoization import locked_cached_property
from ..top_n import Candidates, ScoredItems
from .base import HistorySignal, to_sparse_inputs
from .content import ContentSignal
from .cooccurrence import CooccurrenceSignal
from .ease import EaseSignal
from .kernel_arrays import PREFETCH_DISTANCE, CsrArrays, prefetch_row, to_csr_arrays, to_read_only
from .tiled_product import multiply_tiled, split_into_tiles

type TailArrays = tuple[CsrArrays, CsrArrays, CsrArrays, Array, tuple[Array, ...], tuple[Array, Array]]

_BOUND_MARGIN = 1.001  # covers the rounding errors of a float32 score


@dataclass(frozen=True, eq=False)
class CompiledScorer:
    prior_scores: Array
    boost: Array
    fallback_items: Array  # the items outside the EASE matrix, ranked for an empty history
    ease: EaseSignal
    cooccurrence: CooccurrenceSignal
    repeat: HistorySignal | None = None
    content: ContentSignal | None = None

    def select_top_n(self, histories: Histories, candidates: Candidates, n: int) -> ScoredItems:
        slot_items, disliked = self.ease.arrays["items"], self.ease.parameters.disliked
        ease_scores = multiply_tiled(self.ease.get_slot_inputs(histories), self._ease_tiles)

        allowed = np.ones(len(disliked), bool) if candidates.allowed is None else candidates.allowed
        user_masks = np.zeros((0, len(disliked)), bool)
        if allowed.ndim == 2:
            allowed, user_masks = allowed.any(axis=0), allowed
        excluded = csr_array(histories.values.shape, dtype=bool)
        for rows in candidates.get_exclusions(histories):
            excluded = excluded + binarise(rows, bool)
        pair_inputs = self.cooccurrence.build_input_matrix(histories)
        repeat_inputs = to_sparse_inputs(histories, self._get_repeat_inputs(histories))
        items = np.full((len(histories), min(n, len(disliked))), MISSING_INDEX, np.int64)
        scores = np.zeros(items.shape, np.float32)
        postings, tail = self._content_matrices
        if self.content is None:
            profiles = corrections = csr_array((len(histories), 0), dtype=np.float32)
        else:
            profiles, corrections = self.content.build_profiles(histories)
        content_capacity = _count_reached(profiles, corrections, postings)
        capacity = _count_reached(pair_inputs, repeat_inputs, self.cooccurrence.matrix) + content_capacity
        _fill_top_n(
            (*map(to_csr_arrays, (pair_inputs, repeat_inputs, excluded)), ease_scores, user_masks),
            to_csr_arrays(self.cooccurrence.matrix),
            (
                to_read_only(slot_items),
                _pad_to_tiles(self.prior_scores[slot_items]),
                _pad_to_tiles(self.boost[slot_items]),
            ),
            tuple(map(to_read_only, (self.ease.arrays["slots"], self.prior_scores, self.boost, disliked, allowed))),
            self.fallback_items[(allowed & (tail.rows == MISSING_INDEX))[self.fallback_items]],
            (*map(to_csr_arrays, (profiles, corrections, postings)), _allocate_scratch(postings, content_capacity)),
            tail.select_arrays(profiles, allowed),
            _allocate_scratch(self.cooccurrence.matrix, capacity),
            items,
            scores,
        )
        query, rank = np.nonzero(items != MISSING_INDEX)
        item = items[query, rank]
        return ScoredItems(query, item, scores[query, rank].astype(np.float64), disliked[item])

    def _get_repeat_inputs(self, histories: Histories) -> Array:
        if self.repeat is None:
            return np.zeros(histories.values.nnz, np.float32)
        return self.repeat.get_inputs(histories)["again"]

    @locked_cached_property
    def _ease_tiles(self) -> Array:
        return split_into_tiles(self.ease.arrays["matrix"])

    @locked_cached_property
    def _content_matrices(self) -> tuple[CsrMatrix, _ContentTail]:
        """The postings and the tail, which have no features without a content signal."""
        if self.content is None:
            vectors = csr_array((len(self.boost), 0), dtype=np.float32)
            return vectors.T.tocsr(), _ContentTail.from_vectors(vectors, self.boost)
        return self.content.postings, _ContentTail.from_vectors(self.content.tail_vectors, self.boost)


@dataclass(frozen=True, eq=False)
class _ContentTail:
    """The cold items that have a tail vector, as rows in descending order of `bounds`."""

    items: Array
    rows: Array  # by item; MISSING_INDEX without a tail vector
    vectors: CsrArrays
    postings: CsrArrays  # the rows of each feature, ascending
    boosts: Array
    bounds: Array  # a row scores at most this × the norm of a profile
    feature_bounds: Array  # a feature adds at most this × its value in a profile

    @classmethod
    def from_vectors(cls, vectors: CsrMatrix, boost: Array) -> _ContentTail:
        bounds = np.sqrt(sum_row_powers(vectors, 2)) * boost * _BOUND_MARGIN
        items = np.flatnonzero(count_per_row(vectors))
        items = items[argsort_descending(bounds[items])]
        rows = np.full(len(boost), MISSING_INDEX, np.int32)
        rows[items] = np.arange(len(items))
        vectors, boosts = vectors[items], boost[items]
        feature_bounds = np.zeros(vectors.shape[1], np.float32)
        np.maximum.at(feature_bounds, vectors.indices, vectors.data * broadcast_by_row(vectors, boosts) * _BOUND_MARGIN)
        matrices = to_csr_arrays(vectors), to_csr_arrays(vectors.T.tocsr())
        return cls(items, rows, *matrices, boosts, bounds[items], feature_bounds)

    def select_arrays(self, profiles: CsrMatrix, allowed: Array) -> TailArrays:
        profiles = filter_values(profiles, self.feature_bounds[profiles.indices] > 0).sorted_indices()
        dense_profile = np.zeros(len(self.feature_bounds), np.float32)
        by_row = self.items, self.boosts, self.bounds, allowed[self.items]
        by_feature = self.feature_bounds, dense_profile
        return to_csr_arrays(profiles), self.vectors, self.postings, self.rows, by_row, by_feature


def _pad_to_tiles(values: Array) -> Array:
    """Pad `values` to a multiple of SIMD_WIDTH with NaN, which fails every comparison."""
    return np.pad(values, (0, -len(values) % SIMD_WIDTH), constant_values=np.nan)


def _count_reached(pair_inputs: CsrMatrix, repeat_inputs: CsrMatrix, pairs: CsrMatrix) -> int:
    """Return the largest number of items, with duplicates, that `_accumulate_totals` lists for one user."""
    row_lengths = pairs.indptr[1:][pair_inputs.indices] - pairs.indptr[pair_inputs.indices]
    return int(np.max(sum_by_row(pair_inputs, row_lengths) + count_per_row(repeat_inputs)))


def _allocate_scratch(pairs: CsrMatrix, capacity: int) -> tuple[Array, ...]:
    """Return each item's total, the last user for whom each item was excluded, and two buffers of reached items."""
    totals = np.zeros(pairs.shape[1], np.float32)
    excluded_for = np.full(pairs.shape[1], -1, np.int32)
    return totals, excluded_for, np.empty(capacity, np.uint32), np.empty(capacity, np.uint32)


@compile_strict
def _fill_top_n(
    batch: tuple[CsrArrays, CsrArrays, CsrArrays, Array, Array],
    pairs: CsrArrays,
    by_slot: tuple[Array, ...],
    by_item: tuple[Array, ...],
    fallback_items: Array,
    content: tuple[CsrArrays, CsrArrays, CsrArrays, tuple[Array, ...]],
    tail: TailArrays,
    scratch: tuple[Array, ...],
    items: Array,
    scores: Array,
) -> None:
    """Fill `items` and `scores`, of shape (batch, n).

    An item's total is its score from co-occurrences, repeats and content postings. Unless that is positive, the score
    without it is an upper bound, which prunes most items without reading their total. An item with a tail vector is
    cold, so it has neither an EASE score nor a prior.
    """
    pair_inputs, repeat_inputs, excluded, ease_scores, user_masks = batch
    slot_items, slot_prior, slot_boost = by_slot
    slots, prior, boost, disliked, allowed = by_item
    totals, excluded_for, increased, decreased = scratch
    excluded_offsets, excluded_items, _ = excluded
    tail_profiles, tail_vectors, _, tail_rows, (tail_items, _, _, _), (_, profile) = tail
    profile_offsets, profile_features, profile_values = tail_profiles
    for user in range(len(items)):
        if len(user_masks) > 0:
            user_mask = user_masks[user]
            for item in range(len(user_mask)):
                excluded_for[item] = -1 if user_mask[item] else user
        for index in range(excluded_offsets[user], excluded_offsets[user + 1]):
            excluded_for[excluded_items[index]] = user
        increased_count, decreased_count = _accumulate_totals(user, pair_inputs, repeat_inputs, pairs, scratch)
        increased_count = _add_posting_scores(user, content, totals, increased, increased_count)
        for index in range(profile_offsets[user], profile_offsets[user + 1]):
            profile[profile_features[index]] = profile_values[index]
        top_items, top_scores, user_ease = items[user], scores[user], ease_scores[user]
        threshold = np.float32(-np.inf)

        for start in range(0, len(user_ease), SIMD_WIDTH):
            bounds = (load(user_ease, start) + load(slot_prior, start)) * load(slot_boost, start)
            lanes = to_bitmask(bounds >= threshold)
            while lanes:
                slot = start + count_trailing_zeros(lanes)
                lanes &= lanes - 1
                item = slot_items[slot]
                if totals[item] <= 0 and allowed[item] and excluded_for[item] != user and tail_rows[item] < 0:
                    score = (totals[item] + user_ease[slot] + slot_prior[slot]) * slot_boost[slot]
                    threshold = _insert_sorted(item, score, disliked, top_items, top_scores)

        unreached_count = 0
        for item in fallback_items:
            if prior[item] * boost[item] < threshold or unreached_count == len(top_items):
                break
            if totals[item] <= 0 and excluded_for[item] != user:
                score = (totals[item] + prior[item]) * boost[item]
                threshold = _insert_sorted(item, score, disliked, top_items, top_scores)
                unreached_count += totals[item] == 0

        # Each total is cleared when it is read, so a duplicate in `increased` is inserted only once.
        for index in range(increased_count):
            target = increased[index]
            total = totals[target]
            totals[target] = 0
            if len(tail_items) > 0 and tail_rows[target] >= 0:
                if allowed[target] and excluded_for[target] != user:
                    excluded_for[target] = user
                    score = (total + _multiply_row(tail_vectors, np.int64(tail_rows[target]), profile)) * boost[target]
                    if score >= threshold:
                        threshold = _insert_sorted(np.int64(target), score, disliked, top_items, top_scores)
                continue
            slot = slots[target]
            ease_score = user_ease[np.uint32(max(slot, 0))] * np.float32(slot != MISSING_INDEX)
            score = (total + ease_score + prior[target]) * boost[target]
            if score >= threshold and total > 0 and allowed[target] and excluded_for[target] != user:
                threshold = _insert_sorted(np.int64(target), score, disliked, top_items, top_scores)

        _insert_tail_items(user, tail, excluded_for, disliked, top_items, top_scores, threshold)
        for index in range(decreased_count):
            totals[decreased[index]] = 0
        for index in range(profile_offsets[user], profile_offsets[user + 1]):
            profile[profile_features[index]] = 0


@compile_strict
def _add_posting_scores(
    user: int,
    content: tuple[CsrArrays, CsrArrays, CsrArrays, tuple[Array, ...]],
    totals: Array,
    increased: Array,
    increased_count: np.int64,
) -> np.int64:
    """Add one user's content scores to `totals`, and append their items to `increased`. Return its new length."""
    profiles, corrections, postings, scratch = content
    posting_scores, _, reached, _ = scratch
    reached_count, _ = _accumulate_totals(user, profiles, corrections, postings, scratch)
    for item in reached[:reached_count]:
        score = posting_scores[item]
        posting_scores[item] = 0
        totals[item] += score
        increased[increased_count] = item
        increased_count += score != 0  # omits duplicates, without a branch
    return increased_count


@compile_strict
def _insert_tail_items(
    user: int,
    tail: TailArrays,
    excluded_for: Array,
    disliked: Array,
    items: Array,
    scores: Array,
    threshold: np.float32,
) -> None:
    """Insert the cold items that only their tail vectors reach into one user's list, with MaxScore pruning.

    The profile's features are read rarest first, until the remaining ones cannot add up to `threshold`.
    """
    (offsets, features, values), vectors, (posting_offsets, posting_rows, _), _, by_row, by_feature = tail
    tail_items, boosts, bounds, allowed = by_row
    feature_bounds, profile = by_feature
    start, stop = np.int64(offsets[user]), np.int64(offsets[user + 1])
    for position in range(start, stop + 1):
        remaining_bound = squared_norm = 0.0
        for index in range(position, stop):
            remaining_bound += values[index] * feature_bounds[features[index]]
            squared_norm += values[index] * values[index]
        if remaining_bound < threshold:
            return
        if position < stop:
            feature = np.int64(features[position])
            rows = posting_rows[posting_offsets[feature] : posting_offsets[feature + 1]]
        else:  # the list has room for items that score 0
            rows = posting_rows[:]
        norm = np.sqrt(squared_norm)
        for row in rows:
            if bounds[row] * norm < threshold:
                break
            if allowed[row]:
                score = _multiply_row(vectors, np.int64(row), profile) * boosts[row]
                if score >= threshold and excluded_for[tail_items[row]] != user:
                    excluded_for[tail_items[row]] = user
                    threshold = _insert_sorted(tail_items[row], score, disliked, items, scores)


@compile_strict
def _multiply_row(matrix: CsrArrays, row: int, vector: Array) -> np.float32:
    offsets, columns, values = matrix
    total = np.float32(0)
    for index in range(offsets[row], offsets[row + 1]):
        total += values[index] * vector[columns[index]]
    return total


@compile_strict
def _accumulate_totals(
    user: int, pair_inputs: CsrArrays, repeat_inputs: CsrArrays, pairs: CsrArrays, scratch: tuple[Array, ...]
) -> tuple[np.int64, np.int64]:
    """Add one user's scores to the totals. List the items that gain and lose, with duplicates; return their counts."""
    input_offsets, sources, weights = pair_inputs
    pair_offsets, targets, values = pairs
    totals, _, increased, decreased = scratch
    increased_count = np.int64(0)
    decreased_count = np.int64(0)
    for index in range(input_offsets[user], input_offsets[user + 1]):
        upcoming_index = min(int(np.int64(index)) + PREFETCH_DISTANCE, len(sources) - 1)
        prefetch_row(pairs, np.int64(sources[upcoming_index]))
        source = np.int64(sources[index])
        weight = weights[index]
        start, stop = pair_offsets[source], pair_offsets[source + 1]
        if weight > 0:
            reached = increased[increased_count:]
            increased_count += np.int64(stop - start)
        else:
            reached = decreased[decreased_count:]
            decreased_count += np.int64(stop - start)
        for pair in range(start, stop):
            totals[targets[pair]] += weight * values[pair]
            reached[pair - start] = targets[pair]
    repeat_offsets, repeat_items, repeat_weights = repeat_inputs
    for index in range(repeat_offsets[user], repeat_offsets[user + 1]):
        totals[repeat_items[index]] += repeat_weights[index]
        increased[increased_count] = repeat_items[index]
        increased_count += 1
    return increased_count, decreased_count


@compile_strict
def _insert_sorted(item: int, score: np.float32, disliked: Array, items: Array, scores: Array) -> np.float32:
    """Insert `item` into a top-n list if it ranks there. Return the minimum score for a further insertion."""
    rank = len(items)
    while rank > 0:
        previous = items[rank - 1]
        if previous != MISSING_INDEX:
            if disliked[previous] != disliked[item]:
                is_outranked = disliked[item]
            elif scores[rank - 1] != score:
                is_outranked = scores[rank - 1] > score
            else:
                is_outranked = previous < item
            if is_outranked:
                break
        if rank < len(items):
            items[rank] = previous
            scores[rank] = scores[rank - 1]
        rank -= 1
    if rank < len(items):
        items[rank] = item
        scores[rank] = score
    last = len(items) - 1
    if items[last] == MISSING_INDEX or disliked[items[last]]:
        return np.float32(-np.inf)
    return np.float32(scores[last])
