"""Totals and means among the rows and columns."""

import pytest

from tests.sources.file_contents import PURCHASE_ROWS, PURCHASES, join_lines
from tests.sources.loaders import get_notice, load_source, to_dict

WIDE_ROWS = ["Ilka,4,2,1", "Oren,3,5,1", "Pia,5,4,2"]
WIDE_RATINGS = {"Ilka": {"a": 4, "b": 2, "c": 1}, "Oren": {"a": 3, "b": 5, "c": 1}, "Pia": {"a": 5, "b": 4, "c": 2}}


@pytest.mark.parametrize(
    "rows",
    [
        [*WIDE_ROWS, "All,1,2,3"],
        [*WIDE_ROWS, "Razem,12,11,4"],
        ["Razem,12,11,4", *WIDE_ROWS],
        [*WIDE_ROWS, "Schnitt,4,3.67,1.33"],
        [*WIDE_ROWS, "Razem,12,11,4", "Schnitt,4,3.7,1.3"],
    ],
)
def test_margin_rows_are_skipped(write_file, rows):
    assert to_dict(load_source(write_file(join_lines("name,a,b,c", *rows)))) == WIDE_RATINGS


def test_margin_row_and_column_are_skipped(write_file):
    rows = [f"{row},{total}" for row, total in zip(WIDE_ROWS, [7, 9, 11], strict=True)]
    assert to_dict(load_source(write_file(join_lines("name,a,b,c,Razem", *rows, "Razem,12,11,4,27")))) == WIDE_RATINGS


def test_margin_after_sample_is_skipped(write_file):
    rows = [f"u{n},{n % 5 + 1},{n % 3 + 1}" for n in range(1500)]
    assert len(to_dict(load_source(write_file(join_lines("name,a,b", *rows, "Razem,4500,3000"))))) == 1500


def test_user_equal_to_mean_is_retained(write_file):
    assert len(to_dict(load_source(write_file(join_lines("name,a,b,c", "Ilka,5,1,2", "Oren,3,3,4", "Pia,4,2,3"))))) == 3


@pytest.mark.parametrize(
    "rows",
    [
        [*PURCHASE_ROWS, "Total,all,10"],
        [*PURCHASE_ROWS, "Total général,3 items,10", "Average,per row,2.5"],
        ["Grand Total,*,10", *PURCHASE_ROWS],
        [*PURCHASE_ROWS[:2], "Ilka,Total,4", *PURCHASE_ROWS[2:], "Oren,Total,6", "Grand Total,Total,10"],
        [*PURCHASE_ROWS, "Summe,a,5", "Summe,b,1", "Summe,c,4"],
    ],
)
def test_totals_of_long_table_are_skipped(write_file, rows):
    loaded = load_source(write_file(join_lines("customer,product,quantity", *rows)))
    assert to_dict(loaded) == PURCHASES
    assert get_notice(loaded, "totals_skipped").parameters["names"]


def test_name_without_matching_sum_is_retained(write_file):
    loaded = load_source(write_file(join_lines("user,album,plays", "all,a,7", *PURCHASE_ROWS, "Oren,Total,2")))
    assert to_dict(loaded) == {"all": {"a": 7}, "Ilka": PURCHASES["Ilka"], "Oren": {"a": 2, "c": 4, "Total": 2}}
