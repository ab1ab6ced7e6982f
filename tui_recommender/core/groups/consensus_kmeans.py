"""Consensus k-means (Fred and Jain's evidence accumulation), which is robust to the seed.

An ensemble of k-means runs with various cluster counts yields a co-association distance between points. Ward's linkage
on that distance gives initial centroids, and a final k-means run refines them.
"""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.cluster.vq import kmeans, vq
from scipy.spatial.distance import pdist, squareform

from .. import progress
from ..linalg.arrays import Array
from .config import GroupingConfig

_ENSEMBLE_TOLERANCE = 1e-3  # the change in mean distance at which k-means stops
_FINAL_TOLERANCE = 1e-6
_DECIMALS = 4  # points that are equal to this precision are duplicates


def fit_centroids(points: Array, count: int | None, config: GroupingConfig) -> Array:
    """Return (clusters, d) centroids for the randomly ordered (n, d) `points`.

    If `count` is None, it is chosen by silhouette score. Too few distinct points give fewer than `count` centroids.
    """
    sample = points[: config.consensus_sample_size]
    distinct = np.unique(sample.round(_DECIMALS), axis=0)
    if count == 1 or len(distinct) == 1:
        return np.atleast_2d(points.mean(axis=0))

    count_limit = max(len(sample) // config.min_mean_group_size, 2)
    max_cluster_count = max(min(config.max_cluster_count, count_limit), 2 * (count or 0))
    consensus_distances = _compute_consensus_distances(sample, distinct, min(max_cluster_count, len(distinct)), config)
    dendrogram = linkage(np.sqrt(squareform(consensus_distances, checks=False)), "ward")
    euclidean_distances = squareform(pdist(sample).astype(np.float32))

    def fit_from_dendrogram(cluster_count: int) -> Array:
        labels = fcluster(dendrogram, cluster_count, "maxclust")
        means = [sample[labels == label].mean(axis=0) for label in np.unique(labels)]
        return _run_kmeans(sample, np.array(means), _FINAL_TOLERANCE)

    def score_centroids(centroids: Array) -> float:
        """Euclidean distance alone has no optimum on diffuse data, and consensus alone splits compact clusters."""
        labels = assign_clusters(sample, centroids)[0]
        euclidean_score = max(_compute_silhouette(euclidean_distances, labels), 0)
        return euclidean_score * max(_compute_silhouette(consensus_distances, labels), 0)

    counts = [count] if count else range(2, min(config.max_auto_group_count, count_limit) + 1)
    best_centroids = max(map(fit_from_dendrogram, counts), key=score_centroids)
    return _run_kmeans(points, best_centroids, _FINAL_TOLERANCE)


def assign_clusters(points: Array, centroids: Array) -> tuple[Array, Array]:
    """Return the (n,) indices of the centroids nearest to the (n, d) `points`, and the distances to them."""
    labels, distances = vq(points, centroids, check_finite=False)
    return labels, distances


def _run_kmeans(points: Array, initial_centroids: Array, tolerance: float) -> Array:
    """Return the converged centroids, without those of empty clusters."""
    if len(initial_centroids) == 1:  # SciPy would interpret a single number as the cluster count
        return initial_centroids
    centroids: Array = kmeans(points, initial_centroids, thresh=tolerance, check_finite=False)[0]
    return centroids


def _compute_consensus_distances(points: Array, distinct: Array, max_count: int, config: GroupingConfig) -> Array:
    """Return the (n, n) float32 fractions of the ensemble's runs that put two points into different clusters."""
    rng = np.random.default_rng(config.seed)
    indicators = []
    for run, cluster_count in enumerate(np.resize(np.arange(2, max_count + 1), config.ensemble_size)):
        progress.report("Finding groups", run / config.ensemble_size)
        initial_centroids = rng.choice(distinct, cluster_count, replace=False)
        centroids = _run_kmeans(points, initial_centroids, _ENSEMBLE_TOLERANCE)
        indicators.append(_to_one_hot(assign_clusters(points, centroids)[0]))
    membership = np.hstack(indicators)
    co_association: Array = membership @ membership.T / config.ensemble_size
    return 1 - co_association


def _compute_silhouette(distances: Array, labels: Array) -> float:
    """Return the mean silhouette coefficient, from -1 to 1, for (n, n) `distances` and (n,) cluster `labels`."""
    membership = _to_one_hot(labels)
    sizes = membership.sum(axis=0)
    if np.count_nonzero(sizes) < 2:
        return 0.0
    distance_sums = distances @ membership
    assigned_entries = (np.arange(len(labels)), labels)
    peer_counts = sizes[labels] - 1
    intra = distance_sums[assigned_entries] / np.maximum(peer_counts, 1)

    mean_distances = distance_sums / np.maximum(sizes, 1)
    mean_distances[assigned_entries] = np.inf
    inter = mean_distances.min(axis=1, where=sizes > 0, initial=np.inf)
    coefficients = (inter - intra) / np.maximum(inter, intra).clip(min=1e-9)
    return float(np.where(peer_counts > 0, coefficients, 0).mean())


def _to_one_hot(labels: Array) -> Array:
    return np.eye(labels.max() + 1, dtype=np.float32)[labels]
