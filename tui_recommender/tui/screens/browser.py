"""The screen that owns the session, and handles the key bindings for navigation, views and metrics."""

from dataclasses import replace
from functools import partial
from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.screen import Screen
from textual.widgets import Input

from ...core.errors import InputError
from .. import status_bars
from ..availability import ITEM_RECOMMENDER_ACTION_IDS, describe_unavailable_for_posts, is_action_available
from ..config import Config
from ..date_range import DateRange
from ..keymap import ACTIONS, CURSOR_GROUP, HOME_VIEW, ITEMS_VIEW, KEYMAP, POSTS_VIEW, TABS, create_bindings, get_tab
from ..selection import AdHocUser, EntityRef, ItemRef, NavigationEntry, PanePosition, Selection, UserRef
from ..session import Session
from ..styled_text import COLOUR_CLASSES
from ..views import import_view_class
from ..views.base import View
from ..views.neighbours import NeighboursView
from ..widgets.chip_bar import ChipBar
from ..widgets.post_pane import PostPane
from ..widgets.searchable_list import SearchableList, UserList
from ..widgets.table_pane import TablePane
from ..worker import LatestWorker
lazy from ..tables.neighbours import find_neighbours
lazy from .palette import CommandDialog, ThemeDialog

_WIDE_BREAKPOINT = 120  # columns
_MIN_VALUES_TO_PREFETCH = 1_000_000  # on less data, a search takes about a millisecond
_LEADING_HINT_COUNT = 2  # of a view's footer hints, which precede those for navigation


class BrowserScreen(Screen[None]):
    """Implements `Navigator`. The subclass `MainScreen` adds loading and dialogs."""

    # Not in app.tcss, whose rules outrank the DEFAULT_CSS in which each view sizes its panes.
    DEFAULT_CSS = "Pane { width: 1fr; height: 1fr; }"
    BINDINGS = create_bindings(action for action in ACTIONS.values() if action not in KEYMAP[CURSOR_GROUP])
    COMPONENT_CLASSES = Screen.COMPONENT_CLASSES | COLOUR_CLASSES
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (_WIDE_BREAKPOINT, "-wide")]  # noqa: RUF012
    AUTO_FOCUS = "#users"
    ALLOW_IN_MAXIMIZED_VIEW = "#header, #footer"
    ESCAPE_TO_MINIMIZE = False  # `action_close` minimises, unless it has a search to cancel

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.add_class("-wide" if self.app.size.width >= _WIDE_BREAKPOINT else "-narrow")  # avoids a restyle at start
        self.config = config
        self.session: Session | None = None
        self.dataset_name = ""
        self.user_list = UserList(self)
        self._prefetch_worker = LatestWorker(self)
        self.view: View = NeighboursView(self)
        self.mounted_views: dict[type[View], View] = {NeighboursView: self.view}
        self._body = Horizontal(self.user_list, self.view, id="body")
        self._tab_bar = ChipBar("views")
        self._option_bar = ChipBar("options")
        self._footer = ChipBar("footer")

    def compose(self) -> ComposeResult:
        yield Vertical(self._tab_bar, self._option_bar, id="header")
        yield self._body
        yield self._footer

    @property
    def is_loading(self) -> bool:
        return False

    @property
    def active_list(self) -> SearchableList | None:
        return self.user_list if self.view.SHOWS_USER_LIST else self.view.entity_list

    @property
    def is_list_focused(self) -> bool:
        return self.active_list is not None and self.focused is self.active_list.table

    # Session and selection

    def update_session(self, **fields: Any) -> None:
        if self.session:
            session = replace(self.session, **fields)
            self.session = replace(session, selection=session.selection.drop_expired_pin())
            if self.active_list:
                self.active_list.sync_with_session(self.session)
            self.view.sync_with_session(self.session)
        self.refresh_status_bars()

    def update_selection(self, **fields: Any) -> None:
        if self.session:
            self.update_session(selection=replace(self.session.selection, **fields))

    def update_recommend_options(self, **fields: Any) -> None:
        if self.session:
            self.update_session(recommend_options=replace(self.session.recommend_options, **fields))

    def set_date_range(self, date_range: DateRange | None) -> None:
        raise NotImplementedError  # `MainScreen` owns the worker that reloads data

    def select_entity(self, entity: EntityRef) -> None:
        if self.session:
            self.update_session(selection=self.session.selection.with_entity(entity))

    def capture_navigation_entry(self) -> NavigationEntry:
        selection = self.view.session.selection
        focused_id = self.focused.id if self.focused else None
        positions = self.view.pane_positions
        return NavigationEntry(
            self.view.NAME, selection.user, selection.item, focused_id, positions, selection.post_text
        )

    def push_navigation_entry(self, entry: NavigationEntry) -> None:
        if self.session:
            self.update_session(selection=self.session.selection.with_navigation_entry(entry))

    async def navigate_to(self, entity: EntityRef) -> None:
        if self.session is None:
            return
        view_name = ITEMS_VIEW if isinstance(entity, ItemRef) else HOME_VIEW
        if self.view.SHOWS_ANY_USER and not isinstance(entity, ItemRef):
            view_name = self.view.NAME
        selection = self.session.selection
        if view_name == self.view.NAME and entity in (selection.user, selection.item):
            return
        selection = selection.with_navigation_entry(self.capture_navigation_entry()).with_entity(entity)
        selection = _drop_excluding_filter(self.session, selection, entity)
        await self._switch_view(view_name)
        self.update_session(selection=selection)

    async def navigate_to_neighbour(self, user: UserRef | AdHocUser, row: int) -> None:
        if self.session:
            selection = self.session.selection.with_navigation_entry(self.capture_navigation_entry())
            entry = NavigationEntry(HOME_VIEW, user, selection.item, "nearest", {"nearest": PanePosition(row)})
            await self._restore_entry(entry, selection)

    async def action_navigate_back(self) -> None:
        if self.session and self.session.selection.back_stack:
            *earlier_entries, entry = self.session.selection.back_stack
            await self._restore_entry(entry, replace(self.session.selection, back_stack=tuple(earlier_entries)))

    async def _restore_entry(self, entry: NavigationEntry, selection: Selection) -> None:
        selection = replace(selection, user=entry.user, item=entry.item or selection.item, post_text=entry.post_text)
        selection = _drop_excluding_filter(self.view.session, selection, entry.user)
        await self._switch_view(entry.view_name)
        self.minimize()
        self.view.restore_pane_positions(entry.pane_positions)
        self.update_session(selection=selection)
        for widget in self.focus_chain:
            if entry.focused_pane_id and widget.id == entry.focused_pane_id:
                self.set_focus(widget)

    @on(TablePane.Chosen)
    async def _open_row(self, event: TablePane.Chosen) -> None:
        if self.active_list and event.table is self.active_list.table:
            self.minimize()
            self.set_focus(self.view.default_focus)
        elif event.entity is not None:
            await self.navigate_to(event.entity)

    @on(PostPane.Chosen)
    async def _open_author(self, event: PostPane.Chosen) -> None:
        await self.navigate_to(event.author)

    async def action_show_similar_posts(self) -> None:
        if self.session is None:
            return
        text = self.view.get_cursor_post()
        if text is None or not text.strip():
            self.notify("Move to a post with text first.")
            return
        selection = self.session.selection.with_navigation_entry(self.capture_navigation_entry())
        entry = NavigationEntry(POSTS_VIEW, selection.user, selection.item, "matching-posts", {}, text)
        await self._restore_entry(entry, selection)

    def prefetch_next_neighbours(self) -> None:
        def submit_search() -> None:
            if self.session and isinstance(user := self.user_list.table.next_entity, UserRef):
                self._prefetch_worker.submit(partial(find_neighbours, self.session, user), _ignore, _ignore)

        if self.session and self.session.dataset.matrix.nnz >= _MIN_VALUES_TO_PREFETCH:
            self.call_after_refresh(submit_search)  # or the search would compete with drawing

    def action_pin_user(self) -> None:
        if self.session is None or not self.view.SHOWS_USER_LIST:
            return
        selection = self.session.selection
        cursor_entity = self.focused.cursor_entity if isinstance(self.focused, TablePane) else None
        user = cursor_entity if isinstance(cursor_entity, UserRef) else selection.user
        if user == selection.pinned:
            self.action_unpin_user()
        elif isinstance(user, UserRef):
            self.update_selection(pinned=user, pinned_for=None)
            if user == selection.user:
                self.notify(f"Pinned {self.session.get_qualified_name(user)}. Select another user to compare the two.")

    def action_unpin_user(self) -> None:
        self.update_selection(pinned=None)

    async def action_start_search(self) -> None:
        if self.session:
            await self.view.start_search()

    async def start_list_search(self) -> None:
        if self.active_list is None:
            await self.show_view(HOME_VIEW)
        if self.active_list:
            self.minimize()
            await self.active_list.start_search()

    @property
    def _sort_target(self) -> TablePane | None:
        if isinstance(self.focused, TablePane):
            return self.focused
        return self.active_list.table if self.active_list else None

    def action_cycle_sort(self) -> None:
        if table := self._sort_target:
            table.cycle_sort()

    def action_reverse_sort(self) -> None:
        if table := self._sort_target:
            table.reverse_sort()

    # Views

    async def show_view(self, name: str) -> None:
        await self._switch_view(name)
        self.update_session()

    async def _switch_view(self, name: str) -> None:
        """Display the view `name`, which loads its content at the next `update_session`."""
        if name == self.view.NAME:
            return
        view_class = import_view_class(name, self.session)
        if view_class not in self.mounted_views:
            self.mounted_views[view_class] = await self._mount_view(view_class(self))
        if self.active_list and self.active_list.is_searching:
            self.active_list.end_search()
        self.minimize()
        self.set_focus(None)
        self.app.clear_notifications()
        self.view.deactivate()
        self.view.hide()
        self.view = self.mounted_views[view_class]
        self.view.display = True
        self.user_list.display = self.view.SHOWS_USER_LIST
        self.set_focus(self.active_list.table if self.active_list else self.view.default_focus)

    async def _mount_view(self, view: View) -> View:
        view.hide()
        await self._body.mount(view)
        await self.mount_drawer(view)
        return view

    async def mount_drawer(self, view: View) -> None:
        if view.drawer and not view.drawer.is_attached:
            view.drawer.display = False
            await self.mount(view.drawer, after=self._body)

    async def action_toggle_view(self, name: str) -> None:
        if self.session is None:
            return
        if name == POSTS_VIEW and not self.session.has_posts:
            self.notify(f"This dataset contains {self.session.dataset.kind}, and no posts.")
        elif name in ITEM_RECOMMENDER_ACTION_IDS and self.session.has_posts:
            self.notify(describe_unavailable_for_posts(name))
        elif name != self.view.NAME:
            await self.show_view(name)
        else:
            await self.show_view(HOME_VIEW if name in TABS else get_tab(name))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "run_in_view" or ACTIONS[str(parameters[0])].is_enabled_in(self.view.NAME)

    async def action_run_in_view(self, action_id: str) -> None:
        if self.session is None:
            return
        if self.session.has_posts and action_id in ITEM_RECOMMENDER_ACTION_IDS:
            self.notify(describe_unavailable_for_posts(action_id))
        else:
            await self.view.run_action(ACTIONS[action_id].handler)

    async def action_invoke(self, action_id: str) -> None:
        """Run an action from the footer or the command palette, after switching to a view that handles it."""
        action = ACTIONS[action_id]
        if self.session and not action.is_enabled_in(self.view.NAME):
            await self.show_view(action.views[0])
        if action in KEYMAP[CURSOR_GROUP]:
            self.app.simulate_key(self.config.get_keys(action_id)[0])
        else:
            await self.run_action(action.command)

    def action_show_palette(self) -> None:
        self.app.push_screen(CommandDialog(self.config, self.session, self.view, self.action_invoke))

    def action_show_themes(self) -> None:
        self.app.push_screen(ThemeDialog())

    def action_toggle_maximize(self) -> None:
        if self.maximized:
            self.minimize()
        elif self.focused:
            self.maximize(self.focused)
        self.refresh_status_bars()

    async def action_close(self) -> None:
        if self.active_list and self.active_list.is_searching:
            self.active_list.cancel_search()
        elif self.maximized:
            self.action_toggle_maximize()
        elif self.view.try_cancel():
            return
        elif self.session and self.session.selection.user_filter and self.view.NAME == HOME_VIEW:
            self.update_selection(user_filter=None)
        else:
            self.app.clear_notifications()
            await self.show_view(HOME_VIEW)

    # Metrics

    def action_select_metric(self, name: str) -> None:
        if self.session is None:
            return
        try:
            metric = self.session.recommender.resolve_metric_name(name)
        except InputError as error:
            self.notify(error.message)
        else:
            self.app.clear_notifications()  # they would cover the explanation of the switch
            self.view.select_metric(metric)

    async def action_compare_metrics(self) -> None:
        if self.session:
            await self._switch_view(HOME_VIEW)
            assert isinstance(self.view, NeighboursView)
            self.app.clear_notifications()
            self.view.start_comparison()

    def action_toggle_metric(self) -> None:
        first, second = status_bars.PRIMARY_METRICS
        if self.session:
            self.action_select_metric(second if self.session.metric == first else first)

    # Status bars

    def refresh_status_bars(self) -> None:
        config = self.config
        session = self.session
        is_wide = self.app.size.width >= _WIDE_BREAKPOINT
        tab_chips = status_bars.build_tab_bar(config, session, self.view.NAME)
        option_chips = []
        if session:
            option_chips = status_bars.build_option_bar(config, session, self.view.NAME, self.view.build_option_bar())
        name_line_chips = tab_chips if is_wide else option_chips
        name_line_chips += status_bars.build_dataset_chips(self.dataset_name, session, with_counts=is_wide)
        if session:
            option_chips += status_bars.build_state_chips(config, session)
        self._tab_bar.set_chips(tab_chips)
        self._option_bar.set_chips(option_chips)
        self._refresh_footer()

    def _refresh_footer(self) -> None:
        is_typing = isinstance(self.focused, Input)
        hints: dict[str, str] = {}  # the first entry of each available action
        for entry in self._list_footer_entries(is_typing):
            action_id = status_bars.parse_hint(entry)[0][0]
            if is_action_available(action_id, self.session, self.view):
                hints.setdefault(action_id, entry)
        self._footer.set_chips(status_bars.build_footer(self.config, list(hints.values()), is_typing))

    def _list_footer_entries(self, is_typing: bool) -> list[str]:
        """Return the candidates for the footer, most useful first."""
        if self.session is None:
            return ["close:Cancel"] if self.is_loading else ["open"]
        if self.active_list and self.active_list.is_searching:
            return ["choose:Select", "up+down:Move", "close:Cancel"]
        view_entries = self.view.get_footer_actions(is_typing)
        enter_label = self._get_enter_label()
        entries = [f"choose:{enter_label}"] if enter_label else []
        if is_typing:
            return [*entries, *view_entries]
        selection = self.session.selection
        if self.maximized:
            entries.append("enlarge:Shrink")
        if selection.user_filter and self.view.NAME == HOME_VIEW:
            entries.append("close:All users")
        entries += [*view_entries[:_LEADING_HINT_COUNT], "similar_posts", "back", "unpin"]
        if self.is_list_focused:
            entries.append("find")
        if len(self.focus_chain) > 1:
            entries.append("next_pane")
        entries += [*view_entries[_LEADING_HINT_COUNT:], "all_dates"]
        if isinstance(self.focused, TablePane) and self.focused.is_sortable:
            entries.append("sort")
        return [*entries, "enlarge", "open"]

    def _get_enter_label(self) -> str:
        """Return what Enter does in the focused widget, or "" if it does nothing."""
        focused = self.focused
        if isinstance(focused, TablePane) and not (focused.content and focused.content.row_count):
            return ""
        if (label := self.view.get_enter_label()) is not None:
            return label
        if self.is_list_focused:
            return "Details"
        if isinstance(focused, PostPane):
            return "Go to author" if focused.content and focused.content.posts else ""
        entity = focused.cursor_entity if isinstance(focused, TablePane) else None
        if entity is None:
            return ""
        return f"Go to {self.view.session.item_noun}" if isinstance(entity, ItemRef) else "Go to user"

    def on_descendant_focus(self) -> None:
        self.refresh_status_bars()

    def on_resize(self) -> None:
        self.refresh_status_bars()

    def on_table_pane_moved(self) -> None:
        self._refresh_footer()

    def on_pane_content_changed(self) -> None:
        self._refresh_footer()


def _ignore(_: object) -> None:
    """Discard the result or the error of a prefetch. The view gets either when it makes the same request."""


def _drop_excluding_filter(session: Session, selection: Selection, entity: EntityRef) -> Selection:
    """Return `selection` without its user filter if that would hide `entity` from the user list."""
    if selection.user_filter is None or not isinstance(entity, UserRef):
        return selection
    is_listed = session.dataset.users.find(entity.id) in selection.user_filter.user_indices
    return selection if is_listed else replace(selection, user_filter=None)
