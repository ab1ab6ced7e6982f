import pytest

from tests.core.factories import (
    generate_table,
    make_dataset,
    make_dataset_from_table,
    make_loaded_data,
    make_post_dataset,
    make_recommender,
)
from tui_recommender import InputError
from tui_recommender.core import progress
from tui_recommender.core.similarity.registry import list_metrics

RATINGS = make_dataset_from_table(generate_table("ratings"))
ONE_USER = make_dataset_from_table([[1, 2]])


def test_leaderboard_has_every_recommender_and_depends_on_the_seed():
    model = make_recommender(RATINGS)
    rows = model.evaluate()
    assert [row.ndcg for row in rows] == sorted((row.ndcg for row in rows), reverse=True)
    assert {50, 200} <= {row.k for row in rows}
    assert sorted(row.metric for row in rows.best()) == sorted(model.recommenders())
    assert {"popular", *list_metrics("ratings")} <= set(model.recommenders())
    assert rows.split == "random"
    assert rows == model.evaluate() != model.evaluate(seed=1)


def test_incremental_evaluation_adds_one_recommender_at_a_time():
    model = make_recommender(make_dataset_from_table(generate_table("counts"), "counts"))
    leaderboards = list(model.evaluate_incrementally())
    assert [len(rows.best()) for rows in leaderboards] == list(range(1, len(model.recommenders()) + 1))
    assert leaderboards[-1] == model.evaluate()


def test_evaluation_can_be_cancelled():
    leaderboards = make_recommender(RATINGS).evaluate_incrementally()
    monitor = progress.ProgressMonitor()
    with progress.attach_monitor(monitor), pytest.raises(progress.CancelledError):
        for _ in leaderboards:
            monitor.cancelled = True


@pytest.mark.parametrize(
    ("dataset", "options", "expected_message"),
    [
        (make_post_dataset([("a", "tea"), ("a", "jam"), ("b", "tea")]), {}, "Too few users have two posts"),
        (make_post_dataset([("a", "tea")]), {"liked": 3}, "Omit `liked=`"),
        (make_dataset_from_table([[1, 2], [3, 4]]), {}, "`test=`"),
        (RATINGS, {"liked": 6}, "Lower `liked=`"),
        (RATINGS, {"split": "latest"}, "needs a time"),
        (RATINGS, {"cut": "2020-01-01"}, "needs a time"),
        (RATINGS, {"cut": "last week"}, "must be a date"),
        (RATINGS, {"split": "last", "cut": "2020-01-01"}, "`cut=` requires `split='date'`"),
        (RATINGS, {"split": "newest"}, "auto or date"),
        (ONE_USER, {"test": make_loaded_data(make_dataset({"Pia": {"i0": 1}}))}, "missing from the training data"),
        (ONE_USER, {"test": make_loaded_data(ONE_USER)}, "already had"),
    ],
)
def test_impossible_evaluation_is_rejected(dataset, options, expected_message):
    with pytest.raises(InputError, match=expected_message):
        make_recommender(dataset).evaluate(**options)
