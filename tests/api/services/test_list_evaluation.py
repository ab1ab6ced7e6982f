import math

import numpy as np
import pandas as pd
import pytest

from tests.api.shop_data import PRODUCTS, make_purchases
from tui_recommender import InputError, Recommender
from tui_recommender.core.evaluation.runner import WorkBudget

TRAIN = {"ann": ["a"], "bob": ["a", "b"], "cy": ["a", "b", "c"], "di": ["a", "d", "e", "f"]}
TEST = {"ann": ["b", "d", "e", "f"], "bob": ["c"], "cy": ["d"], "newbie": ["a"]}
LISTS = {"ann": ["c", "b", "d", "e"], "bob": ["c", "unknown"], "di": ["b"]}


def to_frame(items_by_user):
    return pd.DataFrame(
        [(user, item) for user, items in items_by_user.items() for item in items], columns=["user", "item"]
    )


def evaluate_lists(lists=LISTS, test=TEST, labels=None, **options):
    recommender = Recommender(to_frame(TRAIN), **({"labels": labels} if labels else {}))
    return recommender.evaluate(to_frame(test), lists={"mine": to_frame(lists)}, **{"lists_only": True, **options})


def index_notices(leaderboard):
    return {notice.code: notice for notice in leaderboard.notices}


def test_measures_have_the_values_of_their_definitions():
    [row] = evaluate_lists(at=3)
    discounts = [1, 1 / math.log2(3), 1 / 2]
    assert (row.metric, row.users, row.at, row.segment, row.rmse) == ("mine", 3, 3, None, None)
    assert row.ndcg == pytest.approx((sum(discounts[1:]) / sum(discounts) + 1 + 0) / 3)
    assert row.precision == pytest.approx((2 / 3 + 1 / 3 + 0) / 3)
    assert row.recall == pytest.approx((2 / 4 + 1 + 0) / 3)
    assert row.map == pytest.approx(((1 / 2 + 2 / 3) / 4 + 1 + 0) / 3)  # divided by all 4 relevant items
    assert row.mrr == pytest.approx((1 / 2 + 1 + 0) / 3)
    assert row.novelty == pytest.approx(((2 + 1 + 2) / 3 + (2 + 2) / 2) / 2)  # cy has no list, and di is not tested
    assert row.coverage == 3 / 6


def test_cutoff_far_above_the_item_count_changes_only_precision():
    rows = evaluate_lists(at=10**12, lists_only=False)
    expected = evaluate_lists(at=10, lists_only=False)
    assert [(row.metric, row.ndcg, row.map) for row in rows] == [(row.metric, row.ndcg, row.map) for row in expected]


def test_notices_count_missing_lists_short_lists_and_unknown_items():
    notices = index_notices(evaluate_lists())
    assert notices["lists_missing"] == "mine has no list for 1 of 3 test users, who scores 0."
    assert notices["lists_short"].parameters["length"] == 4
    assert notices["lists_unknown_items"].startswith("In 1 of 6 scored rows of mine, the item is unknown")
    assert not notices.keys() & {"lists_leak", "lists_repeats"}


def test_lists_of_unknown_users_score_zero_and_show_an_id():
    leaderboard = evaluate_lists({"0": ["a"]})
    assert (leaderboard[0].ndcg, leaderboard[0].novelty, leaderboard[0].coverage) == (0, None, 0)
    assert "like “0”, the data's like “ann”" in index_notices(leaderboard)["lists_missing"]


def test_item_that_the_user_had_keeps_its_rank_and_hits_only_with_repeats():
    arguments = {"bob": ["a", "c"]}, {"bob": ["a", "c"]}
    leaderboard = evaluate_lists(*arguments)
    assert (leaderboard[0].mrr, index_notices(leaderboard)["lists_repeats"].parameters["row_count"]) == (0.5, 1)
    leaderboard = evaluate_lists(*arguments, repeats=True)
    assert leaderboard[0].mrr == 1
    assert "lists_repeats" not in index_notices(leaderboard)


def test_duplicate_is_one_hit():
    assert evaluate_lists({"bob": ["c", "c"]}, {"bob": ["c"]})[0].recall == 1


@pytest.mark.parametrize(("labels", "is_leak"), [(None, True), ({"a": "A", "fresh": "Fresh"}, False)])
def test_test_only_item_is_a_hit_and_suggests_a_leak_unless_in_the_catalogue(labels, is_leak):
    leaderboard = evaluate_lists({"bob": ["fresh"]}, {"bob": ["fresh"]}, labels)
    assert (leaderboard[0].ndcg, leaderboard[0].coverage) == (1, 0)
    assert ("lists_leak" in index_notices(leaderboard)) == is_leak


def test_item_that_training_saw_returned_is_no_leak():
    recommender = Recommender(make_purchases(("b1", "vase", 1), ("b1", "vase", -1)))
    test = pd.DataFrame({"user": ["Ilka"], "item": ["vase"], "quantity": [1]})
    leaderboard = recommender.evaluate(test, lists={"mine": {"Ilka": ["vase"]}}, lists_only=True)
    assert leaderboard[0].ndcg == 1
    assert "lists_leak" not in index_notices(leaderboard)


def test_lists_of_a_built_in_method_get_its_row():
    recommender = Recommender(make_purchases(), labels=PRODUCTS)
    test = to_frame({"Ilka": ["pot"], "a0": ["saw"], "b1": ["jam", "pot"]})
    lists = recommender.recommend_all(n=2).to_pandas()[["user", "item", "rank"]]
    rows = {row.metric: row for row in recommender.evaluate(test, metric="blend", lists={"copy": lists}, at=2)}
    for name in ("ndcg", "ndcg_margin", "precision", "recall", "map", "mrr", "novelty", "coverage", "behind"):
        assert getattr(rows["copy"], name) == getattr(rows["blend"], name)
    assert rows["copy"].ndcg > 0


def test_users_are_sampled_only_for_personal_methods_or_on_request(monkeypatch):
    monkeypatch.setattr(WorkBudget.__init__, "__defaults__", (1, 10, 10, math.inf))
    rng = np.random.default_rng(0)
    histories = {f"u{user}": rng.choice(30, 6, replace=False) for user in range(40)}
    recommender = Recommender(to_frame(histories))
    lists = {"mine": {"u0": ["1"]}}
    assert recommender.evaluate(lists=lists, lists_only=True).users == 40
    assert recommender.evaluate(lists=lists, metric="popular").users == 40
    assert recommender.evaluate(lists=lists, lists_only=True, sample=5).users == 5
    leaderboard = recommender.evaluate(lists=lists, metric="cosine")
    assert {row.users for row in leaderboard} == {10}
    assert "lists_only" in index_notices(leaderboard)["users_sampled"]


def test_exposure_counts_the_lists_of_each_training_item():
    leaderboard = evaluate_lists(at=3)
    exposure = leaderboard.get_exposure(leaderboard[0])
    assert exposure.counts.tolist() == [2, 1, 1]
    assert (exposure.item_count, exposure.list_count, exposure.top_title) == (6, 2, "c")
    assert leaderboard.list_names == ["mine"]


@pytest.mark.parametrize("options", [{"metric": "blend"}, {"k": 5}, {"diversity": 0.5}])
def test_lists_only_rejects_the_options_of_built_in_methods(options):
    with pytest.raises(InputError, match=next(iter(options))):
        evaluate_lists(**options)
