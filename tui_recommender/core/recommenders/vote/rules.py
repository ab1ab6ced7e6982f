"""Vote rules: the weight of a neighbour, and the strength of the vote that a rating or count casts."""

from dataclasses import dataclass

import numpy as np

from ...data.dataset import Dataset
from ...linalg.arrays import Array
from ...similarity.base import Similarity
from ...similarity.pairs import Pairs
from ...similarity.search import NeighbourSearch


@dataclass(frozen=True)
class VoteRule:
    """A neighbour's weight is affinity ** closeness_power × evidence ** evidence_power."""

    closeness_power: float = 2.0
    evidence_power: float = 0.0
    damping: float = 0.5  # shrinks a predicted rating towards the baseline; in the unit of the weights
    uses_all_users: bool = False  # if True, k is ignored and weights may be negative
    min_vote: float = 0.02  # the vote of the lowest rating; that of the highest is 1
    vote_power: float = 1.5

    def compute_weights(self, search: NeighbourSearch, pairs: Pairs) -> Array:
        affinity = search.similarity.compute_affinity(search.queries, pairs)
        weights: Array = np.copysign(np.abs(affinity) ** self.closeness_power, affinity)
        if self.evidence_power:
            weights *= _compute_evidence(search, pairs) ** self.evidence_power
        return weights

    def compute_votes(self, dataset: Dataset, values: Array) -> Array:
        """Return positive float64 votes that increase with a rating, or logarithmically with a count."""
        if not dataset.traits.has_ratings:
            return np.log1p(values, dtype=np.float64)
        return self.min_vote + (1 - self.min_vote) * dataset.to_unit_scale(values) ** self.vote_power


_RULES = {
    "pca": VoteRule(closeness_power=1, evidence_power=1, damping=2),
    "pearson": VoteRule(closeness_power=1, evidence_power=2, damping=0.2),
    "residual": VoteRule(closeness_power=1, evidence_power=1, damping=0.07),
    "regression": VoteRule(closeness_power=1, damping=0.3, uses_all_users=True),
}
_RULES_ON_RATINGS = _RULES | {
    "manhattan": VoteRule(closeness_power=6, evidence_power=2, damping=0.1),
    "euclidean": VoteRule(closeness_power=6, evidence_power=2, damping=0.1),
}


def get_default_rule(similarity: Similarity) -> VoteRule:
    """Return the rule that scored best on validation data. `VoteRule()` suits similarities in [0, 1]."""
    rules = _RULES_ON_RATINGS if similarity.dataset.traits.has_ratings else _RULES
    return rules.get(similarity.info.name, VoteRule())


def _compute_evidence(search: NeighbourSearch, pairs: Pairs) -> Array:
    """Return the cosine of the two users' item sets, smoothed by half an item so that it is never 0."""
    query_counts = search.queries.item_counts[pairs.query] + 0.5
    neighbour_counts = search.similarity.dataset.activity[pairs.user] + 0.5
    evidence: Array = (pairs.shared + 0.5) / np.sqrt(query_counts * neighbour_counts)
    return evidence
