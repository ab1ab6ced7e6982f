import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import nan_euclidean_distances

from tests.core.factories import (
    find_neighbours,
    generate_table,
    load_bands,
    make_recommender,
    make_table_recommender,
    recommend,
)
from tests.core.similarity.assertions import assert_close_where_defined, compute_pairwise_values


@pytest.mark.parametrize("classic", [False, True])
def test_bands_neighbours_match_the_textbook(classic):
    neighbours = find_neighbours(make_recommender(load_bands(), classic=classic), "Hailey")
    assert [(row.user, row.value) for row in neighbours] == [
        ("Chan", 4.0),
        ("Sam", 4.0),
        ("Veronica", 4.0),
        ("Dan", 4.5),
        ("Angelica", 5.0),
        ("Bill", 5.5),
        ("Jordyn", 7.5),
    ]


def test_bands_recommendations_from_one_neighbour_match_the_textbook():
    rows = recommend(make_recommender(load_bands()), "Hailey", k=1)
    assert [row.item for row in rows] == ["Blues Traveler", "Phoenix", "Slightly Stoopid"]
    assert {voter.user for row in rows for voter in row.voters} == {"Chan"}


@pytest.mark.parametrize(("metric", "scipy_metric"), [("manhattan", "cityblock"), ("euclidean", "euclidean")])
def test_count_distances_match_scipy(metric, scipy_metric):
    table = generate_table("counts")
    dense = np.nan_to_num(table)
    actual = compute_pairwise_values(make_table_recommender(table, "counts", weighting="raw"), metric)
    assert_close_where_defined(actual, cdist(dense, dense, scipy_metric))


def test_rms_difference_matches_scikit_learn():
    table = generate_table("ratings")
    actual = compute_pairwise_values(make_table_recommender(table), "euclidean")
    assert_close_where_defined(actual, nan_euclidean_distances(table) / np.sqrt(40))


@pytest.mark.parametrize("metric", ["manhattan", "euclidean"])
def test_large_counts_cause_no_cancellation(metric):
    recommender = make_table_recommender([[5e6, 1], [5e6, 2], [1, 9]], "counts", classic=True)
    assert [(row.user, row.value) for row in recommender.neighbours("u0", metric, 1)] == [("u1", pytest.approx(1))]
