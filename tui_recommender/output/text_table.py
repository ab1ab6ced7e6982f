"""Rendering of a result table as aligned plain text."""

import math
from collections.abc import Iterable, Sequence
from io import StringIO

from rich.console import Console
from rich.table import Table
from rich.text import Text

from .tables import Column
from .text import choose_decimal_count, sanitize_text

_UNLIMITED_WIDTH = 100_000
_SCIENTIFIC_THRESHOLD = 1e-5  # a column whose values are all smaller uses scientific notation


def format_cells(column: Column, records: Iterable[object]) -> list[str]:
    """Return the column's text for each record. Numbers share one format, and None and NaN are blank."""
    values = [column.get_value(record) for record in records]
    if column.kind == "text":
        return values
    values = [math.nan if value is None else value for value in values]
    format_spec = _choose_format_spec(column, [value for value in values if not math.isnan(value)])
    return ["" if math.isnan(value) else format(value, format_spec) for value in values]


def _choose_format_spec(column: Column, values: list[float]) -> str:
    if column.decimals is not None:
        return f".{column.decimals}f"
    if 0 < max(map(abs, values), default=0) < _SCIENTIFIC_THRESHOLD:
        return f".{column.digits - 1}e"
    if column.kind == "count" and all(value % 1 == 0 for value in values):
        return "z,.0f"
    return f"z,.{choose_decimal_count(values, column.digits)}f"


def render_text_table(columns: Iterable[Column], records: Sequence[object], width: int | None = None) -> list[str]:
    """Return the table's lines, without blank columns. To fit `width`, text is truncated, but never a number."""
    table = Table(box=None, pad_edge=False, header_style="")
    cells_by_column = []
    for column in columns:
        cells = format_cells(column, records)
        if any(cells):
            is_numeric = column.kind != "text"  # Rich narrows only the columns that may wrap
            table.add_column(_make_cell(column.heading), justify="right" if is_numeric else "left", no_wrap=is_numeric)
            cells_by_column.append(cells)
    if not cells_by_column:
        return []
    for row in zip(*cells_by_column, strict=True):
        table.add_row(*map(_make_cell, row))
    buffer = StringIO()
    Console(file=buffer, width=width or _UNLIMITED_WIDTH, color_system=None, legacy_windows=False).print(table)
    return [line.rstrip() for line in buffer.getvalue().splitlines()]


def _make_cell(text: str) -> Text:
    return Text(sanitize_text(text), no_wrap=True, overflow="ellipsis")
