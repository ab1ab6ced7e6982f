"""Encodes a batch of table columns as arrays of id codes, values and times."""

from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from ...core.data.exclusions import Action
from ...core.linalg.arrays import Array, downcast_losslessly
from ..column_names import matches_category
from ..schema.schema import FLAG_STATUSES, STATUS_ROLES, Schema, TableWithSchema
from ..tables.cells import cast_to_text
from ..tables.table import ColumnRequest, ColumnType, RowBatch, RowError
from .ids import BLANK_CODE, IdEncoder, StringEncoder
from .timestamps import Timestamps, parse_times

_COLUMN_TYPES: dict[str, ColumnType] = {"user": "id", "item": "id", "value": "number", "time": "time"}
_REQUIRED_ROLES = ("user", "item", "value", "text")  # a row may end before the other columns
_ACTIONS = {action.name.lower(): action.value for action in Action}
_LABEL_ROLES = ("user label", "item label")
_SET_FLAG = r"(?i)^\s*([1-9][0-9]*(\.0)?|true|t|yes|y|x|returned|refunded|cancell?ed)\s*$"
_ROUNDED_ID = r"^[1-9][.,][0-9]{1,5}E\+[12][0-9]$"  # rounding maps many long ids to one


@dataclass(frozen=True)
class EncodedRows:
    """The rows of one batch, or the non-empty cells of a wide table. Each array and series has one entry per row."""

    user: Array  # int32 codes of an `IdEncoder`
    item: Array  # likewise; 0 for posts
    value: Array  # floats, or int32 codes of texts, which are parsed once all rows have determined the decimal mark
    line: Array | None = None  # offsets from the batch's first line or record; None if they are 0, 1, 2…
    column: Array | None = None  # in a wide table, indices among the item columns
    event: Array | None = None  # codes of event types
    status: Array | None = None  # codes of statuses
    returned: Array | None = None  # the returned part of each amount
    action: Array | None = None  # this and `quantity` replace the previous three; see `Interactions`
    quantity: Array | None = None
    price: Array | None = None  # codes of the texts of unit prices
    time: Timestamps | None = None
    text: pl.Series | None = None
    run_lengths: Array | None = None  # if set, `user` is run-length encoded

    def __len__(self) -> int:
        return len(self.item)

    def expand_users(self) -> Array:
        return self.user if self.run_lengths is None else np.repeat(self.user, self.run_lengths)

    def compress_users(self) -> EncodedRows:
        """Run-length encode `user`, if that halves it. Most files group rows by user, so this saves 25% of memory."""
        is_run_start = np.append(True, self.user[1:] != self.user[:-1])
        if 2 * np.count_nonzero(is_run_start) > len(self):
            return self
        starts = np.flatnonzero(is_run_start)
        return replace(self, user=self.user[starts], run_lengths=np.diff(starts, append=len(self)).astype(np.int32))

    def get_lines(self) -> Array:
        return np.arange(len(self)) if self.line is None else self.line

    def select(self, mask: Array) -> EncodedRows:
        fields = vars(self) | {"user": self.expand_users(), "run_lengths": None}
        arrays = {name: array[mask] for name, array in fields.items() if isinstance(array, np.ndarray)}
        time = None if self.time is None else self.time.take(np.flatnonzero(mask))
        text = None if self.text is None else self.text.filter(mask)
        return replace(self, **arrays, time=time, text=text, run_lengths=None)


@dataclass(frozen=True)
class LabelCounts:
    """How often each text of one label or attribute column occurs with each id."""

    role: str  # "user" or "item"
    attribute: str | None  # None for labels
    counts: pl.DataFrame  # columns "code", "text" and "len"


@dataclass(frozen=True)
class EncodedBatch:
    rows: EncodedRows
    line_count: int
    row_errors: list[RowError]
    label_counts: list[LabelCounts] = field(default_factory=list)


def make_column_request(schema: Schema) -> ColumnRequest:
    types: dict[int, ColumnType] = dict.fromkeys(schema.attributes, "text")
    types |= {column: _COLUMN_TYPES.get(role, "text") for role, column in schema.roles.items()}
    if schema.item_columns:
        return ColumnRequest(types | dict.fromkeys(schema.item_columns, "number"))
    required = [column for role, column in schema.roles.items() if role in _REQUIRED_ROLES]
    return ColumnRequest(types, max(required, default=0) + 1)


class BatchEncoder:
    """Encodes the batches of all tables of a source with shared dictionaries. It is thread-safe."""

    def __init__(self) -> None:
        self.users, self.items = IdEncoder(), IdEncoder()
        self.values, self.events, self.statuses = StringEncoder(), StringEncoder(), StringEncoder()
        self.prices = StringEncoder()

    def encode(self, source: TableWithSchema, batch: RowBatch) -> EncodedBatch:
        batch, schema = _drop_non_data_rows(batch, source), source.schema
        columns = {role: batch.columns[column] for role, column in schema.roles.items()}
        if schema.item_columns:
            return EncodedBatch(self._encode_wide(batch, columns, schema), batch.line_count, batch.row_errors)
        rows = self._encode_long(batch, columns, schema)
        label_counts = _count_labels(batch, schema, rows)
        return EncodedBatch(rows.compress_users(), batch.line_count, batch.row_errors, label_counts)

    def _encode_long(self, batch: RowBatch, columns: dict[str, pl.Series], schema: Schema) -> EncodedRows:
        height = len(next(iter(columns.values())))
        nulls = pl.repeat(None, height, dtype=pl.String, eager=True)  # one file of a series may lack a column
        user = self.users.encode(columns.get("user", nulls))
        if schema.content == "posts":
            item, text = np.zeros(height, np.int32), _get_post_texts(columns, nulls)
        else:
            item, text = self.items.encode(columns.get("item", nulls)), None
        if schema.content == "values":
            value = self._encode_values(columns.get("value", nulls))
        else:
            value = np.ones(height, np.float32)
        event = status = returned = None
        if "event" in columns:
            event = self.events.encode(cast_to_text(columns["event"]).str.strip_chars())
        if columns.keys() & STATUS_ROLES:
            status = self.statuses.encode(_get_statuses(columns, nulls))
        if "returned amount" in columns:
            returned = np.abs(_parse_amounts(columns["returned amount"]))
        price = self.prices.encode(_get_price_texts(columns["price"])) if "price" in columns else None
        time = _parse_time_columns(columns, schema)
        rows = EncodedRows(
            user,
            item,
            value,
            batch.line_offsets,
            event=event,
            status=status,
            returned=returned,
            price=price,
            time=time,
            text=text,
        )
        if "action" not in columns:
            return rows
        actions = cast_to_text(columns["action"]).replace_strict(_ACTIONS, default=0, return_dtype=pl.Int8)
        return replace(rows, action=actions.to_numpy(), quantity=_parse_amounts(columns["quantity"]))

    def _encode_wide(self, batch: RowBatch, columns: dict[str, pl.Series], schema: Schema) -> EncodedRows:
        """Without a user column, `user` is the row's line offset, which the caller turns into an id."""
        series = [batch.columns[column] for column in schema.item_columns]
        # Skipping the casts that do nothing matters in a table of 100,000 columns.
        if all(values.dtype.is_numeric() for values in series):
            floats = [values if values.dtype == pl.Float64 else values.cast(pl.Float64) for values in series]
            cells = pl.concat(floats).fill_nan(None)
        else:
            cells = pl.concat([values if values.dtype == pl.String else cast_to_text(values) for values in series])
        non_null = cells.is_not_null().arg_true()
        height = max(len(series[0]), 1)
        column, row = np.divmod(non_null.to_numpy().astype(np.int32), height)
        line = row if batch.line_offsets is None else batch.line_offsets[row]
        times = _parse_time_columns(columns, schema)
        return EncodedRows(
            user=self.users.encode(columns["user"])[row] if "user" in columns else line,
            item=self.items.encode(pl.Series(list(schema.item_columns.values())))[column],
            value=self._encode_values(cells.gather(non_null)),
            line=line,
            column=column,
            time=None if times is None else times.take(row),
        )

    def _encode_values(self, column: pl.Series) -> Array:
        if column.dtype.is_numeric():
            return downcast_losslessly(column.cast(pl.Float64).to_numpy())
        return self.values.encode(cast_to_text(column).str.strip_chars())


def _get_statuses(columns: dict[str, pl.Series], nulls: pl.Series) -> pl.Series:
    """Return each row's status. A set flag overrides it."""
    statuses = cast_to_text(columns.get("status", nulls)).str.strip_chars().replace("", None)
    # An export may state an order's status on its first line only. Among events, a view has no status.
    if "user" in columns and "event" not in columns and statuses.has_nulls():
        lines = pl.DataFrame({"status": statuses, "run": columns["user"].rle_id()})
        statuses = lines.select(pl.col("status").forward_fill().over("run")).to_series()
    for role, status in FLAG_STATUSES.items():
        if role in columns:
            statuses = statuses.set(cast_to_text(columns[role]).str.contains(_SET_FLAG).fill_null(False), status)
    return statuses


def _get_price_texts(column: pl.Series) -> pl.Series:
    """Pad a typed number such as 1.299, whose point could otherwise be read as a thousands separator."""
    texts = cast_to_text(column)
    return texts.str.replace(r"(\.\d{3})$", "${1}0") if column.dtype.is_numeric() else texts


def _parse_amounts(column: pl.Series) -> Array:
    texts = cast_to_text(column).str.strip_chars()
    return downcast_losslessly(texts.cast(pl.Float64, strict=False).fill_nan(None).fill_null(0).to_numpy())


def _parse_time_columns(columns: dict[str, pl.Series], schema: Schema) -> Timestamps | None:
    if "time" not in columns:
        return None
    clock = cast_to_text(columns["clock"]) if "clock" in columns else None
    dates = columns["time"]
    if "month" in columns:  # the time column holds only the year
        parts = [cast_to_text(columns[role]) for role in ("time", "month", "day") if role in columns]
        dates = pl.select(pl.concat_str([*parts, pl.lit("1")][:3], separator="-")).to_series()
    return parse_times(dates, matches_category(schema.role_labels["time"], "date"), clock)


def _get_post_texts(columns: dict[str, pl.Series], nulls: pl.Series) -> pl.Series:
    texts = cast_to_text(columns.get("text", nulls))
    if "short text" in columns:
        texts = texts.replace("", None).fill_null(cast_to_text(columns["short text"]))
    if "heading" in columns:
        heading = cast_to_text(columns["heading"])
        texts = pl.select(pl.concat_str(heading, texts, separator=" ", ignore_nulls=True)).to_series()
    return texts.fill_null("")


def _count_labels(batch: RowBatch, schema: Schema, rows: EncodedRows) -> list[LabelCounts]:
    labels = {column: role.removesuffix(" label") for role, column in schema.roles.items() if role in _LABEL_ROLES}
    label_counts = []
    for columns, is_attribute in ((labels, False), (schema.attributes, True)):
        for column, role in columns.items():
            pairs = pl.DataFrame({"code": getattr(rows, role), "text": cast_to_text(batch.columns[column])})
            pairs = pairs.filter(rows.user != BLANK_CODE).drop_nulls()
            counts = pairs.group_by("code", "text", maintain_order=True).len()
            label_counts.append(LabelCounts(role, schema.column_labels[column] if is_attribute else None, counts))
    return label_counts


def _drop_non_data_rows(batch: RowBatch, source: TableWithSchema) -> RowBatch:
    """Drop the rows with a rounded id, and the repeated headers in concatenated files."""
    header, roles = source.table.column_names, source.schema.roles
    for column in [roles[role] for role in ("user", "item") if role in roles]:
        ids = batch.columns[column]
        if ids.dtype == pl.String and ids.str.contains("E+", literal=True).any():
            batch = _drop_rows(batch, ids.str.contains(_ROUNDED_ID), "an id rounded by a spreadsheet, as in 1.2E+11")

    user = roles.get("user")
    other = roles.get("item", roles.get("text", next(iter(source.schema.item_columns), None)))
    if header is None or user is None or other is None or batch.columns[user].dtype != pl.String:
        return batch
    is_header = batch.columns[user].str.strip_prefix("\ufeff") == header[user]
    if is_header.any():
        is_header &= cast_to_text(batch.columns[other]) == header[other]
    return _drop_rows(batch, is_header, "a repeated header")


def _drop_rows(batch: RowBatch, mask: pl.Series, reason: str) -> RowBatch:
    if not mask.any():
        return batch
    is_dropped = mask.fill_null(False).to_numpy()
    lines = np.arange(len(is_dropped)) if batch.line_offsets is None else batch.line_offsets
    row_errors = sorted(batch.row_errors + [(line, reason) for line in lines[is_dropped].tolist()])
    columns = {column: cells.filter(~is_dropped) for column, cells in batch.columns.items()}
    return replace(batch, columns=columns, line_offsets=lines[~is_dropped], row_errors=row_errors)
