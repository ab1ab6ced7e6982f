"""Compares each split with a reference implementation on a frame of rows."""

import math
from collections import Counter
from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.core.factories import make_recommender
from tui_recommender import InputError, Recommender
from tui_recommender.core.evaluation import holdout_masks
from tui_recommender.core.evaluation.holdout import RelevanceRule
from tui_recommender.core.evaluation.splits import Split

DAY = 86_400
START = 1_600_000_000
SPLITS = ["date", "latest", "last", "random"]


def generate_log(kind, user_count=40, row_count=900, seed=0):
    """Return rows with distinct timestamps, with repeats and, for counts, returns."""
    rng = np.random.default_rng(seed)
    user = rng.integers(user_count, size=row_count)
    item = (user % 4 * 12 + rng.geometric(0.08, row_count)) % 60
    values = {"rating": rng.integers(1, 6, row_count)}
    if kind == "counts":
        values = {"quantity": rng.choice([1, 1, 1, 2, 5, -1], row_count)}
    return pl.DataFrame({"user": user, "item": item, **values, "timestamp": START + 3600 * rng.permutation(row_count)})


def build_test_mask(frame, split):
    time, value = pl.col("timestamp"), pl.col(frame.columns[2])
    if split == "date":
        return time >= frame["timestamp"].sort()[len(frame) * 9 // 10]
    if split == "latest":
        return time.rank(descending=True).over("user") <= (pl.len().over("user") / 5).round()
    if split == "last":
        return time >= time.filter(value > 0).max().over("user")
    rows = Recommender(frame).dataset.interactions  # the random draw has no independent reference
    test_mask = holdout_masks.select_random_items(rows, 0)
    pairs = [
        f"{rows.users.ids[u]} {rows.items.ids[i]}"
        for u, i in zip(rows.expand_user_indices()[test_mask], rows.item[test_mask], strict=True)
    ]
    return pl.format("{} {}", "user", "item").is_in(pairs)


def merge_rows(frame):
    """Return {user: {item: value}} with the latest rating, or the sum of the counts if it is positive."""
    values = {}
    for user, item, value, _ in frame.sort("timestamp").rows():
        user_values = values.setdefault(str(user), {})
        user_values[str(item)] = value if "rating" in frame else user_values.get(str(item), 0) + value
    return {
        user: {item: value for item, value in user_values.items() if value > 0} for user, user_values in values.items()
    }


@pytest.mark.parametrize(("kind", "repeats"), [("ratings", False), ("counts", False), ("counts", True)])
@pytest.mark.parametrize("split", SPLITS)
def test_leaderboard_scores_the_lists_of_recommend(split, kind, repeats):
    frame = generate_log(kind)
    is_test = build_test_mask(frame, split)
    train, test = merge_rows(frame.filter(~is_test)), merge_rows(frame.filter(is_test))
    threshold = 0
    if kind == "ratings" and split != "last":
        threshold = np.mean([value for user_values in train.values() for value in user_values.values()])
    model = Recommender(frame.filter(~is_test))
    leaderboard = Recommender(frame).evaluate(split=split, k=7, repeats=repeats)
    assert leaderboard.split == split
    assert "trending" in [row.metric for row in leaderboard]
    for row in leaderboard:
        gains, precisions, recalls = [], [], []
        for user, test_values in test.items():
            relevant = {
                item
                for item, value in test_values.items()
                if value >= threshold and (repeats or item not in train[user])
            }
            if relevant:
                recommendations = model.recommend(user, row.metric, row.k, repeats=repeats, split=split, predict=False)
                hits = [entry.rank for entry in recommendations if entry.item in relevant]
                ideal = sum(1 / math.log2(rank + 2) for rank in range(min(len(relevant), 10)))
                gains.append(sum(1 / math.log2(rank + 1) for rank in hits) / ideal)
                precisions.append(len(hits) / 10)
                recalls.append(len(hits) / len(relevant))
        assert leaderboard.users == len(gains)
        assert (row.ndcg, row.precision, row.recall) == pytest.approx([*map(np.mean, (gains, precisions, recalls))])


@pytest.mark.parametrize("kind", ["ratings", "counts"])
@pytest.mark.parametrize("split", SPLITS)
@settings(derandomize=True, max_examples=3, deadline=None, database=None)
@given(seed=st.integers(0, 1000))
def test_changing_held_out_rows_changes_no_recommendation(split, kind, seed):
    frame = generate_log(kind, user_count=12, row_count=250, seed=seed)
    is_test, value = build_test_mask(frame, split), frame.columns[2]
    rng = np.random.default_rng(seed)
    changes = {value: pl.col(value).sign() * pl.Series(rng.integers(1, 6, len(frame)))}
    if split != "random":  # there, the items decide what is held out
        changes["item"] = pl.Series(rng.integers(80, size=len(frame)))
    changed = frame.with_columns(
        pl.when(is_test).then(new).otherwise(name).alias(name) for name, new in changes.items()
    )
    assert not changed.equals(frame)
    first, second = (
        make_recommender(Split(split).apply(Recommender(source).dataset, RelevanceRule()).train)
        for source in (frame, changed)
    )
    for name in first.recommenders():
        for user in list(first.dataset.users.ids)[:3]:
            assert first.recommend(user, name) == second.recommend(user, name)


def test_random_split_holds_out_a_fifth_of_each_users_items_with_all_their_rows():
    frame = generate_log("counts").filter(pl.col("quantity") > 0)
    dataset = Recommender(frame).dataset
    holdout = Split("random").apply(dataset, RelevanceRule(repeats=True))
    np.testing.assert_array_equal(np.diff(holdout.test_matrix.indptr), np.round(dataset.activity / 5))
    assert holdout.train.matrix.nnz + holdout.test_matrix.nnz == dataset.matrix.nnz


def test_boundary_ties_depend_on_the_seed_and_not_on_id_or_row_order():
    rows = [(user, item, START + DAY * (item >= 5)) for user in range(200) for item in range(10)]
    frame = pl.DataFrame(rows, ["user", "item", "timestamp"], orient="row")

    def list_test_items(source, seed):
        return (
            Split("latest", seed=seed).apply(Recommender(source).dataset, RelevanceRule()).test_matrix.indices.tolist()
        )

    test_counts = Counter(list_test_items(frame, 0))
    assert sorted(test_counts) == [5, 6, 7, 8, 9]
    assert min(test_counts.values()) > 60
    assert list_test_items(frame, 0) == list_test_items(frame.reverse(), 0) != list_test_items(frame, 1)


def test_auto_splits_by_date_only_if_enough_users_span_the_cut():
    assert Recommender(generate_log("counts")).evaluate(metric="popular").split == "latest"
    assert (
        Recommender(generate_log("counts", user_count=400, row_count=9000)).evaluate(metric="popular").split == "date"
    )
    assert Recommender(generate_log("counts"), time_column="none").evaluate(metric="popular").split == "random"


def test_sequence_numbers_are_not_treated_as_dates():
    frame = generate_log("counts", user_count=400, row_count=9000).with_columns(
        pl.col("timestamp").rank().over("user").cast(int)
    )
    model = Recommender(frame)
    leaderboard = model.evaluate(metric="popular")
    assert (leaderboard.split, [row.metric for row in leaderboard]) == ("latest", ["popular"])
    with pytest.raises(InputError, match="only number"):
        model.evaluate(split="date")
    with pytest.raises(InputError, match="needs dates"):
        model.recommend(metric="trending")


def test_cut_is_a_date_or_timestamp_within_the_range_of_the_data():
    model = Recommender(generate_log("ratings"))
    cut_time = datetime(2020, 10, 10, tzinfo=UTC)
    leaderboards = [
        model.evaluate(cut=cut, metric="popular")
        for cut in ("2020-10-10", cut_time, cut_time.date(), cut_time.timestamp())
    ]
    assert leaderboards[0] == leaderboards[1] == leaderboards[2] == leaderboards[3]
    assert "everything from 2020-10-10 on" in leaderboards[0].verdict
    for invalid_cut in ("2019-01-01", "2030-01-01"):
        with pytest.raises(InputError, match="runs from 2020-09-13"):
            model.evaluate(cut=invalid_cut)


def test_undated_rows_are_excluded_up_to_a_maximum_share():
    def make_model_with_undated_rows(step):
        is_undated = pl.int_range(pl.len()) % step == 0
        return Recommender(generate_log("counts").with_columns(timestamp=pl.when(~is_undated).then("timestamp")))

    assert "Excluded 9 rows without a time." in make_model_with_undated_rows(100).evaluate(metric="popular").notices
    with pytest.raises(InputError, match="25% of the rows have no readable time"):
        make_model_with_undated_rows(4).evaluate()
    assert make_model_with_undated_rows(4).evaluate(split="random", metric="popular").split == "random"


def test_trending_ranks_recent_items_first():
    rows = [(f"a{n}", "old", START + n) for n in range(30)] + [(f"b{n}", "new", START + 300 * DAY) for n in range(3)]
    model = Recommender(pl.DataFrame(rows, ["user", "item", "timestamp"], orient="row"))
    assert [row.item for row in model.recommend(metric="popular")] == ["old", "new"]
    assert [row.item for row in model.recommend(metric="trending")] == ["new", "old"]
