"""The entry points of stage 1, and format detection by content. A new format needs one branch in `_detect_format`."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl
import scipy.sparse

from ...core.errors import InputError
from ...core.messages import OptionRef, quote_names
from ..errors import EmptyFileError, FileError
from ..options import ReadOptions
from .decoding import TextFile
from .files import SourceFile
from .formats.baskets import LINE_LAYOUTS
from .formats.delimited import read_delimited
from .formats.frames import read_matrix, read_pandas, read_polars
from .formats.json_text import JSON_START, list_json_tables
from .formats.mappings import list_mapping_tables
from .formats.records import RecordReader
from .partitions import add_partition_columns
from .table import Table, TableOpeners
lazy from .formats.parquet import read_parquet
lazy from .formats.sqlite import list_sqlite_tables
lazy from .formats.xlsx import list_sheets

_UNSUPPORTED_FORMATS = {
    rb"\xd0\xcf\x11\xe0": "a legacy or encrypted Office file",
    rb"PK\x03\x04": "a nested archive, or a document other than a workbook",
    rb"%PDF-": "a PDF",
    rb"7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ]": "a 7z, RAR or tar archive, which must be extracted first",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml)": "HTML or XML",
    rb"%%MatrixMarket": "a Matrix Market file (in Python, pass the result of scipy.io.mmread to load)",
    rb"version https://git-lfs": "a Git LFS pointer instead of the data",
}


def open_table(source: object, options: ReadOptions) -> Table:
    """Return the first table of a `SourceFile`, or the table of a frame, matrix, dict or list.

    Raises `MixedEncodingError` or `RaggedRowsError` if an option is required, and `InputError` for invalid input.
    """
    if isinstance(source, SourceFile):
        open_first_table = next(iter(list_tables(source, options).values()))
        return open_first_table()
    return _check_layout(_read_object(source, options), options)


def list_tables(file: SourceFile, options: ReadOptions) -> TableOpeners:
    """Return a function that opens each table of `file`. Raises `EmptyFileError` if it has none."""
    openers = _detect_format(file, options)
    if not openers:
        raise EmptyFileError(file.name)

    def open_file_table(opener: Callable[[], Table]) -> Table:
        return add_partition_columns(_check_layout(opener(), options), file.directory_parts)

    return {name: partial(open_file_table, opener) for name, opener in openers.items()}


def _detect_format(file: SourceFile, options: ReadOptions) -> TableOpeners:
    prefix = file.read_prefix(512)
    if prefix.startswith(b"SQLite format 3\0"):
        return list_sqlite_tables(file)
    if re.match(rb"PAR1[^\w ,;]", prefix):
        return {"": partial(read_parquet, file)}
    zip_entries = file.list_zip_entries() or []
    if any(entry.filename == "xl/workbook.xml" for entry in zip_entries):
        return list_sheets(file, zip_entries, options)
    for signature, description in _UNSUPPORTED_FORMATS.items():
        if re.match(signature, prefix, re.DOTALL):
            raise FileError(file.name, f"is not a table: it is {description}. Use CSV, JSON, Parquet, xlsx or SQLite.")

    text = TextFile(file, options.encoding)
    first_block = next(filter(bytes.strip, text.iter_blocks()), b"")
    openers: TableOpeners = {"": partial(read_delimited, text, options)}
    if JSON_START.match(first_block):
        openers = list_json_tables(text, first_block, options)
    return {name: partial(_open_text_table, opener, text) for name, opener in openers.items()}


def _open_text_table(opener: Callable[[], Table], text: TextFile) -> Table:
    """Return a table that shares the encoding and the notices of `text`, which change as the file is read."""
    table = opener()
    text.notices.extend(table.notices)
    table = replace(table, get_encoding=lambda: text.encoding, notices=text.notices)
    if table.scan_all_columns is not None:
        table.scan_all_columns = partial(_open_text_table, table.scan_all_columns, text)
    return table


def _read_object(source: Any, options: ReadOptions) -> Table:
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return read_polars(source)
    if hasattr(source, "iloc"):
        return read_pandas(source)
    if scipy.sparse.issparse(source) or isinstance(source, np.ndarray):
        return read_matrix(source)
    if isinstance(source, Mapping):
        openers = list_mapping_tables(RecordReader("the dict", "a dict", options), source)
        if len(openers) > 1:
            raise InputError(f"The dict contains several tables, under the keys {quote_names(openers)}. Pass only one.")
        return openers[""]()
    if isinstance(source, list | tuple):
        return RecordReader("the list", "a list", options).read_records(lambda: source)
    raise InputError(f"The source must be a path, a frame, a dict or a sparse matrix, got {type(source).__name__}.")


def _check_layout(table: Table, options: ReadOptions) -> Table:
    if options.layout in LINE_LAYOUTS and table.layout != options.layout:
        option = OptionRef("layout", options.layout)
        raise InputError(t"{option} applies to variable-length lines, but {table.name} has named columns. Omit it.")
    return table
