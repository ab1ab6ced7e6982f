import numpy as np

from tests.core.recommenders.datasets import build_dataset
from tui_recommender.core.recommenders.blend.chronology import Recency


def test_tied_items_share_their_recency_and_unknown_times_are_oldest():
    dataset = build_dataset([(0, 0, 1, 50.0), (0, 1, 1, np.nan), (0, 2, 1, 90.0), (0, 3, 1, 90.0), (1, 0, 1, 7.0)])
    shared = (1 + np.exp(-1 / 2)) / 2
    expected = [np.exp(-2 / 2), np.exp(-3 / 2), shared, shared, 1]
    np.testing.assert_allclose(Recency.from_rows(dataset.matrix, dataset.times).compute_weights(2), expected, rtol=1e-5)
