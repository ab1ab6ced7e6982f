"""The base class of all views."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widget import Widget

from ...core.errors import InputError
from ...core.progress import ProgressMonitor
from ..navigator import Navigator
from ..rules import get_next_diversity
from ..selection import AdHocUser, PanePosition
from ..session import Session
from ..status_bars import build_metric_bar
from ..tables.content import TableContent
from ..widgets.chip_bar import Chip
from ..widgets.pane import Pane
from ..widgets.post_pane import PostPane
from ..widgets.searchable_list import SearchableList
from ..widgets.table_pane import TablePane
from ..worker import Callback, LatestWorker
lazy from ..screens.dialogs import Dialog
lazy from ..screens.filter import FilterDialog
lazy from ..screens.selectors import create_metric_dialog


class View(Horizontal):
    """A group of panes that renders the session. `load` queries the API in a worker whenever the cache key changes."""

    NAME: ClassVar[str]  # the id of the action that opens it
    SHOWS_USER_LIST: ClassVar[bool] = True
    SHOWS_ANY_USER: ClassVar[bool] = False  # if False, navigating to a user switches to the home view
    FOOTER_ACTIONS: ClassVar[Sequence[str]] = ()  # see `get_footer_actions`
    ENTER_LABELS: ClassVar[Mapping[str, str]] = {}  # by pane id; see `get_enter_label`

    table: TablePane  # the primary pane
    panes: Sequence[Pane[Any]]  # the first displays progress and errors
    report_pane: Widget | None = None  # while it is focused, the action `export` defaults to the report
    drawer: Widget | None = None  # displays posts at full width, below the view and the user list
    entity_list: SearchableList | None = None  # replaces the user list for the actions `find` and `sort`

    def __init__(self, navigator: Navigator) -> None:
        super().__init__()
        self.navigator = navigator
        self._synced_session: Session | None = None
        self._view_workers: list[LatestWorker] = []
        self.worker = self.create_worker()

    def compose(self) -> ComposeResult:
        yield from self.panes

    # Loading

    @property
    def session(self) -> Session:
        """The current session. A message handler must check `is_active` first, since it may run during a load."""
        assert self.navigator.session is not None
        return self.navigator.session

    @property
    def is_active(self) -> bool:
        return self._synced_session is not None

    def get_cache_key(self, session: Session) -> object:
        """Return the part of `session` that the view's content depends on."""
        selection = session.selection
        profile = selection.ad_hoc_profile if isinstance(selection.user, AdHocUser) else None
        return session.recommender, session.metric, session.k, selection.user, profile

    def load(self, session: Session) -> None:
        """Submit the jobs that fill the panes."""
        raise NotImplementedError

    def sync_with_session(self, session: Session) -> None:
        previous = self._synced_session
        self._synced_session = session
        if previous is not None and self.get_cache_key(previous) == self.get_cache_key(session):
            return
        if previous is None or (previous.recommender, previous.metric) != (session.recommender, session.metric):
            self.worker.cancel()  # a running fit is obsolete
        if self.drawer:
            self.drawer.display = session.has_posts
        self.load(session)

    def invalidate(self) -> None:
        """Make the next `sync_with_session` reload, whatever the cache key."""
        self._synced_session = None

    def deactivate(self) -> None:
        """Cancel all jobs and clear the panes, whose content would become stale while the view is hidden."""
        self.invalidate()
        for worker in self._view_workers:
            worker.cancel()
        self._clear_panes()

    def hide(self) -> None:
        self.display = False
        if self.drawer:
            self.drawer.display = False

    def reset(self) -> None:
        """Discard the state that belongs to the previous dataset."""

    def create_worker(self) -> LatestWorker:
        """Return a new worker, which `deactivate` cancels."""
        self._view_workers.append(LatestWorker(self))
        return self._view_workers[-1]

    def submit[T](self, task: Callable[[], T], on_result: Callback[T]) -> None:
        self.worker.submit(task, on_result, self.show_error, self.show_progress)

    def show_progress(self, monitor: ProgressMonitor) -> None:
        self._clear_panes(start=1)
        self.panes[0].show_progress(monitor)

    def show_error(self, error: InputError) -> None:
        self._clear_panes(start=1)
        self.panes[0].show_message(error.message)

    def notify_error(self, error: InputError) -> None:
        self.notify(error.message, severity="warning")

    def _clear_panes(self, start: int = 0) -> None:
        for pane in self.panes[start:]:
            pane.show_message("")

    # Navigation

    @property
    def default_focus(self) -> Widget:
        return self.table

    @property
    def has_unsaved_changes(self) -> bool:
        return False

    @property
    def pane_positions(self) -> dict[str, PanePosition]:
        return {str(pane.id): PanePosition(pane.cursor, pane.scroll_top) for pane in self.panes}

    def restore_pane_positions(self, positions: Mapping[str, PanePosition]) -> None:
        """Apply `positions`, by pane id, to the content that is loaded next."""
        self.deactivate()
        for pane in self.panes:
            pane.saved_position = positions.get(str(pane.id))

    # Status bars and global actions

    def get_active_metrics(self) -> Sequence[str]:
        return [self.session.metric]

    def build_option_bar(self) -> list[Chip]:
        """Return the view's choices for the second header line. A view that ignores the metric overrides this."""
        return build_metric_bar(self.navigator.config, self.get_active_metrics())

    @property
    def focused_pane_id(self) -> str | None:
        return self.screen.focused.id if self.screen.focused else None

    def get_footer_actions(self, is_typing: bool) -> Sequence[str]:
        """Return the footer's hints for the focused pane, most useful first, each "action id" or "action id:Label"."""
        return self.FOOTER_ACTIONS

    def get_enter_label(self) -> str | None:
        """Return what Enter does in the focused pane: "" for nothing, or None if it opens the row's user or item."""
        return self.ENTER_LABELS.get(self.focused_pane_id or "")

    def is_action_available(self, action_id: str) -> bool:
        """Return whether the footer and the command palette should offer the action now."""
        return True

    def create_method_dialog(self, on_select_metric: Callback[str]) -> Dialog:
        return create_metric_dialog(self.navigator.config, self.session, on_select_metric)

    def select_metric(self, name: str) -> None:
        self.navigator.update_session(metric=name)

    def get_export_table(self) -> TableContent | None:
        """Return the content of the focused pane."""
        focused = self.screen.focused
        if isinstance(focused, PostPane) and focused.content:
            return focused.content.to_table()
        return focused.get_export_table() if isinstance(focused, TablePane) else None

    def get_cursor_post(self) -> str | None:
        """Return the text of the highlighted post, if a pane of posts has the focus."""
        focused = self.screen.focused
        return focused.cursor_text if isinstance(focused, PostPane) else None

    async def start_search(self) -> None:
        await self.navigator.start_list_search()

    def try_cancel(self) -> bool:
        """Cancel the view's current operation, and return whether there was one. Called for the action `close`."""
        return False

    def action_edit_filter(self) -> None:
        if self.session.can_filter:
            self.app.push_screen(FilterDialog(self.session, lambda rules: self.navigator.update_session(rules=rules)))
        else:
            self.notify("The items have no attributes to filter by. Attributes are the columns of a file of titles.")

    def action_cycle_diversity(self) -> None:
        rules = self.session.rules
        self.navigator.update_session(rules=replace(rules, diversity=get_next_diversity(rules.diversity)))

    def action_toggle_reposts(self) -> None:
        if self.session.has_posts:
            self.navigator.update_session(includes_reposts=not self.session.includes_reposts)

    def action_toggle_repeats(self) -> None:
        session = self.session
        if session.can_toggle_repeats:
            self.navigator.update_recommend_options(repeats=not session.recommend_options.repeats)
        else:
            self.notify(f"Repeats are for counts, such as plays and orders. This dataset has {session.dataset.kind}.")
