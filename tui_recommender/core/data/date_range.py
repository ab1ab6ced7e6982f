"""The options `since` and `until` as an interval of Unix times. The first frame imports this module, so no NumPy."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
lazy import calendar

from ..errors import InputError
from ..messages import OptionRef, quote_name

type DateInput = str | int | date | None  # an int is a year

SECONDS_PER_DAY = 86_400
DATE_FORMS = "2024-01-31, 2024-01, 2024 or 2024-01-31T18:30"

_PERIOD = re.compile(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?", re.ASCII)
_COMPACT_DAY = re.compile(r"(\d{4})(\d\d)(\d\d)", re.ASCII)
_INSTANT = re.compile(r"\d{4}-\d\d-\d\d[T ]\d.*", re.ASCII)
_YEAR_NOT_FIRST = re.compile(r"\d\d?[-/.]\d\d?[-/.]\d{2,4}", re.ASCII)


@dataclass(frozen=True)
class DateRange:
    """The Unix times from `start` up to but excluding `stop`. `since` and `until` are the bounds as text."""

    since: str | None
    until: str | None
    start: float
    stop: float

    @classmethod
    def from_bounds(cls, since: DateInput, until: DateInput) -> DateRange:
        """Return the range that includes both bounds. Raise `InputError` for an invalid date or the wrong order."""
        start = -math.inf if since is None else _require_period("since", since)[0]
        stop = math.inf if until is None else _require_period("until", until)[1]
        since_text, until_text = (None if bound is None else str(bound).strip() for bound in (since, until))
        if start >= stop:
            raise InputError(t"{OptionRef('since', since_text)} is after {OptionRef('until', until_text)}.")
        return cls(since_text, until_text, start, stop)

    @property
    def first_day(self) -> date | None:
        """The first day in UTC, or None for an open end."""
        return None if self.since is None else _to_date(self.start // SECONDS_PER_DAY)

    @property
    def last_day(self) -> date | None:
        """The last day in UTC, or None for an open end."""
        return None if self.until is None else _to_date(-(-self.stop // SECONDS_PER_DAY) - 1)

    def __str__(self) -> str:
        if self.until is None:
            return "all dates" if self.since is None else f"since {self.since}"
        if self.since is None:
            return f"until {self.until}"
        return self.since if self.since == self.until else f"{self.since} to {self.until}"


def _to_date(days_since_epoch: float) -> date:
    ordinal = date(1970, 1, 1).toordinal() + int(days_since_epoch)
    return date.fromordinal(min(max(ordinal, 1), date.max.toordinal()))  # an offset can leave the years 1 to 9999


def parse_period(text: str) -> tuple[float, float] | None:
    """Return the start and the exclusive end of a year, month, day or instant, in UTC unless it has an offset."""
    with suppress(ValueError, OverflowError):
        if period := _PERIOD.fullmatch(text) or _COMPACT_DAY.fullmatch(text):
            year, month, day = period.groups()
            first_day = datetime(int(year), int(month or 1), int(day or 1), tzinfo=UTC)
            last_day = first_day.replace(month=int(month or 12))
            last_day = last_day.replace(day=int(day or calendar.monthrange(last_day.year, last_day.month)[1]))
            return first_day.timestamp(), last_day.timestamp() + SECONDS_PER_DAY
        if _INSTANT.fullmatch(text):
            instant = datetime.fromisoformat(text)
            time = instant.replace(tzinfo=instant.tzinfo or UTC).timestamp()
            return time, math.nextafter(time, math.inf)
    return None


def _require_period(option: str, value: object) -> tuple[float, float]:
    text = str(value).strip()
    if period := parse_period(text):
        return period
    if _YEAR_NOT_FIRST.fullmatch(text):
        advice = f"Write the year first, as in {DATE_FORMS}."
        raise InputError(t"{OptionRef(option)} is ambiguous: {quote_name(text)}. {advice}")
    raise InputError(t"{OptionRef(option)} must be a date such as {DATE_FORMS}, got {quote_name(text)}.")
