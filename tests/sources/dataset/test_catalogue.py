"""Which rows of a table of labels are items."""

import polars as pl
import pytest

from tui_recommender import load

UUID = "0a1b2c3d-0000-4000-8000-00000000000"


def list_catalogue_only_ids(item_ids, catalogue_rows):
    rows = pl.DataFrame({"user": ["Ann"] * len(item_ids) + ["Bo"], "item": [*item_ids, item_ids[0]]})
    dataset = load(rows, labels=pl.DataFrame(catalogue_rows, ["item", "title"], orient="row")).dataset
    return list(dataset.with_catalogue_items().items.ids)[len(dataset.items) :]


@pytest.mark.parametrize(
    ("data_id", "catalogue_id"),
    [("7", "007"), ("007", "7"), ("sku7", "SKU7"), ("7", "7.0"), (f"{UUID}1", f"{UUID}1".upper())],
)
def test_another_spelling_of_an_id_is_no_new_item(data_id, catalogue_id):
    rows = [("a", "A"), ("b", "B"), (catalogue_id, "Seven"), ("new", "New")]
    assert list_catalogue_only_ids(["a", "b", data_id], rows) == ["new"]


def test_two_spellings_that_the_catalogue_distinguishes_are_two_items():
    assert list_catalogue_only_ids(["a", "b"], [("a", "Small"), ("A", "Capital"), ("b", "B")]) == ["A"]


@pytest.mark.parametrize(
    "row", [("", "Blank"), (None, "Null"), ("NULL", "Null"), ("Total", "3"), ("item", "title"), ("Exported today", "")]
)
def test_blank_total_header_and_footer_rows_are_no_items(row):
    assert list_catalogue_only_ids(["a", "b"], [("a", "A"), ("b", "B"), ("new", "New"), row]) == ["new"]


def test_new_ids_are_distinct_and_in_natural_order():
    rows = [("1", "A"), ("5", "B"), ("10", "Ten"), ("2", "Two"), ("10", "Ten again")]
    assert list_catalogue_only_ids(["1", "5"], rows) == ["2", "10"]


def test_a_table_that_matches_hardly_any_id_adds_no_items():
    assert list_catalogue_only_ids(list("abcde"), [(id_text, f"Title {id_text}") for id_text in "avwxyz"]) == []


def test_titles_in_the_rows_take_precedence_and_new_items_have_those_of_the_catalogue(tmp_path):
    (tmp_path / "orders.csv").write_text("user,item,title\nAnn,b,Row B\nAnn,c,Row C\nBo,b,Row B\n")
    (tmp_path / "items.csv").write_text("item,title,genre\na,File A,new\nb,File B,old\nc,File C,old\n")
    items = load(tmp_path / "orders.csv").dataset.with_catalogue_items().items
    assert list(items.labels) == ["Row B", "Row C", "File A"]
    assert [items.find(id_text) for id_text in "abc"] == [2, 0, 1]
    assert items.attributes["genre"].get_tags(2) == ["new"]


def test_transposed_data_has_no_catalogue_only_items():
    dataset = load({"Ann": ["a", "b"], "Bo": ["a"]}, labels={"a": "A", "b": "B", "c": "C"}, transpose=True).dataset
    assert dataset.with_catalogue_items().matrix.shape == (2, 2)
