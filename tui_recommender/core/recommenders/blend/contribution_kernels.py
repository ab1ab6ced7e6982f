"""The compiled form of `Model.tabulate_contributions` for the blend, without (history items, items) arrays.

It does the float32 operations of `BlendModel.compute_history_contributions`, so both give identical parts.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.sparse import eye_array

from ...data.histories import Histories
from ...data.id_index import MISSING_INDEX
from ...linalg.arrays import Array
from ...linalg.jit import compile_strict
from ...linalg.sparse import CsrMatrix, replace_values
from ..contributions import ContributionTable
from ..top_n import ScoredItems
from .base import HistorySignal
from .content import ContentSignal
from .cooccurrence import CooccurrenceSignal
from .ease import EaseSignal
from .kernel_arrays import PREFETCH_DISTANCE, CsrArrays, prefetch_row, to_csr_arrays, to_read_only

type ListArrays = tuple[Array, Array, Array]  # each user's offset, the listed items, and their boosts
type EaseArrays = tuple[Array, Array, Array]  # the input of each history item, the transposed matrix, each item's slot
type TableRow = tuple[Array, Array, Array]  # one reason's totals, parts and sources


def tabulate_blend(
    signals: Sequence[HistorySignal], priors: dict[str, Array], boost: Array, histories: Histories, top: ScoredItems
) -> ContributionTable:
    """Return the table of `top`. `priors` holds the (items,) scores before the `boost`, by reason."""
    ease = next(signal for signal in signals if isinstance(signal, EaseSignal))
    history_reasons = [reason for signal in signals for reason in signal.get_inputs(histories)]
    table = ContributionTable.allocate(list(dict.fromkeys([*history_reasons, *priors])), len(top.item))
    boosts = boost[top.item]
    for reason, prior in priors.items():
        table.set_totals(reason, prior[top.item] * boosts)

    lists = (np.searchsorted(top.query, np.arange(len(histories) + 1)), top.item.astype(np.int64), boosts)
    by_target, slots = to_read_only(ease.transposed_matrix), to_read_only(ease.arrays["slots"])

    def get_row(reason: str) -> TableRow:
        row = table.reasons.index(reason)
        return table.totals[row], table.parts[row], table.sources[row]

    entries = (np.argsort(top.item), top.query.astype(np.int64), slots[top.item], boosts)
    slot_inputs, slot_items = to_csr_arrays(ease.get_slot_inputs(histories)), to_read_only(ease.arrays["items"])
    _fill_ease_parts(slot_inputs, by_target, slot_items, entries, get_row("taste"))
    for signal in signals:
        if signal is ease:
            continue
        for reason, weights in signal.get_inputs(histories).items():
            inputs = to_csr_arrays(replace_values(histories.values, weights))
            if isinstance(signal, ContentSignal):
                vectors = to_csr_arrays(signal.source_vectors), to_csr_arrays(signal.target_vectors[top.item])
                _fill_content_parts(inputs, *vectors, signal.source_vectors.shape[1], lists, get_row(reason))
                continue
            pairs = signal.matrix if isinstance(signal, CooccurrenceSignal) else _build_identity(len(boost))
            ease_arrays = ease.get_inputs(histories).get(reason, np.zeros_like(weights)), by_target, slots
            _add_pair_parts(inputs, to_csr_arrays(pairs), ease_arrays, lists, get_row(reason))
    return table


@lru_cache(maxsize=1)
def _build_identity(item_count: int) -> CsrMatrix:
    """Return the matrix of the repeat signal."""
    return eye_array(item_count, dtype=np.float32, format="csr")


@compile_strict
def _fill_ease_parts(
    inputs: CsrArrays, by_target: Array, slot_items: Array, entries: tuple[Array, Array, Array, Array], out: TableRow
) -> None:
    """Fill `out` with the EASE terms alone. The three largest are local variables, which stay in registers.

    The entries are visited by item, so that each column of the matrix is loaded into the CPU cache once.
    """
    offsets, slots, weights = inputs
    order, users, target_slots, boosts = entries
    totals, parts, sources = out
    for entry in order:
        if target_slots[entry] == MISSING_INDEX:
            continue
        column, boost = by_target[target_slots[entry]], boosts[entry]
        total = 0.0
        first = second = third = (np.float32(0), np.uint32(0))
        for index in range(offsets[users[entry]], offsets[users[entry] + 1]):
            part = weights[index] * column[slots[index]] * boost
            total += part
            if part > third[0]:
                new = (part, slots[index])
                third = second if part > second[0] else new
                second = first if part > first[0] else new if part > second[0] else second
                first = new if part > first[0] else first
        totals[entry] = total
        for depth, (largest_part, slot) in enumerate((first, second, third)):
            if largest_part > 0:
                parts[depth, entry] = largest_part
                sources[depth, entry] = slot_items[slot]


@compile_strict
def _add_pair_parts(
    pair_inputs: CsrArrays, pairs: CsrArrays, ease: EaseArrays, lists: ListArrays, out: TableRow
) -> None:
    """Add the terms of the non-negative matrix `pairs` to `out`, which may hold the EASE terms of the same items.

    Only a rejected item has a negative input, and it has no EASE term, so a part that `out` lists can only increase.
    """
    offsets, history_items, pair_weights = pair_inputs
    pair_offsets, targets, values = pairs
    ease_weights, by_target, slots = ease
    list_offsets, list_items, boosts = lists
    totals, parts, sources = out
    is_listed = np.zeros(len(slots), np.uint8)
    entry_by_item = np.empty(len(slots), np.int64)
    input_indices = np.empty(len(history_items), np.uint64)
    matches = np.empty(len(list_items) + 1, np.uint64)
    for user in range(len(list_offsets) - 1):
        for entry in range(list_offsets[user], list_offsets[user + 1]):
            is_listed[list_items[entry]] = 1
            entry_by_item[list_items[entry]] = entry
        input_count = 0
        for index in range(offsets[user], offsets[user + 1]):  # without a branch to mispredict
            input_indices[input_count] = index
            input_count += pair_weights[index] != 0
        for position in range(input_count):
            upcoming_index = input_indices[min(position + PREFETCH_DISTANCE, input_count - 1)]
            prefetch_row(pairs, np.int64(history_items[upcoming_index]))
            index = input_indices[position]
            source = np.int32(history_items[index])
            match_count = np.uint64(0)
            for pair in range(pair_offsets[source], pair_offsets[source + 1]):  # without a branch to mispredict
                matches[match_count] = pair
                match_count += is_listed[targets[pair]]
            for match in range(match_count):
                target = targets[matches[match]]
                entry = entry_by_item[target]
                ease_term = np.float32(0)
                if ease_weights[index] != 0 and slots[source] != MISSING_INDEX and slots[target] != MISSING_INDEX:
                    ease_term = ease_weights[index] * by_target[slots[target], slots[source]]
                part = (ease_term + pair_weights[index] * values[matches[match]]) * boosts[entry]
                totals[entry] += np.float64(part) - np.float64(ease_term * boosts[entry])
                if part > 0 and part >= parts[-1, entry]:
                    _insert_part(part, source, entry, parts, sources)
        for entry in range(list_offsets[user], list_offsets[user + 1]):
            is_listed[list_items[entry]] = 0


@compile_strict
def _fill_content_parts(
    inputs: CsrArrays, by_source: CsrArrays, by_entry: CsrArrays, feature_count: int, lists: ListArrays, out: TableRow
) -> None:
    """Fill `out` with the dot products of the feature vectors of the history items and of the entries.

    For one user, the values of `by_entry` with the same feature form a linked list, which starts at `heads[feature]`.
    """
    offsets, history_items, weights = inputs
    source_offsets, source_features, source_values = by_source
    entry_offsets, entry_features, entry_values = by_entry
    list_offsets, list_items, boosts = lists
    totals, parts, sources = out
    heads = np.full(feature_count, MISSING_INDEX, np.int32)
    links = np.empty(len(entry_features), np.int32)
    entry_by_value = np.empty(len(entry_features), np.uint32)
    products = np.zeros(len(list_items), np.float32)
    for user in range(len(list_offsets) - 1):
        start, stop = list_offsets[user], list_offsets[user + 1]
        for entry in range(start, stop):
            for position in range(entry_offsets[entry], entry_offsets[entry + 1]):
                links[position], entry_by_value[position] = heads[entry_features[position]], entry
                heads[entry_features[position]] = position
        for index in range(offsets[user], offsets[user + 1]):
            if weights[index] == 0:
                continue
            source = np.int32(history_items[index])
            has_match = False
            for source_position in range(source_offsets[source], source_offsets[source + 1]):
                node = heads[source_features[source_position]]
                while node != MISSING_INDEX:
                    products[entry_by_value[node]] += source_values[source_position] * entry_values[node]
                    node, has_match = links[node], True
            for entry in range(start, stop if has_match else start):
                part = weights[index] * products[entry] * boosts[entry] * np.float32(list_items[entry] != source)
                products[entry] = 0
                totals[entry] += part
                if part > parts[-1, entry]:
                    _insert_part(part, source, entry, parts, sources)
        for position in range(entry_offsets[start], entry_offsets[stop]):
            heads[entry_features[position]] = MISSING_INDEX


@compile_strict
def _insert_part(part: np.float32, source: np.int32, entry: int, parts: Array, sources: Array) -> None:
    """Insert a positive `part` among the largest of `entry` if it ranks there. It replaces a lower one of `source`."""
    inserted_source = source
    for depth in range(len(parts)):
        other_part, other_source = parts[depth, entry], sources[depth, entry]
        if part > other_part or (part == other_part and source < other_source):
            parts[depth, entry], sources[depth, entry] = part, source
            part, source = other_part, other_source
        if other_source == inserted_source:
            break
