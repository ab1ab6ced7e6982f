"""Drops the totals, counts and means among a table's rows and columns, detected by name and by arithmetic."""

import numpy as np

from ...core.linalg.arrays import Array
from ...core.messages import Notice, quote_names
from ..column_names import TOTAL_PATTERN
from .encoding import BatchEncoder, EncodedRows

TOTAL_ID_PATTERN = rf"(?i)^\W*({TOTAL_PATTERN})\W*(\(.*\))?$"
_MAX_MARGIN_DEPTH = 3  # a sheet may end in a sum, a count and a mean
_TOLERANCE = 0.051  # a mean may be rounded to one decimal
_MIN_INNER_CELLS = 5  # with fewer, a sum may match by chance
_STAR_SCALE_MAX = 5
_MIN_AGREEMENT = 0.75  # the cell where two margins cross need not match


class TotalsFilter:
    def __init__(self, encoder: BatchEncoder) -> None:
        self._encoder = encoder
        self._named_users = encoder.users.find_matching_codes(TOTAL_ID_PATTERN)  # the codes of ids such as "Total"
        self._named_items = encoder.items.find_matching_codes(TOTAL_ID_PATTERN)

    def apply(self, batches: list[EncodedRows], is_wide: bool) -> tuple[list[EncodedRows], list[Notice]]:
        """Return the `batches` of one table without its totals, and a notice that names them."""
        batches, users, items = self._drop_from_wide(batches) if is_wide else self._drop_from_long(batches)
        if len(users) == len(items) == 0:
            return batches, []
        names = self._encoder.users.decode_distinct(users) + self._encoder.items.decode_distinct(items)
        return batches, [Notice("totals_skipped", f"Skipped the table's totals: {quote_names(names)}.", names=names)]

    def _drop_from_wide(self, batches: list[EncodedRows]) -> tuple[list[EncodedRows], Array, Array]:
        """Return the remaining cells, and the codes of the dropped users and items."""
        user, item, value, line, column = _concat_fields(batches, "user", "item", "value", "line", "column")
        in_total_row = np.isin(user, self._named_users)
        in_total_row[~in_total_row] = _find_margins(line[~in_total_row], column[~in_total_row], value[~in_total_row])
        in_total_column = np.zeros(len(user), bool)
        in_total_column[~in_total_row] = _find_margins(column[~in_total_row], line[~in_total_row], value[~in_total_row])
        keep_mask = ~in_total_row & ~in_total_column
        if not keep_mask.all():
            masks = np.split(keep_mask, np.cumsum([len(cells) for cells in batches])[:-1])
            batches = [cells.select(mask) for cells, mask in zip(batches, masks, strict=True)]
        return batches, user[in_total_row], item[in_total_column]

    def _drop_from_long(self, batches: list[EncodedRows]) -> tuple[list[EncodedRows], Array, Array]:
        """Return the remaining rows, and the codes of the dropped users and items.

        A user may be named "all" and an album "Total". So the rows of such an id must also sum to the total of the
        ordinary rows, as a grand total or all subtotals do, or be a single row below them.
        """
        if len(self._named_users) == len(self._named_items) == 0:
            return batches, self._named_users, self._named_items
        masks = [_mask_other_ids(rows, self._named_users, self._named_items) for rows in batches]
        total = sum(rows.value[mask].sum(dtype=np.float64) for rows, mask in zip(batches, masks, strict=True))
        candidates = [rows.select(~mask) for rows, mask in zip(batches, masks, strict=True)]
        user, item, value = _concat_fields(candidates, "user", "item", "value")
        footer_size = int(np.argmax(np.concatenate(masks)[::-1]))  # the rows after the last ordinary one
        footer = user[len(user) - footer_size :]

        def is_total_user(code: int) -> bool:
            is_footer = code in footer and np.count_nonzero(user == code) == 1
            return is_footer or _has_sum(value[user == code], total)

        users = np.array([code for code in self._named_users if is_total_user(code)], np.int32)
        item, value = (array[~np.isin(user, users)] for array in (item, value))
        items = np.array([code for code in self._named_items if _has_sum(value[item == code], total)], np.int32)
        if len(users) or len(items):
            batches = [rows.select(_mask_other_ids(rows, users, items)) for rows in batches]
        return batches, users, items


def _concat_fields(batches: list[EncodedRows], *names: str) -> list[Array]:
    return [np.concatenate([getattr(rows, name) for rows in batches]) for name in names]


def _mask_other_ids(rows: EncodedRows, users: Array, items: Array) -> Array:
    return ~np.isin(rows.expand_users(), users) & ~np.isin(rows.item, items)


def _has_sum(values: Array, total: float) -> bool:
    return len(values) > 0 and bool(np.isclose(values.sum(dtype=np.float64), total, rtol=1e-4))


def _find_margins(row: Array, column: Array, value: Array) -> Array:
    """Return a mask of the cells in outer rows that aggregate the others. Swap the coordinates to find columns."""
    is_margin = np.zeros(len(row), bool)
    rows = np.flatnonzero(np.bincount(row))
    for edge in (rows[::-1], rows):
        for depth in range(min(_MAX_MARGIN_DEPTH, len(rows) - 2), 0, -1):
            is_outer = (row >= edge[:depth].min()) & (row <= edge[:depth].max())
            is_inner = ~is_outer & ~is_margin
            if all(_is_aggregate(row == outer, is_inner, column, value) for outer in edge[:depth]):
                is_margin |= is_outer
                break
    return is_margin


def _is_aggregate(is_candidate: Array, is_inner: Array, column: Array, value: Array) -> bool:
    """Return whether a row is the sum, count or mean of the inner cells, and is off their range or their steps."""
    candidate, inner, inner_column = value[is_candidate], value[is_inner], column[is_inner]
    if len(candidate) < 2 or len(inner) < _MIN_INNER_CELLS:
        return False

    size = column.max() + 1
    counts = np.bincount(inner_column, minlength=size)[column[is_candidate]]
    sums = np.bincount(inner_column, inner, size)[column[is_candidate]]
    means = sums / np.maximum(counts, 1)
    errors = (np.abs(candidate - aggregate) for aggregate in (sums, counts, means))
    agreement = max(np.mean(error <= _TOLERANCE) for error in errors)
    if agreement < _MIN_AGREEMENT:
        return False

    is_central = (inner_column > inner_column.min()) & (inner_column < inner_column.max())
    scale = inner[is_central] if len(np.unique(inner_column)) > 3 else inner  # the outer columns may be margins too
    # An answer that everybody gave can equal the number of questions, and be the only one at the top of the scale.
    is_unanimous = np.ptp(candidate) == 0 and inner.max() > 1 and candidate[0] <= max(inner.max() + 1, _STAR_SCALE_MAX)
    is_off_range = (candidate.max() > inner.max() and not is_unanimous) or candidate.min() < min(inner.min(), 0)
    steps = [step for step in (1, 0.5) if not (scale % step).any()]
    is_off_step = any((candidate % step).any() for step in steps)
    return bool(is_off_range or is_off_step)
