from datetime import date

import numpy as np
import polars as pl
import pytest

from tui_recommender import InputError, Recommender
from tui_recommender.api.filters import FilterOptions
from tui_recommender.api.services.conditions import AttributeRange

ROWS = pl.DataFrame({"user": ["Ilka", "Oren", "Oren", "Sefa", "Sefa"], "item": ["a", "a", "b", "c", "d"]})
TITLES = ["Alien (1979)", "Brazil (1985) ", "Community (2009–2015)", "Blade Runner 2049"]


def load_catalogue(**columns):
    return Recommender(ROWS, labels=pl.DataFrame({"item": list("abcd"), "title": TITLES, **columns}))


def select_items(recommender, where):
    dataset = recommender.dataset
    mask = FilterOptions(where).build_item_filter(dataset, {}).allowed_mask
    return "".join(dataset.items.ids[index] for index in np.flatnonzero(mask))


@pytest.fixture(scope="module")
def catalogue():
    columns = {
        "kind": ["tools|gift", "tools", "food", None],
        "price": ["£3.50", "£1,299.00", "10", None],
        "released": ["2023-12-31", "2024-03-01 18:30", "2024-03-31", "n/a"],
        "age": ["<18", "18-25", ">=65", "=x"],
        "summary": ["this|that", "this", "that", "a=b"],
        "size>": ["5", "6", "5", "7"],
        "a<b": ["yes", "no", "no", "no"],
    }
    return load_catalogue(**columns)


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("kind!=tools", "cd"),
        ("kind = GIFT | food", "ac"),
        ("kind!=gift|food", "bd"),
        ("kind==food", "c"),
        ("price<10", "a"),
        ("price <= 10", "ac"),
        ("price>£10", "b"),
        ("price>=1,299", "b"),
        ("price=3.5", "a"),
        ("price=3,50|10.0|11", "ac"),
        ("price!=10", "ab"),
        ("price!=0", "abc"),
        (["price>3.5", "price<2e3", "kind=tools"], "b"),
        ("released<2024", "a"),
        ("released<=2024", "abc"),
        ("released>2023", "bc"),
        ("released=2024-03", "bc"),
        ("released<=2024-03-01", "ab"),
        ("released>2024-03-01", "c"),
        ("released<2024-03-01T18:30", "a"),
        ("year<1985", "a"),
        ("YEAR>=1985", "bc"),
        ("year=1979|2009", "ac"),
        ({"price": ["> 3.5", "<=10"]}, "c"),
        ({"price<": 10}, "a"),
        ({"year": 1985}, "b"),
        ({"released>=": date(2024, 3, 31)}, "c"),
        ({"kind": "!=tools"}, "cd"),
        ({"kind": "gift|food"}, "ac"),
        (iter(["price<10"]), "a"),
    ],
)
def test_condition_selects_items(catalogue, where, expected):
    assert select_items(catalogue, where) == expected


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("age=<18", "a"),
        ({"age": ">=65"}, "c"),
        ("age==x", "d"),
        ("age!=<18", "bcd"),
        ("summary=this|that", "a"),
        ("summary=a=b", "d"),
        ("size>=5", "ac"),
        ({"size>": 6}, "b"),
        ("a<b=yes", "a"),
        ("a<b!=yes", "bcd"),
    ],
)
def test_names_and_tags_may_contain_operators(catalogue, where, expected):
    assert select_items(catalogue, where) == expected


@pytest.mark.parametrize(
    ("cells", "bound", "expected"),
    [
        (["3,50 €", "1.299 €", "12,- €", "EUR 9"], "10", "ad"),
        (["$1,299", "$5.25", "USD 7", "-$2"], "6", "bd"),
        (["£1,299", "£899", "£5", "£20"], "1000", "bcd"),
        (["1 299,00", "99", "100", "(5)"], "100", "bd"),
        (["1.125", "2", "3", "1.375"], "1.25", "a"),
        (["90 min", "120 min", "45min", None], "100", "ac"),
        ([0.5, 1e-7, 2.0, float("nan")], "1", "ab"),
        (["01/03/2024", "25/02/2024", "02/01/2024", "13/12/2024"], "2024-03", "bc"),
        (["01/03/2024", "02/25/2024", "03/01/2024", "12/13/2024"], "2024-03", "ab"),
        (["1 March 2024", "5 Feb 2024", "Jan 9, 1965", "0"], "2024-03", "bc"),
        (["20240301", "20240229", "20231231", "20250101"], "2024", "c"),
        (["2023", "2024", "2024-02", "2024-01-15"], "2024-03", "acd"),
        ([date(2024, 3, 1), date(1950, 1, 1), None, date(2025, 1, 1)], "2024", "b"),
    ],
)
def test_saved_forms_compare_by_value(cells, bound, expected):
    assert select_items(load_catalogue(x=cells), f"x<{bound}") == expected


def test_serial_days_under_a_date_name_are_dates():
    assert select_items(load_catalogue(release_date=[45291, 45292, 45400, None]), "release_date<2024") == "a"


@pytest.mark.parametrize(
    ("cells", "where", "expected_message"),
    [
        (["1,299", "899", "5", "20"], "x<10", r"“1,299” could be 1299 or 1\.299"),
        (["1.299", "899", "5", "20"], "x<10", r"“1\.299” could be 1\.299 or 1299"),
        (["£3", "$4", "5", "6"], "x<10", "have different units"),
        (["5 kg", "500 g", "2 kg", "1 kg"], "x<10", "have different units"),
        (["5 kg", "6 kg", "2 kg", "1 kg"], "x<500g", "has the unit “kg”"),
        (["3,50", "1", "2", "4"], "x<1.299", r"Write 1299 or 1\.2990"),
        (["01/03/2024", "02/03/2024", None, None], "x<2024", "could be day first or month first"),
        (["2024-03-01", None, None, None], "x<01/03/2024", "a date with the year first, such as 2024-01-31"),
        (["1", "2", "3", "4"], "x<cheap", "must be a number, such as 10 or 3.5, got “cheap”"),
        (["1", "2", "3", "4"], "x<", "must be a number"),
        (["1", "2", "3", "4"], "x=<3", "No item has x “<3”. Choose from: “1”"),
        (["1", "2", "3", "4"], "x>4", "No item has x > “4”. Choose from: 1 to 4"),
        (["red", "blue", "red", "7"], "x<3", "compares numbers and dates, but x has values such as “red”"),
        (["red", "blue", "red", "red"], "x!=rde", "No item has x “rde”. Choose from: “red”, “blue”"),
        (["red", "blue", "red", "red"], "x=red|bleu", "No item has x “bleu”"),
        (["1", "2", "3", "4"], "cost<3", "no attribute “cost”. Choose from: “x”, “year”"),
    ],
)
def test_error_names_the_condition_and_the_cause(cells, where, expected_message):
    with pytest.raises(InputError, match=expected_message) as error:
        select_items(load_catalogue(x=cells), where)
    assert str(error.value).startswith(f"`where={where!r}`: ")


def test_unparsable_values_are_left_out_with_one_notice():
    rows = load_catalogue(price=["1", "2", "on request", "3"]).recommend("Ilka", where=["price>0", "price<9"])
    assert {row.item for row in rows} == {"b", "d"}
    assert "`where=` leaves out 1 item whose price is not a number, such as “on request”." in rows.notices
    assert [notice.code for notice in rows.notices].count("values_not_comparable") == 1


@pytest.mark.parametrize(
    ("cells", "where", "expected"),
    [(["18", "15", "PG", "n/a"], "x!=18", "bc"), (["£3", "$4", "5", None], "x!=5", "ab")],
)
def test_inequality_among_numbers_leaves_out_only_missing_values(cells, where, expected):
    assert select_items(load_catalogue(x=cells), where) == expected


@pytest.mark.parametrize(
    ("name", "cells", "bound"),
    [
        ("price", ["£3.50", "£4", "£12", "£20"], "10"),
        ("stock", [0, 3, 12, 20], "10"),
        ("released", ["2023-01-05", "2023-02-05", "2024-01-05", "2025-01-05"], "2024"),
    ],
)
def test_only_column_of_a_label_table_is_an_attribute(name, cells, bound):
    recommender = Recommender(ROWS, labels=pl.DataFrame({"item": list("abcd"), name: cells}))
    assert select_items(recommender, f"{name}<{bound}") == "ab"
    assert recommender.dataset.items.labels is None


def test_catalogue_year_takes_precedence_over_titles():
    assert select_items(load_catalogue(Year=[2001, 2002, None, 1950]), "year<2000") == "d"


def test_title_year_is_no_tag_and_no_content_feature():
    recommender = load_catalogue()
    assert select_items(recommender, "year>1900") == "abc"
    assert (recommender.item_tags(), recommender.dataset.items.attributes) == ([], {})


def test_audience_compares_user_attributes():
    users = pl.DataFrame({"user": ["Ilka", "Oren", "Sefa"], "name": ["I", "O", "S"], "age": [17, 40, None]})
    assert [row.user for row in Recommender(ROWS, user_labels=users).audience("c", where="age>=18")] == ["Oren"]


def test_ranges_and_counts_describe_comparable_attributes(catalogue):
    assert catalogue.item_ranges() == [
        AttributeRange("price", "number", "3.5", "1299", 3),
        AttributeRange("released", "date", "2023-12-31", "2024-03-31", 3),
        AttributeRange("size>", "number", "5", "7", 4),
        AttributeRange("year", "number", "1979", "2009", 3),
    ]
    assert (catalogue.count_items(), catalogue.count_items("price<=10")) == (4, 2)
