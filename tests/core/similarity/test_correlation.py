import numpy as np
import pytest
from scipy.stats import pearsonr

from tests.core import reference
from tests.core.factories import find_neighbours, generate_table, make_table_recommender
from tests.core.similarity.assertions import assert_close_where_defined, compute_pairwise_values
from tui_recommender.core.similarity.factory import get_similarity


def test_pearson_matches_scipy():
    table = generate_table("ratings", density=0.5)
    rows = find_neighbours(make_table_recommender(table), "u0", "pearson")
    expected = [pearsonr(*reference.get_shared_values(table, 0, int(row.user[1:]))).statistic for row in rows]
    assert len(rows) > 15
    assert [row.value for row in rows] == pytest.approx(expected)


def test_pearson_euclidean_and_residual_match_surprise():
    surprise = pytest.importorskip("surprise.similarities")
    table = generate_table("ratings", density=0.5)
    recommender = make_table_recommender(table)
    ratings_by_item = {
        item: [(user, rating) for user, rating in enumerate(column) if not np.isnan(rating)]
        for item, column in enumerate(table.T)
    }
    arguments = (len(table), ratings_by_item, 1)
    assert_close_where_defined(compute_pairwise_values(recommender, "pearson"), surprise.pearson(*arguments))
    distances = compute_pairwise_values(recommender, "euclidean")
    assert_close_where_defined(1 / (1 + distances**2), surprise.msd(*arguments))

    # Surprise's shrinkage factor uses n − 1 for n shared items, and this package's uses n.
    biases = recommender.fit_context.biases
    shrinkage = get_similarity(recommender.fit_context, "residual").shrinkage
    binary = 1.0 * ~np.isnan(table)
    n = np.where(binary @ binary.T > 1, binary @ binary.T, np.nan)
    actual = compute_pairwise_values(recommender, "residual") * (n + shrinkage) / n * (n - 1) / (n - 1 + shrinkage)
    expected = surprise.pearson_baseline(*arguments, biases.mean, biases.user, biases.item, shrinkage)
    assert_close_where_defined(actual, expected)
