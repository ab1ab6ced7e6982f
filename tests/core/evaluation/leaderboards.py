"""Runs an evaluation on datasets that a test has built."""

from tests.core.factories import make_loaded_data, make_recommender


def evaluate_datasets(train, test=None, metric=None, k=5, **options):
    """Return the rows by (metric, k), and the leaderboard. A small `chunk_size` forces several batches."""
    test_data = None if test is None else make_loaded_data(test)
    leaderboard = make_recommender(train, chunk_size=1000).evaluate(test_data, metric=metric, k=k, **options)
    return {(row.metric, row.k): row for row in leaderboard}, leaderboard
