"""Bordered, scrollable panes that show content, or else a progress bar or a message."""

from collections.abc import Sequence

from textual import events
from textual.filter import ANSIToTruecolor, LineFilter
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from ...core.progress import ProgressMonitor
from ...output.flags import render_with_flags
from ..keymap import ACTIONS, CURSOR_GROUP, KEYMAP, create_bindings
from ..selection import PanePosition
from ..styled_text import Line, Span, measure_line, render_bar, to_plain_content, wrap_text
from .colours import render_strip

MIN_HEIGHT_FOR_SPACING = 16  # a lower pane omits its blank separator lines
_MAX_MESSAGE_WIDTH = 72
_MAX_PROGRESS_WIDTH = 40


def render_progress_bar(fraction: float | None, width: int) -> Line:
    if fraction is None or width < 8:
        return []
    percentage = f" {fraction:4.0%}"
    bar_width = width - len(percentage)
    bar = render_bar(fraction, bar_width).rstrip()
    return [(bar, "primary"), ("─" * (bar_width - len(bar)), "faint"), (percentage, "muted")]


class Pane[T](ScrollView, inherit_bindings=False):
    """Renders only its visible lines. A subclass implements `compute_layout` and `render_content_line`."""

    ALLOW_SELECT = False

    class ContentChanged(Message):
        """Posted when the focused pane has new content or a new message, and when a text pane is resized."""

    def __init__(self, title: str = "", id: str | None = None) -> None:
        super().__init__(id=id)
        self.set_reactive(Pane.show_vertical_scrollbar, True)  # saves the layout pass that would detect it
        self.content: T | None = None
        self.message = ""
        self.default_title = title  # shown while there is no content
        self.cursor = 0  # index of the highlighted row or post, in a CursorPane
        self.saved_position: PanePosition | None = None  # restored with the next content, after navigating back
        self._pending_scroll_top: int | None = None  # applied at the next layout, since a hidden pane cannot scroll
        self._progress_fraction: float | None = None
        self._message_lines: list[Line] = []
        self._layout_size = Size(0, 0)  # `available_size` at the last layout
        self.set_title(title)

    @property
    def available_size(self) -> Size:
        """The size inside the border, excluding the scrollbar."""
        return self.scrollable_content_region.size

    @property
    def scroll_top(self) -> int:
        return self.scroll_offset.y

    def set_title(self, title: str, subtitle: str = "") -> None:
        self.title_text = title
        self.border_title = to_plain_content(title.replace("\n", " ")) if title else None
        self.border_subtitle = to_plain_content(subtitle.replace("\n", " ")) if subtitle else None

    def set_content(self, content: T, message: str = "") -> None:
        """Show `content`, or `message` in its place if there is one, as for an empty table."""
        self.content = content
        self.message = render_with_flags(message)
        self._progress_fraction = None
        self._publish_content()

    def show_message(self, message: str, progress_fraction: float | None = None) -> None:
        """Discard the content, and show `message` above an optional progress bar."""
        message = render_with_flags(message)
        if self.content is None and (self.message, self._progress_fraction) == (message, progress_fraction):
            return
        self.content = None
        self.message = message
        self._progress_fraction = progress_fraction
        self.set_title(self.default_title)
        self._publish_content()

    def _publish_content(self) -> None:
        self.refresh_content()
        if self.has_focus:
            # The default sender may be a parent that runs a worker's callback, where bubbling would stop.
            self.post_message(self.ContentChanged().set_sender(self))

    def show_progress(self, monitor: ProgressMonitor) -> None:
        self.show_message(f"{monitor.label or 'Working'}…", monitor.fraction)

    def compute_layout(self, content: T, size: Size) -> int:
        """Lay out `content` for `size`, and return the maximum scroll offset."""
        return 0

    def scroll_after_layout(self) -> None:
        """Adjust the scroll offset, once the new layout's scroll range is in effect."""

    def render_content_line(self, content: T, y: int) -> Line:
        raise NotImplementedError

    def is_line_highlighted(self, y: int) -> bool:
        return False

    def refresh_content(self) -> None:
        self._update_layout()
        self.refresh()

    def on_resize(self) -> None:
        self.refresh_content()

    def _update_layout(self) -> None:
        size = self._layout_size = self.available_size
        if not size.area:
            return
        max_scroll = 0
        if self.message:
            self._message_lines = _render_centred_message(self.message, self._progress_fraction, size)
        elif self.content is not None:
            max_scroll = self.compute_layout(self.content, size)
        else:
            self._message_lines = []
        self._set_virtual_size(Size(size.width, size.height + max(max_scroll, 0)))
        if self.content is not None and not self.message:
            self.scroll_after_layout()

    def _set_virtual_size(self, size: Size) -> None:
        """Bypass the reactive, which would lay out the screen at every key press. The scrollbar's width is fixed."""
        self.set_reactive(Pane.virtual_size, size)
        self.vertical_scrollbar.window_virtual_size = size.height
        self.scroll_to_line(self.scroll_top if self._pending_scroll_top is None else self._pending_scroll_top)
        self._pending_scroll_top = None

    def scroll_to_line(self, line_index: int) -> None:
        line_index = max(min(line_index, self.max_scroll_y), 0)
        if line_index != self.scroll_top:
            self.scroll_to(y=line_index, animate=False, force=True)

    def render_line(self, y: int) -> Strip:
        if (y == 0 or not self._layout_size.area) and self.available_size != self._layout_size:
            self._update_layout()  # Textual renders a widget before it delivers the Resize event
        width = self._layout_size.width
        if not self._layout_size.area:
            return Strip.blank(width)
        if self.content is None or self.message:
            line = self._message_lines[y] if y < len(self._message_lines) else []
            return render_strip(self, line, width)
        return render_strip(self, self.render_content_line(self.content, y), width, self.is_line_highlighted(y))

    def get_line_filters(self) -> Sequence[LineFilter]:
        """Omit `ANSIToTruecolor`, which takes a tenth of a repaint. The styles are in true colour already."""
        filters = super().get_line_filters()
        return [line_filter for line_filter in filters if not isinstance(line_filter, ANSIToTruecolor)]


def _render_centred_message(message: str, progress_fraction: float | None, size: Size) -> list[Line]:
    text_width = size.width - 1
    lines: list[Line] = [[(line, "muted")] for line in wrap_text(message, min(text_width, _MAX_MESSAGE_WIDTH))]
    lines.append(render_progress_bar(progress_fraction, min(text_width, _MAX_PROGRESS_WIDTH)))
    centred_lines: list[Line] = [[] for _ in range((size.height - len(lines)) // 3)]
    for line in lines:
        indent = (size.width + 1 - measure_line(line)) // 2
        centred_lines.append([(" " * indent, "plain"), *line])
    return centred_lines


class CursorPane[T](Pane[T], can_focus=True):
    """A pane of rows with a cursor. Set `always_show_cursor` if the cursor matters while another widget has focus."""

    BINDINGS = create_bindings(KEYMAP[CURSOR_GROUP])

    def __init__(self, title: str = "", id: str | None = None, always_show_cursor: bool = False) -> None:
        super().__init__(title, id)
        self.always_show_cursor = always_show_cursor

    def set_initial_position(self, cursor: int, row_count: int, scroll_top: int | None = None) -> None:
        """Set the position for the next content. A `saved_position` overrides both values, once."""
        if self.saved_position:
            cursor, scroll_top = self.saved_position.cursor, self.saved_position.scroll_top
            self.saved_position = None
        self.cursor = max(min(cursor, row_count - 1), 0)
        self._pending_scroll_top = scroll_top

    def has_visible_cursor(self, row: int) -> bool:
        return row == self.cursor and (self.always_show_cursor or self.has_focus)

    def find_row_at(self, content: T, y: int) -> int | None:
        raise NotImplementedError

    def move_cursor(self, row: int) -> None:
        raise NotImplementedError

    def action_move_cursor(self, offset: int) -> None:
        self.move_cursor(self.cursor + offset)

    def action_open_selection(self) -> None:
        raise NotImplementedError

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None or self.content is None or event.widget is not self:
            return
        row = self.find_row_at(self.content, offset.y)
        if row is not None:
            self.move_cursor(row)
            if event.chain > 1:
                self.action_open_selection()


class TextPane(Pane[Sequence[Span]], can_focus=True):
    """Shows each span as a wrapped paragraph."""

    BINDINGS = create_bindings([ACTIONS["up"], ACTIONS["down"]])

    def allow_focus(self) -> bool:
        """Take part in the focus chain only if the text overflows."""
        return self.has_focus or self.max_scroll_y > 0

    def on_resize(self) -> None:
        # The size decides whether the text overflows, and so whether the footer offers Tab.
        self.post_message(self.ContentChanged().set_sender(self))

    def compute_layout(self, content: Sequence[Span], size: Size) -> int:
        self._lines: list[Line] = []
        for paragraph, colour in content:
            if paragraph:
                self._lines += [[(f" {line}", colour)] for line in wrap_text(paragraph, size.width - 1)]
        return len(self._lines) - size.height

    def render_content_line(self, content: Sequence[Span], y: int) -> Line:
        line_index = self.scroll_top + y
        return self._lines[line_index] if line_index < len(self._lines) else []

    def action_move_cursor(self, offset: int) -> None:
        self.scroll_to_line(self.scroll_top + offset)


class ScrollingTextPane(TextPane, can_focus=True):
    """A text pane that also binds the page, home and end keys."""

    BINDINGS = create_bindings(action for action in KEYMAP[CURSOR_GROUP] if action.id != "choose")

    def action_move_page(self, direction: int) -> None:
        self.action_move_cursor(direction * self.available_size.height)

    def action_move_to_end(self, direction: int) -> None:
        self.action_move_cursor(direction * self.max_scroll_y)
