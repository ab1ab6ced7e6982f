import numpy as np
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics.pairwise import cosine_similarity

from tests.core.factories import generate_table, make_table_recommender
from tests.core.similarity.assertions import assert_close_where_defined, compute_pairwise_values


def test_weighted_cosine_matches_scikit_learn():
    table = generate_table("counts")
    expected = cosine_similarity(TfidfTransformer().fit_transform(np.log1p(np.nan_to_num(table))))
    assert_close_where_defined(compute_pairwise_values(make_table_recommender(table, "counts"), "cosine"), expected)
