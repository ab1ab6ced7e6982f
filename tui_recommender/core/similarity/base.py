"""The interface of a similarity metric: distances for a batch of queries, and the decomposition of one value."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..data.dataset import Dataset
from ..data.histories import Histories
from ..fit_context import FitContext
from ..linalg.all_pairs.formula import PairFormula
from ..linalg.arrays import Array
from .pairs import Pairs
from .registry import MetricInfo

TIE_TOLERANCE = 1e-12  # values closer than this differ only by rounding error
MIN_ITEM_OVERLAP = 3  # by default, a pair of items with fewer shared users is thin


@dataclass(frozen=True, eq=False)
class Distances:
    """Lower is closer for every metric, so a cosine is negated. The tolerances bound the error of `values`."""

    values: Array  # (queries, users) floats; NaN where the metric is undefined
    shared: Array | None = None  # (queries, users) counts of shared items, if they are a by-product
    absolute_tolerance: Array | float = TIE_TOLERANCE  # a scalar, or (queries,)
    relative_tolerance: float = 1e-9


@dataclass(frozen=True, eq=False)
class ComponentContributions:
    """(components,) arrays: two users' PCA coordinates, and each component's term of their distance."""

    a: Array
    b: Array
    terms: Array


@dataclass(frozen=True, eq=False)
class Contributions:
    """The terms that sum to a metric's value. If both kinds are None, the value is not a sum."""

    by_item: Array | None = None  # aligned with `AlignedRows.items`; NaN where an item has no term
    by_component: ComponentContributions | None = None
    embedding_term: float | None = None  # of sentence embeddings, in addition to `by_item`
    is_squared: bool = False  # whether the terms sum to the square of the value


@dataclass(frozen=True)
class MetricLabels:
    heading: str  # of a column of values
    method: str  # a short description of what is compared


@dataclass(frozen=True, eq=False)
class Similarity(ABC):
    """A metric bound to a fit context. A subclass declares its hyperparameters as further fields."""

    context: FitContext
    info: MetricInfo

    higher_is_closer: ClassVar[bool] = True
    requires_overlap: ClassVar[bool] = True  # a neighbour must share an item, and more shared items win a tie
    uses_texts: ClassVar[bool] = False  # users without items are comparable too, and no pair is thin
    min_batch_size: ClassVar[int] = 1  # queries worth scoring together, however large the dataset

    @property
    def dataset(self) -> Dataset:
        return self.context.dataset

    @property
    def tie_tolerance(self) -> float:
        return TIE_TOLERANCE

    @abstractmethod
    def compute_distances(self, queries: Histories) -> Distances:
        """Return every user's distance from each query, in arrays that the caller may modify."""

    @abstractmethod
    def compute_contributions(self, query: Histories, other: Histories) -> Contributions:
        """Return the terms of the metric's value for two single users."""

    @abstractmethod
    def get_labels(self) -> MetricLabels: ...

    def compute_affinity(self, queries: Histories, pairs: Pairs) -> Array:
        """Return the (pairs,) values on a scale common to all metrics: 1 is identical, and 0 or less is unrelated."""
        return pairs.value

    def get_min_overlap(self, queries: Histories) -> Array | None:
        """Return the (queries,) default counts of shared items below which a neighbour is thin, or None if none is."""
        return None

    def estimate_work_per_query(self) -> float:
        """Return the approximate number of elementary array operations of `compute_distances` for a typical user."""
        popularity = self.dataset.popularity.astype(np.float64)
        match_count = float(popularity @ popularity) / len(self.dataset.users)
        return 3 * match_count + len(self.dataset.users)

    # The remaining methods are optimisations, which must not change any result.

    def prepare(self) -> None:
        """Fit and index whatever all queries share, so that the next query is fast."""
        _ = self.context.inverted_index

    def compute_exact_distances(
        self, queries: Histories, query_rows: Array, users: Array, approximate: Array
    ) -> tuple[Array, Array | float]:
        """Refine the (pairs,) `approximate` distances. Return the exact ones and their tie tolerance."""
        return approximate, self.tie_tolerance

    def find_candidates(self, queries: Histories, k: int) -> tuple[Array, Array] | None:
        """Return (query rows, users) pairs that include each query's k nearest and their ties, or None to scan."""
        return None

    def build_pair_formula(self) -> PairFormula | None:
        """Return the formula for the compiled all-pairs search, or None if the metric has none."""
        return None

    def convert_formula_scores(self, scores: Array) -> tuple[Array, float]:
        """Return the metric's values for the `scores` of its pair formula, and their tie tolerance."""
        return np.where(np.abs(scores) <= self.tie_tolerance, 0.0, scores), self.tie_tolerance


def compute_default_min_overlap(queries: Histories, lower_bound: int = 1, upper_bound: int = 20) -> Array:
    """Return half of each query's item count, clipped, for metrics that compare only the shared items."""
    overlap: Array = np.clip((queries.item_counts + 1) // 2, lower_bound, upper_bound)
    return overlap
