"""The fitted blend: arrays and item ids that score and explain a batch. It refers to no dataset and no user."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from ...data.histories import Histories
from ...data.id_index import MISSING_INDEX, IdIndex
from ...data.query import UserQuery
from ...data.store import Arrays
from ...linalg.arrays import Array, split_range
from ...linalg.sparse import CHUNK_SIZE
from ...linalg.top_k import argsort_descending
from ...memoization import locked_cached_property
from ..base import Contribution, Explanation, Model
from ..contributions import MAX_CITED_ITEMS, ContributionTable
from ..pair_support import CitablePairs
from ..top_n import Candidates, ItemScores, ScoredItems
from .base import BlendParameters, BlendWeights, HistorySignal, PriorSignal, Signal
from .cooccurrence import CooccurrenceSignal
from .preference import PreferenceScale
from .signals import SIGNALS
lazy from .contribution_kernels import tabulate_blend
lazy from .top_n_kernels import CompiledScorer

_EXTREME_COUNT = 8  # an explanation lists this many of the highest history contributions, and of the lowest
_COMPILED_BATCH_SIZE = 1024  # enough users to reuse each tile of the EASE matrix many times
_MIN_COMPILED_BATCH_SIZE = 16
_COMPILED_SIGNALS = {"ease", "content", "cooccurrence", "repeat"}  # any other `HistorySignal` selects the NumPy path


@dataclass(frozen=True, eq=False)
class BlendModel(Model):
    items: IdIndex
    parameters: BlendParameters
    signal_arrays: dict[str, Arrays]  # by signal name
    prefers_kernels: bool = False
    chunk_size: int = CHUNK_SIZE

    def compute_blend_scores(self, histories: Histories, item: int | None = None) -> Array:
        """Return the float32 blend scores, with shape (batch, items), or (batch,) for a single `item`.

            blend score = (Σ history signals + Σ prior signals) × boost

        Float32 addition is not associative, so the order is fixed: the kernels add in the same one.
        """
        signals = self._history_signals[::-1]
        if item is None:
            scores = signals[0].compute_scores(histories)  # saves a pass over the (batch, items) array
            for signal in signals[1:]:
                signal.add_scores(histories, scores)
        else:
            scores = np.zeros(len(histories), np.float32)
            for signal in signals:
                scores += signal.score_item(histories, item)
        columns = slice(None) if item is None else item
        scores += self._prior_scores[columns]
        scores *= self.boost[columns]
        return scores

    @locked_cached_property
    def signals(self) -> list[Signal]:
        """The registered signals that have at least one supported term."""
        signals = [signal(self.signal_arrays.get(name, {}), self.parameters) for name, signal in SIGNALS.items()]
        return [signal for signal in signals if signal.term_weights]

    @locked_cached_property
    def boost(self) -> Array:
        """The float32 factor of each item's score."""
        return self.parameters.compute_boost(self.parameters.weights.exponents).astype(np.float32)

    @locked_cached_property
    def prior_contributions(self) -> dict[str, Array]:
        """The non-personalised (items,) scores before the boost, by reason."""
        return _sum_by_key(signal.compute_contributions() for signal in self.signals if isinstance(signal, PriorSignal))

    def compute_history_contributions(self, histories: Histories, items: Array, row: int = 0) -> dict[str, Array]:
        """Return the personalised part of `row`'s scores as (history items, distinct `items`) arrays, by reason."""
        totals = _sum_by_key(signal.compute_contributions(histories, items, row) for signal in self._history_signals)
        return {reason: parts * self.boost[items] for reason, parts in totals.items()}

    def score(self, histories: Histories) -> ItemScores:
        scores = self.compute_blend_scores(histories)
        disliked = self.parameters.disliked
        return ItemScores(scores, np.broadcast_to(disliked, scores.shape) if disliked.any() else None)

    def score_item(self, histories: Histories, item: int) -> Array:
        return self.compute_blend_scores(histories, item)

    def explain(self, history: Histories, items: Array) -> list[Explanation]:
        chunks = self._split_items(len(items), history.values.nnz)
        return [explanation for chunk in chunks for explanation in self._explain_chunk(history, items[chunk])]

    def get_learned_weights(self) -> dict[str, float]:
        """Return each reason's share of the total weight, largest first.

        The reasons of the prior signals divide their joint weight as they divide the scores of the top items.
        """
        reasons = {signal.get_term_key(term): term.reason for signal in self._history_signals for term in signal.terms}
        term_weights = self.parameters.weights.terms
        totals = _sum_by_key({reasons.get(key, "prior"): weight} for key, weight in term_weights.items())
        prior_weight = totals.pop("prior")
        scores = self._cold_start_scores
        squared_norm = scores @ scores or 1
        for reason, parts in self.prior_contributions.items():
            totals[reason] = prior_weight * float((parts * self.boost) @ scores / squared_norm)
        total = sum(totals.values())
        return {reason: totals[reason] / total for reason in sorted(totals, key=totals.__getitem__, reverse=True)}

    def describe(self) -> str:
        shares = self.get_learned_weights()
        summary = ", ".join(f"{reason} {share:.0%}" for reason, share in shares.items() if share >= 0.005)
        user_count = self.parameters.weights.user_count
        if user_count == 0:
            return f"{summary}; default weights, as the data is too small to learn them"
        return f"{summary}; weights learned from {user_count:,} users"

    @property
    def min_batch_size(self) -> int:
        return _COMPILED_BATCH_SIZE if self._should_use_kernels(_COMPILED_BATCH_SIZE) else 1

    def shortlist_items(self, histories: Histories, candidates: Candidates, n: int) -> ScoredItems:
        if not self._should_use_kernels(len(histories)):
            return super().shortlist_items(histories, candidates, n)
        return self._compiled_scorer.select_top_n(histories, candidates, n)

    def tabulate_contributions(self, histories: Histories, top: ScoredItems) -> ContributionTable:
        if not self._should_use_kernels(len(histories)):
            return self._tabulate_with_numpy(histories, top)
        return tabulate_blend(self._history_signals, self.prior_contributions, self.boost, histories, top)

    def get_citable_pairs(self) -> CitablePairs | None:
        return self._citable_pairs if self.prefers_kernels else None

    def with_weights(self, weights: BlendWeights) -> BlendModel:
        return replace(self, parameters=replace(self.parameters, weights=weights))

    def to_arrays(self) -> Arrays:
        """Return all fitted values as arrays named "group/name". All are numeric, as the disk cache requires."""
        parameters = self.parameters
        scalars = json.dumps({"weights": asdict(parameters.weights), "scale": asdict(parameters.scale)})
        groups = self.signal_arrays | {
            "model": {"scalars": np.frombuffer(scalars.encode(), np.uint8), "disliked": parameters.disliked},
            "item_features": parameters.item_features,
        }
        return {f"{group}/{name}": array for group, arrays in groups.items() for name, array in arrays.items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays, items: IdIndex) -> BlendModel:
        """Invert `to_arrays`, without copying any array."""
        groups: dict[str, Arrays] = {}
        for key, array in arrays.items():
            group, name = key.split("/")
            groups.setdefault(group, {})[name] = array
        model_arrays, item_features = groups.pop("model"), groups.pop("item_features")
        scalars = json.loads(model_arrays["scalars"].tobytes())
        weights, scale = BlendWeights(**scalars["weights"]), PreferenceScale(**scalars["scale"])
        return cls(items, BlendParameters(weights, scale, item_features, model_arrays["disliked"]), groups)

    def _split_items(self, item_count: int, history_length: int) -> Iterable[slice]:
        """Return chunks of `item_count` items whose (history items, items) arrays have about `chunk_size` elements."""
        return split_range(item_count, self.chunk_size // (history_length + 1) + 1)

    def _tabulate_with_numpy(self, histories: Histories, top: ScoredItems) -> ContributionTable:
        """Reuse the batch's history features, which `explain` would compute again for each user."""
        reasons = list(dict.fromkeys(term.reason for signal in self._history_signals for term in signal.terms))
        table = ContributionTable.allocate([*reasons, *self.prior_contributions], len(top.item))
        for row, (start, stop) in enumerate(pairwise(np.searchsorted(top.query, np.arange(len(histories) + 1)))):
            sources = histories.values.indices[slice(*histories.values.indptr[row : row + 2])]
            for chunk in self._split_items(stop - start, len(sources)):
                entries = np.arange(start, stop)[chunk]
                items, columns = np.unique(top.item[entries], return_inverse=True)
                parts_by_reason = self.compute_history_contributions(histories, items, row)
                parts = np.stack([parts_by_reason[reason] for reason in reasons])[:, :, columns]
                table.totals[: len(reasons), entries] = parts.sum(axis=1, dtype=np.float64)
                positions = np.argsort(-parts, axis=1, kind="stable")[:, :MAX_CITED_ITEMS]
                largest_parts = np.take_along_axis(parts, positions, axis=1)
                index = slice(len(reasons)), slice(positions.shape[1]), entries
                table.parts[index] = np.maximum(largest_parts, 0)
                table.sources[index] = np.where(largest_parts > 0, sources[positions], MISSING_INDEX)
        for reason, prior in self.prior_contributions.items():
            table.set_totals(reason, prior[top.item] * self.boost[top.item])
        return table

    def _explain_chunk(self, history: Histories, items: Array) -> list[Explanation]:
        distinct_items, columns = np.unique(items, return_inverse=True)
        parts_by_reason = self.compute_history_contributions(history, distinct_items)
        reasons = list(parts_by_reason)
        parts_by_item = np.stack(list(parts_by_reason.values())).T  # (items, history items, reasons)
        sources = history.values.indices

        explanations = []
        for item, column in zip(items, columns, strict=True):
            parts = parts_by_item[column]
            totals = dict(zip(reasons, parts.sum(axis=0, dtype=np.float64).tolist(), strict=True))
            contributions = []
            for position in _find_extremes(parts):
                source, reason = divmod(position, len(reasons))
                contributions.append(Contribution(reasons[reason], float(parts[source, reason]), int(sources[source])))
            for prior_reason, prior in self.prior_contributions.items():
                totals[prior_reason] = float(prior[item] * self.boost[item])
                if prior[item] != 0:
                    contributions.append(Contribution(prior_reason, totals[prior_reason]))
            contributions.sort(key=lambda contribution: -contribution.part)
            explanations.append(Explanation(contributions, totals=totals))
        return explanations

    def _should_use_kernels(self, batch_size: int) -> bool:
        has_kernels = all(signal.name in _COMPILED_SIGNALS for signal in self._history_signals)
        return self.prefers_kernels and has_kernels and batch_size >= _MIN_COMPILED_BATCH_SIZE

    @locked_cached_property
    def _history_signals(self) -> list[HistorySignal]:
        return [signal for signal in self.signals if isinstance(signal, HistorySignal)]

    @locked_cached_property
    def _citable_pairs(self) -> CitablePairs:
        cooccurrence = next(signal for signal in self.signals if isinstance(signal, CooccurrenceSignal))
        return CitablePairs(cooccurrence.matrix, self.signal_arrays["ease"]["slots"])

    @locked_cached_property
    def _prior_scores(self) -> Array:
        scores: Array = np.sum(list(self.prior_contributions.values()), axis=0)
        return scores

    @locked_cached_property
    def _cold_start_scores(self) -> Array:
        scores: Array = self.compute_blend_scores(UserQuery().to_histories(len(self.items)))[0]
        return scores

    @locked_cached_property
    def _compiled_scorer(self) -> CompiledScorer:
        items = np.flatnonzero(self.signal_arrays["ease"]["slots"] == MISSING_INDEX)
        fallback_items = items[np.lexsort((-self._cold_start_scores[items], self.parameters.disliked[items]))]
        signals: dict[str, Any] = {signal.name: signal for signal in self._history_signals}
        return CompiledScorer(self._prior_scores, self.boost, fallback_items, **signals)


def _sum_by_key[T: (float, Array)](mappings: Iterable[dict[str, T]]) -> dict[str, T]:
    totals: dict[str, T] = {}
    for mapping in mappings:
        for key, value in mapping.items():
            totals[key] = totals[key] + value if key in totals else value
    return totals


def _find_extremes(parts: Array) -> list[int]:
    """Return flat positions in the (history items, reasons) `parts`: non-zero extremes, and each reason's highest."""
    flat_parts = parts.ravel()
    positions = np.flatnonzero(flat_parts)
    positions = positions[argsort_descending(flat_parts[positions])]
    if len(positions) <= 2 * _EXTREME_COUNT:
        return list(positions.tolist())
    positive = positions[flat_parts[positions] > 0]
    reasons = positive % parts.shape[1]
    highest = [positive[reasons == reason][:MAX_CITED_ITEMS] for reason in range(parts.shape[1])]
    extremes = np.concatenate([positions[:_EXTREME_COUNT], *highest, positions[-_EXTREME_COUNT:]])
    return list(dict.fromkeys(extremes.tolist()))
