import numpy as np

from tui_recommender.core.linalg.kd_tree import KdTreeIndex


def test_visited_fraction_is_high_for_isotropic_and_low_for_clustered_points():
    rng = np.random.default_rng(0)
    isotropic = rng.normal(size=(4000, 20))
    clustered = isotropic + 30 * rng.normal(size=(100, 20))[rng.integers(100, size=4000)]
    include_mask = np.ones(4000, bool)
    assert KdTreeIndex(isotropic, include_mask).estimate_visited_fraction() > 0.5
    assert KdTreeIndex(clustered, include_mask).estimate_visited_fraction() < 0.05
