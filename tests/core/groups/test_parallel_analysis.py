import numpy as np

from tests.core.factories import generate_table, make_dataset_from_table
from tui_recommender.core.groups.config import GroupingConfig
from tui_recommender.core.groups.parallel_analysis import _swap_edges, has_structure


def test_popularity_activity_and_rating_biases_are_not_structure():
    rng = np.random.default_rng(1)
    probabilities = np.outer(rng.lognormal(0, 0.8, 600), 1 / np.arange(2, 202))
    ratings = rng.normal(3, 0.7, (600, 1)) + rng.normal(0, 0.7, 200) + rng.normal(0, 0.7, probabilities.shape)
    table = np.where(rng.random(probabilities.shape) < 2 * probabilities, ratings.round().clip(1, 5), np.nan)
    assert not has_structure(make_dataset_from_table(table).matrix, GroupingConfig())


def test_edge_swaps_preserve_row_and_column_counts():
    matrix = make_dataset_from_table(generate_table("counts"), "counts").matrix
    before = matrix.toarray() > 0
    after = _swap_edges(matrix, np.random.default_rng(0)).toarray() > 0
    np.testing.assert_array_equal(after.sum(axis=0), before.sum(axis=0))
    np.testing.assert_array_equal(after.sum(axis=1), before.sum(axis=1))
    assert (before & after).sum() < 0.7 * before.sum()
