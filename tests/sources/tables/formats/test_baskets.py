import json

import pytest

from tests.sources.file_contents import HEADER, RATINGS, RATINGS_CSV, ROWS, make_database, make_workbook
from tests.sources.loaders import get_error_message, load_source, to_dict

LINES = [["tea", "jam"], ["tea", "scones", "clotted cream", "jam"], ["figs"], ["jam", "figs", "jam"]]
BASKETS = {
    "1": {"tea": 1, "jam": 1},
    "2": {"tea": 1, "scones": 1, "clotted cream": 1, "jam": 1},
    "3": {"figs": 1},
    "4": {"jam": 2, "figs": 1},
}
BASKETS_CSV = "".join(",".join(line) + "\n" for line in LINES)
PADDED_CSV = "".join(",".join([*line, "", "", ""][:4]) + "\n" for line in LINES)
BASKET_FILES = {
    "commas": BASKETS_CSV,
    "tabs, with no last line end": BASKETS_CSV.replace(",", "\t").rstrip(),
    "quoted": BASKETS_CSV.replace("tea", '"tea"'),
    "padded": PADDED_CSV,
    "under numbered headings": "Item 1,Item 2,Item 3,Item 4\n" + PADDED_CSV,
    "under column numbers": "0,1,2,3\n" + PADDED_CSV,
    "xlsx": make_workbook(Sheet=LINES),
    "JSON": json.dumps(LINES),
}


@pytest.mark.parametrize("content", BASKET_FILES.values(), ids=BASKET_FILES)
def test_variable_length_lines_require_the_layout_option(write_file, content):
    path = write_file(content)
    assert "--layout baskets" in get_error_message(path)
    loaded = load_source(path, layout="baskets")
    assert (loaded.dataset.kind, to_dict(loaded)) == ("counts", BASKETS)


@pytest.mark.parametrize("header", ["", "user items\n"])
def test_lists_layout_reads_a_user_and_items_per_line(write_file, header):
    path = write_file(header + "0 11 12 13\n1 12\n\n2 11 14\n3\n")
    assert "--layout lists" in get_error_message(path)
    assert to_dict(load_source(path, layout="lists")) == {
        "0": {"11": 1, "12": 1, "13": 1},
        "1": {"12": 1},
        "2": {"11": 1, "14": 1},
    }


@pytest.mark.parametrize("separator", [",", ";", "|", " "])
def test_lists_layout_splits_a_cell_of_items(write_file, separator):
    path = write_file("user\titems\nIlka\t1 2\nOren\t1 3 4\nPia\t2\n".replace(" ", separator))
    assert "--layout lists" in get_error_message(path)
    assert to_dict(load_source(path, layout="lists"))["Oren"] == {"1": 1, "3": 1, "4": 1}


@pytest.mark.parametrize("text", ["wine,rye,milk,eggs\nrye,milk\nmilk\nbeer,rye,milk\n", "1 2 3\n2 5\n7 8\n3 4 5\n"])
def test_table_like_baskets_require_the_layout_option(write_file, text):
    assert "--layout baskets" in get_error_message(write_file(text))


def test_first_basket_of_numbered_items_is_not_a_header(write_file):
    assert len(to_dict(load_source(write_file("0 1 2 3\n4 5\n1\n"), layout="baskets"))) == 3


def test_baskets_of_two_files_get_distinct_user_ids(write_file):
    loaded = load_source([write_file(BASKETS_CSV), write_file("tea,pot\n", "more.csv")], layout="baskets")
    assert to_dict(loaded) == BASKETS | {"5": {"tea": 1, "pot": 1}}


def test_table_layout_skips_invalid_rows(write_file):
    path = write_file(RATINGS_CSV.partition("\n")[2] + "Uma,4\nUma,Salt, Sea,4\n")
    assert "--layout table" in get_error_message(path)
    assert to_dict(load_source(path, layout="table")) == RATINGS


def test_wide_table_may_omit_trailing_blanks(write_file):
    assert to_dict(load_source(write_file("name,A,B,C\nIlka,4\nOren,3,5\nPia,1,2,3\n")))["Oren"] == {"A": 3, "B": 5}


def test_line_layout_is_rejected_for_named_columns(write_file):
    assert "--layout baskets applies to variable-length lines" in get_error_message(
        write_file(make_database(t=[HEADER, *ROWS])), layout="baskets"
    )
