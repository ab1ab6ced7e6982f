"""The pane that shows the user map, with a crosshair for selecting a user."""

from dataclasses import dataclass
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import clamp
from textual.message import Message

from ..keymap import ACTIONS, create_bindings
from ..styled_text import Line
from ..tables.user_map import MapCanvas
from .pane import Pane


class MapPane(Pane[MapCanvas], can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        *create_bindings(ACTIONS[name] for name in ("up", "down", "choose")),
        Binding("left,h", "move_cursor(0, -2)", show=False, priority=True),
        Binding("right,l", "move_cursor(0, 2)", show=False, priority=True),
    ]

    @dataclass
    class Picked(Message):
        user: int  # index in the dataset

    class Resized(Message):
        """Posted when the canvas must be rendered again for a new size."""

    crosshair = (0, 0)  # (row, column)

    def set_content(self, content: MapCanvas, message: str = "") -> None:
        super().set_content(content, message)
        self.crosshair = content.selected_cell

    def on_resize(self) -> None:
        self.post_message(self.Resized())

    def render_content_line(self, content: MapCanvas, y: int) -> Line:
        if y >= content.height:
            y -= content.height
            return content.footer_lines[y] if y < len(content.footer_lines) else []
        spans = list(content.lines[y])
        row, column = self.crosshair
        if self.has_focus and y == row:
            while not spans[column][0]:  # inside a label, which is highlighted as a whole
                column -= 1
            text = spans[column][0] if (row, column) in content.user_by_cell else "┼"
            spans[column] = (text, "pointer")
        return spans

    def action_move_cursor(self, row_offset: int, column_offset: int = 0) -> None:
        if self.content:
            row = clamp(self.crosshair[0] + row_offset, 0, self.content.height - 1)
            column = clamp(self.crosshair[1] + column_offset, 0, self.content.width - 1)
            self.crosshair = row, column
            self.refresh()

    def action_open_selection(self) -> None:
        if self.content:
            self.post_message(self.Picked(self.content.find_user_at(*self.crosshair)))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if self.content and offset and offset.y < self.content.height and offset.x < self.content.width:
            self.crosshair = offset.y, offset.x
            self.action_open_selection()
