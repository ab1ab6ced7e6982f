"""The content signal: an item scores for the title words and tags that it shares with the items of a history.

Its item-item matrix is `source_vectors @ target_vectors.T` without the diagonal, and is never formed. Scoring sums a
history's source vectors to a profile over the features, and multiplies that by the two parts of the target vectors:

- `postings` lists a bounded number of items per feature, so the cost of a user is independent of the catalogue's size.
- `tail_vectors` holds the frequent features of the cold items, which are those without users. Content is their only
  score, so none of it is pruned. The kernels read a tail vector only if an upper bound lets its item into a list.
"""

import numpy as np

from ...data.histories import Histories
from ...data.id_index import MISSING_INDEX
from ...data.item_content import get_item_content
from ...data.packing import pack_matrix, unpack_matrix
from ...data.store import Arrays
from ...linalg.arrays import Array, rank_in_group
from ...linalg.sparse import (
    CsrMatrix,
    binarise,
    broadcast_by_row,
    expand_row_indices,
    filter_values,
    make_transposed_view,
    replace_values,
    sum_by_column,
    sum_by_row,
)
from ...memoization import locked_cached_property
from .base import Capability, HistorySignal, SignalData, Term, compute_unit, to_sparse_inputs
from .config import BlendConfig


class ContentSignal(HistorySignal):
    name = "content"
    terms = (
        Term("preference", "content", 0.3, Capability.CONTENT, min_weight=0.05),  # cold items need a weight above 0
        Term("medium_term_preference", "content", 0.2, Capability.CONTENT | Capability.TIMES),
    )

    @classmethod
    def fit(cls, data: SignalData) -> Arrays:
        config, popularity = data.config.content, data.dataset.popularity
        content = get_item_content(data.dataset.items)
        sources = content.matrix
        item_factors = (
            _compute_popularity_factors(sources, popularity, data.config) * content.norms**config.length_power
        )
        feature_factors = sum_by_column(sources) ** -config.frequency_damping
        values = sources.data * broadcast_by_row(sources, item_factors) * feature_factors[sources.indices]
        targets = replace_values(sources, values.astype(np.float32))

        posting_count = config.items_per_feature_if_large if data.is_large else config.items_per_feature
        is_cold = broadcast_by_row(targets, popularity == 0)
        is_tail = is_cold & (sum_by_column(targets, is_cold) > posting_count)[targets.indices]
        is_posting = is_cold & ~is_tail
        is_posting[~is_cold] = _rank_in_column(filter_values(targets, ~is_cold)) < posting_count
        postings = filter_values(targets, is_posting).T.tocsr()
        targets_with_tail = filter_values(targets, is_posting | is_tail)
        self_scores = (sum_by_row(sources, sources.data * targets.data * (is_posting | is_tail))).astype(np.float32)

        sample = data.sample_feature("preference")
        sample_scores = sample @ sources @ postings
        return {
            **pack_matrix("source", sources),
            **pack_matrix("target", targets_with_tail),
            **pack_matrix("posting", postings),
            **pack_matrix("tail", filter_values(targets, is_tail)),
            "self_scores": self_scores,
            "unit": compute_unit(sample_scores - sample_scores.multiply(sample > 0)),
        }

    @locked_cached_property
    def source_vectors(self) -> CsrMatrix:
        """The (items, features) TF-IDF vectors."""
        return unpack_matrix("source", self.arrays)

    @locked_cached_property
    def target_vectors(self) -> CsrMatrix:
        """`postings.T + tail_vectors`: the source vectors, pruned and scaled by popularity and rarity."""
        return unpack_matrix("target", self.arrays)

    @locked_cached_property
    def postings(self) -> CsrMatrix:
        return unpack_matrix("posting", self.arrays)

    @locked_cached_property
    def tail_vectors(self) -> CsrMatrix:
        return unpack_matrix("tail", self.arrays)

    def build_profiles(self, histories: Histories) -> tuple[CsrMatrix, CsrMatrix]:
        """Return the (batch, features) profiles, and the (batch, items) corrections that remove the diagonal."""
        inputs = self.build_input_matrix(histories)
        corrections = replace_values(inputs, -inputs.data * self.arrays["self_scores"][inputs.indices])
        return inputs @ self.source_vectors, corrections

    def get_entries(self, sources: Array, targets: Array) -> Array:
        entries: Array = (self.source_vectors[sources] @ self.target_vectors[targets].T).toarray()
        entries[np.equal.outer(sources, targets)] = 0
        return entries

    def add_scores(self, histories: Histories, scores: Array) -> None:
        profiles, corrections = self.build_profiles(histories)
        posting_scores = (profiles @ self.postings).toarray()
        posting_scores[expand_row_indices(corrections), corrections.indices] += corrections.data
        scores += posting_scores
        if self.tail_vectors.nnz > 0:
            scores += (self.tail_vectors @ profiles.T.toarray()).T

    def score_item(self, histories: Histories, item: int) -> Array:
        inputs = self.build_input_matrix(histories)
        if inputs.nnz > inputs.shape[1]:  # the whole column has fewer entries
            return super().score_item(histories, item)
        entries = self.get_entries(inputs.indices, np.array([item]))[:, 0]
        return sum_by_row(inputs, inputs.data * entries, np.float32)

    def score_terms(self, histories: Histories, candidates: Array) -> Array:
        targets = self.target_vectors[candidates.ravel()]
        rows = expand_row_indices(targets) // candidates.shape[1]
        candidate_rows = np.arange(candidates.size) // candidates.shape[1]
        scores = np.zeros((len(self.term_weights), candidates.size), np.float32)
        if targets.nnz > 0:
            for term_scores, term in zip(scores, self.term_weights, strict=True):
                inputs = to_sparse_inputs(histories, self._get_feature(histories, term) / np.float32(self._unit))
                profiles = (inputs @ self.source_vectors).sorted_indices()
                term_scores += sum_by_row(targets, profiles[rows, targets.indices] * targets.data)
                own_inputs = inputs[candidate_rows, candidates.ravel()]
                term_scores -= own_inputs * self.arrays["self_scores"][candidates.ravel()]
        return np.where(candidates == MISSING_INDEX, 0, scores.reshape(-1, *candidates.shape))


def _compute_popularity_factors(vectors: CsrMatrix, popularity: Array, config: BlendConfig) -> Array:
    """Return a factor per item. Those of the cold items average 1, and follow the popularity of similar items."""
    factors: Array = (popularity + 1.0) ** config.content.popularity_power
    is_cold = popularity == 0
    if is_cold.any():
        has_feature = make_transposed_view(binarise(vectors))
        relative_popularity = popularity / popularity[~is_cold].mean()
        shrinkage = config.item_features.shrinkage
        log_lifts = np.log((has_feature @ relative_popularity + shrinkage) / (has_feature @ ~is_cold + shrinkage))
        cold_factors = np.exp(config.content.cold_lift_power * (vectors @ log_lifts)[is_cold])
        factors[is_cold] = cold_factors / cold_factors.mean()
    return factors


def _rank_in_column(matrix: CsrMatrix) -> Array:
    """Return each stored value's rank in its column, from 0 for the largest. The lower row wins a tie."""
    order = np.lexsort((-matrix.data, matrix.indices))
    ranks = np.empty(matrix.nnz, np.int64)
    ranks[order] = rank_in_group(matrix.indices[order])
    return ranks
