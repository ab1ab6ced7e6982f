"""The result of schema inference: a plain value that states the role of each column of a table."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from ...core.messages import Notice, format_count
from ..column_names import matches_category
from ..tables.table import Table

type Content = Literal["values", "pairs", "posts"]  # "pairs" are users and items without a value column

ID_ROLES = frozenset({"user", "item", "text"})  # these identify a row; a post's text supplies its items
REPORTED_ROLES = ("user", "item", "value", "text", "event", "time")
# The status that a set flag gives its row. `event_weights.py` has their effects.
FLAG_STATUSES = {
    "cancelled flag": "cancelled",
    "returned flag": "returned",
    "refunded flag": "refunded",
    "reversal flag": "return",
    "disliked flag": "disliked",
}
STATUS_ROLES = ("status", *FLAG_STATUSES)


@dataclass(frozen=True)
class Schema:
    """Columns are identified by their 0-based index.

    The roles other than `REPORTED_ROLES` and `STATUS_ROLES` are "user label", "item label", "returned amount", the
    "month", "day" and "clock" that complete a time, a post's "heading", the "short text" that replaces a missing
    full text, a unit "price", and the "action" and "quantity" in the files of a split.
    """

    column_labels: tuple[str, ...]
    roles: frozendict[str, int]
    content: Content
    item_columns: frozendict[int, str] = frozendict()  # in a wide table, the item id of each column
    attributes: frozendict[int, str] = frozendict()  # whether an attribute column describes the "user" or the "item"
    notices: tuple[Notice, ...] = ()

    @property
    def kind(self) -> str | None:
        """The kind of data that the columns imply, or None if only the values can tell."""
        if self.content == "posts":
            return "posts"
        if self.content == "pairs" or "event" in self.roles:
            return "counts"
        name = self.role_labels.get("value", "")
        if matches_category(name, "rating"):
            return "ratings"
        return "counts" if matches_category(name, "count") else None

    @property
    def role_labels(self) -> dict[str, str]:
        """The column label for each of the `REPORTED_ROLES` that is assigned."""
        labels = {role: self.column_labels[self.roles[role]] for role in REPORTED_ROLES if role in self.roles}
        if self.item_columns:
            return {"user": "row number", **labels, "item": format_count(len(self.item_columns), "column")}
        return labels

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"notices": [notice.to_json() for notice in self.notices]}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Schema:
        item_columns, attributes = (
            frozendict({int(column): text for column, text in fields[name].items()})
            for name in ("item_columns", "attributes")
        )
        labels, roles = tuple(fields["column_labels"]), frozendict(fields["roles"])
        notices = tuple(map(Notice.from_json, fields["notices"]))
        return cls(labels, roles, fields["content"], item_columns, attributes, notices)


class TableWithSchema(NamedTuple):
    table: Table
    schema: Schema


def list_column_labels(table: Table) -> tuple[str, ...]:
    return tuple(map(table.get_column_label, range(table.column_count)))
