import numpy as np

from tests.core import reference
from tests.core.factories import generate_table, make_table_recommender


def test_biases_solve_their_ridge_regression():
    table = generate_table("ratings")
    biases = make_table_recommender(table).fit_context.biases
    mean, user_biases, item_biases = reference.fit_biases(table, biases.config.user_damping, biases.config.item_damping)
    np.testing.assert_allclose(reference.predict_baseline(biases), mean + user_biases[:, None] + item_biases, atol=1e-3)
