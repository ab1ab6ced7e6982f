"""The dialog that adds or removes a condition on the items, or a limit per attribute."""

from collections.abc import Iterable
from functools import partial

from textual import on
from textual.widget import Widget
from textual.widgets import Input, Static

from ...core.errors import InputError
from ...core.messages import quote_name
from ..filter_choices import FilterChoice, FilterChoices
from ..session import RuleOptions, Session
from ..styled_text import to_plain_content
from ..tables.columns import NumberColumn
from ..tables.content import TableContent, TextColumn
from ..widgets.inputs import SearchInput
from ..widgets.table_pane import TablePane
from ..worker import Callback, LatestWorker
from .dialogs import Dialog

_SYNTAX_HINT = "name<10 · name>=10 · name!=a · name=a|b · 2 per name"


class FilterDialog(Dialog):
    """Counts the matching items in a worker, as the user types."""

    def __init__(self, session: Session, on_select: Callback[RuleOptions]) -> None:
        super().__init__("List only…", "↑↓ choose · ⏎ adds or removes · esc cancels")
        self._filter_choices = FilterChoices(session)
        self._select_callback = on_select
        self._table = TablePane(always_show_cursor=True)
        self._input = SearchInput(self._table, "Type a value or a condition")
        self._input.select_on_focus = False
        self._worker = LatestWorker(self)
        self._choices: list[FilterChoice] = []
        self._query: str | None = None  # of the newest job
        self._is_selection_pending = False  # Enter was pressed before the choices arrived

    def compose_body(self) -> Iterable[Widget]:
        return self._input, self._table, Static(to_plain_content(_SYNTAX_HINT), classes="muted syntax")

    def on_mount(self) -> None:
        self._refresh_choices()

    @on(Input.Changed)
    def _refresh_choices(self) -> None:
        if self._input.value != self._query:
            self._query = self._input.value
            self._is_selection_pending = False
            task = partial(_query_choices, self._filter_choices, self._query)
            self._worker.submit(task, self._show_choices, self._show_error, self._table.show_progress)

    def _show_choices(self, result: tuple[list[FilterChoice], TableContent]) -> None:
        self._choices, table = result
        self._table.set_table(table)
        if self._is_selection_pending:
            self._select_cursor_row()

    def _show_error(self, error: InputError) -> None:
        self._choices = []
        self._table.show_message(error.message)

    @on(Input.Submitted)
    @on(TablePane.Chosen)
    def _select_cursor_row(self) -> None:
        self._refresh_choices()
        self._is_selection_pending = self._worker.is_busy
        if self._is_selection_pending or not self._choices:
            return
        choice = self._choices[self._table.cursor]
        if choice.rules is None:
            self._input.value = choice.draft
            self._input.cursor_position = len(choice.draft)
            self.set_focus(self._input)
        else:
            self.close(partial(self._select_callback, choice.rules))


def _query_choices(filter_choices: FilterChoices, query: str) -> tuple[list[FilterChoice], TableContent]:
    range_note = filter_choices.describe_range(query)
    try:
        choices = filter_choices.find_choices(query)
        notes = [] if choices else [f"No value matches {quote_name(query)}."]
    except InputError as error:
        choices = []
        is_incomplete = query.rstrip().endswith(("<", ">", "=")) and bool(range_note)
        notes = ["Type the value to compare with." if is_incomplete else error.message]
    if range_note:
        notes.append(range_note)
    return choices, _build_choice_table(choices, notes)


def _build_choice_table(choices: list[FilterChoice], notes: list[str]) -> TableContent:
    def format_label(row: int) -> str:
        choice = choices[row]
        checkbox = "[x]" if choice.section == "In use" else "[ ]"
        return f"{checkbox if choice.rules else '<=>'} {choice.label}"

    columns = [
        TextColumn("", format_label, min_width=24),
        TextColumn("", lambda row: choices[row].detail, colour="muted"),
        NumberColumn("Items", [choice.item_count for choice in choices], prefer_integers=True),
    ]
    first_rows = {choice.section: row for row, choice in reversed(list(enumerate(choices)))}
    sections = {row: str(section) for section, row in first_rows.items()}
    return TableContent("", len(choices), columns, notes, sections=sections)
