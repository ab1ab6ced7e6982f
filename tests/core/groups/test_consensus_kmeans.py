import numpy as np
import pytest
from sklearn.metrics import silhouette_score

from tui_recommender.core.groups.consensus_kmeans import _compute_silhouette


def test_silhouette_matches_scikit_learn():
    points = np.random.default_rng(0).random((30, 2)) / 2
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    labels = np.append(np.digitize(points[1:, 0], [0.2, 0.35]), 3)
    expected = silhouette_score(distances, labels, metric="precomputed")
    assert _compute_silhouette(distances, labels) == pytest.approx(expected, abs=1e-6)
