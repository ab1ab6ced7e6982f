"""Reads the rows of recommendation lists, and orders them by user and rank."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np
import polars as pl

from ...core.data.id_index import IdIndex
from ...core.data.ranked_lists import RankedLists
from ...core.errors import InputError
from ...core.fork_guard import check_not_forked
from ...core.linalg.arrays import Array, compute_offsets, gather_group_positions
from ...core.messages import Notice, OptionRef, format_count, quote_name, quote_names
from ...core.parallel import parallel_map
from ..cell_values import LIST_LITERAL_PATTERN, NULL_TOKENS
from ..dataset.ids import IdEncoder
from ..errors import EmptyFileError, FileError, MixedEncodingError, replace_surrogates
from ..options import ReadOptions
from ..tables.cells import cast_to_text
from ..tables.reader import open_table
from ..tables.source import Source, SourceResolver
from ..tables.table import BatchTask, ColumnRequest, ColumnType, Table
from .columns import find_list_columns, has_list_cells, list_unused_numeric_columns

_COLUMN_TYPES: dict[str, ColumnType] = {"user": "id", "item": "id", "rank": "number", "score": "number"}
_LITERAL_ELEMENT = r"""'[^']*'|"[^"]*"|[^\s,\[\](){}]+"""
_THOUSANDS = r"^[+-]?[1-9][0-9]{0,2},[0-9]{3}$"
_EXPECTED_ROWS = "Expected rows of user, item, and rank or score."


def read_lists(
    source: object, name: str | None = None, *, option: str = "lists", data_columns: Mapping[str, str] | None = None
) -> RankedLists:
    """Return the lists in a file, a directory of part files, a frame, records or `{user: items}`.

    The order is by ascending rank, then by descending score, then by row. `name` defaults to the file's stem.
    `data_columns` has the names of the data's user and item columns. An `InputError` names `option`.
    """
    check_not_forked("Reading lists")
    try:
        resolved = _resolve_source(source)
        files = [file for location in resolved.locations for file in location.files]
        if name is None:
            file_name = files[0].uncompressed_name if len(files) == 1 else resolved.name
            name = PurePosixPath(file_name).stem if files else option
        reader = _ListReader(resolved.name if files else name, data_columns or {})
        contents: list[object] = [*files] or [resolved.data]
        for content in contents:
            reader.read_table(open_table(content, ReadOptions(layout="table")))
        return reader.build_lists(name, [str(file.disk_path) for file in files if file.disk_path])
    except EmptyFileError as error:
        raise InputError(t"{OptionRef(option)}: {error.file_name} is empty. {_EXPECTED_ROWS}") from None
    except MixedEncodingError as error:
        raise InputError(t"{OptionRef(option)}: {error.message} Save it as UTF-8.") from None
    except InputError as error:
        raise InputError(t"{OptionRef(option)}: {error.message}") from error.__cause__


def _resolve_source(source: object) -> Source:
    if not isinstance(source, str | os.PathLike):
        return Source("", [], source)
    path = os.fspath(source)
    if path != "-" and not (path and Path(os.path.expanduser(path)).exists()):  # noqa: PTH111 (Path's can raise)
        raise FileError(replace_surrogates(path) or "The empty path", f"does not exist. {_EXPECTED_ROWS}")
    resolved = SourceResolver(source).resolve_source()
    if not resolved.locations[0].files:
        raise EmptyFileError(resolved.name)
    return resolved


@dataclass(frozen=True)
class _EncodedBatch:
    columns: dict[str, pl.Series]  # by role; "user" and "item" hold the codes of an `IdEncoder`
    line_count: int
    row_errors: list[tuple[int, str]]


class _ListReader:
    """Collects the rows of the tables of one source."""

    def __init__(self, source_name: str, data_columns: Mapping[str, str]) -> None:
        self._source_name = source_name
        self._data_columns = data_columns
        self._encoders = {"user": IdEncoder(), "item": IdEncoder()}
        self._frames: list[pl.DataFrame] = []
        self._model_names: set[str] = set()
        self._notices: list[Notice] = []

    def read_table(self, table: Table) -> None:
        if not table.sample_rows:
            return
        roles = find_list_columns(table, self._data_columns)
        if is_nested := has_list_cells(table, roles):  # the order in the cell is the rank
            roles = {role: column for role, column in roles.items() if role not in ("rank", "score")}
        elif not roles.keys() & {"rank", "score"} and (names := list_unused_numeric_columns(table, roles)):
            message = f"{table.name} is ranked by row order. To rank by {quote_names(names)}, name it rank or score."
            self._notices.append(Notice("list_columns_ignored", message, columns=names))
        types = {column: _COLUMN_TYPES.get(role, "text") for role, column in roles.items()}
        if is_nested:
            types[roles["item"]] = "text"
        tasks = table.iter_tasks(ColumnRequest(types, max(roles["user"], roles["item"]) + 1))
        first_line = table.first_row_number
        for batch in parallel_map(lambda task: self._encode_batch(task, table, roles, is_nested), tasks):
            if batch.row_errors:
                offset, reason = min(batch.row_errors)
                raise InputError(f"{table.name}, {table.row_unit} {first_line + offset:,}: {reason}. {_EXPECTED_ROWS}")
            self._frames.append(pl.DataFrame(batch.columns))
            first_line += batch.line_count
        self._notices += table.notices

    def _encode_batch(self, task: BatchTask, table: Table, roles: dict[str, int], is_nested: bool) -> _EncodedBatch:
        batch = task()
        cells = pl.DataFrame({role: batch.columns[column] for role, column in roles.items()})
        lines = np.arange(len(cells)) if batch.line_offsets is None else batch.line_offsets
        if table.column_names and cells["user"].dtype == cells["item"].dtype == pl.String:  # concatenated files
            is_data = cells["item"].ne_missing(table.column_names[roles["item"]])
            is_data |= cells["user"].str.strip_prefix("\ufeff").ne_missing(table.column_names[roles["user"]])
            cells, lines = cells.filter(is_data), lines[is_data.to_numpy()]
        if is_nested:
            cells = _explode_list_cells(cells)
        if "model" in roles:
            self._model_names.update(cast_to_text(cells["model"]).drop_nulls().unique())
        columns = {role: pl.Series(encoder.encode(cells[role])) for role, encoder in self._encoders.items()}
        row_errors = list(batch.row_errors)
        for role in sorted(roles.keys() & {"rank", "score"}):
            columns[role], invalid_rows = _parse_numbers(cells[role], table.prefers_decimal_comma)
            for row in invalid_rows.head(1):
                reason = f"the {role} must be a number such as 3 or 0.25, got {quote_name(cells[role][row])}"
                row_errors.append((int(lines[row]), reason))
        return _EncodedBatch(columns, batch.line_count, row_errors)

    def build_lists(self, name: str, paths: list[str]) -> RankedLists:
        if len(model_names := sorted(self._model_names - {""})) > 1:
            problem = f"{self._source_name} holds the lists of several models: {quote_names(model_names)}."
            raise InputError(f"{problem} Pass one file for each.")
        if not self._frames:
            raise EmptyFileError(self._source_name)
        rows = self._drop_blank_ids(pl.concat(self._frames, how="diagonal"))
        if rows.is_empty():
            raise InputError(f"{self._source_name} has no row with both a user and an item. {_EXPECTED_ROWS}")
        self._report_unranked_rows(rows)
        (users, user), (items, item) = (self._build_index(rows[role]) for role in self._encoders)
        offsets = compute_offsets(np.bincount(user, minlength=len(users)))
        item = item[_order_rows(user, _list_sort_keys(rows), offsets)]
        if (is_first := _mask_first_occurrences(offsets, item, len(items))) is not None:
            row_count = len(item) - int(np.count_nonzero(is_first))
            message = (
                f"Skipped {format_count(row_count, 'row')} of {self._source_name} whose item the list already has."
            )
            self._notices.append(Notice("duplicate_list_rows", message, row_count=row_count))
            item, offsets = item[is_first], compute_offsets(is_first)[offsets]
        return RankedLists(name, users, items, offsets, item, self._notices, paths)

    def _drop_blank_ids(self, rows: pl.DataFrame) -> pl.DataFrame:
        is_blank = np.zeros(len(rows), bool)
        for role, encoder in self._encoders.items():
            if (codes := rows[role].to_numpy()).min(initial=0) < 0:
                is_blank |= np.isin(codes, encoder.find_null_codes())
        if not (row_count := int(np.count_nonzero(is_blank))):
            return rows
        message = f"Skipped {format_count(row_count, 'row')} of {self._source_name} without a user or an item."
        self._notices.append(Notice("blank_list_rows", message, row_count=row_count))
        return rows.filter(~is_blank)

    def _report_unranked_rows(self, rows: pl.DataFrame) -> None:
        role = next((role for role in ("rank", "score") if role in rows.columns), None)
        if role is not None and (row_count := rows[role].fill_nan(None).null_count()):
            message = f"{self._source_name} has no {role} in {format_count(row_count, 'row')}. Such a row ranks last."
            self._notices.append(Notice("unranked_list_rows", message, row_count=row_count))

    def _build_index(self, codes: pl.Series) -> tuple[IdIndex, Array]:
        """Return the distinct ids, and the int32 index of each row's id."""
        code_array = codes.to_numpy()
        id_index, index_by_code = self._encoders[codes.name].build_index([code_array])
        return id_index, index_by_code[code_array]


def _explode_list_cells(cells: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each element of an item cell. Python's lists have commas, and NumPy's only spaces."""
    text = pl.col("item").cast(pl.String)
    literal_elements = text.str.extract_all(_LITERAL_ELEMENT).list.eval(pl.element().str.strip_chars("'\""))
    elements = pl.when(text.str.contains(LIST_LITERAL_PATTERN)).then(literal_elements).otherwise(text.str.split("|"))
    return cells.with_columns(item=elements).explode("item")


def _parse_numbers(cells: pl.Series, prefers_decimal_comma: bool) -> tuple[pl.Series, pl.Series]:
    """Return `cells` as float64 with nulls for blanks, and the indices of the cells that are not numbers."""
    if cells.dtype.is_numeric():
        return cells.cast(pl.Float64), pl.Series(dtype=pl.UInt32)
    texts = cast_to_text(cells).str.strip_chars()
    numbers = texts.cast(pl.Float64, strict=False)
    if numbers.null_count() > texts.null_count():
        has_comma = texts.str.contains(",", literal=True)
        if prefers_decimal_comma or (has_comma & ~texts.str.contains(_THOUSANDS)).any():
            texts = texts.str.replace(",", ".", literal=True)
        numbers = texts.str.replace("−", "-", literal=True).cast(pl.Float64, strict=False)
        return numbers, (numbers.is_null() & ~texts.str.to_lowercase().is_in(list(NULL_TOKENS))).arg_true()
    return numbers, pl.Series(dtype=pl.UInt32)


def _list_sort_keys(rows: pl.DataFrame) -> list[Array]:
    """Return the ascending float64 keys, the most significant first. A row without a value comes last."""
    keys = [rows[role] if role == "rank" else -rows[role] for role in ("rank", "score") if role in rows.columns]
    return [key.fill_nan(None).fill_null(np.inf).to_numpy() for key in keys]


def _order_rows(user: Array, keys: list[Array], offsets: Array) -> Array | slice:
    """Return the stable order by `user` and `keys`. A file with each list in one ordered run needs no sort."""
    is_same_user = user[1:] == user[:-1]
    run_starts = np.flatnonzero(np.append(True, ~is_same_user))
    is_ordered, is_tied = len(run_starts) == len(offsets) - 1, is_same_user
    for key in keys:
        is_ordered = is_ordered and not (is_tied & (key[1:] < key[:-1])).any()
        is_tied = is_tied & (key[1:] == key[:-1])
    if not is_ordered:
        columns = pl.DataFrame({f"key{index}": key for index, key in enumerate([user, *keys])})
        return columns.select(pl.arg_sort_by(columns.columns, maintain_order=True)).to_series().to_numpy()
    run_users = user[run_starts]
    if (run_users[1:] > run_users[:-1]).all():
        return slice(None)
    return gather_group_positions(np.append(run_starts, len(user)), np.argsort(run_users))[0]


def _mask_first_occurrences(offsets: Array, item: Array, item_count: int) -> Array | None:
    """Return a mask of the rows whose item is not earlier in the same list, or None if that is all of them."""
    pairs = np.repeat(np.arange(len(offsets) - 1) * item_count, np.diff(offsets)) + item
    sorted_pairs = np.sort(pairs)
    if not (sorted_pairs[1:] == sorted_pairs[:-1]).any():
        return None
    return pl.Series(pairs).is_first_distinct().to_numpy()
