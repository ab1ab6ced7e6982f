"""Id encoding, canonical spelling and natural order."""

import re

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.sources.file_contents import make_ratings_csv
from tests.sources.loaders import load_source, to_dict
from tui_recommender.sources.dataset.ids import build_natural_index


def test_ids_are_compared_as_text(write_file):
    names = ["007", "7", "+7", "-0", "0", "7.0", "NA", "null", "NaN", "None", "99999999999999999999"]
    assert set(to_dict(load_source(write_file(make_ratings_csv(*(f" {name} ,Fern,4" for name in names)))))) == set(
        names
    )


@pytest.mark.parametrize("late_cell", ["07", "+7", "-0", '"07"', "7.5", "seven", "16777216", "4294967303"])
@pytest.mark.parametrize("separator", [",", "|"])
def test_non_integer_id_after_sample(write_file, monkeypatch, late_cell, separator):
    monkeypatch.setattr("tui_recommender.sources.tables.files.BLOCK_BYTES", 4000)
    text = make_ratings_csv(*(f"{n},{n},3" for n in range(1200)), f"7,{late_cell},1", f"{late_cell},7,2").replace(
        ",", separator
    )
    values_by_user, late_cell = to_dict(load_source(write_file(text))), late_cell.strip('"')
    assert (len(values_by_user), values_by_user["7"], values_by_user[late_cell]) == (
        1201,
        {"7": 3, late_cell: 1},
        {"7": 2},
    )


@settings(derandomize=True, deadline=None)
@given(st.sets(st.text("019aBé", min_size=1, max_size=25), min_size=1))
def test_natural_order(names):
    def get_sort_key(name):
        return [("0", int(run)) if run.isdigit() else (run, 0) for run in re.findall(r"\d+|.", name.lower())], name

    id_index, indices = build_natural_index(pl.Series(list(names)))
    assert list(id_index.ids) == sorted(names, key=get_sort_key)
    assert [id_index.find(name) for name in names] == indices.tolist()


@pytest.mark.parametrize(
    "variant", ["Ame\u0301lie Blu", "Am\u00e9lie\u00a0Blu", "\ufeffAm\u00e9lie Blu", "Am\u00e9lie Blu\0"]
)
def test_identical_looking_ids_are_merged(write_file, variant):
    items = load_source(write_file(make_ratings_csv("Ilka,Am\u00e9lie Blu,4", f"Oren,{variant},1"))).dataset.items
    assert (list(items.ids), items.resolve(variant, "item")) == (["Am\u00e9lie Blu"], 0)


@pytest.mark.parametrize("query", ["17", "17.0", 17, 17.0, np.float64(17)])
def test_integer_id_is_found_by_either_spelling(write_file, query):
    users = load_source(write_file(make_ratings_csv("17.0,a,4", "17,b,1", "017,a,2"))).dataset.users
    assert (len(users), users.ids[users.resolve(query, "user")]) == (2, "17")


@pytest.mark.parametrize("variant", ["ILKA", "Ilka.", "Ｉｌｋａ"])
def test_near_duplicate_ids_are_reported_not_merged(variant):
    loaded = load_source({"Ilka": {"Fern": 4}, variant: {"Fern": 2}, "Oren": {"Moss": 3}})
    assert len(loaded.dataset.users) == 3
    assert ["2 users" in notice and f"“{variant}”" in notice for notice in loaded.notices] == [True]


def test_integral_float_ids_lose_their_decimal_point(write_file):
    assert to_dict(load_source(write_file(make_ratings_csv("1.0,7.0,4", "2.0,8.0,3")))) == {
        "1": {"7": 4},
        "2": {"8": 3},
    }


def test_mixed_float_ids_are_unchanged(write_file):
    assert list(to_dict(load_source(write_file(make_ratings_csv("1,Fern,4", "1.0,Fern,3", "2.1,Fern,2"))))) == [
        "1",
        "1.0",
        "2.1",
    ]
