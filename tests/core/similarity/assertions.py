"""Compares a metric's values for all pairs with those of another library."""

import numpy as np

from tests.core.factories import find_neighbours


def compute_pairwise_values(recommender, metric):
    """Return the (users, users) values, with NaN where the column's user is not a neighbour of the row's."""
    users = recommender.dataset.users
    values = np.full((len(users), len(users)), np.nan)
    for user, user_id in enumerate(users.ids):
        for row in find_neighbours(recommender, user_id, metric):
            values[user, users.find(row.user)] = row.value
    return values


def assert_close_where_defined(actual, expected):
    is_defined = ~np.isnan(actual)
    assert is_defined.mean() > 0.5
    np.testing.assert_allclose(actual[is_defined], expected[is_defined], atol=1e-7)
