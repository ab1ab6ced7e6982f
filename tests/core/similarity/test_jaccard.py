import numpy as np
from scipy.spatial.distance import cdist

from tests.core.factories import generate_table, make_table_recommender
from tests.core.similarity.assertions import assert_close_where_defined, compute_pairwise_values


def test_jaccard_matches_scipy():
    table = generate_table("ratings")
    is_stored = ~np.isnan(table)
    actual = compute_pairwise_values(make_table_recommender(table), "jaccard")
    assert_close_where_defined(actual, 1 - cdist(is_stored, is_stored, "jaccard"))
