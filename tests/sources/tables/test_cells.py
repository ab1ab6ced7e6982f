import json

import pandas as pd
import polars as pl
import pytest

from tests.sources.file_contents import HEADER, make_workbook
from tests.sources.loaders import load_source, to_dict


def test_lone_surrogate_is_replaced(write_file):
    assert to_dict(load_source(write_file(r'[{"user": "Ilka", "text": "tea \ud83d"}]'))) == {"Ilka": {"tea": 1}}


def test_integral_floats_become_integer_ids(write_file):
    frame = pd.DataFrame({"user": [1, None, 12], "item": [7, 7, 7], "rating": [4, 3, 2]})
    for source in (frame, write_file(make_workbook(Sheet=[HEADER, (1.0, 7, 4), (12, 7.0, 2)]))):
        assert to_dict(load_source(source)) == {"1": {"7": 4}, "12": {"7": 2}}


@pytest.mark.parametrize(
    ("spans", "text"),
    [
        (["ry", {"type": "bold", "text": "e"}, " bread"], "rye bread"),
        ([{"text": "rye "}, {"text": "bread"}], "rye bread"),
        (["rye", "bread"], "rye\nbread"),
    ],
)
def test_text_spans_are_joined(write_file, spans, text):
    messages = [{"from": "Ilka", "text": spans}, {"from": "Oren", "text": "oats"}]
    chat = {"name": "Bakers", "id": 7, "messages": messages}
    for document in (messages, chat, {"chats": {"list": [chat]}}):
        loaded = load_source(write_file(json.dumps(document)))
        assert (list(loaded.dataset.users.ids), list(loaded.dataset.posts.texts)) == (["Ilka", "Oren"], [text, "oats"])


def test_text_spans_in_typed_columns_are_joined(write_file):
    frame = pd.DataFrame({"user": ["Ilka"], "text": [["rye", "bread"]]})
    for source in (frame, pl.from_pandas(frame), write_file(frame.to_parquet())):
        assert to_dict(load_source(source)) == {"Ilka": {"rye": 1, "bread": 1}}
