"""Reads every row of a list of users or items. Headers and titles are included, since any row may hold an id."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl

from ..core.errors import InputError
from .errors import EmptyFileError
from .options import ReadOptions
from .tables.cells import is_column_numbers
from .tables.containers import read_text_columns
from .tables.decoding import TextFile
from .tables.files import SourceFile
from .tables.formats.csv_dialect import RowSpec, detect_dialect
from .tables.locations import list_archive_files, locate_files
from .tables.reader import list_tables, open_table
from .tables.table import SAMPLE_ROWS, Table

_OPTIONS = ReadOptions(layout="table", separator="tab")  # text is split later, by the separator that yields most ids
_FLAT_JSON_ARRAY = re.compile(rb'[\xbb\xbf\xef\xfe\xff\s\0]*\[[\s\0]*["\d]')  # after any byte-order mark


def iter_file_contents(path: Path) -> Iterator[str | pl.DataFrame]:
    """Yield the text of each delimited file at `path`, and the text cells of each table in another format."""
    location = locate_files(path)
    if location.is_directory:
        raise InputError(f"A list of ids must be one file, but {location.name} is a directory.")
    for file in list_archive_files(location.files[0]) or location.files:
        try:
            openers = list_tables(file, _OPTIONS)
        except EmptyFileError:
            continue
        for name, opener in openers.items():
            try:
                table = None if _FLAT_JSON_ARRAY.match(file.read_prefix(512)) else opener()
            except EmptyFileError:
                continue
            if table is None or table.format.startswith("text"):
                yield b"".join(TextFile(file, None).iter_blocks()).decode()
            else:
                yield pl.concat([_read_preamble(file, name, table), _read_cells(table)], how="diagonal").fill_null("")


def read_object_cells(source: Any) -> pl.DataFrame:
    """Return the text cells of a frame or of a list of records. Column names are the first row."""
    try:
        cells = _read_cells(open_table(source, _OPTIONS))
    except EmptyFileError:
        return pl.DataFrame()
    has_row_numbers = hasattr(source, "iloc") and cells.row(0)[-1] == "index" and "index" not in source.columns
    return cells.drop(cells.columns[-1]) if has_row_numbers else cells


def split_text(text: str, separator: str) -> pl.DataFrame:
    """Return the cells of the non-empty rows of `text`, in as many columns as its first rows have."""
    dialect = detect_dialect(text, separator)
    column_count = max((len(row) for row, _ in islice(dialect.iter_rows(text), SAMPLE_ROWS)), default=1)
    header = separator.join(map(str, range(column_count)))
    body = dialect.normalise_rows(text, RowSpec())[0] if '"' in text or separator == " " else text
    content = f"{header}\n{body}".encode()
    quote = None if dialect.quoting == "none" else '"'
    cells = pl.read_csv(content, separator=separator, quote_char=quote, infer_schema=False, truncate_ragged_lines=True)
    return cells.fill_null("").filter(pl.any_horizontal(pl.all() != ""))


def read_named_column(file: SourceFile, name: str) -> list[str]:
    """Return the cells of the column `name` in row order, from each table of `file` that has one."""
    cells: list[str] = []
    for opener in list_tables(file, ReadOptions(layout="table")).values():
        table = opener()
        if table.column_names and name in table.column_names:
            (column,) = read_text_columns(table, [table.column_names.index(name)]).values()
            cells.extend(column.drop_nulls())
    return cells


def _read_cells(table: Table) -> pl.DataFrame:
    if table.scan_all_columns is not None:
        table = table.scan_all_columns()
    columns = read_text_columns(table, list(range(table.column_count)))
    cells = pl.DataFrame({str(index): column.fill_null("") for index, column in columns.items()})
    if not table.column_names or is_column_numbers(table.column_names):
        return cells
    return pl.concat([pl.DataFrame([table.column_names], cells.schema, orient="row"), cells])


def _read_preamble(file: SourceFile, name: str, table: Table) -> pl.DataFrame:
    """Return the cells above `table` as one column. A row with only an id looks like a title there."""
    if not any(notice.code == "preamble_skipped" for notice in table.notices):
        return pl.DataFrame()
    cells = list_tables(file, ReadOptions(layout="baskets"))[name]().sample_rows
    header_line = table.first_row_number - bool(table.column_names)
    return pl.DataFrame({"0": [cell for line, cell in cells if int(line) < header_line]}, {"0": pl.String})
