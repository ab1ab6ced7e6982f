"""The answers that a question about columns suggests."""

import pytest

from tests.sources.file_contents import join_lines, make_csv_with_column
from tests.sources.loaders import get_question, load_source
from tui_recommender.sources.questions import AmbiguousSchemaError


def test_answers_omit_explicit_options(write_file):
    question = get_question(write_file(join_lines("p,q,r,s,t", "Ilka,Fern,x,1,2", "Ilka,Moss,y,3,4")), user_column="p")
    assert not any("user_column" in answer.options for answer in question.answers)


@pytest.mark.parametrize("column_name", ["type", "status_code"])
def test_code_column_is_suggested_as_event(write_file, column_name):
    assert {"event_column": column_name} in [
        answer.options for answer in get_question(write_file(make_csv_with_column(column_name, 1, 2, 3))).answers
    ]


@pytest.mark.parametrize(
    "text",
    [
        join_lines("movie_id,name,rating", "1,Owl,4.5", "2,Wren,4", "3,Kite,3.5"),
        join_lines("movie_id,title,poster,rating", "1,Owl,a.jpg,4.5", "2,Wren,b.jpg,4", "3,Kite,c.jpg,3.5"),
        join_lines("title,author,rating", "Owl,Ada,4", "Wren,Ada,5", "Kite,Bo,3"),
        join_lines(
            "Date,Name,Year,Rating", "2024-01-02,Owl,1999,4", "2024-01-03,Wren,2004,3", "2024-01-05,Kite,2004,3"
        ),
        join_lines("endTime,artistName,trackName,msPlayed", "2024-01-02,Owl,Hoot,900", "2024-01-03,Owl,Coo,800"),
        join_lines("1,Owl,1999", "2,Wren,2004", "3,Kite,2004"),
        join_lines("01/03/2024, 09:15 - Ilka: rye bread is in today", "01/03/2024, 09:16 - Oren: save me some of it"),
        join_lines(
            ",0,1,2,3",
            *(f"{n},we baked rye bread number {n} today,{1455684861 + n},u{n % 3},{n % 4}" for n in range(9)),
        ),
    ],
)
def test_table_without_users_raises_user_question(write_file, text):
    question = get_question(write_file(text))
    assert "user" in question.problem
    assert question.missing_options[0].option == "user_column"


def test_user_question_takes_precedence_for_catalogue(write_file):
    path = write_file(join_lines("show_id,title,rating", "s1,Fern,PG-13", "s2,Moss,TV-MA", "s3,Reed,PG-13"))
    assert "catalogue" in get_question(path).problem


def test_constant_column_is_not_suggested_as_id(write_file):
    rows = [f"117,Senate,{roll},{member},1" for member in (14226, 14243) for roll in (1, 2, 3)]
    answers = get_question(write_file(join_lines("congress,chamber,rollnumber,icpsr,cast", *rows))).answers
    assert {"user_column": "icpsr", "item_column": "rollnumber"} in [answer.options for answer in answers]
    assert not any("chamber" in answer.options.values() for answer in answers)


@pytest.mark.parametrize(
    "text",
    [
        "p,q,r,s,t\nx,y,z,w,v\n",
        "user,artist,album,plays\nIlka,Fern,Moss,4\n",
        "user,item,a,b\nIlka,Fern,1,2\nOren,Fern,2,1\n",
        "Book Id,Title,Author,My Rating,Publisher\n1,Owl,Ada,4,Elk\n",
        "user,user,item\nIlka,Oren,Fern\n",
        "p,q,r\n1,9000,4\n2,110,3\n3,70000,5\n",
        "Ilka,Fern,play,12,0\n",
        "Ilka,a1b2,Fern,12\n",
        "Ilka,4,3,5\nOren,2,1,4\n",
    ],
)
def test_ambiguous_columns_raise_question(write_file, text):
    with pytest.raises(AmbiguousSchemaError, match="_column=") as caught:
        load_source(write_file(text))
    assert {len(row) for row in caught.value.preview.rows} == {len(caught.value.preview.columns)}
    assert caught.value.preview.rows[-1] == text.split()[-1].split(",")
