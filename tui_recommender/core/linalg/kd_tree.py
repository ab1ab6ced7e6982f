"""Exact nearest-neighbour search with a k-d tree, which outperforms a scan on large, clustered data."""

import numpy as np
from scipy.spatial import KDTree

from .arrays import Array

_EXTRA_NEIGHBOURS = 8  # fetched beyond the k-th, to find the end of a tie
_PROBE_COUNT = 7
_PROBE_NEIGHBOURS = 10


class KdTreeIndex:
    """An index over those rows of the (n, d) `points` that the (n,) `include_mask` selects."""

    def __init__(self, points: Array, include_mask: Array) -> None:
        self._indices = np.flatnonzero(include_mask)
        self._tree = KDTree(points if include_mask.all() else points[include_mask], leafsize=64, balanced_tree=False)

    def query_with_ties(self, queries: Array, k: int, tolerance: float) -> Array | None:
        """Return (queries, k + extra) indices of the k nearest points and all within `tolerance` of the k-th.

        Return None if a tie may extend beyond the extra points.
        """
        if k + _EXTRA_NEIGHBOURS > len(self._indices):
            return None
        distances, positions = self._tree.query(queries, k + _EXTRA_NEIGHBOURS)
        tie_threshold = distances[:, k - 1] * (1 + 1e-6) + tolerance
        if (distances[:, -1] <= tie_threshold).any():
            return None
        indices: Array = self._indices[positions]
        return indices

    def estimate_visited_fraction(self) -> float:
        """Return the fraction of points within twice the distance of a typical point's tenth neighbour.

        A query visits about that many: few in clustered or low-dimensional data, and most in isotropic data.
        """
        point_count = len(self._indices)
        probes = self._tree.data[np.random.default_rng(0).integers(point_count, size=_PROBE_COUNT)]
        distances, _ = self._tree.query(probes, [min(_PROBE_NEIGHBOURS, point_count)])
        visited_counts = self._tree.query_ball_point(probes, 2 * distances[:, 0], return_length=True)
        return float(np.median(visited_counts)) / point_count
