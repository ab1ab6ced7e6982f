"""Finds the user–item pairs that a table names, in a file, a frame or a collection."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice, product, zip_longest
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from ..core.data.id_matcher import IdMatcher
from ..core.errors import InputError
from ..core.fork_guard import check_not_forked
from ..core.linalg.arrays import Array, compute_offsets
from ..core.linalg.sparse import CsrMatrix, binarise, count_per_row
from ..core.messages import Notice, OptionRef, format_count, quote_name
from .column_names import find_best_matches
from .dataset.ids import StringEncoder
from .id_list_reader import (
    MAX_HEADER_ROWS,
    SEPARATORS,
    SNIFFED_ROWS,
    IdListReader,
    are_named_alike,
    describe_list,
    format_entry,
    is_header_above,
    is_missing_entry,
    is_row,
    locate_list,
)
from .id_lists import iter_file_contents, read_object_cells, split_text
from .tables.formats.csv_dialect import detect_dialect

_OPTION = OptionRef("exclude_pairs")


@dataclass(frozen=True, eq=False)
class _MatchedColumn:
    """A column of a table, matched to the users or to the items."""

    position: int  # 0-based
    codes: Array  # each row's index among the distinct entries
    matches: CsrMatrix  # distinct entries × ids
    is_matched: Array  # mask over the rows
    is_filled: Array  # likewise


type _ColumnPair = tuple[_MatchedColumn, _MatchedColumn]  # users, items


@dataclass(frozen=True)
class PairListReader:
    users: IdListReader
    items: IdListReader

    def match_pairs(self, source: object) -> tuple[CsrMatrix, list[Notice]]:
        """Return the int8 users × items matrix of the pairs in `source`, and notices without ids."""
        check_not_forked("Reading a list of pairs")
        list_name = describe_list(source)
        matrix = csr_array((len(self.users.matcher.id_index), len(self.items.matcher.id_index)), dtype=np.float32)
        row_count = known_user_count = matched_count = 0
        notices = []
        for cells in self._iter_tables(source):
            names, body = self._split_header(cells)
            if body.is_empty():
                continue
            users, items = self._select_columns(names, body, list_name)
            matrix += _build_pair_matrix(users, items)
            row_count += int(np.count_nonzero(users.is_filled | items.is_filled))
            known_user_count += int(np.count_nonzero(users.is_matched))
            matched_count += _count_pairs((users, items))
            if not any(names) and items.position < users.position:
                message = t"{_OPTION}: {list_name} has no header, and was read with the item before the user."
                notices.append(Notice("pair_columns_swapped", message, option=_OPTION.name))
        if row_count and not known_user_count:
            raise InputError(
                t"No row of {list_name} matches a user, so {_OPTION} would exclude nothing. "
                t"It needs a column of users and a column of items, with the same kind of ids as the data."
            )
        if matched_count < row_count:
            notices.append(_report_unknown_pairs(row_count, known_user_count, matched_count))
        matrix.sort_indices()
        return binarise(matrix, np.int8), notices

    def _iter_tables(self, source: Any) -> Iterator[pl.DataFrame]:
        """Yield each table of `source` as text cells, with any header among its rows."""
        if isinstance(source, str | os.PathLike):
            for content in iter_file_contents(locate_list(source, "a table with a user and an item on each row")):
                yield split_text(content, self._choose_separator(content)) if isinstance(content, str) else content
        elif hasattr(source, "collect_schema") or hasattr(source, "columns"):
            yield read_object_cells(source)
        elif isinstance(source, Mapping) and not any(self.users.is_id_heading(str(key)) for key in source):
            rows = ((user, item) for user, items in source.items() for item in (items if is_row(items) else [items]))
            yield _convert_rows([("user", "item"), *rows])
        elif isinstance(source, Mapping):  # a dict of columns
            yield read_object_cells(source)
        elif isinstance(source, Iterable):
            entries = source.tolist() if isinstance(source, np.ndarray) else list(source)
            yield read_object_cells(entries) if entries and isinstance(entries[0], Mapping) else _convert_rows(entries)
        else:
            raise InputError(t"{_OPTION} must be a file, a frame or (user, item) pairs, got {type(source).__name__}.")

    def _choose_separator(self, text: str) -> str:
        def count_pairs(separator: str) -> int:
            rows = [row for row, _ in islice(detect_dialect(text, separator).iter_rows(text), SNIFFED_ROWS)]
            readers = (self.users, self.items)
            return sum(any(map(reader.matcher.match_name, row)) for row in rows if len(row) > 1 for reader in readers)

        return max([separator for separator in f"{SEPARATORS} " if separator in text] or [","], key=count_pairs)

    def _split_header(self, cells: pl.DataFrame) -> tuple[list[str], pl.DataFrame]:
        """Return the column names, which are empty without a header, and the rows after the header."""
        rows = list(map(list, cells.head(MAX_HEADER_ROWS).rows()))
        for index, row in enumerate(rows):
            has_user = any(map(self.users.matcher.match_entry, row))
            if not has_user and any(map(self.users.is_id_heading, row)):  # "user" may be an item, as a word is
                return [name.strip() for name in row], cells.slice(index + 1)
            if has_user or any(map(self.items.matcher.match_entry, row)):
                if index and is_header_above(rows[index - 1], row):
                    return [name.strip() for name in rows[index - 1]], cells.slice(index)
                break
        return [""] * cells.width, cells

    def _select_columns(self, names: list[str], body: pl.DataFrame, list_name: str) -> _ColumnPair:
        """Return the two columns that match the most rows. Raise `InputError` if other columns are as plausible."""
        candidates = product(*(_find_candidates(reader, names, body) for reader in (self.users, self.items)))
        pairs = [(users, items) for users, items in candidates if users.position != items.position]
        if not pairs:
            raise InputError(t"{_OPTION} needs a column of users and a column of items, but {list_name} has only one.")
        best = max(pairs, key=lambda pair: (_count_pairs(pair), np.count_nonzero(pair[0].is_matched)))
        for other in pairs:
            if _get_positions(other) != _get_positions(best) and _are_in_conflict(best, other):
                user_name, item_name = (quote_name(r.data_column or r.role) for r in (self.users, self.items))
                positions = ", ".join(str(p + 1) for p in sorted(_get_positions(best) | _get_positions(other)))
                raise InputError(
                    t"{_OPTION}: the columns {positions} of {list_name} all match users or items. "
                    t"Name the right ones {user_name} and {item_name} in a header, or remove the others."
                )
        return best


def _find_candidates(reader: IdListReader, names: list[str], body: pl.DataFrame) -> list[_MatchedColumn]:
    """Return the columns that may hold the ids of `reader.role`: those that are named so, or else all."""

    @cache
    def match_column(position: int) -> _MatchedColumn:
        return _match_column(reader.matcher, body.to_series(position), position)

    named_groups = [
        [position for position, name in enumerate(names) if are_named_alike(name, expected_name)]
        for expected_name in (reader.data_column, reader.role)
    ]
    named_groups.append(find_best_matches(dict(enumerate(names)), reader.role))
    for positions in named_groups:
        columns = list(map(match_column, positions))
        if any(column.is_matched.any() for column in columns):
            return columns
    # Numeric ids that the data lacks are not replaced by a column of ranks or prices that matches by chance.
    has_numeric_ids = reader.matcher.id_index.ids.utf8.max(initial=0) <= ord("9")
    positions = next(filter(None, named_groups), []) if has_numeric_ids else []
    return list(map(match_column, positions or range(body.width)))


def _match_column(matcher: IdMatcher, cells: pl.Series, position: int) -> _MatchedColumn:
    encoder = StringEncoder()
    codes = encoder.encode(cells)
    entries = encoder.get_strings().to_list()
    indices = matcher.match_entries(entries)
    offsets = compute_offsets(np.array(list(map(len, indices))))
    columns = np.fromiter(chain.from_iterable(indices), np.int32)
    matches = csr_array((np.ones(len(columns), np.float32), columns, offsets), (len(entries), len(matcher.id_index)))
    is_filled = np.array([bool(ids) or not is_missing_entry(text) for text, ids in zip(entries, indices, strict=True)])
    return _MatchedColumn(position, codes, matches, (count_per_row(matches) > 0)[codes], is_filled[codes])


def _count_pairs(pair: _ColumnPair) -> int:
    return int(np.count_nonzero(pair[0].is_matched & pair[1].is_matched))


def _get_positions(pair: _ColumnPair) -> set[int]:
    return {column.position for column in pair}


def _are_in_conflict(best: _ColumnPair, other: _ColumnPair) -> bool:
    """Return whether `other` matches about as many rows, but other pairs. A column of titles agrees with the ids."""
    if 2 * _count_pairs(other) <= _count_pairs(best):
        return False
    best_matrix, other_matrix = _build_pair_matrix(*best), _build_pair_matrix(*other)
    return bool(best_matrix.multiply(other_matrix).nnz < min(best_matrix.nnz, other_matrix.nnz))


def _build_pair_matrix(users: _MatchedColumn, items: _MatchedColumn) -> CsrMatrix:
    """Return a users × items matrix that is positive for each pair. An entry may match several ids."""
    shape = (users.matches.shape[0], items.matches.shape[0])
    entry_pairs = csr_array((np.ones(len(users.codes), np.float32), (users.codes, items.codes)), shape)
    return users.matches.T.tocsr() @ entry_pairs @ items.matches


def _convert_rows(rows: list[Any]) -> pl.DataFrame:
    if invalid_types := {type(row).__name__ for row in rows if type(row) is not tuple and not is_row(row)}:
        raise InputError(t"Each entry of {_OPTION} must be a (user, item) pair, got {min(invalid_types)}.")
    columns = zip_longest(*rows, fillvalue="")
    return pl.DataFrame({str(index): list(map(format_entry, cells)) for index, cells in enumerate(columns)})


def _report_unknown_pairs(row_count: int, known_user_count: int, matched_count: int) -> Notice:
    counts = {"user": row_count - known_user_count, "item": known_user_count - matched_count}
    causes = " and ".join(f"{count:,} with an unknown {role}" for role, count in counts.items() if count)
    message = t"{_OPTION} matches {matched_count:,} of {format_count(row_count, 'row')}. Skipped {causes}."
    parameters = {f"unknown_{role}_count": count for role, count in counts.items()}
    return Notice("unknown_pairs", message, option=_OPTION.name, matched_count=matched_count, **parameters)
