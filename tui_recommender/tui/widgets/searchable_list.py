"""The sidebar list of users or items, with incremental search."""

from collections.abc import Callable, Hashable

from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.message import Message
from textual.widgets import Input

from ...core.errors import InputError
from ...core.messages import quote_name
from ..keymap import POSTS_VIEW
from ..navigator import Navigator
from ..selection import EntityRef, ItemRef, NavigationEntry
from ..session import Session
from ..tables.content import ListContent
from ..worker import LatestWorker
from .inputs import SearchInput
from .table_pane import TablePane
lazy from ..tables.users import build_user_list

_FRAME_WIDTH = 3  # two borders and a scrollbar
_MAX_RESERVED_DROP_ORDER = 2


class _ListTable(TablePane):
    def __init__(self, title: str, id: str, on_move: Callable[[], None]) -> None:
        super().__init__(title, id, always_show_cursor=True)
        self._on_move = on_move

    def notify_cursor_moved(self) -> None:
        """Call back synchronously. A message could arrive after the next key, which would act on a stale selection."""
        self._on_move()


class SearchableList(Vertical):
    """Holds no selection state: its cursor mirrors the session's selection, and moving it calls the navigator."""

    def __init__(self, navigator: Navigator, title: str, id: str, placeholder: str) -> None:
        super().__init__()
        self.table = _ListTable(title, id, self._select_cursor_entity)
        self.navigator = navigator
        self._placeholder = placeholder
        self._worker = LatestWorker(self)
        self._search_input: SearchInput | None = None  # mounted on first use, to shorten start-up
        self._search_origin: tuple[EntityRef | None, NavigationEntry] | None = None  # the state before the search
        self._full_list: ListContent | None = None
        self._cache_key: Hashable = None

    def build_content(self, session: Session, text: str) -> ListContent:
        """Return the rows that match `text`, or all rows if it is empty. Runs in a worker thread."""
        raise NotImplementedError

    def get_selected_entity(self, session: Session) -> EntityRef | None:
        raise NotImplementedError

    def get_cache_key(self, session: Session) -> Hashable:
        """Return a value that changes whenever the list must be rebuilt."""
        return session.recommender

    def compose(self) -> ComposeResult:
        yield self.table

    @property
    def is_searching(self) -> bool:
        return self._search_input is not None and self._search_input.display

    def clear(self) -> None:
        self._worker.cancel()
        self._full_list = None
        self._cache_key = None
        self._hide_search_input()
        self.table.show_message("")

    def sync_with_session(self, session: Session) -> None:
        if self.get_cache_key(session) != self._cache_key:
            self._load_full_list(session)
        elif self.table.cursor_entity != self.get_selected_entity(session):
            self.end_search()

    def _submit_query(self, session: Session, text: str, on_result: Callable[[ListContent], None]) -> None:
        sort_order = self.table.selected_sort_order

        def build_sorted_content() -> ListContent:
            content = self.build_content(session, text)
            content.sort(sort_order)  # caches the order, so that the rows never appear unsorted
            return content

        self._worker.submit(build_sorted_content, on_result, self._show_error, self.table.show_progress)

    def _show_error(self, error: InputError) -> None:
        self.table.show_message(error.message)

    def _load_full_list(self, session: Session) -> None:
        self._hide_search_input()
        self._full_list = None
        self._cache_key = self.get_cache_key(session)
        self._submit_query(session, "", self._set_full_list)

    def _set_full_list(self, content: ListContent) -> None:
        self._full_list = content
        self._fit_width()
        self._show_full_list()

    @on(TablePane.Sorted)
    def _fit_width(self) -> None:
        """Request the width of the columns. The least important ones get what is left, unless they are sorted by."""
        if self._full_list is None:
            return
        sort_column = self._full_list.find_sort_column(self.table.selected_sort_order)
        columns = [
            column
            for column in self._full_list.visible_columns
            if column.drop_order <= _MAX_RESERVED_DROP_ORDER or column is sort_column
        ]
        self.styles.width = sum(column.full_width + 1 for column in columns) + _FRAME_WIDTH

    def _show_full_list(self) -> None:
        session = self.navigator.session
        if self._full_list is None or session is None:
            return
        entity = self.get_selected_entity(session)
        row = None if entity is None else self._full_list.find_row(entity)
        self.table.set_table(self._full_list, row or 0)
        if row is None:
            self._select_cursor_entity()

    def _select_cursor_entity(self) -> None:
        if self.table.cursor_entity is not None:
            self.navigator.select_entity(self.table.cursor_entity)

    async def start_search(self) -> None:
        session = self.navigator.session
        if self._full_list is None or session is None:
            return
        if self._search_input is None:
            self._search_input = SearchInput(self.table, self._placeholder)
            await self.mount(self._search_input, before=self.table)
        if not self._search_input.value:
            self._search_origin = (self.get_selected_entity(session), self.navigator.capture_navigation_entry())
        self._search_input.display = True
        self.screen.set_focus(self._search_input)

    def end_search(self) -> None:
        """Show the full list again, with the cursor on the selected entity."""
        if self._full_list is not None:
            self._worker.cancel()
        self._hide_search_input()
        self._show_full_list()

    def cancel_search(self) -> None:
        """End the search, and restore the selection from before it."""
        if self._search_origin and self._search_origin[0]:
            self.navigator.select_entity(self._search_origin[0])
        self.end_search()

    def _hide_search_input(self) -> None:
        if self._search_input is None or not self.is_searching:
            return
        if self._search_input.has_focus:
            self.screen.set_focus(self.table)
        self._search_input.display = False
        self._search_input.value = ""

    @on(Input.Changed)
    def _update_search(self, event: Input.Changed) -> None:
        event.stop()
        session = self.navigator.session
        if not self.is_searching or session is None:
            return
        if event.value.strip():
            self._submit_query(session, event.value, self._show_matches)
        else:
            self._worker.cancel()
            self._show_full_list()

    def _show_matches(self, content: ListContent) -> None:
        self.table.set_table(content)
        self._select_cursor_entity()
        if not self.is_searching:  # Enter was pressed while the query was running
            self._commit_search()

    @on(Input.Submitted)
    @on(TablePane.Chosen)
    def _submit_search(self, event: Message) -> None:
        if not self.is_searching:
            return
        event.stop()
        if self._worker.is_busy:
            self._hide_search_input()
        elif self.table.cursor_entity is not None or self._fallback_entity is not None:
            self._commit_search()

    @property
    def _fallback_entity(self) -> EntityRef | None:
        content = self.table.content
        return content.fallback_entity if isinstance(content, ListContent) else None

    def _commit_search(self) -> None:
        if fallback_entity := self._fallback_entity:
            self.cancel_search()
            self.call_later(self.navigator.navigate_to, fallback_entity)
            return
        entity = self.table.cursor_entity
        self.end_search()
        if self._search_origin and entity not in (None, self._search_origin[0]):
            self.navigator.push_navigation_entry(self._search_origin[1])


class UserList(SearchableList):
    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator, "Users", "users", "Find a user")

    def build_content(self, session: Session, text: str) -> ListContent:
        content = build_user_list(session, text)
        if text and not content.row_count:
            self._add_fallback(session, text, content)
        return content

    def _add_fallback(self, session: Session, text: str, content: ListContent) -> None:
        """Offer the best matching item, or else the post search, for a `text` that matches no user."""
        get_key_label = self.navigator.config.get_key_label
        items = session.catalogue_dataset.items
        item_indices = items.search(text, session.catalogue_dataset.popularity)
        if len(item_indices):
            content.fallback_entity = ItemRef(items.ids[item_indices[0]])
            title = quote_name(items.get_title(item_indices[0]))
            content.notes = [f"No such user. {get_key_label('choose')} goes to the {session.item_noun} {title}."]
        elif session.has_posts:
            hint = f"To search the posts: {get_key_label('close')}, then {get_key_label(POSTS_VIEW)}."
            content.notes = [*content.notes, hint]

    def get_selected_entity(self, session: Session) -> EntityRef:
        return session.selection.user

    def get_cache_key(self, session: Session) -> Hashable:
        selection = session.selection
        return session.recommender, selection.pinned, selection.user_filter, selection.ad_hoc_profile.is_empty
