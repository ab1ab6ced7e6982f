"""The single pass over all rows of a source's tables, with shared codes for their users and items."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from ...core.data.id_index import IdIndex
from ...core.linalg.arrays import Array, downcast_losslessly
from ...core.messages import Notice, OptionRef, format_count
from ...core.parallel import parallel_map
from ..options import ReadOptions
from ..schema.schema import TableWithSchema
from ..schema.value_parsing import parse_value_texts
from ..tables.limits import check_cell_count
from ..tables.table import BatchTask
from .encoding import BatchEncoder, EncodedBatch, EncodedRows, LabelCounts, make_column_request
from .events import apply_events
from .filtering import RowFilter
from .labels import attach_inline_labels
from .overlap import find_identifying_columns, hash_lines, mask_repeated_lines
from .prices import UnitPrices, parse_unit_prices
from .timestamps import ResolvedTimes, Timestamps, reconcile_times
from .totals import TotalsFilter

_ARENA_BLOCK_BYTES = 48 << 20
_MIN_ARENA_ARRAY_BYTES = 1 << 17
_NO_HASHES = np.empty(0, np.uint64)


@dataclass(frozen=True)
class SourceRows:
    """The valid rows of a source, in their original order."""

    batches: list[EncodedRows]  # all non-empty
    encoder: BatchEncoder
    label_counts: list[LabelCounts]
    notices: list[Notice]
    file_summaries: list[str]
    prices: UnitPrices | None

    def build_index(self, role: str, min_size: int = 0) -> tuple[IdIndex, Array]:
        """Return the labelled users or items, and an array from code to index.

        The ids below `min_size` are included even without rows, as those of a matrix are.
        """
        encoder = self.encoder.users if role == "user" else self.encoder.items
        codes = [getattr(rows, role) for rows in self.batches]
        id_index, index_by_code = encoder.build_index([np.arange(min_size), *codes])
        if role == "item" and self.prices is not None:
            id_index = self.prices.attach_medians(id_index, index_by_code, self.batches)
        label_counts = [counts for counts in self.label_counts if counts.role == role]
        return attach_inline_labels(id_index, label_counts, index_by_code), index_by_code

    def resolve_times(self, tables: list[TableWithSchema], options: ReadOptions) -> ResolvedTimes:
        """Return the times of all batches under one date order. A table without times has missing ones."""
        for source in tables:
            if "time" in source.schema.roles:
                times = [rows.time or Timestamps(np.full(len(rows), np.nan)) for rows in self.batches]
                return reconcile_times(times, source, options)
        notice = Notice("date_order_unused", t"There is no time column, so {OptionRef('date_order')} has no effect.")
        return ResolvedTimes([], None, [] if options.date_order is None else [notice])


def read_rows(name: str, tables: list[TableWithSchema], options: ReadOptions, kind: str | None) -> SourceRows:
    """Read, filter and weight the rows of `tables`. `kind` is the declared kind, if any."""
    encoder = BatchEncoder()
    encoded_tables, repeat_masks = _encode_tables(tables, encoder)
    label_counts = [counts for batches in encoded_tables for batch in batches for counts in batch.label_counts]
    values, notices = parse_value_texts(encoder.values.get_strings().to_list(), tables[0].table, options, kind)
    row_filter = RowFilter(encoder, downcast_losslessly(np.array(values)), tables[0], options)
    totals_filter = TotalsFilter(encoder)

    batches: list[EncodedRows] = []
    file_summaries = []
    for (table, schema), encoded, is_repeat in zip(tables, encoded_tables, repeat_masks, strict=True):
        has_repeats = is_repeat.any()
        line_label = table.row_unit if len(tables) == 1 else f"{table.name} {table.row_unit}"
        first_line = table.first_row_number
        valid_batches = []
        while encoded:  # frees each batch as soon as its valid rows are copied
            batch = encoded.pop(0)
            rows = row_filter.apply(batch, line_label, first_line)
            lines = rows.get_lines() + first_line if schema.item_columns or has_repeats else None
            valid_batches.append(replace(rows, line=lines))
            first_line += batch.line_count
        if any(map(len, valid_batches)) and schema.content != "posts":
            valid_batches, totals_notices = totals_filter.apply(valid_batches, is_wide=bool(schema.item_columns))
            notices += totals_notices
        if has_repeats:  # after the totals, which include these rows
            valid_batches = [
                rows.select(~is_repeat[rows.get_lines() - table.first_row_number]) for rows in valid_batches
            ]
        batches += valid_batches
        size = format_count(sum(map(len, valid_batches)), row_filter.unit)
        details = [table.format, table.get_encoding(), None if table.column_names else "no header", size]
        file_summaries.append(f"{table.name}: {', '.join(filter(None, details))}")
    if repeat_count := int(sum(map(np.count_nonzero, repeat_masks))):
        message = f"The files overlap: skipped {format_count(repeat_count, 'row')} that another file also has."
        notices.append(Notice("overlapping_rows_skipped", message, row_count=repeat_count))

    batches, event_notices = apply_events(batches, encoder, tables, options)
    prices, price_notices = parse_unit_prices(tables, encoder, options.decimal)
    notices += event_notices + price_notices
    subject = tables[0].table.name if len(tables) == 1 else name
    notices = row_filter.report_skipped_rows(subject) + notices
    return SourceRows([rows for rows in batches if len(rows)], encoder, label_counts, notices, file_summaries, prices)


def _encode_tables(
    tables: list[TableWithSchema], encoder: BatchEncoder
) -> tuple[list[list[EncodedBatch]], list[Array]]:
    """Return each table's batches, and a mask of its lines that repeat another table's. An empty mask means none."""
    arenas = {name: _Arena() for name in ("user", "item", "value", "time")}
    line_count = row_count = 0
    encoded_tables, hashes_by_table = [], []
    for source in tables:
        table, schema = source
        request = make_column_request(schema)
        identifying_columns = find_identifying_columns(schema) if len(tables) > 1 else []
        if identifying_columns:
            request.columns = {column: request.columns.get(column, "text") for column in range(table.column_count)}
        encode = partial(_encode_batch, encoder, source, identifying_columns)
        batches, hashes = [], [_NO_HASHES]
        for batch, line_hashes in parallel_map(encode, table.iter_tasks(request)):
            hashes.append(line_hashes)
            rows = batch.rows
            # The user of an unnamed wide row, or of a basket, is its line number, which continues across files.
            if (schema.item_columns and "user" not in schema.roles) or table.layout == "baskets":
                line_numbers = pl.Series(rows.get_lines() + line_count + 1)
                rows = replace(rows, user=encoder.users.encode(line_numbers), run_lengths=None)
            line_count += batch.line_count
            row_count += len(rows)
            check_cell_count(table.name, row_count)
            user, item, value = (arenas[name].copy(getattr(rows, name)) for name in ("user", "item", "value"))
            time = rows.time and replace(rows.time, seconds=arenas["time"].copy(rows.time.seconds))
            batches.append(replace(batch, rows=replace(rows, user=user, item=item, value=value, time=time)))
        encoded_tables.append(batches)
        hashes_by_table.append(np.concatenate(hashes))
    return encoded_tables, mask_repeated_lines(hashes_by_table)


def _encode_batch(
    encoder: BatchEncoder, source: TableWithSchema, identifying_columns: list[int], task: BatchTask
) -> tuple[EncodedBatch, Array]:
    batch = task()
    hashes = hash_lines(batch, source, identifying_columns) if identifying_columns else _NO_HASHES
    return encoder.encode(source, batch), hashes


class _Arena:
    """Packs arrays into large blocks: the allocator returns a freed large block to the system, but not small ones."""

    def __init__(self) -> None:
        self._free = np.empty(0, np.uint8)

    def copy(self, array: Array) -> Array:
        if not _MIN_ARENA_ARRAY_BYTES <= array.nbytes <= _ARENA_BLOCK_BYTES / 2:
            return array
        if array.nbytes > len(self._free):
            self._free = np.empty(_ARENA_BLOCK_BYTES, np.uint8)
        copy = self._free[: array.nbytes].view(array.dtype)
        copy[:] = array
        padding = -array.nbytes % 8
        self._free = self._free[array.nbytes + padding :]
        return copy
