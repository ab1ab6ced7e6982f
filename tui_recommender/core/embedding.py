"""Embeds each distinct text of a source once, in parts, so that an interrupted run can resume."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import xxhash

from . import progress
from .data.post_vectors import PostVectors
from .data.string_array import StringArray
from .linalg.arrays import Array
from .linalg.quantization import QuantizedVectors
from .memoization import acquire_cancellably
from .parallel import get_core_count
from .text_encoder import TextEncoder

_MAX_TEXTS_PER_CORE = 128  # in one part, which is the most work that an interruption discards
_MAX_BYTES_PER_CORE = 16 << 10


@dataclass(frozen=True, eq=False)
class VectorPart:
    text_hashes: Array  # from `hash_texts`, one per vector
    vectors: QuantizedVectors


class VectorStore:
    """The vectors of one source's texts by model and text hash, in memory. The disk cache extends it."""

    def __init__(self, parts_by_model: dict[str, list[VectorPart]] | None = None) -> None:
        self._parts_by_model = parts_by_model or {}
        self._lock = threading.RLock()
        self._fraction: float | None = None  # the progress of the thread that holds the lock

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return VectorStore, ({model: list(parts) for model, parts in self._parts_by_model.items()},)

    def embed_texts(self, texts: StringArray, text_hashes: Array, encoder: TextEncoder) -> PostVectors:
        """Return the vectors of `texts`, whose hashes are `text_hashes`. Only texts not yet stored are encoded."""
        model = encoder.identity
        with progress.mark_resumable(), acquire_cancellably(self._lock, self._report_progress):
            if model not in self._parts_by_model:
                self._parts_by_model[model] = self._load_parts(model)
            parts = self._parts_by_model[model]
            rows = _find_rows(parts, text_hashes)
            missing = np.flatnonzero(rows < 0)
            if len(missing) or len(parts) > 1:
                for part in self._encode_in_parts(texts, text_hashes, missing, encoder):
                    parts.append(part)
                    self._save_part(model, part)
                parts[:] = [self._merge_parts(model, parts)]
                rows = _find_rows(parts, text_hashes)
            return PostVectors(parts[0].vectors, rows)

    def _load_parts(self, model: str) -> list[VectorPart]:
        return []

    def _save_part(self, model: str, part: VectorPart) -> None:
        pass

    def _merge_parts(self, model: str, parts: Sequence[VectorPart]) -> VectorPart:
        vectors = QuantizedVectors(
            np.concatenate([part.vectors.codes for part in parts]),
            np.concatenate([part.vectors.scales for part in parts]),
        )
        return VectorPart(concatenate_hashes(parts), vectors)

    def _report_progress(self) -> None:
        progress.report("Embedding posts", self._fraction)

    def _encode_in_parts(
        self, texts: StringArray, text_hashes: Array, missing: Array, encoder: TextEncoder
    ) -> Iterator[VectorPart]:
        """Yield the vectors of the distinct texts at the indices `missing`. A part's texts are of similar length."""
        costs = np.maximum(np.diff(texts.offsets), _MAX_BYTES_PER_CORE // _MAX_TEXTS_PER_CORE)
        total_cost = costs[np.unique(text_hashes, return_index=True)[1]].sum()
        pending = missing[np.unique(text_hashes[missing], return_index=True)[1]]
        pending = pending[np.argsort(np.diff(texts.offsets)[pending], kind="stable")]
        remaining_cost = costs[pending].sum()
        for indices in _split_by_cost(pending, costs[pending]):
            self._fraction = float(1 - remaining_cost / total_cost)
            self._report_progress()
            with progress.suppress_reports():
                vectors = encoder.encode(list(texts.take(indices)))
            yield VectorPart(text_hashes[indices], QuantizedVectors.from_vectors(vectors))
            remaining_cost -= costs[indices].sum()


@dataclass(frozen=True, eq=False)
class Embedder:
    """A model, and the store of the source whose posts it embeds."""

    encoder: TextEncoder
    store: VectorStore


def hash_texts(texts: StringArray) -> Array:
    """Return the uint64 hash of each text. Among 1M texts, the probability of any collision is 3e-8."""
    utf8 = texts.utf8.data
    hashes = (xxhash.xxh3_64_intdigest(utf8[start:stop]) for start, stop in pairwise(texts.offsets.data))
    return np.fromiter(hashes, np.uint64, len(texts))


def concatenate_hashes(parts: Sequence[VectorPart]) -> Array:
    return np.concatenate([np.zeros(0, np.uint64), *(part.text_hashes for part in parts)])


def _find_rows(parts: Sequence[VectorPart], text_hashes: Array) -> Array:
    """Return the row of each of `text_hashes` in the concatenated `parts`, or -1 if it has none."""
    stored_hashes = concatenate_hashes(parts)
    rows = np.full(len(text_hashes), -1, np.int32)
    if len(stored_hashes):
        stored_order, text_order = np.argsort(stored_hashes), np.argsort(text_hashes)  # sorted keys avoid cache misses
        positions = np.searchsorted(stored_hashes[stored_order], text_hashes[text_order])
        rows[text_order] = stored_order.take(positions, mode="clip")
        rows[stored_hashes[rows] != text_hashes] = -1
    return rows


def _split_by_cost(indices: Array, costs: Array) -> Iterator[Array]:
    """Yield consecutive slices of `indices` that each give every core a text and about `_MAX_BYTES_PER_CORE`."""
    core_count = get_core_count()
    cumulative_costs = np.cumsum(costs)
    start = 0
    while start < len(indices):
        limit = cumulative_costs[start] - costs[start] + _MAX_BYTES_PER_CORE * core_count
        stop = max(int(np.searchsorted(cumulative_costs, limit, "right")), start + core_count)
        yield indices[start:stop]
        start = stop
