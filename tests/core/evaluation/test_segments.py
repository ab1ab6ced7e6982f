from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest

from tui_recommender import InputError, Recommender

USER_LABELS = {f"u{user}": {"tags": ["x", "y", "x|y"][user % 3]} for user in range(24)}


def make_ratings(users, get_items):
    rows = [(user, f"i{item}", 1 + (item + index) % 5) for index, user in enumerate(users) for item in get_items(index)]
    return pd.DataFrame(rows, columns=["user", "item", "rating"])


USERS = [f"u{user}" for user in range(30)]
TRAIN = make_ratings(USERS, lambda user: range(user % 4, user % 4 + 1 + user // 5))  # 1 to 6 items
TEST = make_ratings([*USERS, "new0", "new1"], lambda user: [0, 1] if user >= 30 else [user % 4 + 1 + user // 5])


def evaluate(test=TEST, **options):
    return Recommender(TRAIN, user_labels=USER_LABELS).evaluate(test, **{"liked": 1, "k": 5, **options})


def test_activity_gives_new_users_and_thirds_and_leaves_the_overall_rows():
    leaderboard = evaluate(by="Activity")
    assert list(leaderboard.segments.items()) == [("new", 2), ("1-2 items", 10), ("3-4 items", 10), ("5-6 items", 10)]
    assert {row.segment for row in leaderboard} == set(leaderboard.segments)
    assert leaderboard.overall == evaluate()
    assert "unknown_test_users" not in [notice.code for notice in leaderboard.notices]


def test_segment_equals_an_evaluation_of_its_users_alone():
    rows = [replace(row, segment=None) for row in evaluate(by="activity") if row.segment == "3-4 items"]
    expected = evaluate(TEST[TEST.user.isin(USERS[10:20])])
    assert [asdict(row) for row in rows] == [pytest.approx(asdict(row)) for row in expected]


def test_new_users_get_the_list_of_an_empty_history_or_their_own():
    leaderboard = evaluate(by="activity", lists={"mine": {"new0": ["i1"]}})
    rows = {row.metric: row for row in leaderboard.best("new")}
    ranking = [row.item for row in Recommender(TRAIN).recommend(None, "popular")]
    assert rows["popular"].mrr == pytest.approx(1 / (1 + min(ranking.index("i0"), ranking.index("i1"))))
    assert rows["blend"].recall == 1
    assert rows["cosine"].recall == 0
    assert rows["mine"].recall == 0.25
    assert np.isfinite([row.rmse for row in rows.values() if row.rmse is not None]).all()


def test_only_new_users_can_be_tested():
    leaderboard = evaluate(TEST[~TEST.user.isin(USERS)], by="activity", metric="popular")
    assert (leaderboard.segments, leaderboard.users) == ({"new": 2}, 2)


def test_user_is_in_the_segment_of_each_tag():
    leaderboard = evaluate(by="tags", metric="popular")
    assert leaderboard.segments == {"x": 16, "y": 16, "(none)": 6}
    assert evaluate(by="activity", metric="popular").segment_by("tags") == leaderboard


def test_unknown_names_list_the_choices():
    with pytest.raises(InputError, match=r"got “age”\. Choose from: “activity”, “tags”"):
        evaluate(by="age")
    with pytest.raises(InputError, match="No segment is called “z”"):
        evaluate(by="tags", metric="popular").best("z")
