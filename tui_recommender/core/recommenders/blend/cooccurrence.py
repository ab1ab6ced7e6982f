"""The co-occurrence signal: a sparse matrix over all items of how often two items are close in a history."""

import numpy as np
from scipy.sparse import csc_array, eye_array, vstack

from ... import progress
from ...data.histories import Histories
from ...data.store import Arrays
from ...linalg.arrays import Array, compute_chunk_bounds, compute_offsets, gather_group_positions, split_range
from ...linalg.sparse import (
    CHUNK_SIZE,
    CsrMatrix,
    broadcast_by_row,
    count_per_row,
    filter_values,
    make_csr_view,
    slice_rows,
    sum_by_column,
)
from ...memoization import locked_cached_property
from ...parallel import parallel_map
from .base import Capability, HistorySignal, SignalData, Term, compute_unit
from .chronology import Sequences
from .config import CooccurrenceConfig
lazy from .cooccurrence_kernel import count_largest_pairs

_OCCURRENCES_PER_CHUNK = 1 << 15
_INT32_MAX = 0x7FFFFFFF


class CooccurrenceSignal(HistorySignal):
    name = "cooccurrence"
    terms = (
        Term("dislike", "taste", 0.5, Capability.RATINGS, min_weight=0.1),
        Term("short_term_recency", "next", 0.3, Capability.TIMES),
        Term("medium_term_recency", "next", 0.5, Capability.TIMES),
        Term("medium_term_preference", "next", 0.5, Capability.TIMES),
        Term("short_history_recency", "next", 0.0, Capability.TIMES),
        Term("preference", "taste", 0.5, Capability.NO_TIMES),
    )

    @classmethod
    def fit(cls, data: SignalData) -> Arrays:
        item_count = len(data.dataset.items)
        matrix = count_cooccurrences(data.sequences, item_count, data.config.cooccurrence, data.seed, data.is_large)
        sample = data.sample_feature("medium_term_recency" if data.sequences.is_ordered else "preference")
        unit = compute_unit(sample @ matrix)
        return {"values": matrix.data, "targets": matrix.indices, "offsets": matrix.indptr, "unit": unit}

    @locked_cached_property
    def matrix(self) -> CsrMatrix:
        """`matrix[a, b]` is the non-negative strength with which item a predicts item b."""
        offsets = self.arrays["offsets"]
        return make_csr_view(self.arrays["values"], self.arrays["targets"], offsets, len(offsets) - 1)

    def get_entries(self, sources: Array, targets: Array) -> Array:
        discard_column = len(targets)  # receives the entries of all other targets
        columns = np.full(self.matrix.shape[1], discard_column, np.int32)
        columns[targets] = np.arange(len(targets))
        positions, offsets = gather_group_positions(self.matrix.indptr, sources)
        rows = np.repeat(np.arange(len(sources)), np.diff(offsets))
        entries = np.zeros((len(sources), len(targets) + 1), np.float32)
        entries[rows, columns[self.matrix.indices[positions]]] = self.matrix.data[positions]
        return entries[:, :discard_column]

    def add_scores(self, histories: Histories, scores: Array) -> None:
        scores += self.compute_scores(histories)

    def compute_scores(self, histories: Histories) -> Array:
        scores: Array = (self.build_input_matrix(histories) @ self.matrix).toarray()
        return scores

    def _get_column(self, item: int) -> Array:
        by_target = self._matrix_by_target
        positions = slice(by_target.indptr[item], by_target.indptr[item + 1])
        column = np.zeros(by_target.shape[0], np.float32)
        column[by_target.indices[positions]] = by_target.data[positions]
        return column

    def _compute_inputs(self, histories: Histories) -> dict[str, Array]:
        inputs = super()._compute_inputs(histories)
        if histories.times is None:  # an unordered history has no next item, so everything counts as taste
            return {"taste": inputs["taste"] + inputs["next"], "next": np.zeros_like(inputs["next"])}
        return inputs

    @locked_cached_property
    def _matrix_by_target(self) -> csc_array:
        return self.matrix.tocsc()


def count_cooccurrences(
    sequences: Sequences, item_count: int, config: CooccurrenceConfig, seed: int, is_large: bool
) -> CsrMatrix:
    """Return the float32 (items, items) counts, damped by popularity and pruned to the largest of each row."""
    popularity = sum_by_column(make_csr_view(sequences.items, sequences.items, sequences.offsets, item_count))
    occurrences = _sample_occurrences(sequences, popularity, config.max_occurrences, seed)
    sampling_weights = popularity / np.maximum(count_per_row(occurrences), 1)
    source_factors = sampling_weights * (popularity + config.shrinkage) ** -config.source_damping
    target_factors = ((popularity + config.shrinkage) ** -config.target_damping).astype(np.float32)
    gap_weights = _compute_gap_weights(config, sequences.is_ordered)
    pair_count = config.pairs_per_item_if_large if is_large else config.pairs_per_item

    def count_chunk(bounds: tuple[int, int]) -> CsrMatrix:
        start, stop = bounds
        chunk = slice_rows(occurrences, start, stop)
        if is_large:
            pairs = count_largest_pairs(chunk, sequences, gap_weights, target_factors, pair_count)
        else:
            pairs = _count_pairs(chunk, sequences, gap_weights, target_factors)
        pairs = _prune_rows(pairs, pair_count)
        pairs.data *= broadcast_by_row(pairs, source_factors[start:stop])
        return pairs

    chunks = compute_chunk_bounds(occurrences.indptr, _OCCURRENCES_PER_CHUNK)
    results = []
    for pairs in parallel_map(count_chunk, chunks):
        results.append(pairs)
        progress.report("Counting co-occurrences", len(results) / len(chunks))
    return vstack(results, format="csr")


def _compute_gap_weights(config: CooccurrenceConfig, is_ordered: bool) -> Array:
    """Return a pair's weight for each gap from −max_gap to max_gap. A positive gap points to a later item."""
    if not is_ordered:
        gaps = np.arange(-config.max_unordered_gap, config.max_unordered_gap + 1)
        return np.where(gaps == 0, 0, 1).astype(np.float32)
    gaps = np.arange(-config.max_gap, config.max_gap + 1)
    weights = np.exp(-np.abs(gaps) / config.gap_decay).astype(np.float32)
    weights[gaps < 0] *= config.backward_weight
    weights[gaps == 0] = 0
    return weights


def _sample_occurrences(sequences: Sequences, popularity: Array, max_count: int, seed: int) -> CsrMatrix:
    """Return an (items, users) matrix of positions in `sequences`, with up to about `max_count` per item."""
    probabilities = (max_count / np.maximum(popularity, 1)).astype(np.float32)
    rng = np.random.default_rng(seed)
    position_type = np.result_type(np.int32, np.min_scalar_type(-len(sequences.items)))
    samples = [np.zeros(0, position_type)]
    for chunk in split_range(len(sequences.items), CHUNK_SIZE):
        items = sequences.items[chunk]
        is_sampled = rng.random(len(items), np.float32) < probabilities[items]
        samples.append((chunk.start + np.flatnonzero(is_sampled)).astype(position_type))
    positions = np.concatenate(samples)
    offsets = np.searchsorted(positions, sequences.offsets.astype(position_type))
    by_item = make_csr_view(positions, sequences.items[positions], offsets, len(popularity)).tocsc()
    return make_csr_view(by_item.data, by_item.indices, by_item.indptr, len(offsets) - 1)


def _count_pairs(occurrences: CsrMatrix, sequences: Sequences, gap_weights: Array, target_factors: Array) -> CsrMatrix:
    """Return, per row of `occurrences`, the weighted count of each item in the windows around them."""
    max_gap = len(gap_weights) // 2
    windows = occurrences.data[:, None] + np.arange(-max_gap, max_gap + 1)
    starts = sequences.offsets[occurrences.indices]
    stops = sequences.offsets[occurrences.indices + 1]
    is_in_history = (windows >= starts[:, None]) & (windows < stops[:, None])
    is_pair = is_in_history & (gap_weights > 0)
    weights = np.broadcast_to(gap_weights, windows.shape)[is_pair]
    offsets = compute_offsets(is_pair.sum(axis=1))[occurrences.indptr]
    with_duplicates = make_csr_view(weights, sequences.items[windows[is_pair]], offsets, len(target_factors))
    # A product sums duplicate entries in one pass, whereas `sum_duplicates` would sort them.
    counts = eye_array(occurrences.shape[0], dtype=np.float32, format="csr") @ with_duplicates
    counts.data *= target_factors[counts.indices]
    return counts


def _prune_rows(pairs: CsrMatrix, count: int) -> CsrMatrix:
    """Keep the `count` largest values of each row, and their ties."""
    # Positive floats sort like their bit patterns, so one integer sort orders all rows.
    inverted_bits = _INT32_MAX - pairs.data.view(np.int32)
    keys = broadcast_by_row(pairs, np.arange(pairs.shape[0], dtype=np.int64) << 32) | inverted_bits
    keys.sort()
    is_long = count_per_row(pairs) > count
    thresholds = np.full(pairs.shape[0], _INT32_MAX, np.int32)
    row_starts = pairs.indptr[:-1][is_long]
    thresholds[is_long] = keys[row_starts + count - 1] & _INT32_MAX
    return filter_values(pairs, inverted_bits <= broadcast_by_row(pairs, thresholds))
