"""Assembly of the HTML report from the services' results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

from ..core.data.dataset import PostDataset
from ..core.data.ranked_lists import RankedLists
from ..core.errors import InputError
from ..core.messages import format_count, join_names, quote_name
from ..core.personal_data import redact_contacts
from ..output.atomic_write import check_output_path, write_atomically
from ..output.flags import render_with_flags
from ..output.groups import describe_distributions, describe_group_size
from ..output.leaderboard import build_leaderboard_columns, describe_ranking_measure, list_measure_columns
from ..output.reasons import summarise_reasons
from ..output.report import REPORT_SUFFIXES
from ..output.report.page import DistinctiveItem, GroupCard, ReportContent, ReportTable, UserSection, render_page
from ..output.report.scatter import Scatter, layout_scatter
from ..output.tables import Column, build_neighbour_columns, build_person_columns, build_recommendation_columns
from ..output.text import sanitize_text
from .context import ServiceContext
from .findings import summarise_data, summarise_groups, summarise_outliers
from .history import OrderedHistory
from .leaderboard import Leaderboard
from .records import Group, Neighbour, Recommendation
from .report_audit import build_audit_section, list_public_notes
from .report_timeline import ReportTimeline
from .resolver import UserInput
from .services.evaluation import EvaluationService
from .services.evaluation_methods import list_evaluated_metrics
from .services.groups import BY_GROUP, BY_LABEL, GroupService, get_group_metric
from .services.neighbours import NeighbourService
from .services.overview import OverviewService
from .services.profiles import ProfileService
from .services.recommendations import RecommendationService

_AD_HOC_USER_NAME = "The newcomer"
_MAX_CARD_ITEMS = 6
_MAX_CARD_ATTRIBUTES = 4
_MAX_FACT_LINES = 12
_MAX_VOTER_NAMES = 3
# The load notices that state only counts and the names of files and columns. Any other may quote the data.
_PUBLIC_NOTICE_CODES = frozenset(
    {
        "all_values_one",
        "encoding_detected",
        "items_ignored",
        "long_tail_as_counts",
        "month_first_assumed",
        "negative_amounts_subtracted",
        "orders_as_users",
        "preamble_skipped",
        "repeats_merged",
        "returned_amounts_subtracted",
        "users_without_words",
    }
)


@dataclass(frozen=True)
class ReportBuilder:
    """Builds one report. With a `user` or `text`, it has a section on that user's neighbours under `metric`.

    The metric `semantic` also applies to the groups, the map, the outliers and the leaderboard.
    """

    context: ServiceContext
    user: UserInput | None
    text: str | None
    metric: str | None
    group_count: int | None
    title: str | None = None
    lists: Sequence[RankedLists] = ()  # of other models
    holdout_options: Mapping[str, Any] = frozendict()  # the keywords of `evaluate` that differ from their defaults
    _pseudonyms: dict[str, str] = field(default_factory=dict, init=False)  # by user id

    @property
    def _group_metric(self) -> str | None:
        return get_group_metric(self.metric)

    def write(self, path: Path, *, force: bool) -> None:
        list_paths = [list_path for model_lists in self.lists for list_path in model_lists.paths]
        source_paths = [*self.context.data.report.source_paths, *list_paths]
        check_output_path(path, REPORT_SUFFIXES, force=force, protected_paths=source_paths)
        page = render_page(self._build_content())
        with write_atomically(path, REPORT_SUFFIXES, force=force, protected_paths=source_paths) as temporary_path:
            temporary_path.write_text(page, encoding="utf-8", errors="replace")

    def _build_content(self) -> ReportContent:
        has_user = self.user is not None or self.text is not None
        user_section = self._build_user_section() if has_user else None  # first, so that an unknown user fails early
        service = GroupService(self.context)
        groups = service.list_groups(self.group_count, metric=self._group_metric)
        verdict, leaderboard = self._evaluate()
        timeline = ReportTimeline.from_context(self.context) if self.context.dataset.has_calendar_dates else None
        findings = {
            "Data": summarise_data(self.context),
            "Groups": summarise_groups(self.context, groups, groups.notices),
            "Lately": timeline.summarise_changes() if timeline else "",
            "Method": verdict,
            "Who stands out": summarise_outliers(self.context, self._name_outlier, self._group_metric),
        }
        colourings = [colouring for colouring in service.list_map_colourings() if colouring in (BY_GROUP, BY_LABEL)]
        date_range = self.context.date_range
        is_posts = isinstance(self.context.dataset, PostDataset)
        return ReportContent(
            title=self._get_title(),
            date_range_note=f"This report is limited to a date range: {date_range}." if date_range else "",
            findings={topic: sentences for topic, sentences in findings.items() if sentences},
            timeline=timeline.build_section() if timeline else None,
            facts=self._collect_facts(),
            item_verb=self.context.dataset.traits.item_verb,
            groups=[self._build_group_card(group) for group in groups] if len(groups) > 1 else [],
            group_notes=groups.notices,
            maps=[self._build_map(colouring, user_section) for colouring in colourings],
            verdict=verdict,
            leaderboard=None if leaderboard is None else self._build_leaderboard(leaderboard),
            audit=None if is_posts else build_audit_section(self.context, leaderboard, self.lists),
            user=user_section,
        )

    def _get_title(self) -> str:
        """Return `title` as given, or else a default without any contact details that the source's name has."""
        default = redact_contacts(f"The users of {quote_name(self.context.data.report.name)}")
        return sanitize_text((self.title or "").strip() or default)

    def _collect_facts(self) -> dict[str, list[str]]:
        data, dataset = self.context.data, self.context.dataset
        overview = OverviewService(self.context)
        facts: dict[str, list[str]] = {
            "Read": data.report.file_summaries,
            "Columns": [", ".join(f"{role} = {column}" for role, column in data.report.columns.items())],
            "Kind": [dataset.kind],
            "Scale": [overview.describe_rating_scale()],
            "Times": [overview.describe_time_span()],
            "Attributes": [", ".join([*dataset.items.attributes, *dataset.users.attributes])],
            "Metric": [f"{self._group_metric}, for the groups, the map and who stands out"]
            if self._group_metric
            else [],
            "Settings": [f"{name} = {value}" for name, value in data.settings.get_explicit_values().items()],
            "Notices": self._list_public_notices(),
        }
        return {name: _truncate_lines(lines) for name, lines in facts.items() if any(lines)}

    def _list_public_notices(self) -> list[str]:
        notices = self.context.data.notices
        lines: list[str] = [notice for notice in notices if notice.code in _PUBLIC_NOTICE_CODES]
        if omitted_count := len(notices) - len(lines):
            lines.append(
                f"Omitted {format_count(omitted_count, 'notice')} that may quote the data. Run info to see all."
            )
        return lines

    def _name_other_user(self, user_id: str) -> str:
        """Return `user_id`, or if it is personal, a pseudonym that is the same throughout the report."""
        if not GroupService(self.context).has_personal_id(user_id):
            return user_id
        return self._pseudonyms.setdefault(user_id, f"Person {len(self._pseudonyms) + 1}")

    def _name_outlier(self, user_id: str) -> str:
        """Return the name of a user for a sentence, in which a bare number would be mistaken for a count."""
        name = self._name_other_user(user_id)
        return f"User {name}" if name.isdigit() else name

    def _build_group_card(self, group: Group) -> GroupCard:
        service = GroupService(self.context)
        items = service.list_group_items(group.group, self.group_count, metric=self._group_metric)[:_MAX_CARD_ITEMS]
        labels = {} if service.get_shared_labels() is None else group.labels
        distributions = describe_distributions(labels, group.attributes, group.size)
        return GroupCard(
            number=group.group,
            colour=service.get_palette().get_group_index(group.group),
            name=group.name,
            user_count=group.size,
            size=describe_group_size(group.size, group.activity, self.context.dataset),
            items=[DistinctiveItem(item.title, item.share_inside, item.share_outside) for item in items],
            description=group.description,
            members=group.members,
            distributions=dict(islice(distributions.items(), _MAX_CARD_ATTRIBUTES)),
        )

    def _build_map(self, colouring: str, user_section: UserSection | None) -> Scatter:
        service = GroupService(self.context)
        layout = service.compute_map_layout(colouring, self.group_count, metric=self._group_metric)
        highlighted_user = None
        if user_section is not None:
            highlighted_user = user_section.name, service.project_onto_map(layout, self.user, text=self.text)
        palette, names = service.get_palette(), layout.partition.names
        colours = [
            palette.get_group_index(number) if colouring == BY_GROUP else palette.get_label_index(name)
            for number, name in enumerate(names, 1)
        ]
        return layout_scatter(f"Coloured by {colouring}", layout, colours, highlighted_user)

    def _evaluate(self) -> tuple[str, Leaderboard | None]:
        """Return the verdict and the leaderboard, or the cause and None if the data, not an option, prevents them."""
        metrics = list_evaluated_metrics(self.context.dataset, self.metric)
        try:
            leaderboard = EvaluationService(self.context).evaluate(
                metric=metrics, lists=self.lists or None, **self.holdout_options
            )
        except InputError as error:
            if self.holdout_options or (self.lists and isinstance(self.context.dataset, PostDataset)):
                raise
            return f"The methods could not be compared on this data. {render_with_flags(error.message)}", None
        return leaderboard.verdict, leaderboard

    def _build_leaderboard(self, leaderboard: Leaderboard) -> ReportTable:
        columns = build_leaderboard_columns(leaderboard)
        measure, margin, *_ = list_measure_columns(leaderboard)
        selected = [columns["title"], measure, margin, columns["behind"]]
        notes = [describe_ranking_measure(leaderboard), *list_public_notes(leaderboard.notices, self.lists)]
        return ReportTable.from_records("The leaderboard", selected, leaderboard.best(), notes)

    def _build_user_section(self) -> UserSection:
        tables = [self._build_neighbours()]
        if isinstance(self.context.dataset, PostDataset):
            tables.append(self._build_people())
        else:
            tables.append(self._build_recommendations())
        name = self._get_user_name()
        service = GroupService(self.context)
        groups = service.find_user_group(self.user, self.group_count, text=self.text, metric=self._group_metric)
        summary = ""
        if groups and len(service.list_groups(self.group_count, metric=self._group_metric)) > 1:
            summary = f"{name} belongs to group {groups[0].group}, {quote_name(groups[0].name, 200)}."
        return UserSection(name, summary, tables)

    def _get_user_name(self) -> str:
        user = self.user.user if isinstance(self.user, OrderedHistory) else self.user
        if user is None or isinstance(user, Mapping | list | tuple | set):
            return _AD_HOC_USER_NAME
        try:
            user_id = self.context.resolver.resolve_user_id(user)
        except InputError:  # `user` is a sentence, which the services read as an ad hoc user's text
            return _AD_HOC_USER_NAME
        return f"User {user_id}" if user_id.isdigit() else user_id

    def _build_neighbours(self) -> ReportTable:
        service = NeighbourService(self.context)
        rows = service.find_neighbours(self.user, self.metric, text=self.text)
        metric = service.describe_metric(self.metric)
        columns = build_neighbour_columns(self.context.dataset, metric.heading)

        def format_user(row: Neighbour) -> str:
            name = self._name_other_user(row.user)
            label = GroupService(self.context).get_shared_label(row.user)
            if self.context.data.report.transposed and "user_label" in columns:  # the title of an item
                label = columns["user_label"].get_value(row)
            return f"{name} ({label})" if label else name

        def describe_likeness(row: Neighbour) -> str:
            if self.context.dataset.is_network:  # the sentence would name the shared items, who are people
                return f"{format_count(row.shared, 'connection')} in common."
            if self._group_metric and not row.shared:  # the pairs of posts would quote other users
                return "No word in common, so only the meaning of their posts counts."
            return ProfileService(self.context).describe_likeness(self.user, row.user, text=self.text).sentence

        likeness = Column("likeness", "Why", getter=describe_likeness)
        selected = [replace(columns["user"], getter=format_user), columns["value"], likeness]
        direction = "High" if metric.higher_is_closer else "Low"
        notes = [f"By {metric.title}. {direction} is near.", *rows.notices]
        return ReportTable.from_records("Who is most alike", selected, rows, notes)

    def _build_people(self) -> ReportTable:
        people = RecommendationService(self.context).recommend_people(self.user, self._group_metric, text=self.text)
        columns = build_person_columns(self.context.dataset)
        user = replace(columns["user"], getter=lambda row: self._name_other_user(row.user))
        return ReportTable.from_records("Whom to follow", [user, columns["words"]], people, people.notices)

    def _build_recommendations(self) -> ReportTable:
        service = RecommendationService(self.context.for_recommender(None, None))
        rows = service.recommend(self.user, text=self.text, predict=False)
        if self.context.dataset.is_network:
            rows[:] = map(self._replace_personal_titles, rows)
        ratings = OverviewService(self.context).get_own_ratings(self.user, text=self.text)
        columns = build_recommendation_columns(self.context.dataset, ratings)

        def explain_score(row: Recommendation) -> str:
            if not row.voters:
                return summarise_reasons(row, ratings)
            voters = join_names(self._name_other_user(voter.user) for voter in row.voters[:_MAX_VOTER_NAMES])
            return f"the votes of neighbours such as {voters}"

        because = replace(columns["because"], heading="Why, as told to this user", getter=explain_score)
        notes = [f"By {service.describe_recommender().title}.", *rows.notices]
        return ReportTable.from_records("What to try next", [columns["title"], because], rows, notes)

    def _replace_personal_titles(self, row: Recommendation) -> Recommendation:
        """Return `row` with each item, which is a person, named as other users are."""
        because = [
            reason if reason.item is None else replace(reason, title=self._name_other_user(reason.item))
            for reason in row.because
        ]
        return replace(row, title=self._name_other_user(row.item), because=because)


def _truncate_lines(lines: list[str]) -> list[str]:
    if len(lines) <= _MAX_FACT_LINES:
        return lines
    return [*lines[:_MAX_FACT_LINES], f"and {len(lines) - _MAX_FACT_LINES:,} more"]
