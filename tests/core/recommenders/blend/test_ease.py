from dataclasses import replace

import numpy as np
import pytest

from tests.core.recommenders.datasets import build_dataset, generate_dataset
from tui_recommender.core.recommenders.blend.config import EaseConfig
from tui_recommender.core.recommenders.blend.ease import EaseSolver
from tui_recommender.core.recommenders.blend.preference import PreferenceScale


@pytest.mark.parametrize(("users", "min_dense_length"), [(8, 100), (60, 100), (60, 6)], ids=["dual", "sparse", "dense"])
def test_each_column_is_a_ridge_regression_on_the_other_items(users, min_dense_length):
    dataset = generate_dataset(1, "counts", None, users=users)
    config = EaseConfig(ridge_factor=4, ridge_power=0, activity_damping=0, min_dense_history_length=min_dense_length)
    table = EaseSolver(dataset, PreferenceScale(), config).solve(0.5)
    is_stored = (dataset.matrix.toarray() > 0).astype(float)
    for item in range(0, len(dataset.items), 5):
        others = np.delete(is_stored, item, axis=1)
        weights = np.linalg.solve(others.T @ others + 2 * np.eye(others.shape[1]), others.T @ is_stored[:, item])
        np.testing.assert_allclose(table[:, item], np.insert(weights, item, 0), atol=1e-5)


def test_sampled_users_give_similar_coefficients():
    dataset = build_dataset([(user, item, 1) for user in range(600) for item in range(user % 7, user % 7 + 3)])
    config = EaseConfig(ridge_factor=0.1, ridge_power=1)
    unsampled = EaseSolver(dataset, PreferenceScale(), config).solve(1)
    sampled = EaseSolver(dataset, PreferenceScale(), replace(config, max_products=2500)).solve(1)
    assert not np.array_equal(sampled, unsampled)
    np.testing.assert_allclose(sampled, unsampled, atol=0.1)
