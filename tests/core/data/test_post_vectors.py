import numpy as np

from tui_recommender.core.data import post_vectors
from tui_recommender.core.linalg.quantization import QuantizedVectors


def test_sum_by_author_counts_repeated_texts_and_skips_negative_authors(monkeypatch):
    monkeypatch.setattr(post_vectors, "_POSTS_PER_BATCH", 2)
    vectors = post_vectors.PostVectors(QuantizedVectors.from_vectors(np.eye(2)), np.array([0, 1, 0, 1, 1]))
    sums = vectors.sum_by_author(np.array([2, 0, 2, -1, 2]), 3)
    np.testing.assert_allclose(sums, [[0, 1], [0, 0], [2, 1]], atol=1e-6)
