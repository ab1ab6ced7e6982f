import ast
import json
import pickle
from pathlib import Path

import pytest

import tui_recommender
from tui_recommender.core.errors import InputError
from tui_recommender.core.messages import Message, Notice, OptionRef, join_messages
from tui_recommender.output.flags import render_with_flags


def make_notice():
    row_count = 1200
    text = t"Skipped {row_count:,} rows. Pass {OptionRef('missing', 0)} or {OptionRef('value_column')}."
    return Notice("rows_skipped", text, row_count=row_count)


def test_each_interface_spells_options_in_its_own_way():
    assert make_notice() == "Skipped 1,200 rows. Pass `missing=0` or `value_column=`."
    assert render_with_flags(make_notice()) == "Skipped 1,200 rows. Pass --missing 0 or --value-column."


def test_nested_and_joined_messages_keep_their_options():
    error = InputError(t"{'a.csv'!r}: {make_notice()}")
    message = join_messages(" ", [error.message, t"Or {OptionRef('transpose', True)}."])
    assert [option.name for option in message.options] == ["missing", "value_column", "transpose"]
    assert render_with_flags(message).startswith("'a.csv': Skipped")
    assert render_with_flags(message).endswith(". Or --transpose.")


@pytest.mark.parametrize(
    "copy_notice",
    [
        lambda notice: pickle.loads(pickle.dumps(notice)),
        lambda notice: Notice.from_json(json.loads(json.dumps(notice.to_json()))),
    ],
    ids=["pickle", "json"],
)
def test_a_notice_survives_serialization(copy_notice):
    notice = copy_notice(make_notice())
    assert (notice, notice.code, notice.parameters) == (make_notice(), "rows_skipped", {"row_count": 1200})
    assert notice.options == make_notice().options


def test_an_error_keeps_its_options_when_pickled():
    error = pickle.loads(pickle.dumps(InputError(t"Pass {OptionRef('kind', 'counts')}.")))
    assert (str(error), error.message.options) == ("Pass `kind='counts'`.", [OptionRef("kind", "counts")])


def test_a_notice_is_a_string_in_json_and_in_a_repr():
    notices = [Notice("empty", Message("No rows."))]
    assert (json.dumps(notices), repr(notices)) == ('["No rows."]', "['No rows.']")


def test_no_f_string_flattens_an_option_reference():
    locations = [
        f"{path.name}:{node.lineno}"
        for path in Path(tui_recommender.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.FormattedValue) and "OptionRef(" in ast.unparse(node)
    ]
    assert locations == []
