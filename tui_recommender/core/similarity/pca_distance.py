"""Squared Euclidean distance between PCA coordinates, and PCA helpers that other metrics and the map share."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .. import progress
from ..data.histories import AD_HOC_USER, Histories
from ..fit_context import FitContext
from ..linalg.arrays import Array, compute_row_dots, split_range
from ..memoization import locked_cached_property
from ..messages import format_count
from .base import ComponentContributions, Contributions, Distances, MetricLabels, Similarity
from .pairs import Pairs
lazy from ..linalg.kd_tree import KdTreeIndex

_TRANSPOSE_CHUNK_SIZE = 1 << 13  # users; fits in the CPU cache
TITLES_PER_POLE = 3


def project_queries(context: FitContext, queries: Histories) -> Array:
    """Return the (queries, components) float64 PCA coordinates."""
    if (queries.stored_rows != AD_HOC_USER).all():
        return context.components.coordinates[queries.users]
    return context.components.project(context.pca_weighting.apply(queries.values))


def list_loading_titles(context: FitContext, component: int, sign: int) -> list[str]:
    """Return the titles of the items with the largest positive (`sign` 1) or negative (`sign` -1) loadings."""
    items = context.components.find_top_loadings(component, sign, TITLES_PER_POLE)
    return [context.dataset.items.get_title(item) for item in items]


def build_scan_table(coordinates: Array, augment: Callable[[Array], Array]) -> Array:
    """Return `augment(coordinates).T` as (components + 1, users) float32. `augment` adds one column to a chunk."""
    user_count, component_count = coordinates.shape
    table = np.empty((component_count + 1, user_count), np.float32)
    for users in split_range(user_count, _TRANSPOSE_CHUNK_SIZE):
        table[:, users] = augment(coordinates[users]).T
    return table


@dataclass(frozen=True, eq=False)
class PcaDistance(Similarity):
    min_users_for_tree: int = 1 << 18  # with fewer, a scan takes about a millisecond
    max_visited_fraction: float = 0.1  # a k-d tree costs several times as much per visited point as a scan

    higher_is_closer = False
    requires_overlap = False

    @locked_cached_property
    def variance(self) -> float:
        """The users' mean squared distance from the origin, or 1 if that is 0."""
        coordinates = self.context.components.coordinates
        return float(np.einsum("ij,ij", coordinates, coordinates)) / len(coordinates) or 1.0

    @locked_cached_property
    def scan_table(self) -> Array:
        """The scaled coordinates and their squared norms, so that one float32 product approximates all distances."""

        def append_squared_norms(coordinates: Array) -> Array:
            scaled = coordinates / np.sqrt(self.variance)
            return np.column_stack([scaled, compute_row_dots(scaled, scaled)])

        table = build_scan_table(self.context.components.coordinates, append_squared_norms)
        table[-1, self.dataset.activity == 0] = np.nan
        return table

    @locked_cached_property
    def tree(self) -> KdTreeIndex | None:
        """A k-d tree, or None if a scan is faster."""
        coordinates = self.context.components.coordinates
        has_values = self.dataset.activity > 0
        if self.context.single_query or coordinates.size == 0 or has_values.sum() < self.min_users_for_tree:
            return None
        progress.report("Indexing the users")
        tree = KdTreeIndex(coordinates, has_values)
        return tree if tree.estimate_visited_fraction() <= self.max_visited_fraction else None

    def prepare(self) -> None:
        _ = self.scan_table, self.tree

    def compute_distances(self, queries: Histories) -> Distances:
        """Return |b|² − 2 a·b, which is |a − b|² without the query's constant term |a|²."""
        points = project_queries(self.context, queries) / np.sqrt(self.variance)
        coefficients = np.column_stack([-2 * points, np.ones(len(points))]).astype(np.float32)
        error = 2e-6 * (points.shape[1] + 4)  # over ten times the float32 error of the product
        absolute_error = error * compute_row_dots(points, points) + 1e-20
        return Distances(coefficients @ self.scan_table, absolute_tolerance=absolute_error, relative_tolerance=error)

    def compute_exact_distances(
        self, queries: Histories, query_rows: Array, users: Array, approximate: Array
    ) -> tuple[Array, Array | float]:
        differences = self.context.components.coordinates[users] - project_queries(self.context, queries)[query_rows]
        distances = compute_row_dots(differences, differences)
        coordinate_error = 1e-13 * np.sqrt(self.variance)
        return distances, coordinate_error * (2 * np.sqrt(distances) + coordinate_error)

    def find_candidates(self, queries: Histories, k: int) -> tuple[Array, Array] | None:
        if self.tree is None or not queries.item_counts.all():
            return None
        points = project_queries(self.context, queries)
        users = self.tree.query_with_ties(points, k + 1, 1e-9 * np.sqrt(self.variance))  # k + 1 includes the query
        if users is None:
            return None
        query_rows, columns = np.nonzero(users != queries.users[:, None])
        return query_rows, users[query_rows, columns]

    def compute_contributions(self, query: Histories, other: Histories) -> Contributions:
        a = project_queries(self.context, query)[0]
        b = project_queries(self.context, other)[0]
        return Contributions(by_component=ComponentContributions(a, b, np.square(a - b)))

    def get_labels(self) -> MetricLabels:
        ratios = self.context.components.variance_ratios
        subject = format_count(len(ratios), "component")
        verb = "keeps" if len(ratios) == 1 else "keep"
        weighting = self.context.pca_weighting.name
        return MetricLabels("Distance", f"{subject} {verb} {ratios.sum():.0%} of the variance, {weighting}, squared")

    def get_min_overlap(self, queries: Histories) -> Array:
        return np.ones(len(queries), int)

    def compute_affinity(self, queries: Histories, pairs: Pairs) -> Array:
        return 1 / (1 + pairs.value / self.variance)
