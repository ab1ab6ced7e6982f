"""The typed question that schema inference raises when a source can be read in more than one way."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..core.errors import InputError
from ..core.messages import Message, MessageSource, OptionRef, join_messages, quote_names, truncate_text
from .options import ColumnRef
lazy from .tables.table import Table

PREVIEW_ROW_COUNT = 8
_PRINTED_ROW_COUNT = 4
_MAX_CELL_WIDTH = 22
_MAX_LINE_WIDTH = 110


@dataclass(frozen=True)
class MissingOption:
    """An option for which the reader needs a value."""

    option: str  # a field of `ReadOptions`
    prompt: str  # a short label for a form, such as "User"
    candidates: list[str | int]  # values, the most likely first; a column is its name or its 1-based position
    editable: bool = False  # the candidates are drafts for the user to correct


@dataclass(frozen=True)
class SuggestedAnswer:
    """Option values that resolve the question."""

    options: dict[str, str | int]
    condition: str = ""  # when this answer is correct, such as "if 0 means unrated"


@dataclass(frozen=True)
class TablePreview:
    """The first rows of the table that a question refers to."""

    columns: list[str] = field(default_factory=list)  # "column 1" and so on, if there is no header
    rows: list[list[str]] = field(default_factory=list)
    has_header: bool = True

    @classmethod
    def from_table(cls, table: Table) -> TablePreview:
        labels = [table.get_column_label(column) for column in range(table.column_count)]
        return cls(labels, table.sample_rows[:PREVIEW_ROW_COUNT], table.column_names is not None)


class AmbiguousSchemaError(InputError):
    """The source cannot be read without further options.

    The message is the complete question, and the fields hold its parts for a form. Add the chosen options to the
    previous ones and load again, which may raise the next question.
    """

    def __init__(
        self,
        problem: MessageSource,
        preview: TablePreview,
        missing_options: Sequence[MissingOption],
        answers: Sequence[SuggestedAnswer],
    ) -> None:
        self.problem = Message(problem)
        self.preview = preview
        self.missing_options = list(missing_options)
        self.answers = list(answers)
        paragraphs = [self.problem, _format_preview(preview), _format_answers(self.answers)]
        super().__init__(join_messages("\n\n", filter(None, paragraphs)))

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return AmbiguousSchemaError, (self.problem, self.preview, self.missing_options, self.answers)


def make_question(
    table: Table, problem: MessageSource, missing_options: list[MissingOption], answers: list[SuggestedAnswer]
) -> AmbiguousSchemaError:
    """Return a question that names `table` and previews it."""
    return AmbiguousSchemaError(t"{table.name}: {problem}", TablePreview.from_table(table), missing_options, answers)


def make_choice_question(
    problem: MessageSource, preview: TablePreview, option: str, prompt: str, conditions: dict[str, str]
) -> AmbiguousSchemaError:
    """Return a question about one `option`. `conditions` maps each of its values to when that value is correct."""
    answers = [SuggestedAnswer({option: value}, condition) for value, condition in conditions.items()]
    return AmbiguousSchemaError(problem, preview, [MissingOption(option, prompt, list(conditions))], answers)


def get_column_ref(table: Table, index: int) -> ColumnRef:
    """Return the option value that selects a column: its name if that is unique, otherwise its 1-based position."""
    names = table.column_names
    if names and names[index] and not names[index].isdecimal() and names.count(names[index]) == 1:
        return names[index]
    return index + 1


def _format_preview(preview: TablePreview) -> str:
    """Return the first rows as aligned text, with as many columns as fit on a line."""
    if not preview.rows:
        return ""
    rows = [preview.columns, *preview.rows[:_PRINTED_ROW_COUNT]]
    lines = [""] * len(rows)
    for column in range(len(preview.columns)):
        cells = [_truncate_cell("".join(row[column : column + 1])) for row in rows]
        width = max(len(cell) for cell in cells)
        if len(lines[0]) + width > _MAX_LINE_WIDTH:
            lines.append(f"  Further columns: {quote_names(preview.columns[column:], 30)}")
            break
        lines = [f"{line}  {cell.ljust(width)}" for line, cell in zip(lines, cells, strict=True)]
    return "\n".join(line.rstrip() for line in lines)


def _truncate_cell(cell: str) -> str:
    return truncate_text(" ".join(cell.split()), _MAX_CELL_WIDTH)


def _format_answers(answers: list[SuggestedAnswer]) -> str:
    if not answers:
        return ""
    lines: list[MessageSource] = ["Add these options:" if len(answers) == 1 else "Add the options that fit:"]
    for answer in answers:
        options = join_messages(" ", (OptionRef(name, value) for name, value in answer.options.items()))
        padding = "    " if answer.condition else ""
        lines.append(t"  {options}{padding}{answer.condition}")
    return join_messages("\n", lines)
