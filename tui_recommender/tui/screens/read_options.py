"""The dialogs that prompt for missing read options after a dataset has failed to load."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from textual import on
from textual.containers import Horizontal
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Button, Input, Label, Select, Static

from ...core.errors import InputError
from ...output.flags import format_flag, format_flags
from ...sources.options import ReadOptions
from ...sources.questions import AmbiguousSchemaError, SuggestedAnswer, TablePreview
from ..open_request import OpenRequest, PromptResponse
from ..styled_text import render_message, to_plain_content, truncate_text
from ..tables.content import TableContent, TextColumn
from ..widgets.inputs import TextCheckbox, TextInput
from ..widgets.table_pane import TablePane
from ..worker import Callback
from .dialogs import Continuation, Dialog, PromptDialog

type OptionValues = Mapping[str, Any]  # by field of `ReadOptions`
type FormField = Select[str | int] | TextInput

_MAX_PREVIEW_ROWS = 4
_MAX_PREVIEW_COLUMNS = 30
_MAX_VISIBLE_ANSWERS = 5
_MAX_CELL_WIDTH = 28


def create_retry_dialog(request: OpenRequest, error: InputError, on_retry: Callback[OpenRequest]) -> Dialog | None:
    """Return a dialog for the read options that may resolve `error`, or None if it refers to none.

    If the response to an `AmbiguousSchemaError` caused another type of error, that question is repeated.
    """

    def retry_request(base_request: OpenRequest, cause: InputError, options: OptionValues) -> None:
        on_retry(replace(base_request, responses=(*base_request.responses, PromptResponse(cause, options))))

    def validate_value(option_name: str, text: str) -> Continuation:
        if not text:
            raise InputError("Type a value, or press Esc.")
        options: OptionValues = {option_name: text}
        ReadOptions(**options)  # raises for an invalid value while the prompt is still open
        return partial(retry_request, request, error, options)

    if isinstance(error, AmbiguousSchemaError):
        return SchemaDialog(error, partial(retry_request, request, error))
    if request.responses and isinstance(question := request.responses[-1].error, AmbiguousSchemaError):
        previous_request = replace(request, responses=request.responses[:-1])
        return SchemaDialog(question, partial(retry_request, previous_request, question), rejection=error.message)
    declarations = ReadOptions.get_declarations()
    for option in error.message.options:
        if option.name in declarations and declarations[option.name].type is str:
            heading = f"Open it with {format_flag(option.name)}…"
            return PromptDialog(heading, error.message, "", partial(validate_value, option.name))
    return None


class SchemaDialog(Dialog):
    """Presents an `AmbiguousSchemaError`: a table preview, the suggested answers, and a form for any other answer."""

    AUTO_FOCUS = "#answers, .field"

    def __init__(self, question: AmbiguousSchemaError, on_submit: Callback[OptionValues], rejection: str = "") -> None:
        """`rejection` is the error message that the previous answer caused."""
        super().__init__("How should this be read?", "↑↓ choose · ⏎ opens · tab moves · esc cancels")
        self._question = question
        self._submit_callback = on_submit
        self._error_label = Static(classes="error")
        self._show_error(rejection)
        self._flags_label = Static(classes="muted flags")
        self._fields = _create_fields(question)
        self._header_checkbox = TextCheckbox("The first row holds the columns' names", False, "has-header")
        self._header_checkbox.display = not question.preview.has_header and any(map(_is_column_option, self._fields))

    def compose_body(self) -> Iterable[Widget]:
        question = self._question
        yield Static(render_message(question.problem))
        yield self._error_label
        if question.preview.rows:
            yield _create_preview_pane(question)
        if question.answers:
            yield _create_answer_pane(question.answers)
            yield self._flags_label
            self._show_flags(0)
        if not self._fields:
            return
        yield Static("Or give your own answer:" if question.answers else "", classes="muted form-heading")
        for missing in question.missing_options:
            if missing.option in self._fields:
                yield Horizontal(Label(missing.prompt), self._fields[missing.option], classes="setting")
        yield Horizontal(self._header_checkbox, Button("Open", "primary", compact=True), classes="buttons")

    def on_table_pane_moved(self, event: TablePane.Moved) -> None:
        self._show_flags(event.table.cursor)

    def _show_flags(self, row: int) -> None:
        self._flags_label.update(to_plain_content(f"└ {format_flags(self._question.answers[row].options.items())}"))

    @on(TablePane.Chosen)
    def _select_answer(self, event: TablePane.Chosen) -> None:
        """Submit the suggested answer, unless it contains a draft value for the user to edit first."""
        options = self._question.answers[event.row].options
        for missing in self._question.missing_options:
            if missing.editable and missing.option in options:
                self.set_focus(self._fields[missing.option])
                return
        self._submit_options(options)

    @on(Button.Pressed)
    @on(Input.Submitted)
    def _submit_form(self) -> None:
        options = {}
        for option_name, field in self._fields.items():
            value = field.selection if isinstance(field, Select) else field.value.strip()
            if value:
                options[option_name] = value
        if options:
            self._submit_options(options)
        else:
            self._show_error("Fill in a field, or select an answer from the list.")

    def _submit_options(self, options: OptionValues) -> None:
        if self._header_checkbox.value:
            options = _replace_positions_with_names(options, self._question.preview.rows[0])
        try:
            ReadOptions(**options)
        except InputError as error:
            self._show_error(error.message)
        else:
            self.close(partial(self._submit_callback, options))

    def _show_error(self, message: str) -> None:
        self._error_label.update(render_message(message))
        self._error_label.display = bool(message)


def _create_preview_pane(question: AmbiguousSchemaError) -> TablePane:
    """Return a table of the first rows, in which the columns that an answer refers to are never dropped."""

    def format_cell(index: int, row: int) -> str:
        return truncate_text(" ".join(_get_cell(preview.rows[row], index).split()), _MAX_CELL_WIDTH)

    preview = question.preview
    answer_values = {value for answer in question.answers for value in answer.options.values()}
    columns = []
    for index, name in enumerate(preview.columns):
        is_referenced = name in answer_values or index + 1 in answer_values
        if is_referenced or index < _MAX_PREVIEW_COLUMNS:
            column = TextColumn(name, partial(format_cell, index), drop_order=0 if is_referenced else 1, min_width=8)
            column.padded_width = 0
            columns.append(column)
    row_count = min(len(preview.rows), _MAX_PREVIEW_ROWS)
    pane = TablePane(id="preview")
    pane.can_focus = False
    pane.set_table(TableContent("", row_count, columns))
    pane.styles.height = row_count + 1
    return pane


def _create_answer_pane(answers: list[SuggestedAnswer]) -> TablePane:
    def describe_answer(row: int) -> str:
        if condition := answers[row].condition:
            return condition[0].upper() + condition[1:]
        return ", ".join(map(str, answers[row].options.values()))

    pane = TablePane(id="answers", always_show_cursor=True)
    pane.set_table(TableContent("", len(answers), [TextColumn("", describe_answer)], has_header=False))
    pane.styles.height = min(len(answers), _MAX_VISIBLE_ANSWERS)
    return pane


def _create_fields(question: AmbiguousSchemaError) -> dict[str, FormField]:
    """Return the form fields by option name. An option with fixed choices has none: the answers list them all."""
    fields: dict[str, FormField] = {}
    for missing in question.missing_options:
        name = missing.option
        declaration = ReadOptions.get_declarations()[name]
        if missing.editable:
            fields[name] = draft_input = TextInput(str(missing.candidates[0]), id=name)
            draft_input.select_on_focus = False  # otherwise the first key replaces the draft
        elif _is_column_option(name):
            choices = [(_format_column(question.preview, column), column) for column in missing.candidates]
            fields[name] = Select(choices, prompt="choose a column", compact=True, id=name)
        elif declaration.type is str and not declaration.choices:
            fields[name] = TextInput(placeholder=declaration.help, id=name)
    for field in fields.values():
        field.add_class("field")
    return fields


def _is_column_option(option_name: str) -> bool:
    return option_name.endswith("_column")


def _get_cell(row: list[str], index: int) -> str:
    return row[index] if index < len(row) else ""


def _format_column(preview: TablePreview, column: str | int) -> Content:
    """Return the heading and first non-empty cell of `column`: a name, a 1-based position, or "none"."""
    if column in preview.columns:
        index = preview.columns.index(str(column))
    elif isinstance(column, int):
        index = column - 1
    else:
        return to_plain_content(column)
    heading = truncate_text(preview.columns[index], _MAX_CELL_WIDTH)
    first_cell = next((cell for row in preview.rows if (cell := _get_cell(row, index))), "")
    if first_cell:
        heading += f" ({truncate_text(first_cell, _MAX_CELL_WIDTH)})"
    return to_plain_content(heading)


def _replace_positions_with_names(options: OptionValues, header: list[str]) -> OptionValues:
    """Refer to columns by their names in `header`, from which the reader infers that the file has a header row."""
    named_options = dict(options)
    for option_name, value in options.items():
        if _is_column_option(option_name) and isinstance(value, int):
            named_options[option_name] = _get_cell(header, value - 1) or value
    return named_options
