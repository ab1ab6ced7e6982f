"""Rows that yield no value."""

import pytest

from tests.sources.file_contents import RATINGS, RATINGS_CSV, join_lines
from tests.sources.loaders import get_notice, load_source, to_dict


@pytest.mark.parametrize("blank", ["", "NaN", "inf", "-Infinity", "NA", "n/a", "null", "-"])
def test_row_with_null_value_is_skipped(write_file, blank):
    loaded = load_source(write_file(RATINGS_CSV + f"Pia,Reed,{blank}\n"))
    assert (to_dict(loaded), len(loaded.dataset.items)) == (RATINGS, 2)
    assert get_notice(loaded, "rows_without_value").parameters == {"row_count": 1}


@pytest.mark.parametrize("guest", ["", "NA", "NULL", "nan", "guest"])
def test_rows_without_user_are_counted_separately(write_file, guest):
    loaded = load_source(
        write_file(join_lines("CustomerID,sku,qty", "17.0,7,1", "18.0,7,2", *[f"{guest},8,1"] * 9, "18.0,8,lots"))
    )
    assert to_dict(loaded) == {"17": {"7": 1}, "18": {"7": 2}}
    assert get_notice(loaded, "rows_without_user").parameters == {"row_count": 9}
    assert get_notice(loaded, "rows_unreadable").parameters == {"row_count": 1}
