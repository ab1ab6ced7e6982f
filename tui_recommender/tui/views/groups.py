"""The Groups view: user clusters and attribute values, crossovers, and the closest pairs."""

from collections.abc import Hashable, Sequence
from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical

from ...api.records import Group
from ...api.services.groups import get_group_metric
from ...core.errors import InputError
from ...core.groups.config import MAX_GROUP_COUNT
from ..keymap import HOME_VIEW
from ..navigator import Navigator
from ..selection import UserRef
from ..session import Session
from ..tables import groups as tables
from ..tables.content import TableContent
from ..tables.groups import ClosePairTable, GraphQuery, GroupList, GroupListEntry, UserTag
from ..widgets.chip_bar import Chip
from ..widgets.table_pane import TablePane
from .base import View

_MAX_AUTO_QUERY_USERS = 2_000  # up to this size, crossovers are fast enough to compute without confirmation
_QUERY_DESCRIPTIONS = {
    GraphQuery.CROSSOVERS: "the users whose nearest neighbours mostly carry another label",
    GraphQuery.PAIRS: "the closest pairs in the whole data, which is how copied posts and duplicate accounts show up",
}


class GroupsView(View):
    NAME = "groups"
    SHOWS_USER_LIST = False
    DEFAULT_CSS = """
    GroupsView {
        & > Vertical { width: 1fr; }
        #group-members { height: 8; }
    }
    """

    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator)
        self.table = self.report_pane = TablePane("Groups", "group-list", always_show_cursor=True)
        self.detail_pane = TablePane("", "group-detail")
        self.member_pane = TablePane("Typical members", "group-members")
        self.panes = [self.table, self.detail_pane, self.member_pane]
        self._group_list: GroupList | None = None
        self._detail_worker = self.create_worker()
        self._running_query: GraphQuery | None = None
        self._query_cache: dict[GraphQuery, tuple[Hashable, TableContent]] = {}  # survives `deactivate`

    def compose(self) -> ComposeResult:
        yield self.table
        yield Vertical(self.detail_pane, self.member_pane)

    def get_cache_key(self, session: Session) -> object:
        return session.recommender, session.metric, session.group_count

    def reset(self) -> None:
        self._query_cache = {}
        self.table.cursor = 0

    def deactivate(self) -> None:
        super().deactivate()
        self._running_query = None
        self._group_list = None

    def build_option_bar(self) -> list[Chip]:
        """Only the crossovers depend on the metric, unless it is `semantic`."""
        uses_metric = self._cursor_entry is GraphQuery.CROSSOVERS or get_group_metric(self.session.metric)
        return super().build_option_bar() if uses_metric else []

    def get_footer_actions(self, is_typing: bool) -> Sequence[str]:
        if self._running_query:
            return ("close:Cancel",)
        if self.screen.focused is not self.table:
            return ("export",) if self.get_export_table() else ()
        return "export:Report", "fewer_groups+more_groups:Fewer, more groups"

    def get_enter_label(self) -> str | None:
        entry = self._cursor_entry
        if self.screen.focused is self.detail_pane and isinstance(self.detail_pane.content, ClosePairTable):
            return "Compare"
        if self.screen.focused is not self.table:
            return None
        if entry is None or entry is self._running_query:
            return ""
        if isinstance(entry, GraphQuery):
            return "Go to list" if self._get_cached_table(entry) else "Search"
        return "List users"

    def get_export_table(self) -> TableContent | None:
        if self.screen.focused is self.table:
            return self._group_list.build_export_table() if self._group_list else None
        return super().get_export_table()

    def load(self, session: Session) -> None:
        def query_groups() -> tuple[GroupList, TableContent]:
            group_list = GroupList(session)
            return group_list, group_list.build_table()

        def show_groups(result: tuple[GroupList, TableContent]) -> None:
            self._group_list, table = result
            self.table.set_table(table, self.table.cursor)
            self._load_detail()

        self._cancel_detail()
        self._group_list = None
        self.submit(query_groups, show_groups)

    @property
    def _cursor_entry(self) -> GroupListEntry | None:
        return self._group_list.get_entry(self.table.cursor) if self._group_list else None

    def _cancel_detail(self) -> None:
        self._detail_worker.cancel()
        self._running_query = None

    @on(TablePane.Moved, "#group-list")
    def _load_detail(self) -> None:
        def show_tables(result: tuple[TableContent, TableContent]) -> None:
            self.detail_pane.set_table(result[0])
            self.member_pane.set_table(result[1])

        entry = self._cursor_entry
        if entry is None or entry is self._running_query:
            return
        session = self.session
        self._cancel_detail()
        self.member_pane.display = not isinstance(entry, GraphQuery)
        if isinstance(entry, Group):
            task = partial(tables.build_group_tables, session, entry, self._get_group_notes())
            self._detail_worker.submit(task, show_tables, self.show_error)
        elif isinstance(entry, UserTag):
            self._detail_worker.submit(partial(tables.build_tag_tables, session, entry), show_tables, self.show_error)
        elif cached_table := self._get_cached_table(entry):
            self.detail_pane.set_table(cached_table)
        elif entry is GraphQuery.CROSSOVERS and len(session.dataset.users) <= _MAX_AUTO_QUERY_USERS:
            self._run_graph_query(session, entry)
        else:
            self._show_query_prompt(entry)
        self.navigator.refresh_status_bars()

    def _get_group_notes(self) -> Sequence[str]:
        assert self._group_list is not None
        groups = self._group_list.groups
        if len(groups) > 1 or self.session.group_count:
            return groups.notices
        return [*groups.notices, f"To divide it anyway, press {self.navigator.config.get_key_label('more_groups')}."]

    def _show_query_prompt(self, query: GraphQuery, prefix: str = "") -> None:
        get_key_label = self.navigator.config.get_key_label
        self.detail_pane.show_message(
            f"{prefix}Press {get_key_label('choose')} to list {_QUERY_DESCRIPTIONS[query]}. "
            f"That searches every user's neighbours, and {get_key_label('close')} cancels it."
        )

    def _get_cached_table(self, query: GraphQuery) -> TableContent | None:
        cache_key, table = self._query_cache.get(query, (None, None))
        return table if cache_key == _get_query_key(self.session, query) else None

    def _run_graph_query(self, session: Session, query: GraphQuery) -> None:
        def build_table() -> TableContent:
            if query is GraphQuery.PAIRS:
                return tables.build_pair_table(
                    session, session.recommender.closest_pairs(get_group_metric(session.metric))
                )
            return tables.build_crossover_table(session, session.recommender.crossovers(session.metric))

        def show_table(table: TableContent) -> None:
            self._running_query = None
            self._query_cache[query] = (_get_query_key(session, query), table)
            self.detail_pane.set_table(table)
            self.navigator.refresh_status_bars()

        def show_error(error: InputError) -> None:
            self._running_query = None
            self.detail_pane.show_message(error.message)
            self.navigator.refresh_status_bars()

        self._running_query = query
        self._detail_worker.submit(build_table, show_table, show_error, self.detail_pane.show_progress)
        self.navigator.refresh_status_bars()

    def try_cancel(self) -> bool:
        if query := self._running_query:
            self._cancel_detail()
            self._show_query_prompt(query, "Cancelled. ")
            self.navigator.refresh_status_bars()
        return query is not None

    @on(TablePane.Chosen, "#group-list")
    async def _open_entry(self, event: TablePane.Chosen) -> None:
        event.stop()
        entry = self._cursor_entry
        if entry is None or entry is self._running_query:
            return
        if not isinstance(entry, GraphQuery):
            await self._filter_user_list(self.session, entry)
        elif self._get_cached_table(entry):
            self.screen.minimize()
            self.screen.set_focus(self.detail_pane)
        else:
            self._run_graph_query(self.session, entry)

    @on(TablePane.Chosen, "#group-detail")
    async def _open_pair(self, event: TablePane.Chosen) -> None:
        """Navigate to the first user of a close pair, with the second one pinned."""
        if isinstance(self.detail_pane.content, ClosePairTable):
            event.stop()
            pair = self.detail_pane.content.pairs[event.row]
            await self.navigator.navigate_to(UserRef(pair.user))
            self.navigator.update_selection(pinned=UserRef(pair.other), pinned_for=UserRef(pair.user))

    async def _filter_user_list(self, session: Session, entry: Group | UserTag) -> None:
        user_filter = tables.build_user_filter(session, entry)
        if isinstance(entry, Group):
            first_id = entry.members[0]
        else:
            first_id = session.dataset.users.ids[user_filter.user_indices[0]]
        self.navigator.push_navigation_entry(self.navigator.capture_navigation_entry())
        self.navigator.update_selection(user_filter=user_filter, user=UserRef(first_id))
        await self.navigator.show_view(HOME_VIEW)

    def action_add_group(self) -> None:
        self._adjust_group_count(1)

    def action_remove_group(self) -> None:
        self._adjust_group_count(-1)

    def _adjust_group_count(self, delta: int) -> None:
        count = self.session.group_count or (len(self._group_list.groups) if self._group_list else None)
        if count is not None:
            max_count = min(int((self.session.dataset.activity > 0).sum()), MAX_GROUP_COUNT)
            self.navigator.update_session(group_count=max(min(count + delta, max_count), 1))


def _get_query_key(session: Session, query: GraphQuery) -> Hashable:
    if query is GraphQuery.PAIRS:
        return session.recommender, get_group_metric(session.metric)
    return session.recommender, session.metric
