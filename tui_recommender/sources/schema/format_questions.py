"""Turns the ambiguities that stage 1 reports, in a file's layout or encoding, into questions."""

from ...core.errors import InputError
from ..errors import MixedEncodingError, RaggedRowsError
from ..questions import TablePreview, make_choice_question

_LAYOUT_CONDITIONS = {
    "baskets": "if each line holds the items of one user",
    "lists": "if each line starts with a user, and goes on with their items",
    "table": "if it is an ordinary table, perhaps with some broken rows",
}


def to_question(error: InputError) -> InputError:
    """Return the `AmbiguousSchemaError` for `error` if an option resolves it, and otherwise `error` itself."""
    if isinstance(error, RaggedRowsError):
        rows = error.rows
        width = max(map(len, rows))
        labels = [f"column {column + 1}" for column in range(width)]
        preview = TablePreview(labels, [row + [""] * (width - len(row)) for row in rows], has_header=False)
        return make_choice_question(error.message, preview, "layout", "Each line is", _LAYOUT_CONDITIONS)
    if isinstance(error, MixedEncodingError):
        alternative = "cp1252" if error.encoding == "utf-8" else "utf-8"
        conditions = {error.encoding: "to keep the invalid bytes as escapes", alternative: "if that is its encoding"}
        return make_choice_question(error.message, TablePreview(), "encoding", "Encoding", conditions)
    return error
