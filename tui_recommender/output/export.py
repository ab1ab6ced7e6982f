"""Serialisation of result rows as CSV, JSON or Parquet."""

import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from datetime import datetime
from io import BytesIO
from pathlib import Path
from typing import TextIO

lazy import polars as pl

from ..core.csv_formulas import FORMULA_PREFIX
from .atomic_write import write_atomically
from .text import sanitize_text

EXPORT_SUFFIXES = (".csv", ".json", ".parquet")

_STRUCT_COLUMNS = {"totals"}  # mappings with the same keys in every row
_FORMULA_PREFIX = re.compile(FORMULA_PREFIX)
# Some spreadsheets also split at semicolons and tabs. The csv module quotes neither these nor a lone CR.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')

type Row = Mapping[str, object]


def export_rows(
    rows: Iterable[Row], columns: Sequence[str], path: Path, *, force: bool, protected_paths: Sequence[str]
) -> None:
    """Write `rows` atomically, in the format of the suffix of `path`. Raise as `check_output_path` does."""
    suffix = path.suffix.lower()
    with write_atomically(path, EXPORT_SUFFIXES, force=force, protected_paths=protected_paths) as temporary_path:
        if suffix == ".parquet":
            temporary_path.write_bytes(_serialize_parquet(rows, columns))
            return
        write = write_csv if suffix == ".csv" else write_json
        with temporary_path.open("w", encoding="utf-8", errors="replace", newline="") as stream:
            write(rows, columns, stream)


def export_record(row: Row, path: Path, *, force: bool, protected_paths: Sequence[str]) -> None:
    """Write one row as `export_rows` does, except that its JSON is an object instead of an array."""
    if path.suffix.lower() != ".json":
        return export_rows([row], list(row), path, force=force, protected_paths=protected_paths)
    with write_atomically(path, EXPORT_SUFFIXES, force=force, protected_paths=protected_paths) as temporary_path:
        temporary_path.write_text(to_json(row) + "\n", encoding="utf-8")


def to_json(value: object) -> str:
    """Return one line of JSON. Non-ASCII characters are escaped only if any of them is unsafe for a terminal."""
    json_value = _to_json_value(value)
    text = json.dumps(json_value, ensure_ascii=False)
    return text if sanitize_text(text) == text else json.dumps(json_value)


def _to_json_value(value: object) -> object:
    """Return `value` with records as dicts, times in ISO 8601, and None for NaN and infinity."""
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        return [_to_json_value(element) for element in value]
    if isinstance(value, Mapping):
        return {key: _to_json_value(element) for key, element in value.items()}
    if is_dataclass(value):
        return {field.name: _to_json_value(getattr(value, field.name)) for field in fields(value)}
    return value


def write_json(rows: Iterable[Row], columns: Sequence[str], stream: TextIO) -> None:
    separator = "[\n"
    for row in rows:
        stream.write(f"{separator}  {to_json({column: row[column] for column in columns})}")
        separator = ",\n"
    stream.write("[]\n" if separator == "[\n" else "\n]\n")


def write_csv(rows: Iterable[Row], columns: Sequence[str], stream: TextIO) -> None:
    """Write a header and `rows`. A nested value, such as an item's voters, becomes JSON in one cell."""
    is_terminal = stream.isatty()

    def format_cell(value: object) -> str:
        if isinstance(value, str):
            return escape_csv_cell(sanitize_text(value) if is_terminal else value)
        if isinstance(value, bool | list | tuple | Mapping):
            return escape_csv_cell(to_json(value))
        scalar = _to_json_value(value)
        return "" if scalar is None else str(scalar)

    stream.write(",".join(map(format_cell, columns)) + "\n")
    stream.writelines(",".join(format_cell(row[column]) for column in columns) + "\n" for row in rows)


def escape_csv_cell(text: str) -> str:
    """Quote `text` if needed, and prefix a spreadsheet formula with an apostrophe, which our CSV reader removes."""
    if _FORMULA_PREFIX.match(text):
        text = f"'{text}"
    if _NEEDS_QUOTES.search(text):
        return '"' + text.replace('"', '""') + '"'
    return text


def escape_csv_column(name: str) -> pl.Expr:
    """Return `escape_csv_cell` for the column `name`."""
    text = pl.col(name)
    apostrophe = pl.when(text.str.contains(f"^{FORMULA_PREFIX}")).then(pl.lit("'")).otherwise(pl.lit(""))
    quote = pl.when(text.str.contains(_NEEDS_QUOTES.pattern)).then(pl.lit('"')).otherwise(pl.lit(""))
    return pl.concat_str(quote, apostrophe, text.str.replace_all('"', '""', literal=True), quote).alias(name)


def _serialize_parquet(rows: Iterable[Row], columns: Sequence[str]) -> bytes:
    cells = [[_to_parquet_value(column, row[column]) for column in columns] for row in rows]
    buffer = BytesIO()
    pl.DataFrame(cells, list(columns), orient="row", infer_schema_length=None).write_parquet(buffer)
    return buffer.getvalue()


def _to_parquet_value(column: str, value: object) -> object:
    """Store a mapping, such as a group's labels, as JSON: a struct needs at least one key, and the same in all rows."""
    is_json = isinstance(value, Mapping) and column not in _STRUCT_COLUMNS
    return to_json(value) if is_json else _to_json_value(value)
