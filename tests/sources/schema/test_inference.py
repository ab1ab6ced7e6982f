"""Schemas of a series of tables, and their consistency with the options."""

import json

import pytest

from tests.sources.file_contents import RATINGS_CSV, join_lines
from tests.sources.loaders import get_error_message, get_notice, load_source, to_dict


@pytest.mark.parametrize("options", [{"scale": "bad,good"}, {"events": "view=1"}])
def test_option_without_matching_column_raises_error(write_file, options):
    assert "has no column with" in get_error_message(write_file(join_lines("user,item", "Ilka,Fern")), **options)


def test_series_is_inferred_from_pooled_sample(write_file, tmp_path):
    write_file(join_lines("customer,sku,quantity", "Ilka,7,1", "Oren,7,2"), "2021-03-10.csv")
    write_file(join_lines("customer,sku,quantity", *[",8,1"] * 9), "2021-03-11.csv")
    write_file(join_lines("customer,sku,quantity"), "2021-03-12.csv")
    loaded = load_source(tmp_path)
    assert to_dict(loaded) == {"Ilka": {"7": 1}, "Oren": {"7": 2}}
    assert get_notice(loaded, "rows_without_user").parameters == {"row_count": 9}


def test_partition_without_user_column(write_file, tmp_path):
    write_file(json.dumps([{"bot_id": "B1", "text": "build passed"}]), "2021-03-09.json")
    write_file(json.dumps([{"user": "Ilka", "text": "rye"}]), "2021-03-10.json")
    assert to_dict(load_source(tmp_path)) == {"Ilka": {"rye": 1}}


@pytest.mark.parametrize("other", ["user,text\nIlka,tea\n", "user,item\nIlka,Fern\n", "user,item,plays\nIlka,Fern,1\n"])
def test_files_of_different_kinds_are_rejected(write_file, other):
    assert "one kind at a time" in get_error_message([write_file(RATINGS_CSV), write_file(other, "other.csv")])


def test_headerless_part_requires_column_options(write_file):
    headerless_path = write_file("Moss,Oren,5\n", "rest.csv")
    paths = [write_file("item,user,rating\nFern,Ilka,4\n"), headerless_path]
    assert "one has no header" in get_error_message(paths)
    assert to_dict(load_source(paths, user_column=2, item_column=1, value_column=3)) == {
        "Ilka": {"Fern": 4},
        "Oren": {"Moss": 5},
    }
