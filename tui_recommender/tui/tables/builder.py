"""Build a browser table from API records and their shared column definitions in `output.tables`."""

from collections.abc import Callable, Sequence
from typing import Any

from ...api.results import Results
from ...output.tables import Columns
from ..selection import EntityRef, ItemRef, UserRef
from ..session import Session
from .columns import NumberColumn, build_user_columns, build_value_column, compute_closeness
from .content import Colour, ExportColumn, TableColumn, TableContent, TextColumn, TitleColumn


class TableBuilder:
    """Selects columns from `definitions` by key, and adds their presentation: widths, bars and colour.

    The columns are shown and exported in the order in which they are added. `options` go to the column's constructor.
    """

    def __init__(self, records: Sequence[Any], definitions: Columns) -> None:
        self.columns: list[TableColumn] = []
        self.get_entity: Callable[[int], EntityRef | None] = lambda row: None
        self._records = records
        self._definitions = definitions

    def add_exports(self, *fields: str) -> None:
        """Add fields of the records that are exported but not shown."""
        self.columns += [ExportColumn(field, self._make_field_getter(field)) for field in fields]

    def add_user(self, session: Session, colour: Colour = "plain", with_signature: bool = True) -> None:
        """Add the columns that identify each record's user, and make that user the row's navigation target."""
        self.get_entity = get_user = lambda row: UserRef(self._records[row].user)
        heading = self._definitions["user"].heading
        self.columns += build_user_columns(session, get_user, heading, colour, with_signature)

    def add_user_name(self, session: Session, key: str) -> None:
        """Add only the display name of the user in the field `key`."""
        names = [session.get_display_name(UserRef(getattr(record, key))) for record in self._records]
        self.columns.append(TextColumn(self._definitions[key].heading, names.__getitem__))

    def add_item(self, colour: Colour = "plain") -> TitleColumn:
        """Add each record's item, make it the row's navigation target, and return the title column."""
        self.get_entity = lambda row: ItemRef(self._records[row].item)
        heading = self._definitions["title"].heading
        title_column = TitleColumn(heading, self._make_field_getter("title"), "title", colour=colour, min_width=18)
        self.add_exports("item")
        self.columns.append(title_column)
        return title_column

    def add_text(self, key: str, column_type: type[TextColumn] = TextColumn, **options: Any) -> TextColumn:
        """Add and return a text column. It is not exported, since its cells are formatted for display."""
        definition = self._definitions[key]
        column = column_type(definition.heading, lambda row: definition.get_value(self._records[row]), **options)
        self.columns.append(column)
        return column

    def add_number(self, key: str, heading: str = "", **options: Any) -> None:
        definition = self._definitions[key]
        values = [definition.get_value(record) for record in self._records]
        options = {"prefer_integers": definition.kind == "count", "decimal_places": definition.decimals} | options
        self.columns.append(NumberColumn(heading or definition.heading, values, key, **options))

    def add_closeness(self, higher_is_closer: bool, **options: Any) -> None:
        """Add the records' similarities or distances, with a bar that is longer for a closer record."""
        values = [record.value for record in self._records]
        closeness = compute_closeness(values, higher_is_closer, [record.thin for record in self._records])
        self.add_number("value", bar_colour="secondary", bar_fractions=closeness, **options)

    def add_value(self, session: Session, bar_colour: str, heading: str = "") -> None:
        """Add the records' ratings or counts."""
        definition = self._definitions["value"]
        values = [definition.get_value(record) for record in self._records]
        heading = heading or definition.heading
        self.columns.append(build_value_column(session, heading, values, "value", bar_colour=bar_colour))

    def add_overlap(self, drop_order: int = 1) -> None:
        """Add each pair's overlap count, with a question mark if it is too small for a reliable similarity."""
        self.add_number("shared", drop_order=drop_order)
        markers = ["?" if record.thin else "" for record in self._records]
        self.columns.append(TextColumn("", markers.__getitem__, colour="error"))
        self.add_exports("thin")

    def get_overlap_colour(self, row: int) -> str:
        return "muted" if self._records[row].thin else "plain"

    def build(self, title: str, subtitle: str = "", notes: Sequence[str] | None = None) -> TableContent:
        """Return the table. `notes` defaults to the notices of the records."""
        if notes is None:
            notes = self._records.notices if isinstance(self._records, Results) else ()
        return TableContent(title, len(self._records), self.columns, notes, self.get_entity, subtitle)

    def _make_field_getter(self, field: str) -> Callable[[int], Any]:
        return lambda row: getattr(self._records[row], field)
