import pandas as pd
import pytest

from tests.sources.file_contents import HEADER, RATINGS, RATINGS_CSV, ROWS
from tests.sources.loaders import get_error_message, get_notice, load_source, render_notices, to_dict


def test_first_row_with_yes_is_not_a_header(write_file):
    assert to_dict(load_source(write_file("Ilka,Fern,yes\nOren,Fern,no\n"))) == {
        "Ilka": {"Fern": 1},
        "Oren": {"Fern": 0},
    }


def test_type_suffixes_are_stripped_from_names(write_file):
    path = write_file("timestamp:float\titem_id:token\tuser_id:token\trating:float\n1\t7\t2\t4\n", "set/data.inter")
    assert to_dict(load_source(path)) == to_dict(load_source(path.parent)) == {"2": {"7": 4}}


def test_repeated_header_is_skipped(write_file):
    loaded = load_source(write_file("user,item\nIlka,Fern\n" * 2))
    assert to_dict(loaded) == {"Ilka": {"Fern": 2}}
    assert "line 3: a repeated header" in render_notices(loaded)


def test_pivot_table_with_two_header_rows_is_read(write_file):
    pivot = pd.DataFrame(ROWS, columns=HEADER).pivot_table(index="user", columns="item", values=["rating"])
    assert to_dict(load_source(write_file(pivot.to_csv()))) == RATINGS


def test_rows_grouped_under_headings_are_rejected(write_file):
    text = "".join(f"{film}:\n14,3,2005-09-06\n82,5,2005-05-13\n" for film in range(1, 4))
    assert "under headings such as “1:”" in get_error_message(write_file(text))


@pytest.mark.parametrize("comments", ["% bip weighted multi\n% 4 2 2\n", "# made from the logs\n"])
def test_comments_above_space_separated_rows_are_skipped(write_file, comments):
    assert to_dict(load_source(write_file(comments + "".join(f"{u} {i} {r}\n" for u, i, r in ROWS)))) == RATINGS


def test_skipped_preamble_is_reported(write_file):
    loaded = load_source(write_file("Club ratings\nSpring\n" + RATINGS_CSV))
    assert get_notice(loaded, "preamble_skipped").parameters == {"file": "data.csv", "row_count": 2}
