"""Parses a column of dates or timestamps as seconds since 1970 in UTC, and reconciles the batches of a source."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from ...core.errors import InputError
from ...core.linalg.arrays import Array
from ...core.messages import Notice, quote_name
from ..cell_values import NULL_TOKENS
from ..options import ReadOptions
from ..schema import time_formats
from ..schema.date_words import WHOLE_HOUR_PATTERN, WORD_PATTERN, translate_date, translate_words
from ..schema.schema import TableWithSchema
from ..schema.time_formats import SPREADSHEET_DAYS, SPREADSHEET_EPOCH_PATTERN, DateOrderStatistics, TimeStatistics

_MAX_EXAMPLES = 500
_MAX_FORMATS = 12  # a spreadsheet omits midnight and a log omits ".000", so one column can have several formats
_COMPACT_DATES = {"%Y%m%d": (1900_01_01, 2100_01_01), "%Y%m%d%H%M%S": (1900_01_01_000000, 2100_01_01_000000)}
_DATE_ORDERS = ("day-first", "month-first", "year-first")
_MAX_SECONDS = 1e11  # the year 5138; larger values are in milliseconds, microseconds or nanoseconds


@dataclass(frozen=True)
class Timestamps:
    """One time per row: uint32 if all are whole seconds that fit, and otherwise float64 with NaN for missing."""

    seconds: Array  # reads an ambiguous date, such as 01/02/2024, month first
    by_order: dict[str, Array] = field(default_factory=dict)  # the seconds for each `date_order`, if they differ
    unparsable: pl.Series | None = None  # the cells that are neither blank nor a time, and null for the others

    def take(self, indices: Array) -> Timestamps:
        by_order = {order: seconds[indices] for order, seconds in self.by_order.items()}
        unparsable = None if self.unparsable is None else self.unparsable.gather(indices)
        return Timestamps(_downcast_seconds(self.seconds[indices]), by_order, unparsable)


@dataclass(frozen=True)
class ResolvedTimes:
    batches: list[Array]  # the seconds of each batch; empty if the source has no usable times
    unparsable_example: str | None
    notices: list[Notice]


def parse_times(column: pl.Series, has_date_name: bool = False, clock: pl.Series | None = None) -> Timestamps:
    """Parse `column`, and add the time of day in `clock`. A date without a valid one stays at midnight."""
    times = _parse_column(column, has_date_name)
    if clock is None:
        return times
    clock = clock.str.strip_chars().str.replace(SPREADSHEET_EPOCH_PATTERN, "")
    clock = clock.str.replace(r"^(\d\d?)(\.0)?$", "${1}:00")  # an hour
    clock = clock.str.replace(r"^(\d\d)\.?(\d\d)\.?(\d\d)$", "${1}:${2}:${3}")  # 180500
    clock = clock.str.replace(r"^(\d\d?)\.?(\d\d)$", "${1}:${2}")  # 1805 or 18.05
    offsets = np.nan_to_num(_parse_column("1970-01-01 " + clock, False).seconds.astype(np.float64))
    by_order = {order: _downcast_seconds(seconds + offsets) for order, seconds in times.by_order.items()}
    return Timestamps(_downcast_seconds(times.seconds + offsets), by_order, times.unparsable)


def _parse_column(column: pl.Series, has_date_name: bool) -> Timestamps:
    """Parse `column`. If it `has_date_name`, a number such as 44269 is a spreadsheet's serial day."""
    if column.dtype.is_temporal():
        return Timestamps(_downcast_seconds(_to_seconds(column.cast(pl.Datetime("us")))))
    if column.dtype.is_numeric():
        return Timestamps(_downcast_seconds(_parse_numbers(column, has_date_name)))
    texts = column.cast(pl.String).str.strip_chars()
    numbers = texts.cast(pl.Float64, strict=False)
    is_number = numbers.is_not_null()
    by_order = _parse_texts(texts.set(is_number, None) if is_number.any() else texts)
    if is_number.any():
        parsed_numbers = _parse_numbers(numbers, has_date_name)
        by_order = {order: np.fmax(seconds, parsed_numbers) for order, seconds in by_order.items()}
    unparsable = None
    if (is_missing := np.isnan(list(by_order.values())).all(axis=0)).any():
        is_blank = texts.str.to_lowercase().is_in(list(NULL_TOKENS)).fill_null(True)
        unparsable = texts.set(is_blank | pl.Series(~is_missing), None)
    by_order = {order: _downcast_seconds(seconds) for order, seconds in by_order.items()}
    seconds = by_order.pop("month-first")
    return Timestamps(seconds, by_order, unparsable)


def reconcile_times(batches: list[Timestamps], source: TableWithSchema, options: ReadOptions) -> ResolvedTimes:
    """Gather statistics of all `batches`, and apply what stage 2 infers from them."""
    seconds = [times.seconds for times in batches]
    notices: list[Notice] = []
    if any(times.by_order for times in batches):
        by_order = {order: [times.by_order.get(order, times.seconds) for times in batches] for order in _DATE_ORDERS}
        order = options.date_order
        if order is None:
            order, notices = time_formats.infer_date_order(_compare_date_orders(by_order), source)
        seconds = by_order[order]

    examples = (text for times in batches if times.unparsable is not None for text in times.unparsable.drop_nulls()[:1])
    statistics = TimeStatistics(sum(map(len, seconds)), _count_missing(seconds), next(examples, None))
    is_usable, time_notices = time_formats.validate_times(statistics, source, options)
    if not is_usable:
        return ResolvedTimes([], statistics.unparsable_example, time_notices)
    return ResolvedTimes(seconds, statistics.unparsable_example, notices + time_notices)


def parse_distinct_dates(texts: list[str], has_date_name: bool) -> Array:
    """Return the float64 seconds of an attribute's `texts`. Raise `InputError` if several date orders fit them."""
    times = parse_times(pl.Series(texts, dtype=pl.String), has_date_name)
    by_order = {order: times.by_order.get(order, times.seconds).astype(np.float64) for order in _DATE_ORDERS}
    statistics = _compare_date_orders({order: [seconds] for order, seconds in by_order.items()})
    order, *others = statistics.list_plausible_orders()
    for other in others:
        if len(differing := np.flatnonzero(np.abs(by_order[order] - by_order[other]) > 0)):
            orders = f"{order} or {other}".replace("-", " ")
            example = quote_name(texts[differing[0]])
            raise InputError(f"{example} could be {orders}. Write the column with the year first, as in 2024-01-31.")
    return by_order[order]


def _compare_date_orders(by_order: dict[str, list[Array]]) -> DateOrderStatistics:
    missing_counts = {order: _count_missing(batches) for order, batches in by_order.items()}
    min_count = min(missing_counts.values())
    best = {order: np.concatenate(by_order[order]) for order, count in missing_counts.items() if count == min_count}
    if len(best) == 1:
        return DateOrderStatistics(dict.fromkeys(best, 0), changes_row_order=False)
    spans = {order: np.nan_to_num(np.fmax.reduce(times) - np.fmin.reduce(times)) for order, times in best.items()}
    first, *others = (np.argsort(seconds, kind="stable") for seconds in best.values())
    return DateOrderStatistics(spans, changes_row_order=not all(np.array_equal(first, other) for other in others))


def _count_missing(batches: list[Array]) -> int:
    return sum(int(np.count_nonzero(np.isnan(seconds))) for seconds in batches if seconds.dtype.kind == "f")


def _parse_texts(texts: pl.Series) -> dict[str, Array]:
    """Return the seconds for "month-first", and for the other orders if a date is ambiguous.

    Each format is inferred from an unparsed cell.
    """
    by_order = {"month-first": np.full(len(texts), np.nan)}
    pending = np.flatnonzero((texts.str.len_bytes() >= len("1/1/24")).fill_null(False).to_numpy())
    for _ in range(_MAX_FORMATS):
        if len(pending) == 0:
            break
        remaining = texts if len(pending) == len(texts) else texts.gather(pending)
        for example in _iter_examples(remaining):
            if time_formats.is_date(example):
                break
        else:
            break  # no remaining example is a date
        is_example = (remaining == example).to_numpy()
        if translate_date(example) != example:
            remaining = _translate_dates(remaining, example)
        formats = time_formats.expand_format(time_formats.infer_date_format(translate_date(example)) or "")
        parsed = {order: _parse_with_format(remaining, format) for order, format in formats.items()}
        if "" not in formats and len(by_order) == 1:
            by_order = {order: by_order["month-first"].copy() for order in _DATE_ORDERS}
        for order, seconds in by_order.items():
            seconds[pending] = parsed.get(order, parsed.get("", np.nan))
        pending = pending[np.isnan(list(parsed.values())).all(axis=0) & ~is_example]
    return by_order


def _translate_dates(texts: pl.Series, example: str) -> pl.Series:
    words = texts.str.extract_all(WORD_PATTERN).explode().drop_nulls().unique()
    translations = translate_words(sorted(words, key=len, reverse=True), example)  # so that whole words match
    return texts.str.replace_many(translations, leftmost=True).str.replace(WHOLE_HOUR_PATTERN, "${1}:00 ${2}")


def _iter_examples(texts: pl.Series) -> Iterator[str]:
    """Yield the first text, which is usually a date, and only then compute an even sample of the distinct texts."""
    yield texts[0]
    distinct = texts.unique(maintain_order=True)
    yield from distinct.gather_every(len(distinct) // _MAX_EXAMPLES + 1)


def _parse_with_format(texts: pl.Series, format: str) -> Array:
    try:
        datetimes = texts.str.to_datetime(format, time_unit="us", strict=False, cache=False)
    except pl.exceptions.PolarsError:  # the inferred format is invalid
        return np.full(len(texts), np.nan)
    if "%y" in format:  # strptime reads 65 as 2065
        datetimes = datetimes.zip_with(datetimes.dt.year() < 2050, datetimes.dt.offset_by("-100y"))
    seconds = _to_seconds(datetimes) - time_formats.get_zone_offset(format)
    is_plausible = (datetimes.dt.year() >= 1000).fill_null(False).to_numpy()  # %Y also accepts a two-digit year
    if format.startswith("%y"):  # 1/2/23 is not in 2001
        is_plausible = is_plausible & texts.str.contains(r"^\d\d").to_numpy()
    return np.where(is_plausible, seconds, np.nan)


def _to_seconds(datetimes: pl.Series) -> Array:
    return np.asarray(datetimes.dt.epoch("us").cast(pl.Float64).to_numpy() / 1e6)


def _parse_numbers(column: pl.Series, has_date_name: bool) -> Array:
    """Convert timestamps in any unit, and dates such as 20240131, to seconds. Small numbers are unchanged."""
    if column.dtype.is_float():
        column = column.set(~column.is_finite().fill_null(False), None)
    numbers = column.to_numpy()
    if column.count() == 0:
        return np.full(len(column), np.nan)
    minimum, maximum = np.nanmin(numbers), np.nanmax(numbers)
    for format, (start, stop) in _COMPACT_DATES.items():
        if start <= minimum and maximum < stop:
            seconds = _parse_with_format(column.cast(pl.Int64).cast(pl.String), format)
            if 2 * np.count_nonzero(~np.isnan(seconds)) > column.count():
                return seconds
    if has_date_name and minimum >= SPREADSHEET_DAYS.start and maximum < SPREADSHEET_DAYS.stop:
        return np.asarray(np.round((numbers - SPREADSHEET_DAYS.start) * 86400.0))
    if minimum > -_MAX_SECONDS and maximum < _MAX_SECONDS:
        return numbers
    units_per_second = np.ones(len(numbers))
    for unit in (1e3, 1e6, 1e9):
        units_per_second[np.abs(numbers) >= _MAX_SECONDS * unit / 1e3] = unit
    return np.asarray(numbers / units_per_second)


def _downcast_seconds(seconds: Array) -> Array:
    is_in_range = seconds.min(initial=0) >= 0 and seconds.max(initial=0) < 2**32  # False for NaN
    if is_in_range and (seconds.dtype.kind in "iu" or not np.modf(seconds)[0].any()):
        return seconds.astype(np.uint32)
    return seconds.astype(np.float64, copy=False)
