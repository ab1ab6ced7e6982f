import tracemalloc

import numpy as np
import pytest

from tests.core import reference
from tests.core.factories import (
    find_weighted_neighbours,
    generate_table,
    load_bands,
    make_dataset,
    make_dataset_from_table,
    make_recommender,
    predict,
    recommend,
)
from tests.core.recommenders.datasets import generate_dataset
from tui_recommender.core.fit_context import FitContext
from tui_recommender.core.recommenders.blend.algorithm import Blend
from tui_recommender.core.similarity.registry import list_metrics


@pytest.mark.parametrize(("users", "k"), [(30, 1), (30, 3), (30, 50), (700, 4)])
@pytest.mark.parametrize("metric", list_metrics("ratings"))
def test_prediction_is_the_baseline_plus_the_nearest_raters_residuals(metric, users, k):
    table = generate_table("ratings", users, density=0.4)
    table[3:, :4] = np.where(np.arange(3, users)[:, None] % 40 == 0, table[3:, :4], np.nan)  # a few rare items
    recommender = make_recommender(make_dataset_from_table(table), chunk_size=100, components=5)
    pairs, ranked_weights, rule = find_weighted_neighbours(recommender, 2, metric)
    weights = dict(zip(pairs.user, ranked_weights, strict=True))
    tiers = pairs.thin * pairs.shared
    rank_keys = dict(zip(pairs.user, zip(tiers, pairs.value, strict=True), strict=True))
    baseline = reference.predict_baseline(recommender.fit_context.biases)
    listed_predictions = {row.item: row.predicted for row in recommend(recommender, "u2", metric, k)}
    assert listed_predictions
    for item in range(table.shape[1]):
        raters = [user for user, weight in weights.items() if weight > 0 and not np.isnan(table[user, item])]
        if len(raters) > k and metric != "regression":
            raters = raters[:k] + [user for user in raters[k:] if rank_keys[user] == rank_keys[raters[k - 1]]]
        residual_sum = sum(weights[user] * (table[user, item] - baseline[user, item]) for user in raters)
        expected = np.clip(baseline[2, item] + residual_sum / (sum(map(weights.get, raters)) + rule.damping), 0.5, 5)
        assert listed_predictions.get(f"i{item}", expected) == pytest.approx(expected)
        if item % 5 == 0:
            assert predict(recommender, "u2", f"i{item}", metric, k) == pytest.approx(expected)


def test_with_one_voter_the_predictions_follow_that_voters_ratings():
    blues, phoenix, stoopid = recommend(make_recommender(load_bands()), "Hailey", k=1)
    assert min(blues.predicted, phoenix.predicted) > stoopid.predicted


def test_prediction_without_neighbours_is_the_baseline():
    recommender = make_recommender(make_dataset({"Ilka": {"Fern": 4}, "Oren": {"Fern": 2}, "Pia": {"Moss": 5}}))
    assert predict(recommender, "Ilka", "Moss") == pytest.approx(
        reference.predict_baseline(recommender.fit_context.biases)[0, 1]
    )


def test_prediction_is_clipped_to_the_scale():
    low_ratings = {f"u{n}": dict.fromkeys("abcdefgh", 1) | {"Reed": 5} for n in range(30)}
    assert predict(make_recommender(make_dataset(low_ratings)), dict.fromkeys("abcdefgh", 5), "Reed", "cosine") == 5


def test_predictions_are_independent_of_the_chunk_size():
    dataset = generate_dataset(0, "ratings", "dates")
    query = np.arange(200) % len(dataset.users)
    item = np.arange(200) * 7 % len(dataset.items)
    histories = dataset.get_histories(np.arange(len(dataset.users)))
    chunked = Blend().fit_rating_predictor(FitContext(dataset, chunk_size=30))
    unchunked = Blend().fit_rating_predictor(FitContext(dataset))
    np.testing.assert_allclose(chunked.predict(histories, query, item), unchunked.predict(histories, query, item))


def test_large_batch_allocates_no_batch_by_users_array():
    dataset = generate_dataset(0, "ratings", None, users=2000)
    predictor = Blend().fit_rating_predictor(FitContext(dataset, chunk_size=100_000))
    users = np.arange(1000)
    predictor.predict(dataset.get_history(0), users[:1], users[:1])  # builds the indexes
    tracemalloc.start()
    predictor.predict(dataset.get_histories(users), users, users % len(dataset.items))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8 * len(users) * len(dataset.users)
