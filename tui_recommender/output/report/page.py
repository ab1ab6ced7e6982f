"""The report's content and its rendering as HTML. Only the fields of `ReportContent` can reach the file."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

from jinja2 import Environment, PackageLoader, StrictUndefined

from ...core.personal_data import redact_contacts
from ..flags import render_with_flags
from ..palette import DARK_COLOURS, LIGHT_COLOURS
from ..tables import Column
from ..text import format_percent
from .exposure import ExposureChart
from .scatter import HEIGHT, WIDTH, Scatter

_MAX_TEXT_LENGTH = 600  # so that one oversized id or title cannot inflate the file


@dataclass(frozen=True)
class ReportTable:
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str | float | None]]
    notes: Sequence[str]

    @classmethod
    def from_records(cls, title: str, columns: list[Column], records: Iterable[object], notes: Sequence[str]) -> Self:
        rows = [[column.get_value(record) for column in columns] for record in records]
        return cls(title, [column.heading for column in columns], rows, notes)


@dataclass(frozen=True)
class DistinctiveItem:
    title: str
    share_inside: float
    share_outside: float


@dataclass(frozen=True)
class GroupCard:
    number: int
    colour: int  # an index into the palette
    name: str
    user_count: int
    size: str  # from `describe_group_size`
    description: str
    items: Sequence[DistinctiveItem]
    members: Sequence[str]
    distributions: Mapping[str, str]  # from `describe_distributions`


@dataclass(frozen=True)
class UserSection:
    name: str
    summary: str
    tables: Sequence[ReportTable]


@dataclass(frozen=True)
class TimelineSection:
    title: str
    counts: Mapping[str, int]  # by the name of the interval, oldest first
    recent_count: int  # the number of final intervals that `tables` compare with the earlier ones
    notes: Sequence[str]
    tables: Sequence[ReportTable]


@dataclass(frozen=True)
class AuditSection:
    summary: str
    figures: ReportTable
    chart: ExposureChart
    tables: Sequence[ReportTable]  # of each model's most exposed items


@dataclass(frozen=True)
class ReportContent:
    title: str
    date_range_note: str  # empty if the report covers all rows
    findings: Mapping[str, str]  # sentences, by topic
    timeline: TimelineSection | None
    facts: Mapping[str, Sequence[str]]  # how the data was read
    item_verb: str
    groups: Sequence[GroupCard]
    group_notes: Sequence[str]
    maps: Sequence[Scatter]
    verdict: str
    leaderboard: ReportTable | None
    audit: AuditSection | None
    user: UserSection | None


def render_page(content: ReportContent) -> str:
    loader = PackageLoader(__package__)
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    format_cell = partial(_format_cell, own_name=content.user.name if content.user else "")
    environment.filters.update(format_cell=format_cell, format_percent=format_percent, colour_class=_get_colour_class)
    template = environment.get_template("report.html")
    return template.render(
        report=content,
        colour_count=len(LIGHT_COLOURS),
        width=WIDTH,
        height=HEIGHT,
        colours=zip(LIGHT_COLOURS, DARK_COLOURS, strict=True),
    )


def _format_cell(value: str | float | None, own_name: str) -> str:
    """Return `value` as text without e-mail addresses and telephone numbers, except for `own_name`."""
    if value is None:
        return ""
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:,.3f}"
    text = redact_contacts(render_with_flags(value), own_name)
    return text if len(text) <= _MAX_TEXT_LENGTH else text[:_MAX_TEXT_LENGTH] + "…"


def _get_colour_class(colour: int | None) -> str:
    return "plain" if colour is None else f"colour-{colour}"
