"""The Jaccard index of two users' item sets: |intersection| / |union|."""

import numpy as np

from ..data.histories import Histories
from ..linalg.all_pairs.formula import FormulaType, PairFormula
from ..linalg.sparse import binarise
from .base import TIE_TOLERANCE, Contributions, Distances, MetricLabels, Similarity
from .pairs import AlignedRows


class Jaccard(Similarity):
    def compute_distances(self, queries: Histories) -> Distances:
        shared = self.context.inverted_index.count_shared(queries.values)
        negated_union = shared - queries.item_counts[:, None] - self.dataset.activity
        return Distances(shared / negated_union, shared)

    def compute_contributions(self, query: Histories, other: Histories) -> Contributions:
        rows = AlignedRows.from_rows(query.values, other.values)
        return Contributions(rows.expand_shared(1 / max(len(rows.items), 1)))

    def get_labels(self) -> MetricLabels:
        return MetricLabels("Jaccard", f"which {self.dataset.traits.item_noun}s, not how much")

    def build_pair_formula(self) -> PairFormula:
        return PairFormula(FormulaType.JACCARD, binarise(self.dataset.matrix, np.float32), TIE_TOLERANCE, np.float32)
