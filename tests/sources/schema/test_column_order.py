"""Roles from the default column order."""

import pytest

from tests.sources.file_contents import RATINGS, RATINGS_CSV, join_lines
from tests.sources.loaders import get_notice, get_question, load_source, to_dict


def test_default_order_applies_to_unknown_names(write_file):
    loaded = load_source(write_file(RATINGS_CSV.replace("user,item,rating", "wer,was,wie")))
    assert to_dict(loaded) == RATINGS
    assert get_notice(loaded, "roles_by_position").parameters["columns"] == {
        "user": "wer",
        "item": "was",
        "value": "wie",
    }


def test_single_unknown_column_is_assigned_with_notice(write_file):
    loaded = load_source(write_file(RATINGS_CSV.replace("item", "plant")))
    assert to_dict(loaded) == RATINGS
    assert "“plant” as the item" in get_notice(loaded, "roles_by_position")


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("Ilka,Fern\nOren,Fern\n", {}, {"Fern": 1}),
        ("Ilka,Fern,1365029107\n", {}, {"Fern": 1}),
        ("Ilka,Fern,4,2020-01-31 10:00\n", {}, {"Fern": 4}),
        ("Ilka\tthis is the tea that I was after\n", {}, {"tea": 1}),
        ("Ilka,tea\n", {"kind": "posts"}, {"tea": 1}),
        ("Fern,Ilka,4,1365029107\n", {"user_column": 2}, {"Fern": 4}),
        ("Ilka,a1b2,Fern,12\n", {"user_column": 1, "item_column": 3, "value_column": 4}, {"Fern": 12}),
        ("Ilka,4,,5\n", {"item_column": "none"}, {"column 2": 4, "column 4": 5}),
        ("Ilka,Fern,4\nplayer,game,\n", {}, {"Fern": 4}),
    ],
)
def test_table_without_header(write_file, text, options, expected):
    assert to_dict(load_source(write_file(text), **options))["Ilka"] == expected


@pytest.mark.parametrize("codes", [("B001E4KFG0", "B00813GRG4"), ("9780306406157", "0306406152")])
def test_product_codes_in_first_column_are_not_users(write_file, codes):
    path = write_file(join_lines(*(f"{code},{user},4,1400000000" for code in codes for user in ("A3S", "A1D"))))
    assert {"user_column": 2, "item_column": 1} in [answer.options for answer in get_question(path).answers]
    assert to_dict(load_source(path, user_column=2, item_column=1))["A3S"] == dict.fromkeys(codes, 4)
