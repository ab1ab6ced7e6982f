from dataclasses import asdict

import numpy as np
import pandas as pd
import polars as pl
import pytest

from tests.api.shop_data import list_item_ids, make_purchases
from tests.core.factories import (
    KIND_METRIC_PAIRS,
    generate_table,
    get_user_values,
    load_bands,
    make_dataset_from_table,
    make_post_dataset,
    make_recommender,
)
from tui_recommender import InputError, Neighbour, Recommender
from tui_recommender.api.resolver import QueryResolver
from tui_recommender.core.data.query import UserQuery
from tui_recommender.core.similarity.factory import get_similarity

POSTS = pl.DataFrame({"user": ["Mary Rye", "TeaJam", "Pia"], "text": ["tea jam", "tea figs figs", "rye mary"]})


def get_neighbour_values(model, user, metric):
    return {row.user: row.value for row in model.neighbours(user, metric, k=1000)}


@pytest.mark.parametrize(
    ("user", "text", "expected"),
    [
        ("Oren", None, UserQuery.from_user(1)),
        ({"tea": 3}, None, UserQuery.from_values({1: 3.0})),
        (["tea", "jam", "tea"], None, UserQuery.from_values({0: 1.0, 1: 2.0})),
        (None, "Jam, jam!", UserQuery.from_text("Jam, jam!", {0: 2.0})),
    ],
)
def test_id_mapping_basket_and_text_resolve_to_a_query(user, text, expected):
    resolver = QueryResolver(make_post_dataset([("Ilka", "tea jam"), ("Oren", "tea")]))
    assert resolver.resolve_query(user, text) == (expected, [])


def test_ad_hoc_copy_of_a_user_is_nearest_to_that_user(bands):
    copy = {row.item: row.value for row in bands.show("Hailey")}
    assert bands.neighbours(copy) == [Neighbour("Hailey", 0, 5, False), *bands.neighbours("Hailey")]
    assert bands.explain(copy, "Chan") == bands.explain("Hailey", "Chan")


@pytest.mark.parametrize(("kind", "metric"), [case for case in KIND_METRIC_PAIRS if case[1] != "regression"])
def test_ad_hoc_user_is_weighted_like_a_stored_user(kind, metric):
    table = generate_table(kind, density=0.4)
    model = make_recommender(make_dataset_from_table(table, kind))
    actual = get_neighbour_values(model, get_user_values(table, 0), metric)
    actual.pop("u0", None)
    assert actual == pytest.approx(get_neighbour_values(model, "u0", metric), abs=1e-9)


def test_ad_hoc_user_is_regressed_on_all_stored_users():
    table = generate_table("ratings")
    model = make_recommender(make_dataset_from_table(table[1:]))
    binary = 1.0 * ~np.isnan(table)
    ridge = get_similarity(model.fit_context, "regression").ridge
    expected = np.linalg.solve(binary[1:] @ binary[1:].T + ridge * np.eye(29), binary[1:] @ binary[0])
    actual = get_neighbour_values(model, get_user_values(table, 0), "regression")
    assert actual == pytest.approx({f"u{n}": weight for n, weight in enumerate(expected)}, abs=1e-7)


def test_unknown_items_of_an_ad_hoc_user_are_ignored_with_a_notice(bands):
    rows = bands.recommend({"Phoenix": 5, "Brand New": 4})
    assert rows == bands.recommend({"Phoenix": 5})
    assert rows.notices == ["Ignored 1 unknown item: “Brand New”."]
    assert len(bands.recommend({"Brand New": 4})) == 8


def test_basket_is_an_ad_hoc_user_on_counts_only(shop, bands):
    assert shop.recommend(["tea", "nail", "tea"]) == shop.recommend({"tea": 2, "nail": 1})
    assert list_item_ids(shop.recommend({"Tea"}, n=1)) == ["pot"]
    with pytest.raises(InputError, match="a list of items, got Series"):
        shop.recommend(pd.Series(["tea"]))
    with pytest.raises(InputError, match="item: rating"):
        bands.recommend(["Phoenix"])


def test_sentence_is_interpreted_as_text_with_a_notice():
    model = Recommender(POSTS)
    rows = model.neighbours("I like figs", metric="cosine")
    assert [row.user for row in rows] == ["TeaJam"]
    assert rows.notices[0].code == "user_interpreted_as_text"
    assert model.neighbours(text="figs", metric="cosine") == rows
    assert [asdict(row) for row in model.show(text="Figs, figs!")] == [
        {"item": "figs", "title": "figs", "value": 2, "time": None}
    ]


@pytest.mark.parametrize("mistyped_id", ["figs", "Mary Ryee", "Rye Mary", "Te a Jam"])
def test_mistyped_id_is_not_interpreted_as_text(mistyped_id):
    with pytest.raises(InputError, match="no user"):
        Recommender(POSTS).neighbours(mistyped_id)


@pytest.mark.parametrize("value", ["high", None, float("nan"), float("inf"), 50, 9, 5.5, -3])
def test_invalid_rating_is_rejected(bands, value):
    with pytest.raises(InputError, match="range from 1 to 5"):
        QueryResolver(load_bands()).validate_value("Phoenix", value)
    with pytest.raises(InputError, match="range from 1 to 5"):
        bands.neighbours({"Phoenix": value})


@pytest.mark.parametrize("value", [0, -1, 1e300])
def test_invalid_count_is_rejected(value):
    with pytest.raises(InputError, match="A count must be above 0"):
        Recommender(POSTS).validate_value("tea", value)


def test_title_may_omit_its_year_if_unambiguous():
    titles = ["Emma (1996)", "Heat (1972)", "Heat (1995)"]
    model = Recommender([{"user": "Ada", "item": n, "title": title, "rating": 4} for n, title in enumerate(titles)])
    assert [row.title for row in model.show({"emma": 4})] == ["Emma (1996)"]
    with pytest.raises(InputError, match="matches 2 items"):
        model.show({"Heat": 4})


def test_ids_cancelled_by_returns_are_not_reported_as_unknown():
    model = Recommender(make_purchases(("Oren", "vase", 3), ("Oren", "vase", -3)))
    with pytest.raises(InputError, match="“Oren” has no items: returns"):
        model.recommend("Oren")
    with pytest.raises(InputError, match="“vase” has no users: returns"):
        model.similar("vase")
    with pytest.raises(InputError, match="There is no user “Orin”"):
        model.recommend("Orin")
    notice = model.recommend_all().notices[0]
    assert (notice.code, notice.parameters) == ("users_without_history", {"user_count": 1})


def test_unknown_id_gets_suggestions_unless_it_is_numeric(shop):
    with pytest.raises(InputError, match="Closest: “Ilka”"):
        shop.resolve_user_id("Ilkka")
    with pytest.raises(InputError, match=r"no user “99999” in this data\.$"):
        Recommender({17999: {"tea": 1}, 16999: {"tea": 2}}).recommend(99999)
