"""A pane that shows several ranked lists side by side, with a cursor on one item of one list."""

from dataclasses import dataclass

from textual import events
from textual.geometry import Size, clamp
from textual.message import Message

from ...api.list_comparison import ListedItem, RankedList, UserLists
from ...core.messages import format_count
from ...core.profiles.sentences import shorten_title
from ..styled_text import Line, fit_text, measure_text, truncate_distinctly
from ..tables.lists import HIT_MARK, find_ranks, format_ranks, get_list_title
from .pane import CursorPane

_RANK_WIDTH = 2
_PREFIX_WIDTH = 2  # of a cell: the cursor and the mark
_MIN_COLUMN_WIDTH = 14  # if the lists do not all get this, they scroll sideways
_MAX_COLUMN_WIDTH = 56
_FIXED_LINE_COUNT = 2  # the headings and the caption


@dataclass(frozen=True)
class _Status:
    mark: str
    colour: str
    label: str


_HIT = _Status(HIT_MARK, "success", "hit")
_ALREADY_HAD = _Status("=", "muted", "already had")
_UNKNOWN = _Status("?", "error", "not in the data")
_MISS = _Status(" ", "plain", "")


class ListsPane(CursorPane[UserLists]):
    """`cursor` is the row, and `list_index` the list. The cursor's item is highlighted in the other lists too."""

    @dataclass
    class Chosen(Message):
        item_id: str

    def __init__(self, title: str, id: str) -> None:
        super().__init__(title, id)
        self.list_index = 0
        self._lists: list[tuple[str, RankedList]] = []
        self._row_count = 0
        self._visible_indices = range(0)  # of the lists
        self._column_width = _MIN_COLUMN_WIDTH
        self._page_height = 1

    def set_lists(self, user_lists: UserLists, title: str) -> None:
        self._lists = list(user_lists.lists.items())
        self._row_count = max(len(ranked.items) for _, ranked in self._lists)
        self.list_index = min(self.list_index, len(self._lists) - 1)
        self.set_initial_position(0, self._row_count)
        statuses = {_get_status(row) for _, ranked in self._lists for row in ranked.items} | {_HIT}
        legend = [f"{status.mark} {status.label}" for status in (_HIT, _ALREADY_HAD, _UNKNOWN) if status in statuses]
        self.set_title(title, " · ".join(legend))
        self.set_content(user_lists)

    @property
    def cursor_item(self) -> ListedItem | None:
        items = self._lists[self.list_index][1].items if self.content else []
        return items[self.cursor] if self.cursor < len(items) else None

    # Layout and rendering

    def compute_layout(self, content: UserLists, size: Size) -> int:
        width = size.width - _RANK_WIDTH
        visible_count = clamp(width // _MIN_COLUMN_WIDTH, 1, len(self._lists))
        start = clamp(self._visible_indices.start, self.list_index - visible_count + 1, self.list_index)
        start = clamp(start, 0, len(self._lists) - visible_count)
        self._visible_indices = range(start, start + visible_count)
        self._column_width = clamp(width // visible_count, _PREFIX_WIDTH + 1, _MAX_COLUMN_WIDTH)
        self._page_height = max(size.height - _FIXED_LINE_COUNT, 1)
        return self._row_count - self._page_height

    def scroll_after_layout(self) -> None:
        self.scroll_to_line(clamp(self.scroll_top, self.cursor - self._page_height + 1, self.cursor))

    def render_content_line(self, content: UserLists, y: int) -> Line:
        if y == 0:
            headings = (span for index in self._visible_indices for span in self._render_heading(index))
            return [(" " * _RANK_WIDTH, "plain"), *headings]
        if y > self._page_height:
            return self._render_caption(content)
        row = self.scroll_top + y - 1
        if row >= self._row_count:
            return []
        cells = (span for index in self._visible_indices for span in self._render_cell(index, row))
        return [(f"{row + 1:{_RANK_WIDTH}}", "faint"), *cells]

    def _render_heading(self, list_index: int) -> Line:
        """Return the list's name, and the longest form of its hit count that fits beside it."""
        name, ranked = self._lists[list_index]
        width = self._column_width - _PREFIX_WIDTH
        title = get_list_title(name)
        hit_count = sum(row.hit for row in ranked.items)
        result = ""
        if ranked.ndcg is not None and ranked.items:
            hits = format_count(hit_count, "hit")
            forms = (f" {hits} · nDCG {ranked.ndcg:.2f}", f" {hits}")
            longest_title = max(measure_text(get_list_title(other)) for other, _ in self._lists)
            result = next((form for form in forms if longest_title + len(form) < width), f" {HIT_MARK}{hit_count}")
        title = truncate_distinctly(title, [other for other, _ in self._lists], width - len(result))
        result = fit_text(result, width - measure_text(title))
        return [(" " * _PREFIX_WIDTH, "plain"), (title, "heading"), (result, "success" if hit_count else "muted")]

    def _render_cell(self, list_index: int, row: int) -> Line:
        items = self._lists[list_index][1].items
        width = self._column_width - _PREFIX_WIDTH
        has_cursor = list_index == self.list_index and self.has_visible_cursor(row)
        pointer = ("▸" if has_cursor else " ", "key")
        if row >= len(items):
            return [pointer, (" " + fit_text("" if items or row else "no list", width), "faint")]
        item = items[row]
        status = _get_status(item)
        colour = status.colour
        if self.has_focus and self.cursor_item and self.cursor_item.item == item.item:
            colour = "active" if has_cursor else "match"
        title = _fit_title(item.title, [other.title for other in items], width)
        return [pointer, (status.mark, status.colour), (fit_text(title, width), colour)]

    def _render_caption(self, content: UserLists) -> Line:
        """Return the cursor's item in full, with its rank in each list."""
        hidden_count = len(self._lists) - len(self._visible_indices)
        overflow = f" {hidden_count} more ←→" if hidden_count else ""
        text = ""
        if self.has_focus and (item := self.cursor_item):
            text = f" └ {item.title} · {format_ranks(find_ranks(content, item.item))}"
        return [(fit_text(text, self.available_size.width - len(overflow)), "primary"), (overflow, "key")]

    # Cursor

    def find_row_at(self, content: UserLists, y: int) -> int | None:
        row = self.scroll_top + y - 1
        return row if 0 < y <= self._page_height and row < self._row_count else None

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if self.content and (offset := event.get_content_offset(self)):
            column = clamp((offset.x - _RANK_WIDTH) // self._column_width, 0, len(self._visible_indices) - 1)
            self.move_to_list(self._visible_indices[column])

    def move_cursor(self, row: int) -> None:
        if self.content:
            self.cursor = clamp(row, 0, max(self._row_count - 1, 0))
            self._publish_content()

    def move_to_list(self, list_index: int) -> None:
        if self.content:
            self.list_index = clamp(list_index, 0, len(self._lists) - 1)
            self._publish_content()

    def action_move_page(self, direction: int) -> None:
        self.action_move_cursor(direction * self._page_height)

    def action_move_to_end(self, direction: int) -> None:
        self.action_move_cursor(direction * self._row_count)

    def action_open_selection(self) -> None:
        if item := self.cursor_item:
            self.post_message(self.Chosen(item.item))

    def watch_has_focus(self, has_focus: bool) -> None:
        super().watch_has_focus(has_focus)
        self.refresh()


def _fit_title(title: str, other_titles: list[str], width: int) -> str:
    """Return `title` in full, or else without its year if that fits, or else truncated."""
    short_title = shorten_title(title)
    if 0 < measure_text(short_title) <= width < measure_text(title):
        return short_title
    return truncate_distinctly(title, other_titles, width)


def _get_status(item: ListedItem) -> _Status:
    if item.hit:
        return _HIT
    if item.unknown:
        return _UNKNOWN
    return _ALREADY_HAD if item.already_had else _MISS
