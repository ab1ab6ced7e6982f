"""Decides how a time column is read: the format of its dates, their day and month order, and whether it is usable."""

import re
from dataclasses import dataclass

from ...core.messages import Notice, OptionRef, format_count, quote_name
from .. import questions
from ..options import ReadOptions
from .date_words import WORDED_DATE_PATTERN, translate_date
from .schema import TableWithSchema

SPREADSHEET_DAYS = range(25569, 73051)  # serial day numbers from 1970 to 2100
DAY_AND_MONTH = re.compile("<day(.+?)month>")  # the placeholder in a format for two fields in unknown order
SPREADSHEET_EPOCH_PATTERN = r"(?:1899-12-3[01]|1900-01-01)[ T]"  # the date that a workbook gives a time of day
_DAY_PERIOD = r"(?i:\s*[ap]\.?\s?m\.?)"
CLOCK_PATTERN = (
    rf"(?:{SPREADSHEET_EPOCH_PATTERN}|[上下]午|午[前後]|오[전후] )?([01]?\d|2[0-3])"
    rf"([:h][0-5]\d(:\d\d(\.\d+)?)?{_DAY_PERIOD}?|{_DAY_PERIOD})\s?([A-Z]{{1,4}}|Uhr)?([+-][\d:]+)?"
)
_MAX_DATE_LENGTH = 100
_MAX_SPAN_SECONDS = 20 * 365 * 86400
# The words that may remain in a format. Any other may be an unknown form of "p.m.".
_FILLERS = r"\b([a-z]{1,2}|uhr|las?|alle|ore|del|den|klo|às?|года?|[гвоор])\b|[年月日時时分秒년월일시분초]"
_UNKNOWN_DAY_PERIOD = re.compile(r"%(M|S|\.f)\s*(?!(Z|[A-Z]T|h)\b)[A-Za-z]{1,2}\b")  # as in 6:05 e.m.
_FULL_YEAR = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)")
_ZONE_HOURS = {"UT": 0, "UTC": 0, "GMT": 0, "Z": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_ZONE_HOURS |= {"EDT": -4, "EST": -5, "CDT": -5, "CST": -6, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8}
_SHORT_OFFSET = re.compile(r"(?:GMT|UTC)([+-])(\d)(?::(\d\d))?(?!\d)")
# An hour precedes a colon or its unit. Before a point or a hyphen, which dates have too, it must follow the date.
_HOUR = r"(?<![\d+])\d\d?(?=[:h時时]\d|시 ?\d)|(?<=\d[\sT_])\d\d?(?=[-.]\d\d)|(?<=\s)\d\d?(?=\.\d\d$)"
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_ORDER_CONDITIONS = {
    "day-first": "if 01/02 is the 1st of February",
    "month-first": "if 01/02 is January 2nd",
    "year-first": "if 23-11-30 is in 2023",
}

# Each pair replaces one part of an example with its strptime directive.
_DIRECTIVES = [
    (r"^\d{8}T\d{6}", "%Y%m%dT%H%M%S"),
    (rf"(?:{_HOUR})(\D ?)\d\d?", r"%H\1%M"),
    (r"(%H([-:.])%M\2|%M[分분] ?)\d\d?", r"\1%S"),
    (r"%S\.\d+", "%S%.f"),
    (r"%S,\d{3}\b", "%S,%3f"),
    (r"%H(\S+?\s*)[ap]m\b", r"%I\1%p"),
    (r"\b[ap]m(\s*)%H", r"%p\1%I"),
    (r"(%(?:[MSp]|\.f)\s*(?:GMT|UTC)?)[+-]\d\d(:?\d\d)?\b", r"\1%#z"),
    (r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b", "%A"),
    (rf"(?<![a-z]){_MONTH}", "%B"),
    (r"\d{4}([-/]|[.年년] ?)\d\d?(\1|[月월] ?)\d\d?", r"%Y\1%m\2%d"),
    (r"\d\d?\.(\s?)\d\d?\.\s?(?=\d)", r"%d.\1%m.\1"),
    (r"\d\d?([-/, ]\s?)\d\d?(?=[-/,]\s?\d\d)", r"<day\1month>"),
    (r"^\d{4}-\d\d$", "%Y-%m"),
    (r"(?<!\d)\d{4}(?!\d)", "%Y"),
    (r"(?<=%Y[-/]%B[-/])\d\d?", "%d"),
    (r"(?<!\d)\d\d?(?=(st|nd|rd|th|er)?[ ./-]*(de )?%B)", "%d"),
    (r"^((?:(?!%d).)*%B\.? +)\d\d?(?!\d)", r"\1%d"),
    (r"(?<![\d+-])(?<!%#z)(-?)\d\d(?!\d)", r"\1%y"),
]


@dataclass(frozen=True)
class DateOrderStatistics:
    spans: dict[str, float]  # seconds from the first date to the last, for the orders that parse the most rows
    changes_row_order: bool  # these orders sort the rows differently

    def list_plausible_orders(self) -> list[str]:
        # Days that are read as years spread over three decades.
        max_span = max(_MAX_SPAN_SECONDS, 2 * min(self.spans.values()))
        return [order for order, span in self.spans.items() if span <= max_span]


@dataclass(frozen=True)
class TimeStatistics:
    row_count: int
    missing_count: int  # rows whose time is blank or unparsable
    unparsable_example: str | None


def is_date(text: str) -> bool:
    """Return whether `text` has the shape of a date, with or without a time of day."""
    return len(text) <= _MAX_DATE_LENGTH and infer_date_format(translate_date(text)) is not None


def resembles_date(text: str) -> bool:
    """Return whether `text` is short and has a day, a month and a full year, even if the month's name is unknown."""
    pattern = rf"{WORDED_DATE_PATTERN}|^\d+[-/.年]\d\d?[-/.月]\d+[ T日]\D*\d\d?[:.時]\d\d"
    return len(text.split()) <= 6 and bool(_FULL_YEAR.search(text) and re.search(pattern, text))


def expand_format(format: str) -> dict[str, str]:
    """Return the strptime format for each `date_order` that `format` allows, or for "" if it is unambiguous."""
    if not DAY_AND_MONTH.search(format):
        return {"": format}
    formats = {"day-first": DAY_AND_MONTH.sub(r"%d\1%m", format), "month-first": DAY_AND_MONTH.sub(r"%m\1%d", format)}
    if re.search("month>[-/]%y", format):
        formats["year-first"] = DAY_AND_MONTH.sub(r"%y\1%m", format.replace("%y", "%d"))
    return formats


def infer_date_format(example: str) -> str | None:
    """Return the strptime format of `example`, which may contain `DAY_AND_MONTH`, or None if it is not a date."""
    if len(example) > _MAX_DATE_LENGTH:
        return None
    format = _SHORT_OFFSET.sub("<zone>", example.replace("%", "%%"))
    for pattern, directive in _DIRECTIVES:
        format = re.sub(pattern, directive, format, count=1, flags=re.IGNORECASE)
    has_year = "%Y" in format or "%y" in format
    has_month = "%m" in format or "%B" in format or "month>" in format
    literals = re.sub(r"\(.*\)|\[.*\]|%3f|<.*?>|%[#.]?\w|[A-Z]{3,4}", " ", format)
    unmatched = re.search(r"[^\W_]", re.sub(_FILLERS, "", literals, flags=re.IGNORECASE))
    if unmatched or _UNKNOWN_DAY_PERIOD.search(format) or not (has_year and has_month):
        return None
    short_offset = _SHORT_OFFSET.search(example)
    return format.replace("<zone>", short_offset[0]) if short_offset else format


def get_zone_offset(format: str) -> int:
    """Return the UTC offset in seconds of a zone that `format` holds as literal text, such as PST or GMT+1."""
    if "%#z" in format:
        return 0
    if short_offset := _SHORT_OFFSET.search(format):
        sign, hours, minutes = short_offset.groups("0")
        return int(sign + hours) * 3600 + int(sign + minutes) * 60
    return sum(3600 * _ZONE_HOURS.get(word, 0) for word in re.findall("[A-Z]{3,4}", format))


def infer_date_order(statistics: DateOrderStatistics, source: TableWithSchema) -> tuple[str, list[Notice]]:
    """Return a `date_order`, and notices. Raise a question if several fit and the choice matters."""
    orders = statistics.list_plausible_orders()
    if len(orders) == 1:
        return orders[0], []
    table, schema = source
    label = schema.role_labels["time"]
    problem = f"{table.name}: the dates in {quote_name(label)} could be {' or '.join(orders).replace('-', ' ')}."
    if "month-first" in orders and (not statistics.changes_row_order or schema.content == "posts"):
        message = t"{problem} They were read month first. If not, pass {OptionRef('date_order', orders[0])}."
        return "month-first", [Notice("month_first_assumed", message, column=label)]
    problem += " That determines which rows are the latest."
    conditions = {order: _ORDER_CONDITIONS[order] for order in orders}
    preview = questions.TablePreview.from_table(table)
    raise questions.make_choice_question(problem, preview, "date_order", "Dates", conditions)


def validate_times(
    statistics: TimeStatistics, source: TableWithSchema, options: ReadOptions
) -> tuple[bool, list[Notice]]:
    """Return whether the times are usable, and notices. Raise a question for dates of an unknown form."""
    missing_count, example = statistics.missing_count, statistics.unparsable_example
    such_as = "" if example is None else f", such as {quote_name(example)}"
    label = source.schema.role_labels["time"]
    is_unusable = missing_count == statistics.row_count or (bool(example) and 2 * missing_count > statistics.row_count)
    has_unknown_form = example is not None and resembles_date(example) and not is_date(example)
    has_unknown_form |= is_unusable and bool(_FULL_YEAR.search(example or ""))
    if has_unknown_form if options.time_column is None else is_unusable:
        raise _make_time_question(f"the times in {quote_name(label)} cannot be parsed{such_as}.", source)
    if is_unusable:
        message = f"The times in {quote_name(label)} cannot be parsed{such_as}, so the rows have no times."
        return False, [Notice("times_unparsable", message, column=label, example=example)]
    message = f"Found no valid time for {format_count(missing_count, 'row')}{such_as}. They count as the oldest."
    return True, [Notice("times_missing", message, row_count=missing_count, example=example)] if missing_count else []


def check_undated_conflicts(conflict_count: int, unparsable_example: str, source: TableWithSchema) -> None:
    """Raise a question if there are conflicts: different ratings of one item by one user, with a missing time."""
    if conflict_count:
        problem = (
            f"times such as {quote_name(unparsable_example)} cannot be parsed, and they determine which of a user's "
            "two ratings of an item is the later. Times can be written as 2024-01-31 09:30."
        )
        raise _make_time_question(problem, source)


def _make_time_question(problem: str, source: TableWithSchema) -> questions.AmbiguousSchemaError:
    table, schema = source
    assigned = {*schema.roles.values(), *schema.item_columns}
    refs = [questions.get_column_ref(table, index) for index in range(table.column_count) if index not in assigned]
    answer = questions.SuggestedAnswer({"time_column": "none"}, "to ignore times, so that the last of two ratings wins")
    missing_option = questions.MissingOption("time_column", "Time", ["none", *refs])
    return questions.make_question(table, problem, [missing_option], [answer])
