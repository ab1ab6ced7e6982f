"""The original types of ids from Python objects."""

import pandas as pd
import polars as pl
import pytest
import scipy.sparse

from tests.sources.file_contents import RATINGS_CSV
from tests.sources.loaders import load_source

COLUMNS = {"user": [1.0, 2.0], "item": [7, 8], "rating": [4, 5]}


@pytest.mark.parametrize(
    ("source", "user", "item"),
    [
        (pd.DataFrame(COLUMNS), "float", "integer"),
        (pd.DataFrame(COLUMNS).set_index(["user", "item"]), "float", "integer"),
        (pd.DataFrame(COLUMNS).astype({"item": str}), "float", "text"),
        (pd.DataFrame(COLUMNS).pivot_table(index="user", columns="item", values="rating"), "float", "integer"),
        (pl.DataFrame(COLUMNS), "float", "integer"),
        (COLUMNS, "float", "integer"),
        ([{"user": "1", "item": 7}], "text", "integer"),
        ([(1, "7", 4)], "integer", "text"),
        ({1: {"7": 4}}, "integer", "text"),
        ({"1": [7, 8]}, "text", "integer"),
        (scipy.sparse.eye_array(2).tocsr(), "integer", "integer"),
    ],
)
def test_id_types_of_python_objects(source, user, item):
    assert load_source(source).report.id_types == {"user": user, "item": item}


def test_ids_from_file_have_no_type(write_file):
    assert load_source(write_file(RATINGS_CSV)).report.id_types == {}
