"""Finds the users or items that a list of ids names, in a file, a frame or a collection."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, filterfalse, islice, zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from ..core.data.id_matcher import IdMatcher, normalise_entry
from ..core.errors import InputError
from ..core.fork_guard import check_not_forked
from ..core.messages import Notice, OptionRef, format_count, join_names, quote_name, quote_names
from .column_names import matches_category, normalise_name
from .errors import FileError, replace_surrogates
lazy from .id_lists import iter_file_contents, read_object_cells
lazy from .tables.formats.csv_dialect import detect_dialect

type Row = list[str]

SEPARATORS = "\t;,|"
SNIFFED_ROWS = 1000
MAX_HEADER_ROWS = 10  # titles and the header
_ID_CATEGORIES = ("user", "maybe user", "item", "maybe item", "id")
_ID_CHARACTER = re.compile(r"[\d@]")
_MISSING_ENTRIES = {"", "nan", "none", "<na>", "nat"}  # `str` of Python's missing values


@dataclass(frozen=True)
class ListColumn:
    name: str  # "" without a header
    position: int  # 1-based
    indices: frozenset[int]  # of the ids that its entries match
    unmatched_entries: list[str]

    def iter_unknown_entries(self) -> Iterator[str]:
        """Yield the unmatched entries that are not blank. It is lazy, since most columns are discarded."""
        return filterfalse(is_missing_entry, self.unmatched_entries)


@dataclass(frozen=True)
class IdListReader:
    matcher: IdMatcher
    role: str  # "user" or "item"
    data_column: str  # the name of the data's column for `role`

    def match_list(self, source: object) -> tuple[list[int], list[str]]:
        """Return the indices that `source` names, and its entries that match none.

        Raise `InputError` if it cannot be read, or if its column of ids is ambiguous.
        """
        columns = self._select_columns(self._read_columns(source), describe_list(source))
        indices = sorted(frozenset().union(*(column.indices for column in columns)))
        return indices, list(dict.fromkeys(entry for column in columns for entry in column.iter_unknown_entries()))

    def _read_columns(self, source: object) -> list[ListColumn]:
        if isinstance(source, str | os.PathLike):
            return self._read_file(source)
        if not hasattr(source, "collect_schema") and not hasattr(source, "columns"):
            if not isinstance(source, Iterable):
                expected = "a file, a frame or a collection of ids"
                raise InputError(f"A list of {self.role}s must be {expected}, got {quote_name(source)}.")
            source = source.tolist() if isinstance(source, np.ndarray) else list(source)
            entry_types = set(map(type, source))
            if entry_types <= {str, int}:
                return [self._match_column("", list(map(str, source)), 1)]
            if not any(issubclass(entry_type, Mapping) for entry_type in entry_types):
                rows = [_format_row(entry) for entry in source]
                return [self._match_column("", cells, position) for position, cells in _transpose(rows)]
        check_not_forked(f"Reading a list of {self.role}s")
        return self._match_table(list(map(list, read_object_cells(source).rows())))

    def _read_file(self, source: str | os.PathLike[str]) -> list[ListColumn]:
        check_not_forked(f"Reading a list of {self.role}s")
        path = locate_list(source, f"a file with one {self.role} id per line, or in Python a list of ids")
        columns = []
        for content in iter_file_contents(path):
            rows = self._split_text(content) if isinstance(content, str) else list(map(list, content.rows()))
            columns += self._match_table(rows)
        return columns

    def _split_text(self, text: str) -> list[Row]:
        """Return the rows under the separator that yields the most ids in one column."""
        separators = [separator for separator in SEPARATORS if separator in text] or [","]
        if not self._occurs_in_names(" ") and "@" not in text:  # an e-mail address is found within a cell
            separators.append(" ")

        def count_matches(separator: str) -> int:
            rows = islice(self._iter_rows(text, separator), SNIFFED_ROWS)
            positions = (position for row in rows for position, cell in enumerate(row) if self.matcher.match_name(cell))
            return max(Counter(positions).values(), default=0)

        rows = list(self._iter_rows(text, max(separators, key=count_matches)))
        if len(rows) == 1 and not any(map(self.is_id_heading, rows[0])):  # all the ids are on one line
            return [[cell] for cell in rows[0]]
        return rows

    def _iter_rows(self, text: str, separator: str) -> Iterable[Row]:
        can_split_name = self._occurs_in_names(separator)
        for row, line in detect_dialect(text, separator).iter_rows(text):
            is_split = can_split_name and len(row) > 1 and separator in normalise_entry(line)
            is_one_name = is_split and self.matcher.match_name(line)
            if line.strip():
                yield [line] if is_one_name else row  # a title may contain the separator

    def _occurs_in_names(self, separator: str) -> bool:
        id_index = self.matcher.id_index
        return any(ord(separator) in names.utf8 for names in (id_index.ids, id_index.labels) if names)

    def _match_table(self, rows: list[Row]) -> list[ListColumn]:
        header_index = self._find_header(rows)
        names = [] if header_index is None else rows[header_index]
        body = rows if header_index is None else rows[header_index + 1 :]
        columns = []
        for position, cells in _transpose(body):
            name = names[position - 1].strip() if position <= len(names) else ""
            row_numbers = ([str(row + first) for row in range(len(cells))] for first in (0, 1))
            if not (names and not name and cells in row_numbers):  # as pandas and R write them
                columns.append(self._match_column(name, cells, position))
        return columns

    def _find_header(self, rows: list[Row]) -> int | None:
        """Return the index of the header, which has no id and precedes all ids."""
        for index, row in enumerate(rows[:MAX_HEADER_ROWS]):
            if any(map(self.matcher.match_entry, row)):
                return index - 1 if index and is_header_above(rows[index - 1], row) else None
            if any(map(self.is_id_heading, row)):
                return index
        return None

    def is_id_heading(self, cell: str) -> bool:
        name = normalise_entry(cell)
        return bool(name) and (are_named_alike(name, self.data_column) or matches_category(name, *_ID_CATEGORIES))

    def _match_column(self, name: str, cells: list[str], position: int) -> ListColumn:
        entries = list(dict.fromkeys(cells))
        matches = self.matcher.match_entries(entries)
        unmatched = [entry.strip() for entry, indices in zip(entries, matches, strict=True) if not indices]
        return ListColumn(name, position, frozenset(chain.from_iterable(matches)), unmatched)

    def _select_columns(self, columns: list[ListColumn], list_name: str) -> list[ListColumn]:
        """Return the columns of ids. There are several if they agree, or if several sheets have the same header."""
        if len(columns) == 1:
            return columns
        matching = [column for column in columns if column.indices]
        if not matching:
            filled = [column for column in columns if any(column.iter_unknown_entries())]
            return self._find_named_columns(filled) or filled[:1]
        # Numeric ids that the data lacks are not replaced by a column of ages or prices that matches by chance.
        numeric = [column for column in columns if _has_only_unknown_numbers(column)]
        if all(self.matcher.id_index.ids[index].isdecimal() for column in matching for index in column.indices):
            named = self._find_named_columns(matching + numeric)
        else:
            named = self._find_named_columns(matching)
        if named or len({column.indices for column in matching}) == 1:
            return named or matching[:1]
        names = join_names(
            quote_name(column.name) if column.name else f"column {column.position}" for column in matching
        )
        raise InputError(
            f"Several columns of {list_name} match {self.role}s: {names}. "
            f"Name the right one {quote_name(self.data_column or self.role)}, or remove the others."
        )

    def _find_named_columns(self, columns: list[ListColumn]) -> list[ListColumn]:
        names = [self.data_column, self.role]
        if not any(matches_category(column.name, self.role) for column in columns):
            names.append("id")  # beside a column such as "customer", it numbers the rows
        for name in names:
            if named := [column for column in columns if are_named_alike(column.name, name)]:
                return named
        return []


def locate_list(source: str | os.PathLike[str], expected: str) -> Path:
    """Return the path of `source`. If it does not exist, raise `FileError` with the `expected` content."""
    path = os.path.expanduser(source)  # noqa: PTH111 (Path's raises for unknown users)
    if not path or not Path(path).exists():
        raise FileError(replace_surrogates(path), f"does not exist. Expected {expected}.")
    return Path(path)


def is_missing_entry(entry: str) -> bool:
    return not normalise_entry(entry) or entry.lower() in _MISSING_ENTRIES


def describe_list(source: object) -> str:
    """Return the name of `source` for messages."""
    return replace_surrogates(Path(source).name) if isinstance(source, str | os.PathLike) else "the list"


def report_unknown_entries(option: str, entries: list[str], noun: str) -> Notice:
    """Return the notice for the `entries` of the list `option` that match no id."""
    message = t"{OptionRef(option)} names {format_count(len(entries), f'unknown {noun}')}: {quote_names(entries, 5)}."
    return Notice("unknown_filter_ids", message, option=option, names=entries)


def is_header_above(row: Row, first_id_row: Row) -> bool:
    """Return whether `row` has only words, whereas `first_id_row` has numbers or addresses, or several columns."""
    if _ID_CHARACTER.search("".join(row)):
        return False
    return len(row) > 1 or bool(_ID_CHARACTER.search("".join(first_id_row)))


def _has_only_unknown_numbers(column: ListColumn) -> bool:
    has_entries = any(column.iter_unknown_entries())
    return not column.indices and has_entries and all(map(str.isdecimal, column.iter_unknown_entries()))


def are_named_alike(name: str, other: str) -> bool:
    """Return whether two column names differ only in case, punctuation and a suffix such as "ID"."""
    stems = {re.sub(r"(?<=.)(id|address|number)?s?$", "", normalise_name(text), count=1) for text in (name, other)}
    return len(stems) == 1 and bool(name)


def is_row(entry: object) -> bool:
    return not isinstance(entry, str | bytes) and isinstance(entry, Iterable)


def format_entry(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _format_row(entry: Any) -> Row:
    return list(map(format_entry, entry)) if is_row(entry) else [format_entry(entry)]


def _transpose(rows: list[Row]) -> Iterable[tuple[int, list[str]]]:
    """Return each column of the ragged `rows` with its 1-based position."""
    return enumerate(map(list, zip_longest(*rows, fillvalue="")), 1)
