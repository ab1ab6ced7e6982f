"""Reads the tags of an attribute as numbers or as dates, and parses the bounds that they are compared with."""

import math
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import ClassVar
from weakref import WeakKeyDictionary

import numpy as np

from ..core.data.date_range import DATE_FORMS, parse_period
from ..core.data.string_array import StringArray
from ..core.errors import InputError
from ..core.linalg.arrays import Array
from ..core.messages import quote_name
from .cell_values import is_blank, is_number
from .column_names import matches_category
from .quantities import format_number, is_currency, parse_quantity, resolve_numbers
lazy from .dataset.timestamps import parse_distinct_dates
lazy from .schema.time_formats import is_date

_MAX_SAMPLED_TAGS = 50
_YEAR_OR_MONTH = re.compile(r"[12]\d{3}([-/]\d\d?)?", re.ASCII)
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d", re.ASCII)
_SERIAL_DAY_OR_TIMESTAMP = re.compile(r"[3-6]\d{4}(\.\d+)?|\d{9,19}", re.ASCII)
_DATE_DIGITS = re.compile(r"\d{4}|\d\D+\d+\D+\d")  # a cheap necessary condition, which needs no polars
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

_PARSED_VALUES: WeakKeyDictionary[StringArray, OrderedValues | None] = WeakKeyDictionary()
_FILLED_MASKS: WeakKeyDictionary[StringArray, Array] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class OrderedValues(ABC):
    """Each tag is an interval, which is a single point except for a year or a month among dates."""

    kind: ClassVar[str]
    first: Array  # (tags,) float64; NaN where a tag is not of this kind
    last: Array  # likewise, inclusive

    @abstractmethod
    def parse_bound(self, text: str) -> tuple[float, float]:
        """Return the start and the exclusive end of the interval `text`, or raise `InputError`."""

    @abstractmethod
    def format_bound(self, value: float) -> str:
        """Return a text whose interval contains `value`."""

    def compare(self, operator: str, bound: str) -> Array:
        """Return the mask of the tags whose whole interval satisfies `operator`: one of <, <=, =, >= and >."""
        start, stop = self.parse_bound(bound)
        lower = {">": stop, ">=": start, "=": start}.get(operator, -math.inf)
        upper = {"<": start, "<=": stop, "=": stop}.get(operator, math.inf)
        return (self.first >= lower) & (self.last < upper)

    def format_range(self, tag_indices: Array) -> tuple[str, str] | None:
        """Return the minimum and the maximum of those tags as bounds, or None if none has a value."""
        first, last = self.first[tag_indices], self.last[tag_indices]
        if np.isnan(first).all():
            return None
        return self.format_bound(np.nanmin(first)), self.format_bound(np.nanmax(last))


@dataclass(frozen=True, eq=False)
class NumberValues(OrderedValues):
    kind = "number"
    unit: str
    decimal_mark: str

    def parse_bound(self, text: str) -> tuple[float, float]:
        quantity = parse_quantity(text)
        variants, unit = quantity
        if not variants:
            raise InputError(f"The value must be a number, such as 10 or 3.5, got {quote_name(text)}.")
        if unit not in ("", self.unit) and (self.unit or not is_currency(unit)):
            column_unit = f"the unit {quote_name(self.unit)}" if self.unit else "no unit"
            raise InputError(f"The attribute has {column_unit}, so write the number without {quote_name(unit)}.")
        if quantity.is_ambiguous and self.decimal_mark == "comma":
            smaller, larger = map(self.format_bound, sorted(variants.values(), key=abs))
            raise InputError(f"{quote_name(text)} is ambiguous beside decimal commas. Write {larger} or {smaller}.")
        value = next(iter(variants.values()))
        return value, math.nextafter(value, math.inf)

    def format_bound(self, value: float) -> str:
        return format_number(value)


@dataclass(frozen=True, eq=False)
class DateValues(OrderedValues):
    """The values are seconds since 1970 in UTC."""

    kind = "date"

    def parse_bound(self, text: str) -> tuple[float, float]:
        period = parse_period(text)
        if period is None:
            expected = f"a date with the year first, such as {DATE_FORMS}"
            raise InputError(f"The value must be {expected}, got {quote_name(text)}.")
        return period

    def format_bound(self, value: float) -> str:
        return (_EPOCH + timedelta(seconds=math.floor(value))).date().isoformat()


def parse_ordered_values(tags: StringArray, attribute_name: str) -> OrderedValues | None:
    """Return the values of `tags`, or None unless at least half of them are numbers or dates.

    Raise `InputError` if their units differ, or if their decimal mark or their date order is ambiguous.
    """
    if tags not in _PARSED_VALUES:
        _PARSED_VALUES[tags] = _parse_tags(list(tags), attribute_name)
    return _PARSED_VALUES[tags]


def mask_filled_tags(tags: StringArray) -> Array:
    """Return the mask of the tags that are not a placeholder such as "n/a"."""
    if tags not in _FILLED_MASKS:
        _FILLED_MASKS[tags] = np.array([not is_blank(tag) for tag in tags], bool)
    return _FILLED_MASKS[tags]


def _parse_tags(texts: list[str], attribute_name: str) -> OrderedValues | None:
    filled = [text for text in texts if not is_blank(text)]
    sample = filled[:: len(filled) // _MAX_SAMPLED_TAGS + 1]
    numbers = [text for text in sample if parse_quantity(text).variants]
    dates = [text for text in sample if text not in numbers and _DATE_DIGITS.search(text) and is_date(text)]
    if 2 * (len(numbers) + len(dates)) < max(len(sample), 1):
        return None
    has_date_name = matches_category(attribute_name, "date")
    years = [text for text in numbers if _YEAR_OR_MONTH.fullmatch(text)] if dates else []  # alone, they are numbers
    numeric_date_count = len(years) + sum(_is_numeric_date(text, has_date_name) for text in numbers)
    if len(dates) + numeric_date_count > len(numbers) - numeric_date_count:
        return _parse_dates(texts, has_date_name)
    column = resolve_numbers(texts, list(map(parse_quantity, texts)))
    values = np.array(column.values)
    return NumberValues(values, values, column.unit, column.decimal_mark)


def _is_numeric_date(text: str, has_date_name: bool) -> bool:
    return bool(_COMPACT_DATE.fullmatch(text) or (has_date_name and _SERIAL_DAY_OR_TIMESTAMP.fullmatch(text)))


def _parse_dates(texts: list[str], has_date_name: bool) -> DateValues:
    periods = {index: parse_period(text) for index, text in enumerate(texts) if _YEAR_OR_MONTH.fullmatch(text)}
    # The reader would take any other number, such as 0 for an unknown date, for a timestamp.
    dates = [text if _is_numeric_date(text, has_date_name) or not is_number(text) else "" for text in texts]
    first = parse_distinct_dates(dates, has_date_name)
    last = first.copy()
    for index, period in periods.items():
        if period is not None:
            first[index], last[index] = period[0], math.nextafter(period[1], -math.inf)
    return DateValues(first, last)
