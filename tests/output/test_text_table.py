from operator import itemgetter

import pytest
from rich.cells import cell_len

from tui_recommender.output.tables import Column
from tui_recommender.output.text_table import format_cells, render_text_table


def make_columns(**kinds):
    """Return a column for each heading in `kinds`, which reads the same index of a tuple."""
    return [Column(name, name, kind, itemgetter(index)) for index, (name, kind) in enumerate(kinds.items())]


def test_numbers_are_aligned_and_blank_columns_are_omitted():
    columns = make_columns(Who="text", Gap="float", N="count", X="float")
    rows = [("山田", 4.0, 1200, None), ("Al", 12.25, 3, None)]
    assert render_text_table(columns, rows) == ["Who     Gap      N", "山田   4.00  1,200", "Al    12.25      3"]


def test_table_without_rows_has_no_header():
    assert render_text_table(make_columns(Who="text"), []) == []


@pytest.mark.parametrize(
    ("column_options", "values", "expected"),
    [
        ({"kind": "float"}, [2e-12, 1.5e-13], ["2.000e-12", "1.500e-13"]),
        ({"kind": "float"}, [3.0, None, float("nan")], ["3.0", "", ""]),
        ({"kind": "count"}, [3.0, 1200.0], ["3", "1,200"]),
        ({"kind": "count"}, [3.0, 1.5], ["3.0", "1.5"]),
        ({"kind": "float", "digits": 3}, [3.14159], ["3.14"]),
        ({"kind": "float", "decimals": 3}, [0.5], ["0.500"]),
    ],
)
def test_number_format_depends_on_the_column_and_all_its_values(column_options, values, expected):
    assert format_cells(Column("value", "", getter=lambda value: value, **column_options), values) == expected


def test_narrow_width_truncates_text_but_not_numbers():
    rows = [("山" * 40, 123456789), ("short", 1)]
    lines = render_text_table(make_columns(Title="text", Count="count"), rows, width=30)
    assert set(map(cell_len, lines)) == {30}
    assert lines[1].endswith("…  123,456,789")
