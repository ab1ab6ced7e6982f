import pickle

import polars as pl

from tui_recommender import Recommender
from tui_recommender.api.results import FilterReason, LazyRows
from tui_recommender.core.messages import Notice


def test_frames_have_the_id_types_of_the_source(orders):
    model = Recommender(orders)
    customer = orders["CustomerID"].iloc[1]
    items, neighbours = model.recommend(customer).to_pandas(), model.neighbours(customer).to_pandas()
    assert (items["item"].dtype, neighbours["user"].dtype) == (orders["item_id"].dtype, orders["CustomerID"].dtype)
    assert items.merge(orders, left_on="item", right_on="item_id")["item"].nunique() == 10
    assert neighbours.merge(orders, left_on="user", right_on="CustomerID")["user"].nunique() == 10
    own_items = set(orders.loc[orders["CustomerID"] == customer, "item_id"])
    assert {reason["item"] for reasons in items["because"] for reason in reasons} <= own_items | {None}
    links = model.graph(k=2).to_polars()
    assert links.schema["user"] == links.schema["neighbour"] == pl.Float64


def test_results_convert_to_frames_even_when_empty(bands):
    results = [bands.show("Hailey"), bands.recommend("Hailey"), bands.recommend("Hailey", k=3), bands.evaluate()]
    for rows in [*results, bands.explain("Hailey", "Chan", "pca"), bands.neighbours({})]:
        assert rows.to_pandas().shape == rows.to_polars().shape == (len(rows), len(rows.field_names))
    assert bands.neighbours({}).to_polars().columns == ["user", "value", "shared", "thin"]


def test_slice_preserves_notices_and_columns(shop):
    rows = shop.recommend("Ilka", exclude=["spoon"])
    assert rows[:2].to_pandas()["item"].tolist() == ["pot", "nail"]
    assert rows[:2].notices == rows.notices
    assert list(rows[:0].to_pandas()) == list(rows.to_pandas())


def test_reprs_are_short(orders):
    model = Recommender(orders)
    for value in (model, model.data, model.recommend(17801, "regression", n=1000), model.graph()):
        assert len(repr(value)) < 2500


def test_lazy_rows_build_only_the_rows_that_are_read():
    built_indices = []

    def make_row(index):
        built_indices.append(index)
        return -index

    rows = LazyRows(1_000_000, make_row)
    assert (len(rows), rows[-1], rows[2:4]) == (1_000_000, -999_999, [-2, -3])
    assert built_indices == [999_999, 2, 3]


def test_filter_reason_survives_pickling(shop):
    (notice,) = pickle.loads(pickle.dumps(shop.recommend("Ilka", item="tea"))).notices
    assert isinstance(notice, FilterReason)
    assert (notice.item_title, notice.option) == ("“Tea”", "repeats")
    assert [option.name for option in notice.options] == ["repeats"]


def test_every_notice_has_a_code(bands, shop, tmp_path):
    test_path = tmp_path / "test.csv"
    test_path.write_text("Exported ratings\nuser,item,rating\nHailey,Phoenix,5\nHailey,Blues Traveler,5\n")
    results = [
        bands.neighbours({"Unknown band": 3}),
        bands.explain("Hailey", "Chan"),
        bands.recommend("Hailey", "popular", k=3),
        bands.show({}),
        bands.groups(),
        bands.evaluate(test_path),
        bands.predict_many(["Nobody"], ["Phoenix"]),
        shop.write_recommendations(tmp_path / "lists.csv", exclude=["unknown"]),
        Recommender(test_path).info(),
    ]
    for result in results:
        assert result.notices
        assert all(isinstance(notice, Notice) and notice.code for notice in result.notices)
