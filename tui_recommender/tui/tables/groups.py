"""The tables of the Groups view: the list of groups, graph queries and user tags, and the details of each entry."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import partial
from typing import Any

import numpy as np

from ...api.records import ClosePair, Crossover, Group, GroupItem
from ...api.results import Results
from ...api.services.groups import DEFAULT_PAIR_METRIC, get_group_metric
from ...core.groups.naming import remove_theme
from ...core.linalg.arrays import Array
from ...core.linalg.top_k import rank_positive, select_largest
from ...core.messages import format_count
from ...output.groups import build_activity_column, describe_distributions, describe_group_size
from ...output.tables import build_close_pair_columns, build_crossover_columns, build_item_columns
from ...output.text import format_percent
from ..selection import AdHocUser, UserFilter, UserRef
from ..session import Session
from ..styled_text import Line, measure_text
from .builder import TableBuilder
from .colours import get_group_colour, get_label_colour
from .columns import NumberColumn, build_label_column, build_user_columns
from .content import Colour, ExportColumn, TableContent, TextColumn

_MAX_MEMBER_COUNT = 50
_TERM_END = re.compile(" · |[:,] |$")
_MIN_BAR_WIDTH = 4
# Fixed widths give every group's bars the same number of cells, whatever its titles and percentages.
_TITLE_WIDTHS = (12, 40)
_SHARE_TEXT_WIDTH = 3
_SHARE_WIDTHS = (8, 14)
_SHARE_SCALE = (0, 100)  # the same for every group, and for everybody else


class GraphQuery(Enum):
    """A query over the neighbour graph of all users. The value is its title's template."""

    CROSSOVERS = "Like another {label}"
    PAIRS = "The closest pairs"

    def format_title(self, label_noun: str) -> str:
        return self.value.format(label=label_noun)


@dataclass(frozen=True)
class UserTag:
    attribute: str
    index: int  # among the attribute's tags
    value: str
    user_count: int


type GroupListEntry = Group | GraphQuery | UserTag


@dataclass(eq=False)
class ClosePairTable(TableContent):
    pairs: Sequence[ClosePair] = field(kw_only=True)


class _NameColumn(TextColumn):
    """Names of groups, followed by other entries. A name that does not fit loses its theme, and then its last terms."""

    def __init__(
        self, groups: Sequence[Group], get_name: Callable[[int], str], colour: Colour, field: str = ""
    ) -> None:
        super().__init__("Group", get_name, field, colour=colour)
        self._groups = groups

    def get_text(self, row: int, width: int) -> str:
        name: str = self.get_value(row)
        if row >= len(self._groups) or measure_text(name) <= width:
            return name
        name = remove_theme(name, self._groups[row].tags)
        prefixes = [name[: term_end.start()] for term_end in _TERM_END.finditer(name)]
        return next((prefix for prefix in reversed(prefixes) if measure_text(prefix) <= width), name)


class _BarColumn(NumberColumn):
    """Numbers whose bars are never dropped for lack of width, and may have a colour for each row."""

    def __init__(self, heading: str, values: Array, colour: Colour, field: str = "", **options: Any) -> None:
        super().__init__(heading, values, field, bar_colour="primary", **options)
        self.min_width = max(self.min_width, self.text_width + 1 + _MIN_BAR_WIDTH)
        self._colour = colour

    def render_cell(self, row: int, width: int) -> Line:
        number, (bar, _) = super().render_cell(row, width)
        return [number, (bar, self._colour if isinstance(self._colour, str) else self._colour(row))]


class GroupList:
    """The entries of the main list. A `UserTag` is created on access, since an attribute may have very many tags."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.groups = session.recommender.groups(session.group_count, metric=session.metric)
        has_labels = session.recommender.get_shared_labels() is not None
        queries = list(GraphQuery) if has_labels else [GraphQuery.PAIRS]
        self._leading_entries: list[GroupListEntry] = [*self.groups, *queries]
        self._tag_sections: list[tuple[int, str, Array]] = []  # (first row, attribute name, tag indices)
        user_counts = [np.array([group.size for group in self.groups] + [np.nan] * len(queries))]
        for name, tag_indices in session.recommender.get_shared_tags().items():
            self._tag_sections.append((sum(map(len, user_counts)), name, tag_indices))
            user_counts.append(session.dataset.users.attributes[name].count_tags()[tag_indices])
        self._user_counts = np.concatenate(user_counts)

    def get_entry(self, row: int) -> GroupListEntry:
        if row < len(self._leading_entries):
            return self._leading_entries[row]
        section_index = bisect_right(self._tag_sections, row, key=lambda section: section[0]) - 1
        first_row, name, tag_indices = self._tag_sections[section_index]
        tag_index = int(tag_indices[row - first_row])
        value = self._session.dataset.users.attributes[name].tags[tag_index]
        return UserTag(name, tag_index, value, int(self._user_counts[row]))

    def build_table(self) -> TableContent:
        group_count = len(self.groups)
        label_noun = self._session.recommender.get_label_noun()
        group_colours = [get_group_colour(self._session, group.group) for group in self.groups]

        def get_name(row: int) -> str:
            entry = self.get_entry(row)
            if isinstance(entry, GraphQuery):
                return entry.format_title(label_noun)
            return entry.name if isinstance(entry, Group) else entry.value

        def get_colour(row: int) -> str:
            if row < group_count:
                return group_colours[row]
            entry = self.get_entry(row)
            return get_label_colour(self._session, entry.value, "plain") if isinstance(entry, UserTag) else "plain"

        numbers = np.full(len(self._user_counts), np.nan)
        numbers[:group_count] = np.arange(1, group_count + 1)
        # Only groups get bars, since a large attribute value would shrink theirs to nothing.
        bar_fractions = np.where(np.isnan(numbers), np.nan, self._user_counts / self.groups[0].size)
        columns = [
            NumberColumn("No.", numbers, prefer_integers=True),
            _NameColumn(self.groups, get_name, get_colour),
            _BarColumn("Users", self._user_counts, get_colour, prefer_integers=True, bar_fractions=bar_fractions),
        ]
        title = format_count(group_count, "group")
        subtitle = "as asked" if self._session.group_count else "chosen from the data"
        sections = {group_count: "Who stands out"} | {first_row: name for first_row, name, _ in self._tag_sections}
        notes = self._describe_membership()
        return TableContent(title, len(self._user_counts), columns, notes, subtitle=subtitle, sections=sections)

    def _describe_membership(self) -> list[str]:
        """Return a note that names the selected user's group, if there are several groups."""
        session = self._session
        is_ad_hoc = isinstance(session.selection.user, AdHocUser)
        if len(self.groups) < 2 or (is_ad_hoc and session.selection.ad_hoc_profile.is_empty):
            return []
        prefix = "You are" if is_ad_hoc else f"The selected user, {session.get_display_name()}, is"
        groups = session.recommender.group_of(
            **session.get_user_arguments(), groups=session.group_count, metric=session.metric
        )
        return [f"{prefix} in group {group.group}." for group in groups]

    def build_export_table(self) -> TableContent:
        """Return each user's group number, as `groups --output` writes it."""
        ids = self._session.dataset.users.ids
        numbers = self._session.recommender.group_numbers(self._session.group_count, metric=self._session.metric)
        columns = [ExportColumn("user", ids.__getitem__), ExportColumn("group", lambda row: int(numbers[row]) or None)]
        return TableContent("Groups", len(ids), columns)


def build_user_filter(session: Session, entry: Group | UserTag) -> UserFilter:
    if isinstance(entry, Group):
        group_numbers = session.recommender.group_numbers(session.group_count, metric=session.metric)
        return UserFilter(f"Group {entry.group}: {entry.name}", np.flatnonzero(group_numbers == entry.group))
    user_indices = session.dataset.users.attributes[entry.attribute].find_tagged_rows(entry.index)
    return UserFilter(f"{entry.attribute}: {entry.value}", user_indices)


def build_group_tables(session: Session, group: Group, notes: Sequence[str]) -> tuple[TableContent, TableContent]:
    """Return the tables of a group's distinctive items and of its typical members."""
    items = session.recommender.group_items(group.group, session.group_count, metric=session.metric)
    table = TableBuilder(items, build_item_columns(session.dataset))
    title_column = table.add_item()
    table.columns += _build_share_columns(items, get_group_colour(session, group.group))
    table.add_exports("share_inside", "share_outside")
    subtitle = f"% who {session.dataset.traits.item_verb} it" if items else ""
    content = table.build(f"What sets group {group.group} apart", subtitle, [*items.notices, *notes])
    title_column.min_width, title_column.full_width = _TITLE_WIDTHS

    labels = {} if session.recommender.get_shared_labels() is None else group.labels
    distributions = describe_distributions(labels, group.attributes, group.size)
    intro_lines = [group.description or f"{describe_group_size(group.size, group.activity, session.dataset)}."]
    intro_lines += [f"{name}: {distribution}" for name, distribution in distributions.items()]
    content.intro = "\n".join(intro_lines)
    return content, _build_member_table(session, "Typical members", group.members)


def _build_share_columns(items: Sequence[GroupItem], group_colour: str) -> list[NumberColumn]:
    """Return the percentages inside and outside a group, in columns of one width so that their bars are comparable."""
    percentages = 100 * np.array([[item.share_inside, item.share_outside] for item in items]).reshape(-1, 2)
    decimal_places = 0 if percentages.max(initial=0) >= 9.5 else 1
    build_column = partial(_BarColumn, scale=_SHARE_SCALE, prefer_integers=decimal_places == 0)
    inside = build_column("Group %", percentages[:, 0].round(decimal_places), group_colour)
    outside = build_column("Rest %", percentages[:, 1].round(decimal_places), "muted")
    for column in (inside, outside):
        column.text_width = _SHARE_TEXT_WIDTH
        column.min_width, column.full_width = _SHARE_WIDTHS
    return [inside, outside]


def build_tag_tables(session: Session, tag: UserTag) -> tuple[TableContent, TableContent]:
    """Return the tables of the groups that the users with `tag` belong to, and of the most active of these users."""
    user_filter = build_user_filter(session, tag)
    user_indices = user_filter.user_indices
    groups = session.recommender.groups(session.group_count, metric=session.metric)
    group_numbers = session.recommender.group_numbers(session.group_count, metric=session.metric)
    counts = np.bincount(group_numbers[user_indices], minlength=len(groups) + 1)[1:]
    order = rank_positive(counts)
    listed_groups = [groups[index] for index in order]
    get_colour = [get_group_colour(session, group.group) for group in listed_groups].__getitem__
    columns = [
        NumberColumn("No.", order + 1, "group", prefer_integers=True),
        _NameColumn(listed_groups, lambda row: listed_groups[row].name, get_colour, "name"),
        _BarColumn("Users", counts[order], get_colour, "users", prefer_integers=True),
    ]
    percentage = format_percent(tag.user_count / len(group_numbers))
    intro = f"{format_count(tag.user_count, 'user')} ({percentage}), in these groups:"
    most_active = user_indices[select_largest(session.dataset.activity[user_indices], _MAX_MEMBER_COUNT)]
    member_table = _build_member_table(
        session, "The busiest", [session.dataset.users.ids[user] for user in most_active]
    )
    return TableContent(user_filter.name, len(order), columns, intro=intro), member_table


def _build_member_table(session: Session, title: str, user_ids: Sequence[str]) -> TableContent:
    get_user = [UserRef(user_id) for user_id in user_ids].__getitem__
    columns = build_user_columns(session, get_user)
    if not session.read_report.transposed:  # there, labels are the titles of items
        columns = [column for column in columns if column.field != "label"]
        labels = [session.recommender.get_shared_label(user_id) for user_id in user_ids]
        if any(labels):
            columns.insert(2, build_label_column(session, labels.__getitem__))
    return TableContent(title, len(user_ids), columns, get_entity=get_user)


def build_crossover_table(session: Session, crossovers: Results[Crossover]) -> TableContent:
    definitions = build_crossover_columns(session.dataset)
    definitions["neighbours"] = replace(definitions["neighbours"], getter=_abbreviate_votes)
    definitions["activity"] = build_activity_column(session.dataset)
    table = TableBuilder(crossovers, definitions)
    table.add_user(session, with_signature=False)
    neighbour_colours = [get_label_colour(session, crossover.neighbours_label) for crossover in crossovers]
    table.add_text("neighbours", min_width=11, colour=neighbour_colours.__getitem__)
    table.add_exports("neighbours_label", "votes", "neighbours")
    table.add_number("activity", drop_order=2)
    label_noun = session.recommender.get_label_noun()
    subtitle = f"by {session.recommender.describe_metric(session.metric).title}"
    content = table.build(GraphQuery.CROSSOVERS.format_title(label_noun), subtitle)
    if crossovers:
        content.intro = (
            f"The neighbours of {format_count(len(crossovers), 'user')} mostly have another {label_noun}. "
            "The strongest evidence is first."
        )
    return content


def _abbreviate_votes(crossover: Crossover) -> str:
    return f"{crossover.votes} of {crossover.neighbours} {crossover.neighbours_label}"


def build_pair_table(session: Session, pairs: Results[ClosePair]) -> ClosePairTable:
    metric = session.recommender.describe_metric(get_group_metric(session.metric) or DEFAULT_PAIR_METRIC)
    table = TableBuilder(pairs, build_close_pair_columns(session.dataset, metric.heading))
    table.get_entity = lambda row: UserRef(pairs[row].user)
    table.add_exports("user", "other")
    table.add_user_name(session, "user")
    table.add_user_name(session, "other")
    table.add_closeness(metric.higher_is_closer, digits=2)
    table.add_overlap()
    legend = "? too few shared" if any(pair.thin for pair in pairs) else "a copy scores 1"
    content = table.build(GraphQuery.PAIRS.value, legend)
    if pairs:
        content.intro = "The strongest evidence is first: the more a pair shares, the more its likeness counts."
    return ClosePairTable(**vars(content), pairs=pairs)
