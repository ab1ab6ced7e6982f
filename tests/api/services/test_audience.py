"""An audience has the scores and reasons of `recommend`, in the order of score × forecast activity."""

import polars as pl
import pytest

from tests.core.batch.factories import make_shop_recommender
from tests.core.recommenders.test_activity import generate_lapsing_orders
from tui_recommender import InputError, Recommender


@pytest.mark.parametrize("metric", [None, "cosine"])
@pytest.mark.parametrize("repeats", [False, True])
def test_audience_has_the_scores_of_recommend_and_the_highest_priorities(metric, repeats):
    recommender = make_shop_recommender()
    rows_by_user = {}
    for user in recommender.dataset.users.ids:
        for row in recommender.recommend(user, metric, item="sku-4", repeats=repeats):
            rows_by_user[user] = row
    audience = recommender.audience("sku-4", metric, n=1000, repeats=repeats)
    assert {row.user for row in audience} == {user for user, row in rows_by_user.items() if row.score > 0}
    assert recommender.audience("sku-4", metric, n=5, repeats=repeats) == audience[:5]
    priorities = [row.priority for row in audience]
    assert priorities == sorted(priorities, reverse=True)
    for row in audience:
        assert row.score == pytest.approx(rows_by_user[row.user].score, abs=1e-6)
        assert row.totals == pytest.approx(rows_by_user[row.user].totals, abs=1e-6)
        assert sum(reason.part for reason in row.because) == pytest.approx(row.score)
        assert sum(row.totals.values()) == pytest.approx(row.score)
        assert (row.activity is None) == (metric == "cosine")
        assert row.priority == pytest.approx(row.score * (row.activity or 1))


def test_audience_is_ranked_by_taste_not_history_length():
    users = {f"fan{n}": {"tea": 1, "pot": 1} for n in range(20)}
    users |= {f"busy{n}": {f"tool{tool}": 1 for tool in range(30)} for n in range(20)}
    users["Ilka"] = {"tea": 1}
    assert Recommender(users, kind="counts").audience("pot")[0].user == "Ilka"


def test_lapsed_users_rank_below_current_users():
    audience = Recommender(generate_lapsing_orders()).audience("sku-4", n=1000)
    assert all(row.user.startswith("current") for row in audience[:10])
    assert any(row.user.startswith("lapsed") for row in audience)


def test_filter_does_not_change_a_row():
    recommender = Recommender(generate_lapsing_orders())
    audience = recommender.audience("sku-4", n=20)
    assert recommender.audience("sku-4", include=[row.user for row in audience[1::2]]) == audience[1::2]


def test_catalogue_only_item_has_an_audience_with_the_same_forecast():
    orders = generate_lapsing_orders()
    items = [f"sku-{item}" for item in range(61)]
    catalogue = pl.DataFrame({"item": items, "title": items, "tags": [f"tag{item % 3}" for item in range(61)]})
    recommender = Recommender(orders, labels=catalogue)
    audience = recommender.audience("sku-60")
    activities = {row.user: row.activity for row in Recommender(orders).audience("sku-4", n=1000)}
    assert len(audience) == 10
    for row in audience:
        assert row.user.startswith("current")
        assert int(row.user.split("-")[1]) % 3 == 0
        assert row.totals["content"] > 0
    assert any(row.activity == activities.get(row.user) for row in audience)


def test_small_dataset_is_ranked_by_score():
    audience = Recommender("bands").audience("Phoenix")
    assert len(audience) > 0
    assert [(row.activity, row.priority) for row in audience] == [(None, row.score) for row in audience]


def test_non_personalised_recommender_has_no_audience():
    with pytest.raises(InputError, match="gives every user the same scores"):
        make_shop_recommender().audience("sku-1", "popular")
