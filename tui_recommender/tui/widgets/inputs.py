"""Compact text inputs and a checkbox."""

from typing import Any, ClassVar

from textual.binding import Binding, BindingType
from textual.widgets import Checkbox, Input

from ...output.text import sanitize_text
from .pane import CursorPane

_EDITING_KEYS = ("backspace", "delete", "left", "right")
_SYMBOL_KEYS = ("slash", "backslash", "plus", "minus", "at", "underscore")  # Textual maps these names to no character


class TextInput(Input):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "submit", show=False, priority=True),
        Binding("backspace", "delete_left", show=False, priority=True),
    ]

    def __init__(self, value: str = "", placeholder: str = "", id: str | None = None) -> None:
        super().__init__(sanitize_text(value), placeholder=placeholder, id=id, compact=True)
        self.cursor_blink = False

    def validate_value(self, value: str) -> str:
        """Replace pasted control characters, which would otherwise reach the terminal."""
        return sanitize_text(value)

    def check_consume_key(self, key: str, character: str | None) -> bool:
        return key in _EDITING_KEYS or key in _SYMBOL_KEYS or super().check_consume_key(key, character)


class SearchInput(TextInput):
    """An input that forwards the vertical cursor keys to the pane that it filters."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move_pane_cursor(-1)", show=False, priority=True),
        Binding("down", "move_pane_cursor(1)", show=False, priority=True),
        Binding("pageup", "move_pane_cursor(-10)", show=False, priority=True),
        Binding("pagedown", "move_pane_cursor(10)", show=False, priority=True),
    ]

    def __init__(self, pane: CursorPane[Any], placeholder: str, id: str | None = None) -> None:
        super().__init__(placeholder=placeholder, id=id)
        self._pane = pane

    def action_move_pane_cursor(self, offset: int) -> None:
        self._pane.action_move_cursor(offset)


class TextCheckbox(Checkbox):
    """A checkbox whose state is legible without colour."""

    BUTTON_LEFT = BUTTON_RIGHT = ""

    def __init__(self, label: str, value: bool, id: str) -> None:
        super().__init__(label, value, id=id, compact=True)

    @property
    def BUTTON_INNER(self) -> str:  # type: ignore[override]
        return "[x]" if self.value else "[ ]"
