"""The base class of all modal dialogs, and the generic ones: confirm, prompt, choice, search and page."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import ClassVar

from textual import events, on
from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Button, Input, Static

from ...core.errors import InputError
from ..keymap import ACTIONS, create_bindings
from ..styled_text import render_message, to_plain_content
from ..tables.content import TableContent
from ..widgets.inputs import SearchInput, TextInput
from ..widgets.table_pane import TablePane
from ..worker import Callback

type Continuation = Callable[[], object]  # runs after a dialog has closed


class Dialog(ModalScreen[None]):
    BINDINGS = create_bindings([ACTIONS["close"]])

    def __init__(self, heading: str, key_hints: str) -> None:
        super().__init__()
        self._heading = heading
        self._key_hints = key_hints
        self._is_dismissed = False

    def compose_body(self) -> Iterable[Widget]:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        frame = Vertical(*self.compose_body(), id="frame")
        frame.border_title = to_plain_content(self._heading)
        frame.border_subtitle = self._key_hints
        yield frame

    def close(self, continuation: Continuation | None = None) -> None:
        """Dismiss the dialog and schedule `continuation`. Further calls, as from buffered keys, are ignored."""
        if self.is_active and not self._is_dismissed:
            self._is_dismissed = True
            self.dismiss()
            if continuation:
                self.app.call_next(continuation)

    def action_close(self) -> None:
        if self.query("Select.-expanded"):
            raise SkipAction  # the key closes the drop-down instead
        self.close()

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.close()


class ConfirmDialog(Dialog):
    AUTO_FOCUS = "#no"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "confirm"),
        Binding("n", "close"),
        Binding("left,right", "app.focus_next"),
    ]

    def __init__(self, question: str, button_label: str, on_confirm: Continuation) -> None:
        super().__init__(f"{button_label}?", "y yes · n no")
        self._question = question
        self._confirm_button = Button(button_label, "error", id="yes", compact=True)
        self._continuation = on_confirm

    def compose_body(self) -> Iterable[Widget]:
        yield Static(to_plain_content(self._question))
        yield Horizontal(self._confirm_button, Button("Cancel", id="no", compact=True), classes="buttons")

    def action_confirm(self) -> None:
        self.close(self._continuation)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.close(self._continuation if event.button is self._confirm_button else None)


class PromptDialog(Dialog):
    """A text prompt. `on_submit` may raise InputError to keep it open, and may return a continuation."""

    def __init__(self, heading: str, prompt: str, value: str, on_submit: Callable[[str], Continuation | None]) -> None:
        super().__init__(heading, "⏎ accepts · esc cancels")
        self._prompt = prompt
        self._input = TextInput(value)
        self._submit_callback = on_submit
        self._error_label = Static(classes="error")

    def compose_body(self) -> Iterable[Widget]:
        return Static(render_message(self._prompt), classes="muted"), self._input, self._error_label

    def on_input_submitted(self) -> None:
        try:
            self.close(self._submit_callback(self._input.value.strip()))
        except InputError as error:
            self._error_label.update(render_message(error.message))


class ChoiceDialog(Dialog):
    """A table with one row per key of `descriptions`. Enter or a digit passes that key to `on_select`."""

    def __init__(
        self, table: TableContent, descriptions: dict[str, str], current_name: str, on_select: Callback[str]
    ) -> None:
        super().__init__(table.title, "⏎ takes it · esc cancels")
        self._names = list(descriptions)
        self._descriptions = descriptions
        self._select_callback = on_select
        self._description_label = Static(to_plain_content(descriptions[current_name]), classes="muted description")
        self._table = TablePane()
        self._table.set_table(table, self._names.index(current_name))
        self._table.styles.height = table.row_count + len(table.sections)

    def compose_body(self) -> Iterable[Widget]:
        return self._table, self._description_label

    def on_table_pane_moved(self) -> None:
        self._description_label.update(to_plain_content(self._descriptions[self._names[self._table.cursor]]))

    def on_table_pane_chosen(self, event: TablePane.Chosen) -> None:
        self.close(partial(self._select_callback, self._names[event.row]))

    def on_key(self, event: events.Key) -> None:
        for number, name in enumerate(self._names, 1):
            if event.key == str(number):
                self.close(partial(self._select_callback, name))


class SearchDialog[T](Dialog):
    """A search input above a table of the matching entries."""

    def __init__(self, heading: str, key_hints: str, placeholder: str) -> None:
        super().__init__(heading, key_hints)
        self._table = TablePane(always_show_cursor=True)
        self.search_input = SearchInput(self._table, placeholder)
        self._matches: Sequence[T] = ()

    def find_matches(self, query: str) -> tuple[Sequence[T], TableContent]:
        """Return the entries that match `query`, and a table with one row for each."""
        raise NotImplementedError

    def select_match(self, match: T) -> None:
        raise NotImplementedError

    def compose_body(self) -> Iterable[Widget]:
        self._refresh_matches()
        return self.search_input, self._table

    @on(Input.Changed)
    def _refresh_matches(self) -> None:
        self._matches, table = self.find_matches(self.search_input.value)
        self._table.set_table(table)

    @on(Input.Submitted)
    @on(TablePane.Chosen)
    def _select_cursor_row(self) -> None:
        if self._matches:
            self.select_match(self._matches[self._table.cursor])


class PageDialog(Dialog):
    BINDINGS = create_bindings([ACTIONS["up"], ACTIONS["down"]])

    def __init__(self, heading: str, text: Content) -> None:
        super().__init__(heading, "↑↓ scroll · esc closes")
        self.text = Static(text)

    def compose_body(self) -> Iterable[Widget]:
        yield VerticalScroll(self.text)

    def action_move_cursor(self, line_count: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=line_count, animate=False)

    def on_key(self, event: events.Key) -> None:
        if event.character in ("q", "?"):
            event.stop()
            self.close()
