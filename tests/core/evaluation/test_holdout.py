import pytest

from tests.core.evaluation.leaderboards import evaluate_datasets
from tests.core.factories import make_dataset

RATINGS = make_dataset({"Ilka": {"Fern": 3}, "Oren": {"Fern": 3, "Moss": 3}})


def test_test_data_does_not_change_the_training_data():
    train = make_dataset({"Ilka": {"x": 1, "y": 1}} | {f"u{n}": dict.fromkeys("xyz", 1) for n in range(3)}, "counts")
    test = make_dataset({"Ilka": {"y": 1, "unknown": 1}}, "counts")
    rows_by_key, leaderboard = evaluate_datasets(train, test, "cosine")
    notice = leaderboard.notices[0]
    assert rows_by_key["cosine", 5].ndcg == 0
    assert (notice.code, notice.parameters) == ("repeated_test_items", {"item_count": 1})
    assert evaluate_datasets(train, test, "cosine", repeats=True)[0]["cosine", 5].recall == 0.5


def test_unknown_user_is_excluded_and_unknown_item_is_a_miss():
    test = make_dataset({"Ilka": {"Moss": 3, "New": 5}, "Unknown": {"Fern": 4}})
    rows_by_key, leaderboard = evaluate_datasets(RATINGS, test, "manhattan")
    notice = leaderboard.notices[0]
    assert (rows_by_key["manhattan", 5].recall, rows_by_key["manhattan", 5].mae) == pytest.approx((0.5, 1))
    assert rows_by_key["popular", None].recall == 0.5
    assert (notice.code, notice.parameters) == ("unknown_test_users", {"user_count": 1})


def test_test_data_without_ratings_has_no_rating_error():
    row = evaluate_datasets(RATINGS, make_dataset({"Ilka": {"Moss": 1}}, "counts"), "cosine")[0]["cosine", 5]
    assert (row.ndcg, row.rmse, row.mae) == (1, None, None)
