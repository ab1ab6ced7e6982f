from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tui_recommender import Recommender

PRODUCTS = {f"i{item}": {"title": f"Thing {item % 7}", "kind": f"k{item % 4}"} for item in range(40)}
PRODUCTS["fresh"] = {"title": "Thing 1", "kind": "unsold"}
RULES = [
    {"where": "kind=k1"},
    {"exclude": ["i0", "i1"]},
    {"exclude_pairs": [(f"u{user}", f"i{item}") for user in range(30) for item in range(5)]},
    {"max_per": "kind=1"},
    {"diversity": 0.9},
    {"max_exposure": 0.25},
]


@pytest.fixture(scope="module")
def shop():
    """A recommender on the training rows, and two test rows for each user."""
    rng = np.random.default_rng(0)
    weights = 1 / np.arange(1, 41)
    items = [rng.choice(40, 7, replace=False, p=weights / weights.sum()) for _ in range(60)]
    rows = pd.DataFrame(
        [(f"u{user}", f"i{item}") for user in range(60) for item in items[user]], columns=["user", "item"]
    )
    is_test = rows.index % 7 < 2
    return Recommender(rows[~is_test], labels=PRODUCTS), rows[is_test]


@pytest.mark.parametrize("rules", RULES, ids=lambda rules: next(iter(rules)))
def test_rows_score_the_lists_of_recommend_all_under_the_same_rules(shop, rules):
    recommender, test = shop
    lists = {
        f"{name} copy": recommender.recommend_all(name, k, n=4, **rules).to_pandas()[["user", "item", "rank"]]
        for name, k in (("blend", None), ("popular", None), ("cosine", 7))
    }
    options = {"metric": ["blend", "cosine"], "k": [7, 20], "at": 4}
    leaderboard = recommender.evaluate(test, lists=lists, **options, **rules)
    rows = {row.metric: row for row in leaderboard if row.k != 20}
    for name in ("blend", "popular", "cosine"):
        assert (rows[name].ndcg, rows[name].novelty) == (rows[f"{name} copy"].ndcg, rows[f"{name} copy"].novelty)
    [blend] = [row for row in recommender.evaluate(test, **options) if row.metric == "blend"]
    assert replace(rows["blend-no-rules"], metric="blend", behind=blend.behind) == blend
    assert rows["blend"].novelty != blend.novelty
    assert "lists_without_rules" in [notice.code for notice in leaderboard.notices]


def test_verdict_gives_the_cost_and_only_the_blend_is_repeated(shop):
    recommender, test = shop
    leaderboard = recommender.evaluate(test, where="kind=k3")
    rows = {row.metric: row.ndcg for row in leaderboard.best()}
    assert [name for name in rows if name.endswith("-no-rules")] == ["blend-no-rules"]
    before, after = rows["blend-no-rules"], rows["blend"]
    assert leaderboard.verdict.endswith(f"from {before:.3f} to {after:.3f}, by {1 - after / before:.1%}.")


def test_rule_that_is_off_adds_no_row(shop):
    recommender, test = shop
    assert recommender.evaluate(test, metric="blend", diversity=0) == recommender.evaluate(test, metric="blend")


def test_filter_may_allow_only_catalogue_items(shop):
    recommender, test = shop
    rows = {row.metric: row for row in recommender.evaluate(test, metric="blend", where="kind=unsold")}
    assert rows["popular"].novelty is None
    assert rows["blend"].novelty == pytest.approx(np.log2(60))


def test_cap_holds_for_known_users_and_spares_a_new_one(shop):
    recommender, test = shop
    test = pd.concat([test, pd.DataFrame({"user": ["newbie"], "item": ["i0"]})])
    leaderboard = recommender.evaluate(test, metric="popular", by="activity", at=4, max_exposure=0.25)
    [row] = [row for row in leaderboard.best() if row.metric == "popular"]
    assert leaderboard.get_exposure(row).counts[0] == 15
    assert {row.recall for row in leaderboard.best("new")} == {1}


def test_cap_that_shortens_lists_names_the_method(shop):
    recommender, test = shop
    notices = recommender.evaluate(test, metric="popular", max_exposure=0.1).segment_by("activity").notices
    [notice] = [notice for notice in notices if notice.code == "exposure_shortens_lists"]
    assert notice.startswith("popular: ")


@pytest.mark.parametrize("rules", [{}, *RULES[-3:]], ids=str)
def test_comparison_of_each_user_averages_to_the_leaderboard(shop, rules):
    recommender, test = shop
    comparison = recommender.compare_lists(None, test, at=4, **rules)
    scores = [comparison.get_user_lists(user).lists["blend"].ndcg for user in comparison.users]
    [row] = [row for row in recommender.evaluate(test, metric="blend", at=4, **rules) if row.metric == "blend"]
    assert np.mean(scores) == pytest.approx(row.ndcg)


@pytest.mark.parametrize("options", [{}, {"repeats": True}, {"max_per": "kind=2"}], ids=str)
def test_excluded_pairs_apply_to_a_new_user(shop, options):
    recommender, test = shop
    test = pd.concat([test, pd.DataFrame({"user": ["newbie", "other"], "item": ["i0", "i0"]})])
    pairs = iter([("newbie", "i0")])
    leaderboard = recommender.evaluate(test, metric="blend", by="activity", exclude_pairs=pairs, **options)
    recalls = {row.metric: row.recall for row in leaderboard.best("new")}
    assert (recalls["popular"], recalls["blend"], recalls["blend-no-rules"]) == (0.5, 0.5, 1)


def test_cap_that_one_method_cannot_meet_keeps_the_other_rows(shop):
    recommender, test = shop
    test = test[test["user"].isin(["u0", "u1"])]
    options = {"include": ["i39", "fresh"], "repeats": True, "max_exposure": 0.5}
    leaderboard = recommender.evaluate(test, metric="blend", **options)
    rows = {row.metric: row for row in leaderboard}
    assert rows["popular"].novelty is None
    assert rows["blend"].novelty > 0
    assert any(notice.startswith("popular: ") and "scores 0" in notice for notice in leaderboard.notices)


def test_cap_below_one_list_is_an_error(shop):
    recommender, test = shop
    with pytest.raises(ValueError, match="cannot be met"):
        recommender.evaluate(test, metric="blend", max_exposure=0.001)
