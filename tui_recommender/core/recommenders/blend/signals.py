"""The registry of the blend's signals and boost features, and the two signals that need no matrix."""

from dataclasses import dataclass

import numpy as np

from ...data.dataset import Dataset
from ...data.histories import Histories
from ...data.item_content import get_item_content
from ...data.store import Arrays
from ...linalg.arrays import Array
from ...linalg.sparse import expand_row_indices
from .base import Capability, HistorySignal, PriorSignal, Signal, SignalData, Term
from .content import ContentSignal
from .cooccurrence import CooccurrenceSignal
from .ease import EaseSignal
from .item_features import GROWTH_FEATURES, GROWTH_HORIZONS, HORIZONS


class RepeatSignal(HistorySignal):
    """Scores the items that the user already has. Its matrix is the identity."""

    name = "repeat"
    terms = (
        Term("log_count", "again", 0.5, Capability.REPEATS_ALLOWED, min_weight=0.01),
        Term("frequency", "again", 0.5, Capability.REPEATS_ALLOWED),
        Term("long_term_preference", "again", 0.2, Capability.REPEATS_ALLOWED),
        Term("log_repeat_count", "again", 0.3, Capability.REPEATS_ALLOWED | Capability.REPEAT_COUNTS),
        Term("amount", "again", 0.2, Capability.REPEATS_ALLOWED | Capability.AMOUNTS),
    )

    @classmethod
    def fit(cls, data: SignalData) -> Arrays:
        return {}

    def get_entries(self, sources: Array, targets: Array) -> Array:
        return np.equal.outer(sources, targets).astype(np.float32)

    def add_scores(self, histories: Histories, scores: Array) -> None:
        scores[expand_row_indices(histories.values), histories.values.indices] += self.get_inputs(histories)["again"]


class PopularitySignal(PriorSignal):
    """Scores items by their sum of preferences, over all time and over several recent horizons."""

    name = "popularity"
    terms = (
        Term("all_time", "popular", 0.2, min_weight=0.01),
        *(Term(horizon, "trending", 0.1, Capability.DATES) for horizon in HORIZONS),
    )

    @classmethod
    def fit(cls, data: SignalData) -> Arrays:
        return data.item_statistics.counts

    def compute_contributions(self) -> dict[str, Array]:
        totals: dict[str, Array] = {}
        for term, weight in self.term_weights.items():
            totals[term.reason] = totals.get(term.reason, 0) + weight * self.arrays[term.feature]
        if "trending" not in totals:
            return {"popular": totals["popular"].astype(np.float32)}
        # The part of the popularity score that is due to the growth boost is attributed to the trend.
        growth_features = [name for name in GROWTH_FEATURES if name in self.parameters.weights.exponents]
        popular = totals["popular"] / np.maximum(self.parameters.compute_boost(growth_features), 1)
        trending = totals["trending"] + (totals["popular"] - popular)
        return {"trending": trending.astype(np.float32), "popular": popular.astype(np.float32)}


SIGNALS: dict[str, type[Signal]] = {
    signal.name: signal for signal in (EaseSignal, ContentSignal, CooccurrenceSignal, RepeatSignal, PopularitySignal)
}


@dataclass(frozen=True)
class BoostFeature:
    """An item feature that multiplies the item's whole score, with a learned exponent."""

    name: str  # a key of `ItemStatistics.features`
    default_exponent: float = 0.0
    requires: Capability = Capability.NONE
    is_volatile: bool = False  # its best exponent varies between periods, so it is regularised more


BOOST_FEATURES = (
    BoostFeature("popularity", -0.2),
    BoostFeature("approval"),
    BoostFeature("light_users"),
    *(BoostFeature(f"{horizon}_growth", 0.25, Capability.DATES) for horizon in GROWTH_HORIZONS),
    BoostFeature("first_time_growth", requires=Capability.DATES | Capability.REPEAT_COUNTS),
    BoostFeature("earliness", requires=Capability.TIMES),
    BoostFeature("age", requires=Capability.DATES, is_volatile=True),
    BoostFeature("lateness", requires=Capability.TIMES, is_volatile=True),
)


def detect_capabilities(dataset: Dataset, repeats: bool) -> Capability:
    lowest, highest = dataset.scale
    conditions = {
        Capability.RATINGS: dataset.traits.has_ratings,
        Capability.AMOUNTS: lowest < highest and not dataset.traits.has_ratings,
        Capability.REPEAT_COUNTS: dataset.repeat_counts is not None,
        Capability.TIMES: dataset.times is not None,
        Capability.NO_TIMES: dataset.times is None,
        Capability.DATES: dataset.has_dates,
        Capability.REPEATS_ALLOWED: repeats,
        Capability.CONTENT: get_item_content(dataset.items).matrix.nnz > 0,
    }
    return Capability(sum(capability.value for capability, is_met in conditions.items() if is_met))


def select_terms(capabilities: Capability) -> dict[str, Term]:
    """Return the supported terms by key, grouped by the last capability that each requires.

    This is the order of the optimiser's parameters, so changing it changes the learned weights by rounding.
    """
    terms = [(signal.get_term_key(term), term) for signal in SIGNALS.values() for term in signal.terms]
    terms.sort(key=lambda entry: entry[1].requires.value.bit_length())
    return {key: term for key, term in terms if term.requires in capabilities}
