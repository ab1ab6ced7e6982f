import numpy as np
from sklearn.linear_model import Ridge

from tests.core.factories import generate_table, make_table_recommender
from tests.core.similarity.assertions import assert_close_where_defined, compute_pairwise_values
from tui_recommender.core.similarity.factory import get_similarity


def test_coefficients_match_scikit_learn():
    table = generate_table("ratings")
    recommender = make_table_recommender(table)
    binary = 1.0 * ~np.isnan(table)
    ridge = get_similarity(recommender.fit_context, "regression").ridge
    expected = Ridge(ridge, fit_intercept=False).fit(binary[1:].T, binary[0]).coef_
    assert_close_where_defined(compute_pairwise_values(recommender, "regression")[0, 1:], expected)
