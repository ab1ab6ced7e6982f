"""Search results under every metric, against the reference implementations and across code paths."""

import numpy as np
import pytest

from tests.core import reference
from tests.core.factories import (
    KIND_METRIC_PAIRS,
    find_neighbours,
    generate_table,
    make_dataset_from_table,
    make_recommender,
    make_table_recommender,
)
from tui_recommender.core.data.dataset import Dataset

SHAPES = {
    "sparse": {"density": 0.15},
    "survey": {"item_count": 14, "density": 0.8},
    "long rows": {"item_count": 120, "density": 0.45},
}


def assert_matches_reference(table, metric, recommender):
    for user in (0, 7, 13):
        actual = find_neighbours(recommender, f"u{user}", metric)
        expected = reference.find_neighbours(table, user, metric, recommender.fit_context)
        assert [(row.user, row.shared, row.thin) for row in actual] == [(row[0], *row[2:]) for row in expected]
        assert [row.value for row in actual] == pytest.approx([row[1] for row in expected], abs=1e-7)


@pytest.mark.parametrize("settings", [{"components": 6}, {"classic": True}], ids=["auto", "classic"])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("kind", "metric"), KIND_METRIC_PAIRS)
def test_values_and_order_match_the_reference(kind, metric, shape, settings):
    table = generate_table(kind, user_count=20, **SHAPES[shape])
    assert_matches_reference(table, metric, make_table_recommender(table, kind, **settings))


@pytest.mark.parametrize(("factor", "offset"), [(3.7, -10), (1, 100_000), (1, -0.5)])
@pytest.mark.parametrize("metric", ["manhattan", "euclidean", "pearson", "residual", "jaccard"])
def test_rescaled_ratings_match_the_reference(metric, factor, offset):
    table = generate_table("ratings", user_count=20) * factor + offset
    assert_matches_reference(table, metric, make_table_recommender(table))


@pytest.mark.parametrize(("kind", "metric"), KIND_METRIC_PAIRS)
def test_chunked_float32_data_matches_the_reference(kind, metric):
    table = generate_table(kind, user_count=20)
    dataset = make_dataset_from_table(table, kind)
    float32_dataset = Dataset.from_matrix(kind, dataset.matrix.astype(np.float32), dataset.users, dataset.items)
    assert_matches_reference(table, metric, make_recommender(float32_dataset, chunk_size=16, components=6))


@pytest.mark.parametrize("single_query", [False, True], ids=["index", "scan"])
@pytest.mark.parametrize(("kind", "metric"), KIND_METRIC_PAIRS)
def test_chunking_does_not_change_results(kind, metric, single_query):
    rng = np.random.default_rng(0)
    table = np.where(rng.random((90, 15)) < 0.45, rng.integers(1, 6, (90, 15)), np.nan)
    table[[0, 40, 89]] = np.nan

    def search(**options):
        recommender = make_table_recommender(table, kind, components=3, **options)
        return [row for user in ("u1", "u2", "u3") for row in recommender.neighbours(user, metric, 90)]

    expected = search()
    actual = search(chunk_size=20, single_query=single_query)
    assert [(row.user, row.shared) for row in actual] == [(row.user, row.shared) for row in expected]
    assert [row.value for row in actual] == pytest.approx([row.value for row in expected], abs=1e-6)
