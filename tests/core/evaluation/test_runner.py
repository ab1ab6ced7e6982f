"""The leaderboard's scores equal those computed independently from `recommend` and `predict`."""

import numpy as np
import pytest
from sklearn.metrics import ndcg_score

from tests.core.evaluation.leaderboards import evaluate_datasets
from tests.core.factories import (
    KIND_METRIC_PAIRS,
    generate_table,
    get_user_values,
    make_dataset_from_table,
    make_recommender,
)
from tui_recommender.core.evaluation.runner import WorkBudget


def generate_train_and_test(kind):
    table = generate_table(kind, user_count=24, item_count=50, density=0.4)
    test_mask = np.random.default_rng(1).random(table.shape) < 0.25
    test_mask[np.argmax(~np.isnan(table), axis=0), np.arange(50)] = False
    return np.where(test_mask, np.nan, table), np.where(test_mask, table, np.nan)


def compute_expected_measures(lists, test, threshold):
    """Return the approximate nDCG, precision, recall and coverage of one top-10 list per user."""
    ndcg, precision, recall, listed_items = [], [], [], set()
    for user, items in enumerate(lists):
        if relevant := {item for item, value in get_user_values(test, user).items() if value >= threshold}:
            hits = [item in relevant for item in items] + [False] * (10 - len(items))
            gains = hits + [True] * (len(relevant) - sum(hits)) + [False]
            ndcg.append(ndcg_score([gains], [-np.arange(len(gains))], k=10))
            precision.append(sum(hits) / 10)
            recall.append(sum(hits) / len(relevant))
            listed_items.update(items)
    return pytest.approx((np.mean(ndcg), np.mean(precision), np.mean(recall), len(listed_items) / test.shape[1]))


@pytest.mark.parametrize(("kind", "metric"), KIND_METRIC_PAIRS)
def test_scores_match_recommend_and_predict(kind, metric):
    train, test = generate_train_and_test(kind)
    model = make_recommender(make_dataset_from_table(train, kind))
    rows_by_key, _ = evaluate_datasets(model.dataset, make_dataset_from_table(test, kind), metric, k=(3, 50))
    rows = [rows_by_key[metric, k] for k in ([None] if metric == "regression" else [3, 50])]
    assert len(rows_by_key) == len(rows) + 1
    threshold = np.nanmean(train) if kind == "ratings" else 0
    for row in rows:
        lists = [[entry.item for entry in model.recommend(user, metric, row.k)] for user in model.dataset.users.ids]
        assert (row.ndcg, row.precision, row.recall, row.coverage) == compute_expected_measures(lists, test, threshold)
    expected_errors = None, None
    if kind == "ratings":
        cells = np.argwhere(~np.isnan(test))
        errors = np.array([model.predict(f"u{u}", f"i{i}", metric, 3) - test[u, i] for u, i in cells])
        expected_errors = pytest.approx((np.sqrt(np.mean(errors**2)), np.mean(np.abs(errors))))
    assert (rows[0].rmse, rows[0].mae) == expected_errors


def test_baseline_lists_the_most_popular_unseen_items():
    train, test = generate_train_and_test("ratings")
    rows_by_key, _ = evaluate_datasets(make_dataset_from_table(train), make_dataset_from_table(test), "cosine", liked=4)
    row = rows_by_key["popular", None]
    by_popularity = np.argsort(np.isnan(train).sum(axis=0), kind="stable")
    lists = [[f"i{item}" for item in by_popularity if np.isnan(ratings[item])][:10] for ratings in train]
    assert row.rmse is None
    assert (row.ndcg, row.precision, row.recall, row.coverage) == compute_expected_measures(lists, test, 4)


def test_sample_estimate_is_within_its_margin_of_error():
    dataset = make_dataset_from_table(generate_table("ratings", user_count=300))
    population = evaluate_datasets(dataset, metric="cosine")[0]["cosine", 5]
    rows_by_key, leaderboard = evaluate_datasets(dataset, metric="cosine", sample=100)
    sample = rows_by_key["cosine", 5]
    assert (leaderboard.notices[0].code, leaderboard.notices[0].parameters["sample_size"]) == ("users_sampled", 100)
    assert population.ndcg_margin < sample.ndcg_margin < 0.1
    assert 0 < abs(sample.ndcg - population.ndcg) < sample.ndcg_margin
    assert 0 < abs(sample.rmse - population.rmse) < sample.rmse_margin < 0.2


def test_sample_size_decreases_continuously_with_the_work_per_user():
    budget = WorkBudget(total_work=1e6, min_users=50)
    sizes = [len(budget.sample_users(np.arange(1000), work, 0)) for work in (10, 1000, 1010, 2000, 1e9)]
    assert sizes == [1000, 1000, 990, 500, 50]
