"""The text and the fields of a question."""

import pickle

from tests.sources.file_contents import join_lines
from tests.sources.loaders import get_error_message, get_question
from tui_recommender.output.flags import render_with_flags


def test_message_has_preview_and_answers(write_file):
    question = get_question(write_file(join_lines("p,q,r,s,t", "Ilka,Fern,x,1,2", "Ilka,Moss,y,3,4")))
    text = render_with_flags(question.message)
    assert "  Ilka  Moss  y  3  4" in text
    assert "--user-column p --item-column q    if “Ilka” is a user and “Fern” is an item" in text
    assert [missing.option for missing in question.missing_options][:2] == ["user_column", "item_column"]
    assert question.missing_options[0].candidates == ["p", "q", "r", "s", "t"]
    assert str(pickle.loads(pickle.dumps(question))) == str(question)


def test_preview_cell_is_not_rendered_as_flag(write_file):
    assert "--missing" not in get_error_message(write_file(join_lines("p,q,r,s,t", "`missing=0`,b,c,1,2")))
