"""Cosine similarity of whole weighted vectors, in which an absent item is 0."""

import numpy as np

from ..data.histories import Histories
from ..data.weighting import Weighting
from ..linalg.all_pairs.formula import FormulaType, PairFormula
from ..linalg.arrays import Array
from ..linalg.inverted_index import InvertedIndex, Matches
from ..linalg.sparse import sum_row_powers
from ..memoization import locked_cached_property
from .base import TIE_TOLERANCE, Contributions, Distances, MetricLabels, Similarity
from .pairs import AlignedRows
from .precision import choose_all_pairs_dtype, choose_query_dtype


class Cosine(Similarity):
    @property
    def weighting(self) -> Weighting:
        return self.context.get_weighting(2)

    @property
    def index(self) -> InvertedIndex:
        return self.context.get_weighted_index(self.weighting)

    @locked_cached_property
    def user_norms(self) -> Array:
        return np.sqrt(sum_row_powers(self.index.by_row, 2))

    def prepare(self) -> None:
        _ = self.user_norms

    def compute_distances(self, queries: Histories) -> Distances:
        def compute_products(matches: Matches) -> list[Array]:
            return [matches.query_values * matches.row_values]

        weighted = self.weighting.apply(queries.values)
        is_unweighted = weighted is queries.values
        dtype = choose_query_dtype(self.context, queries) if is_unweighted else np.float64
        shared, dot_products = self.index.sum_over_shared(weighted, compute_products, dtype)
        query_norms = np.sqrt(sum_row_powers(weighted, 2))
        distances = dot_products / self.user_norms
        distances /= -query_norms[:, None]
        return Distances(distances, shared)

    def compute_contributions(self, query: Histories, other: Histories) -> Contributions:
        rows = AlignedRows.from_rows(self.weighting.apply(query.values), self.weighting.apply(other.values))
        norm_product = np.linalg.norm(rows.a) * np.linalg.norm(rows.b)
        if norm_product == 0:
            return Contributions(rows.expand_shared(np.nan))
        a, b = rows.get_shared_values()
        return Contributions(rows.expand_shared(a * b / norm_product))

    def get_labels(self) -> MetricLabels:
        return MetricLabels("Cosine", self.weighting.name)

    def build_pair_formula(self) -> PairFormula:
        weighted = self.weighting.apply(self.dataset.matrix)
        is_unweighted = weighted is self.dataset.matrix
        dtype = choose_all_pairs_dtype(self.context, sums_differences=False) if is_unweighted else np.float64
        return PairFormula(FormulaType.COSINE, weighted, TIE_TOLERANCE, dtype)
