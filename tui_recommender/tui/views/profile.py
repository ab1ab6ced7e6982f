"""The Profile view: one user's summary, attributes, group, activity and history."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any

from textual import events, on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widget import Widget

from ...api.services.groups import get_group_metric
from ...api.services.user_profile import History, UserProfile
from ...core.errors import InputError
from ..date_range import DateRange
from ..keymap import PROFILE_VIEW
from ..navigator import Navigator
from ..selection import UserRef
from ..session import Session
from ..tables import profile as tables
from ..tables.posts import build_user_feed
from ..widgets.activity_chart import Activity, ActivityChart
from ..widgets.chip_bar import Chip
from ..widgets.pane import CursorPane
from ..widgets.post_pane import PostPane
from ..widgets.summary_pane import Fact, SummaryPane
from ..widgets.table_pane import TablePane
from .base import View


class ProfileView(View):
    """The chart and the group have their own workers, since the first of each needs a pass over all rows."""

    NAME = PROFILE_VIEW
    SHOWS_ANY_USER = True
    SCOPED_CSS = False  # the rules depend on the screen's class
    DEFAULT_CSS = """
    ProfileView {
        layout: vertical;
        #overview { height: auto; }
        #summary { height: auto; max-height: 8; }
        #activity { height: 5; }
        &.-undated #activity { display: none; }
    }
    .-narrow ProfileView.-days #summary { max-height: 10; }
    .-narrow ProfileView.-days #activity { display: none; }
    .-narrow ProfileView.-days.-reading #activity { display: block; }
    .-narrow ProfileView.-reading #summary { display: none; }
    .-narrow ProfileView.-reading.-undated #summary { display: block; }
    .-wide ProfileView {
        #overview { layout: horizontal; }
        #summary { min-height: 8; max-height: 14; }
        #activity { height: 100%; }
        &.-undated #summary { min-height: 3; }
    }
    """

    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator)
        self.summary_pane = SummaryPane("Profile", "summary")
        self.chart = ActivityChart("Activity", "activity")
        self.history_pane = self._create_history_pane()
        self.panes = [self.history_pane, self.summary_pane, self.chart]
        self._profile: UserProfile | None = None
        self._has_visits = False
        self._chart_worker = self.create_worker()
        self._group_worker = self.create_worker()

    def compose(self) -> ComposeResult:
        yield Vertical(self.summary_pane, self.chart, id="overview")
        yield self.history_pane

    @property
    def default_focus(self) -> Widget:
        return self.history_pane

    def build_option_bar(self) -> list[Chip]:
        return []

    def get_footer_actions(self, is_typing: bool) -> Sequence[str]:
        actions = ["earlier+later:Day"] if self._has_visits else []
        return [*actions, "export" if self.history_pane.has_focus else "find"]

    def is_action_available(self, action_id: str) -> bool:
        return self._has_visits or action_id not in ("earlier", "later")

    @on(events.DescendantFocus)
    @on(events.DescendantBlur)
    def _track_focus(self) -> None:
        """On a narrow screen, a focused history takes the summary's lines if the chart takes lines too."""
        self.set_class(self.history_pane.has_focus, "-reading")

    def reset(self) -> None:
        self.summary_pane.reset_height()

    def get_cache_key(self, session: Session) -> object:
        return session.recommender, session.get_user_arguments(), session.group_count, get_group_metric(session.metric)

    def load(self, session: Session) -> None:
        def query_profile() -> tuple[UserProfile, list[Fact], Callable[[], None], bool]:
            profile = session.recommender.describe_user(**session.get_user_arguments())
            facts = tables.list_day_facts(profile)
            facts += tables.list_attribute_facts(session, profile)
            facts += tables.list_preference_facts(session, profile)
            has_chart = isinstance(session.selection.user, UserRef) and session.recommender.has_dates
            return profile, facts, self._prepare_history(session, profile), has_chart

        def show_profile(result: tuple[UserProfile, list[Fact], Callable[[], None], bool]) -> None:
            self._profile, facts, show_history, has_chart = result
            self.set_class(not has_chart, "-undated")
            self.set_class(bool(tables.list_day_facts(self._profile)), "-days")  # they can stand in for the chart
            self.summary_pane.set_title(session.get_qualified_name(), self._get_label_hint(session))
            self.summary_pane.set_summary(self._profile.summary, [*facts, tables.GROUP_PLACEHOLDER])
            show_history()
            self._update_footer(self._profile)
            if has_chart:
                self._load_chart(session)
            self._load_group(session, self._profile.summary, facts)

        self._profile = None
        self.submit(query_profile, show_profile)

    def _create_history_pane(self) -> CursorPane[Any]:
        self.table = TablePane("History", "history")
        return self.table

    def _prepare_history(self, session: Session, profile: UserProfile) -> Callable[[], None]:
        """Build the content of the history pane in the worker, and return the function that displays it."""
        assert isinstance(profile.history, History)
        return partial(self.table.set_table, tables.build_history_table(session, profile.history))

    def _update_footer(self, profile: UserProfile) -> None:
        has_visits = isinstance(profile.history, History) and len(profile.history.visits) > 1
        if has_visits != self._has_visits:
            self._has_visits = has_visits
            self.navigator.refresh_status_bars()

    def _get_label_hint(self, session: Session) -> str:
        if session.dataset.users.labels is not None:
            return ""
        return f"{self.navigator.config.get_key_label('user_labels')} attaches user labels"

    def _load_chart(self, session: Session) -> None:
        def query_activity() -> Activity:
            rows = session.recommender.get_timeline(**session.get_user_arguments())
            return Activity.from_rows(rows, session.row_noun)

        def show_activity(activity: Activity) -> None:
            self.chart.set_activity(activity)
            self._highlight_cursor_date()

        def show_error(error: InputError) -> None:
            self.chart.show_message(error.message)

        self._chart_worker.submit(query_activity, show_activity, show_error, self.chart.show_progress)

    def _load_group(self, session: Session, summary: str, facts: Sequence[Fact]) -> None:
        def query_group() -> Fact:
            user_arguments = session.get_user_arguments()
            groups = session.recommender.group_of(groups=session.group_count, metric=session.metric, **user_arguments)
            return tables.build_group_fact(session, next(iter(groups), None))

        def show_group(fact: Fact) -> None:
            if self._profile is profile:  # otherwise another user has been selected since
                self.summary_pane.set_summary(summary, [*facts, fact])

        profile = self._profile
        self._group_worker.submit(query_group, show_group, lambda error: show_group(Fact("Group", error.message)))

    def action_move_interval(self, direction: int) -> None:
        """Scroll the history to the user's next day, which is earlier for a `direction` of -1."""
        if self._profile is None or not isinstance(self._profile.history, History):
            return
        visits = self._profile.history.visits
        index = bisect_right(visits, self.table.cursor, key=attrgetter("stop")) - direction
        if 0 <= index < len(visits):
            self.table.action_move_to_end(1)  # a move upwards leaves its row at the top
            self.table.move_cursor(visits[index].start)

    @on(TablePane.Moved)
    def _highlight_cursor_date(self) -> None:
        """Mark the date of the history's cursor row in the chart."""
        history = self._profile.history if self._profile else ()
        cursor = self.history_pane.cursor
        time = history[cursor].time if cursor < len(history) else None
        date_range = DateRange(time.date(), time.date()) if time else None
        if date_range != self.chart.highlighted_range:
            self.chart.highlighted_range = date_range
            self.chart.refresh_content()


class PostProfileView(ProfileView):
    ENTER_LABELS = frozendict(history="")

    def _create_history_pane(self) -> CursorPane[Any]:
        self.post_pane = PostPane("Posts", "history")
        return self.post_pane

    def _prepare_history(self, session: Session, profile: UserProfile) -> Callable[[], None]:
        feed = build_user_feed(session, session.selection.user, "", tables.get_user_colour(session))
        return partial(self.post_pane.set_feed, replace(feed, title=f"Posts by {session.get_qualified_name()}"))

    def _highlight_cursor_date(self) -> None:
        """Mark nothing, since a `PostPane` does not report the moves of its cursor."""
