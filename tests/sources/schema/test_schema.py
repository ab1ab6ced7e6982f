"""A schema is a plain, serializable value."""

import json
import pickle

import polars as pl
import pytest

from tui_recommender.sources.options import ReadOptions
from tui_recommender.sources.schema.inference import infer_schema
from tui_recommender.sources.schema.schema import Schema
from tui_recommender.sources.tables.reader import open_table

TABLES = {
    "attributes": {"user": ["Ilka", "Oren"], "item": ["a", "b"], "rating": [4, 5], "category": ["tea", "jam"]},
    "notice with option": {"wer": ["Ilka", "Ilka"], "was": ["a", "b"]},
    "wide": {"name": ["Ilka", "Oren"], "age": [31, 45], "Fern": [4, 3], "Moss": [2, 5]},
    "posts": {"user": ["Ilka"], "text": ["tea and jam"]},
}


def infer_from_columns(columns):
    return infer_schema(open_table(pl.DataFrame(columns), ReadOptions()), ReadOptions())


def describe_notices(schema):
    return [(notice.code, notice.parameters, notice.options) for notice in schema.notices]


@pytest.mark.parametrize("columns", TABLES.values(), ids=TABLES)
def test_schema_survives_json_and_pickle(columns):
    schema = infer_from_columns(columns)
    for copy in (Schema.from_json(json.loads(json.dumps(schema.to_json()))), pickle.loads(pickle.dumps(schema))):
        assert (copy, hash(copy)) == (schema, hash(schema))
        assert describe_notices(copy) == describe_notices(schema)


def test_schema_of_long_table():
    schema = infer_from_columns(TABLES["attributes"])
    assert (schema.roles, schema.attributes) == ({"user": 0, "item": 1, "value": 2}, {3: "item"})
    assert (schema.content, schema.kind) == ("values", "ratings")


def test_schema_of_wide_table():
    schema = infer_from_columns(TABLES["wide"])
    assert schema.item_columns == {2: "Fern", 3: "Moss"}
    assert schema.role_labels == {"user": "name", "item": "2 columns"}
    assert [notice.code for notice in schema.notices] == ["wide_table", "columns_ignored"]
