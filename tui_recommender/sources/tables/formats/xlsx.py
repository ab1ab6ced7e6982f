"""The worksheets of an xlsx workbook."""

import zipfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

import fastexcel
import polars as pl

from ....core import progress
from ...errors import translate_corruption
from ...options import ReadOptions
from .. import limits
from ..files import SourceFile
from ..table import SAMPLE_ROWS, Row, Table, TableOpeners
from .baskets import LINE_LAYOUTS, read_baskets
from .frames import read_lazy_frame
from .headers import find_header

_NON_EMPTY_CELL = r"""\sr=["'][A-Z]{1,7}\d{1,10}["'][^>/]*>"""


def list_sheets(file: SourceFile, zip_entries: list[zipfile.ZipInfo], options: ReadOptions) -> TableOpeners:
    content = file.read_bytes()
    byte_count = sum(entry.file_size for entry in zip_entries)
    limits.check_decompressed_size(file.name, byte_count, limits.MAX_WORKBOOK_BYTES)
    limits.check_compression_ratio(file.name, byte_count, len(content))
    for entry in zip_entries:
        if PurePosixPath(entry.filename).parent == PurePosixPath("xl/worksheets"):
            _check_used_range(SourceFile(file.name, content, entry.filename))
    with translate_corruption(file.name, "a workbook", fastexcel.FastExcelError):
        workbook = fastexcel.read_excel(content)
        return {sheet: partial(_read_sheet, file.name, workbook, sheet, options) for sheet in workbook.sheet_names}


def _check_used_range(sheet: SourceFile) -> None:
    """Limit the bounding box of the non-empty cells, since fastexcel allocates all of it."""
    column_count = 0
    row_count = 0
    for block in sheet.iter_blocks():
        cells = pl.Series([block.decode("latin-1")]).str.extract_all(_NON_EMPTY_CELL).explode().drop_nulls()
        column_numbers = map(_parse_column_letters, cells.str.extract("([A-Z]+)").unique())
        row_numbers = cells.str.extract(r"(\d+)").cast(pl.Int64)
        column_count = max([column_count, *column_numbers])
        row_count = max([row_count, *row_numbers.top_k(1)])
        if column_count * row_count > limits.MAX_SHEET_CELLS:
            excess = f"the used range of a sheet has more than {limits.MAX_SHEET_CELLS:,} cells"
            raise limits.LimitExceededError(sheet.name, excess, "Delete its outlying cells, or save it as CSV.")


def _parse_column_letters(letters: str) -> int:
    """Return 1 for "A" and 27 for "AA"."""
    number = 0
    for letter in letters:
        number = 26 * number + ord(letter) - ord("A") + 1
    return number


def _read_sheet(file_name: str, workbook: fastexcel.ExcelReader, sheet_name: str, options: ReadOptions) -> Table:
    name = f"{file_name} (sheet {sheet_name})"
    progress.report(f"Reading {name}")
    with translate_corruption(name, "a workbook", fastexcel.FastExcelError):
        sheet = workbook.load_sheet(sheet_name, header_row=None, skip_rows=0, dtypes="string")
        frame = sheet.to_polars()
    if options.layout in LINE_LAYOUTS:
        table = read_baskets(name, "xlsx", partial(_iter_rows, frame), options.layout, "row")
    else:
        header = find_header(name, list(_iter_rows(frame.head(SAMPLE_ROWS))), options)
        frame.columns = [f"c{column}" for column in range(frame.width)]
        table = read_lazy_frame(name, "xlsx", frame.slice(header.data_start).lazy(), header.column_names)
        table = replace(table, sample_rows=header.sample_rows, notices=header.notices)
        table.first_row_number = header.data_start + 1
    return replace(table, is_hidden=sheet.visible != "visible")


def _iter_rows(frame: pl.DataFrame) -> Iterator[Row]:
    for row in frame.iter_rows():
        yield [cell or "" for cell in row]
