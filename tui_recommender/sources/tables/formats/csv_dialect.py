"""Detects how a file quotes its fields, and splits irregular text into rows.

A field is quoted if it starts with a quote and the closing quote ends it. Any other quote is a literal character.
The csv module has no such mode: it drops a stray quote, or merges the following rows into one field.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Literal

from ....core import progress
from ....core.messages import format_count
from ...cell_values import is_number
from ..table import SAMPLE_ROWS, Row, RowError

_SEPARATORS_IN_PROSE = ",; "
_MIN_REGULAR_SHARE = 0.9  # of the lines between two quotes, for them to count as separate rows
_ESCAPE_SAMPLE_LENGTH = 1 << 16


@dataclass(frozen=True)
class RowSpec:
    """The constraints on a valid row."""

    min_field_count: int = 1
    max_field_count: int = 1 << 30  # further fields are allowed if they are blank
    id_columns: tuple[int, ...] = ()

    def matches(self, row: Row) -> bool:
        return len(row) >= self.min_field_count and not "".join(row[self.max_field_count :]).strip()


_ANY_ROW = RowSpec()


@dataclass(frozen=True)
class Dialect:
    separator: str  # one byte
    quoting: Literal["doubled", "backslash", "none"] = "doubled"  # how a quote is escaped within quotes

    def iter_rows(self, text: str) -> Iterator[tuple[Row, str]]:
        """Yield each row with its raw text."""
        start = 0
        while start < len(text):
            progress.raise_if_cancelled()
            row, end = self._parse_row(text, start, _ANY_ROW)
            yield row, text[start:end]
            start = end

    def build_row_pattern(self, quantifier: str = "*", is_single_line: bool = False) -> str:
        """Return a regular expression, valid in Python and Rust, for a row that any CSV parser reads correctly.

        `quantifier` applies to the fields after the first.
        """
        separator = f"\\x{ord(self.separator):02x}"
        length = "+" if self.separator == " " else "*"
        if self.quoting == "none":
            field = rf"[^\n{separator}]{length}"
        else:
            special = r'"\\' if self.quoting == "backslash" else '"'
            content = rf"[^{special}\n]*" if is_single_line else f"[^{special}]*"
            field = rf'(?:"{content}(?:""{content})*"|[^{special}\n{separator}]{length})'
        return rf"{field}(?:{separator}{field}){quantifier}\n"

    def normalise_rows(self, text: str, spec: RowSpec) -> tuple[str, list[RowError]]:
        """Rewrite irregular rows as standard CSV. A row that violates `spec` becomes an error and a blank line."""
        quantifier = f"{{{spec.min_field_count - 1},{spec.max_field_count - 1}}}"
        regular_rows = re.compile(rf"(?:{self.build_row_pattern(quantifier, is_single_line=True)}|\n++)*+")
        segments = []
        errors: list[RowError] = []
        start = 0
        line_offset = 0
        while True:
            progress.raise_if_cancelled()
            row_start = _match_prefix(regular_rows, text, start).end()
            segments.append(text[start:row_start])
            if row_start == len(text):
                return "".join(segments), errors
            line_offset += text.count("\n", start, row_start)
            row, start = self._parse_row(text, row_start, spec)
            if spec.matches(row):
                segments.append(self._format_row(row[: spec.max_field_count]))
            else:
                segments.append("\n")
                if "".join(row).strip():
                    errors.append((line_offset, f"{format_count(len(row), 'field')}, not {spec.max_field_count}"))
            line_offset += text.count("\n", row_start, start)

    def are_separate_rows(self, lines: list[str], width: int) -> bool:
        """Return whether `lines`, which a pair of quotes would merge, are each a row of at least `width` fields.

        A post may have a comma on each line, so with such separators the lines must also share a numeric column.
        """
        needs_numbers = self.separator in _SEPARATORS_IN_PROSE
        width = max(width, 3 if needs_numbers else 2)
        separator_counts = [line.count(self.separator) for line in (lines[0], lines[-1])]
        if min(separator_counts) < width - 1:
            return False
        rows = [self._split_fields(line)[0] for line in lines if line.strip()]
        regular_rows = [row for row in rows if len(row) == len(rows[0]) >= width]
        if needs_numbers:
            numeric_columns = [column for column, cell in enumerate(rows[0]) if is_number(cell)]
            regular_rows = [row for row in regular_rows if any(is_number(row[column]) for column in numeric_columns)]
        return len(regular_rows) >= _MIN_REGULAR_SHARE * len(rows)

    def count_stray_quote_rows(self, text: str) -> int:
        """Return how many of the first rows contain a quote that is invalid in this dialect."""
        field = rf'(?:{self._quoted_pattern}|(?:[^"\\{re.escape(self.separator)}]|{self._backslash_pattern})*+)'
        valid_row = re.compile(rf"{field}(?:{re.escape(self.separator)}{field})*+\n?", re.DOTALL)
        return sum(not valid_row.fullmatch(raw) for _, raw in islice(self.iter_rows(text), SAMPLE_ROWS))

    @property
    def _backslash_pattern(self) -> str:
        return r"\\." if self.quoting == "backslash" else r"\\"

    @property
    def _quoted_pattern(self) -> str:
        padding = "" if self.separator == " " else " *+"
        content = rf'(?:[^"\\]++|""|{self._backslash_pattern})*+'
        return rf'{padding}"({content})"{padding}(?={re.escape(self.separator)}|\n|\Z)'

    @cached_property
    def _field_regex(self) -> re.Pattern[str]:
        return re.compile(rf"{self._quoted_pattern}|[^\n{re.escape(self.separator)}]*+", re.DOTALL)

    def _parse_row(self, text: str, start: int, spec: RowSpec) -> tuple[Row, int]:
        """Return the row at offset `start`, and the offset of the next row."""
        line_end = text.find("\n", start) + 1 or len(text)
        line = text[start:line_end].removesuffix("\n")
        if self.quoting == "none" or '"' not in line:
            cells = line.split(self.separator)
            if self.separator == " ":
                cells = [cell for cell in cells if cell]
            return cells, line_end
        row, end = self._split_fields(text, start, spec)
        lines = text[start:end].split("\n")
        if spec.matches(row) and (len(lines) == 1 or not self._is_merged_row(row, lines, spec)):
            return row, min(end + 1, len(text))
        return self._split_fields(line)[0], line_end

    def _is_merged_row(self, row: Row, lines: list[str], spec: RowSpec) -> bool:
        """Return whether stray quotes merged several rows into `row`. An id may wrap, but never contains a row."""
        if any("\n" in row[column] for column in spec.id_columns if column < len(row)):
            return sum(len(self._split_fields(line)[0]) >= len(row) for line in lines) >= 2
        return self.are_separate_rows(lines, len(row))

    def _split_fields(self, text: str, start: int = 0, spec: RowSpec = _ANY_ROW) -> tuple[Row, int]:
        """Return the cells up to the first unquoted newline or the first surplus field, and their end offset."""
        cells = []
        while True:
            field = _match_prefix(self._field_regex, text, start)
            if field[0] or self.separator != " ":  # consecutive spaces are one separator
                cells.append(self._unquote_field(field))
            end = field.end()
            is_too_long = len(cells) > spec.max_field_count and bool(cells[-1].strip())
            if end == len(text) or text[end] == "\n" or is_too_long:
                return cells, end
            start = end + 1

    def _unquote_field(self, field: re.Match[str]) -> str:
        is_quoted = field[1] is not None
        cell = field[1] if is_quoted else field[0]
        if self.quoting == "backslash":
            return re.sub(r'[\\"]"', '"', cell)
        return cell.replace('""', '"') if is_quoted else cell

    def _format_row(self, row: Row) -> str:
        if self.quoting != "none":
            row = ['"' + cell.replace('"', '""') + '"' for cell in row]
        return self.separator.join(row) + "\n"


def detect_dialect(sample: str, separator: str) -> Dialect:
    dialect = Dialect(separator)
    if '\\"' in sample:
        dialect = detect_backslash_escapes(dialect, sample)
    if dialect.quoting == "backslash" or separator in _SEPARATORS_IN_PROSE or '"' not in sample:
        return dialect
    # Files with tabs and similar separators are often written without any quoting.
    quoted_rows = [row for row, raw in islice(dialect.iter_rows(sample), SAMPLE_ROWS) if '"' in raw]
    needs_quotes = any(separator in cell or "\n" in cell for row in quoted_rows for cell in row)
    if quoted_rows and not needs_quotes and dialect.count_stray_quote_rows(sample) >= len(quoted_rows) / 2:
        return replace(dialect, quoting="none")
    return dialect


def detect_backslash_escapes(dialect: Dialect, text: str) -> Dialect:
    """Return `dialect` with backslash escapes if they leave fewer stray quotes, from the first escaped quote on."""
    start = text.rfind("\n", 0, text.find('\\"')) + 1
    end = text.find("\n", start + _ESCAPE_SAMPLE_LENGTH) + 1 or len(text)
    candidates = (dialect, replace(dialect, quoting="backslash"))
    return min(candidates, key=lambda candidate: candidate.count_stray_quote_rows(text[start:end]))


def _match_prefix(regex: re.Pattern[str], text: str, start: int) -> re.Match[str]:
    match = regex.match(text, start)
    assert match is not None, "the regex also matches the empty string"
    return match
