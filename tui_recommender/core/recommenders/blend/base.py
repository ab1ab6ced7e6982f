"""The interface of a signal, which is one additive component of the blend score."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Flag, auto
from functools import cached_property, reduce
from itertools import pairwise
from typing import ClassVar

import numpy as np

from ...data.dataset import Dataset
from ...data.histories import Histories
from ...data.id_index import MISSING_INDEX
from ...data.store import Arrays
from ...linalg.arrays import Array
from ...linalg.sparse import CsrMatrix, filter_values, replace_values
from .chronology import Sequences
from .config import BlendConfig
from .history_features import HistoryFeatures
from .item_features import ItemStatistics
from .preference import PreferenceScale


class Capability(Flag):
    """A property of the dataset or the request that a term or a boost feature requires."""

    NONE = 0
    RATINGS = auto()
    AMOUNTS = auto()  # counts that are not all equal
    REPEAT_COUNTS = auto()
    TIMES = auto()
    NO_TIMES = auto()
    DATES = auto()
    REPEATS_ALLOWED = auto()
    CONTENT = auto()  # some items share a title word or a tag


@dataclass(frozen=True)
class Term:
    """An input of a signal, with a learned weight."""

    feature: str  # a property of `HistoryFeatures` or, for a `PriorSignal`, a key of its arrays
    reason: str
    default_weight: float
    requires: Capability = Capability.NONE
    min_weight: float = 0.0  # keeps a term that a single validation period happened not to need


@dataclass(frozen=True)
class BlendWeights:
    terms: dict[str, float]  # by `Signal.get_term_key`; only the terms that the dataset supports
    exponents: dict[str, float]  # by item feature
    ridge_multiple: float = 1.0
    user_count: int = 0  # validation users that the weights were fitted to; 0 for the defaults


@dataclass(frozen=True, eq=False)
class BlendParameters:
    """The fitted values that all signals share."""

    weights: BlendWeights
    scale: PreferenceScale
    item_features: Arrays  # as in `ItemStatistics`
    disliked: Array

    def compute_boost(self, features: Iterable[str]) -> Array:
        """Return the product of these item features, each to its learned exponent, as float64 (items,)."""
        log_boost = np.zeros(len(self.disliked))
        for feature in features:
            log_boost += self.weights.exponents[feature] * self.item_features[feature]
        return np.exp(log_boost)


@dataclass(frozen=True, eq=False)
class SignalData:
    """The input of `Signal.fit`, with the intermediate results that signals share."""

    dataset: Dataset
    scale: PreferenceScale
    config: BlendConfig
    seed: int
    is_large: bool  # refers to the full dataset, even if `dataset` is a tuning sample

    @cached_property
    def sequences(self) -> Sequences:
        return Sequences.from_dataset(self.dataset, self.scale, self.seed)

    @cached_property
    def item_statistics(self) -> ItemStatistics:
        return ItemStatistics.from_dataset(self.dataset, self.scale, self.sequences, self.config.item_features)

    def sample_feature(self, feature: str) -> CsrMatrix:
        """Return a history feature of evenly spaced users, as a (users, items) matrix for `compute_unit`."""
        user_count = len(self.dataset.users)
        users = np.linspace(0, user_count - 1, min(self.config.calibration_user_count, user_count)).astype(np.int64)
        histories = self.dataset.get_histories(users)
        return to_sparse_inputs(histories, getattr(HistoryFeatures(histories, self.scale), feature))


@dataclass(frozen=True, eq=False)
class Signal(ABC):
    """A fitted signal. Its only state is `arrays`, which must hold no user's data, so it can be cached or saved."""

    name: ClassVar[str]
    terms: ClassVar[tuple[Term, ...]]

    arrays: Arrays
    parameters: BlendParameters

    @classmethod
    @abstractmethod
    def fit(cls, data: SignalData) -> Arrays: ...

    @classmethod
    def prepare_fit(cls, data: SignalData) -> Callable[[float], Arrays]:
        """Return a function from the ridge multiple to the arrays. A signal that depends on it overrides this."""
        arrays = cls.fit(data)
        return lambda _ridge_multiple: arrays

    @classmethod
    def get_term_key(cls, term: Term) -> str:
        return f"{cls.name}.{term.feature}"

    @cached_property
    def term_weights(self) -> dict[Term, float]:
        """The learned weight of each term that the dataset supports."""
        weights = self.parameters.weights.terms
        return {term: weights[key] for term in self.terms if (key := self.get_term_key(term)) in weights}

    @abstractmethod
    def score_terms(self, histories: Histories, candidates: Array) -> Array:
        """Return unweighted (terms, batch, count) scores for (batch, count) items, with 0 for MISSING_INDEX."""


class PriorSignal(Signal):
    """A signal that is the same for all users. Each term's feature is an array of shape (items,)."""

    @abstractmethod
    def compute_contributions(self) -> dict[str, Array]:
        """Return the float32 (items,) scores before the boost, by reason."""

    def score_terms(self, histories: Histories, candidates: Array) -> Array:
        is_candidate = candidates != MISSING_INDEX
        return np.array([self.arrays[term.feature][candidates] * is_candidate for term in self.term_weights])


class HistorySignal(Signal):
    """A personalised signal: (weighted history features) @ (an item-item matrix).

    Scores are divided by `arrays["unit"]`, if present, so that a weight means the same on a sample and on all data.
    """

    @abstractmethod
    def get_entries(self, sources: Array, targets: Array) -> Array:
        """Return the dense float32 (sources, targets) submatrix. `targets` has no duplicates."""

    @abstractmethod
    def add_scores(self, histories: Histories, scores: Array) -> None:
        """Add the signal's scores before the boost to `scores`, which is float32 (batch, items)."""

    def compute_scores(self, histories: Histories) -> Array:
        """Return the scores that `add_scores` adds, in a new array."""
        scores = np.zeros(histories.values.shape, np.float32)
        self.add_scores(histories, scores)
        return scores

    def score_item(self, histories: Histories, item: int) -> Array:
        """Return column `item` of the scores that `add_scores` adds."""
        scores: Array = self.build_input_matrix(histories) @ self._get_column(item)
        return scores

    def get_inputs(self, histories: Histories) -> dict[str, Array]:
        """Return the weighted sum of the terms' features by reason: a float32 per stored value of `histories`."""
        return histories.memoize(self, lambda: self._compute_inputs(histories))

    def build_input_matrix(self, histories: Histories) -> CsrMatrix:
        """Return the inputs of all reasons as one (batch, items) matrix."""
        return to_sparse_inputs(histories, reduce(np.add, self.get_inputs(histories).values()))

    def compute_contributions(self, histories: Histories, items: Array, row: int = 0) -> dict[str, Array]:
        """Return the scores of `row` before the boost, split by reason into (history items, `items`) arrays."""
        positions = slice(*histories.values.indptr[row : row + 2])
        sources = histories.values.indices[positions]
        inputs = {reason: values[positions] for reason, values in self.get_inputs(histories).items()}
        rows = np.flatnonzero(np.any(list(inputs.values()), axis=0))  # most items of a long history have no input
        entries = np.zeros((len(sources), len(items)), np.float32)
        entries[rows] = self.get_entries(sources[rows], items)
        return {reason: values[:, None] * entries for reason, values in inputs.items()}

    def score_terms(self, histories: Histories, candidates: Array) -> Array:
        inputs = np.array([self._get_feature(histories, term) for term in self.term_weights])
        inputs /= self._unit
        has_input = np.abs(inputs).sum(axis=0) > 0
        scores = np.zeros((len(inputs), *candidates.shape), np.float32)
        for row, (start, stop) in enumerate(pairwise(histories.values.indptr.tolist())):
            positions = start + np.flatnonzero(has_input[start:stop])
            targets = candidates[row][candidates[row] != MISSING_INDEX]
            entries = self.get_entries(histories.values.indices[positions], targets)
            scores[:, row, : len(targets)] = inputs[:, positions] @ entries
        return scores

    def _get_column(self, item: int) -> Array:
        all_items = np.arange(len(self.parameters.disliked))
        return self.get_entries(all_items, np.array([item]))[:, 0]

    def _compute_inputs(self, histories: Histories) -> dict[str, Array]:
        inputs = {term.reason: np.zeros(histories.values.nnz, np.float32) for term in self.terms}
        for term, weight in self.term_weights.items():
            if weight > 0:
                inputs[term.reason] += np.float32(weight / self._unit) * self._get_feature(histories, term)
        return inputs

    def _get_feature(self, histories: Histories, term: Term) -> Array:
        scale = self.parameters.scale
        values: Array = getattr(histories.memoize(scale, lambda: HistoryFeatures(histories, scale)), term.feature)
        return values

    @cached_property
    def _unit(self) -> float:
        return float(self.arrays["unit"][0]) if "unit" in self.arrays else 1.0


def compute_unit(sample_scores: Array | CsrMatrix) -> Array:
    """Return the mean of the users' best scores with shape (1,), or 1 if no score is positive."""
    mean_best_score = float(sample_scores.max(axis=1).mean())
    return np.array([mean_best_score if mean_best_score > 0 else 1.0])


def to_sparse_inputs(histories: Histories, inputs: Array) -> CsrMatrix:
    """Return `inputs`, one per stored value of `histories`, as a (batch, items) matrix without explicit zeros."""
    return filter_values(replace_values(histories.values, inputs), inputs != 0)
