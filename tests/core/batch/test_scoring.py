"""Batch recommendations equal the per-user results."""

import polars as pl
import pytest

from tests.core.batch.factories import generate_orders, make_shop_recommender, make_tied_recommender
from tui_recommender import ItemLink, Recommender, UserRecommendation
from tui_recommender.core.similarity.registry import list_item_metrics
from tui_recommender.output.reasons import summarise_reasons

FILTERS = {"where": "colour=red", "exclude": ["sku-2", "sku-14"]}


def get_main_source_item(row):
    main_reason = row.because[0]
    return main_reason.item if main_reason.part > 0 else None


def to_batch_row(recommender, user, row):
    reason = max(row.totals, key=row.totals.get) if max(row.totals.values()) > 0 else None
    reasons = get_main_source_item(row), reason, summarise_reasons(row, recommender.own_ratings(user))
    return UserRecommendation(user, row.rank, row.item, row.title, pytest.approx(row.score), *reasons)


def recommend_per_user(recommender, **options):
    return [
        to_batch_row(recommender, user, row)
        for user in recommender.dataset.users.ids
        for row in recommender.recommend(user, predict=False, **options)
    ]


@pytest.mark.parametrize("metric", make_shop_recommender().recommenders())
def test_recommend_all_equals_per_user_lists(metric):
    recommender = make_shop_recommender()
    options = {"metric": metric, "n": 4, "repeats": True, **FILTERS}
    assert recommender.recommend_all(**options) == recommend_per_user(recommender, **options)


@pytest.mark.parametrize("metric", [None, "manhattan", "residual"])
def test_recommend_all_equals_per_user_lists_on_ratings(metric):
    recommender = make_tied_recommender("ratings", users=140)
    assert recommender.recommend_all(metric) == recommend_per_user(recommender, metric=metric)


@pytest.mark.parametrize("metric", [name for name in list_item_metrics("counts") if name != "regression"])
def test_similar_all_equals_per_item_lists(metric):
    recommender = make_shop_recommender()
    expected = [
        ItemLink(item, rank, row.item, row.title, pytest.approx(row.value), row.shared)
        for item in recommender.dataset.items.ids
        for rank, row in enumerate(recommender.similar(item, metric, 3, **FILTERS), 1)
    ]
    assert recommender.similar_all(metric, 3, **FILTERS) == expected


def test_users_without_a_list_are_counted(tmp_path):
    recommender = Recommender({"Ilka": {"tea": 4}, "Oren": {"tea": 4, "jam": 5}, "Pia": {"saw": 2}})
    notice = "There is nothing to list for 2 of 3 users."
    assert recommender.recommend_all("cosine").notices == [notice]
    assert recommender.write_recommendations(tmp_path / "top.csv", "cosine").notices == [notice]


def test_ids_keep_the_dtype_of_the_source_frame():
    numbered = generate_orders().with_columns(pl.col("user", "item").str.extract(r"(\d+)").cast(pl.Int64))
    frame = Recommender(numbered).recommend_all(n=2).to_polars()
    assert [frame[name].dtype for name in ("user", "item", "because")] == [pl.Int64] * 3
