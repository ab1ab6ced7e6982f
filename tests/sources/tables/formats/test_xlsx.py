import io

import openpyxl
import pytest

from tests.sources.file_contents import HEADER, RATINGS, ROWS, make_workbook
from tests.sources.loaders import load_source, render_notices, to_dict


def test_long_ids_and_text_ids_are_preserved(write_file):
    rows = [("007", 9780306406157, 1 / 3), (7, 9780306406158, 2)]
    ratings = to_dict(load_source(write_file(make_workbook(Sheet=[HEADER, *rows]))))
    assert ratings == {"007": {"9780306406157": pytest.approx(1 / 3)}, "7": {"9780306406158": 2}}


def test_invalid_row_is_reported_by_its_sheet_row(write_file):
    assert "row 8: “x”" in render_notices(
        load_source(write_file(make_workbook(Sheet=[[], [], HEADER, *ROWS, ("Uma", "Fern", "x")])))
    )


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_visible_sheet_is_preferred_to_a_hidden_one(write_file, state):
    visible = [["Name", "Fern", "Moss"], ["Ilka", 4, 2.5], ["Oren", 3, 5]]
    book = openpyxl.load_workbook(io.BytesIO(make_workbook(Club=visible, ratings=[HEADER, ("Pia", "Reed", 1)])))
    book["ratings"].sheet_state = state
    book.save(path := write_file("", "book.xlsx"))
    assert to_dict(load_source(path)) == RATINGS
    assert to_dict(load_source(path, table="ratings")) == {"Pia": {"Reed": 1}}
