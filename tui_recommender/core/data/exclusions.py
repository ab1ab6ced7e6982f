"""Determines which items are never offered to a user, and why.

An exclusion matrix is users × items, and stores an `Exclusion` for each such pair. `Dataset.excluded` holds those that
follow from the order of the rows. `Histories.find_exclusions` adds a batch's own items and low ratings.
"""

from enum import IntEnum

import numpy as np
from scipy.sparse import coo_array

from ..linalg.arrays import Array, gather_group_positions
from ..linalg.sparse import CsrMatrix
from .id_index import MISSING_INDEX, IdIndex
from .interactions import Interactions

ZERO_TOLERANCE = 1e-12  # relative tolerance for a sum of zero, such as 0.1 + 0.2 - 0.3


class Exclusion(IntEnum):
    """Why an item is not offered to a user. If several reasons apply, the highest is stored."""

    NONE = 0
    OWNED = 1  # the user has the item, with or without a stored value; only this reason is lifted by `repeats`
    DISLIKED = 2
    RETURNED = 3
    SELF = 4  # in a network, the item is the user


class Action(IntEnum):
    """What a row of counts records."""

    OTHER = 0  # such as a view or a skip, which only changes the total
    PURCHASE = 1
    LIKE = 2
    DISLIKE = 3
    RETURN = 4


def settle_runs(rows: Interactions, run_starts: Array) -> tuple[Array, Array]:
    """Return the float64 total, or 0 if it is not positive, and the int8 `Exclusion` of each user and item's run.

    A run is RETURNED if its returns leave no quantity, and DISLIKED after a dislike or without a positive total.
    A later purchase or like lifts either. The run is then OWNED if it has no positive total to record that.
    """
    is_negative = rows.value < 0
    if rows.action is not None:
        is_negative |= is_refunded(rows.value, rows.action)
    runs = np.flatnonzero(np.logical_or.reduceat(is_negative, run_starts))
    positions, offsets = gather_group_positions(np.append(run_starts, len(rows)), runs)
    starts, sizes = offsets[:-1], np.diff(offsets)
    value = rows.value[positions].astype(np.float64)
    quantity, action = _get_quantities_and_actions(rows, positions)
    order = np.arange(len(positions))
    if rows.time is not None:
        times = np.nan_to_num(rows.time[positions].astype(np.float64), nan=-np.inf)
        # At equal times a return follows its purchase, also in a file that lists the newest row first.
        order = np.lexsort((action == Action.RETURN, times, np.repeat(runs, sizes)))
    ranks = np.argsort(order)

    def find_last(mask: Array) -> Array:
        """Return each run's last chronological rank in `mask`, or -1."""
        return np.maximum.reduceat(np.where(mask, ranks, -1), starts)

    def sum_runs(amounts: Array) -> Array:
        return np.add.reduceat(amounts, starts)

    # A refunded row may be the later status of a listed purchase, and then reverses it. If it precedes every purchase
    # or exceeds their quantity, it is a separate order.
    is_purchase = action == Action.PURCHASE
    purchased = sum_runs(quantity * is_purchase)
    first_purchase = np.minimum.reduceat(np.where(is_purchase, ranks, len(ranks)), starts)
    is_separate = (ranks < np.repeat(first_purchase, sizes)) | (-quantity > np.repeat(purchased, sizes))
    is_refund = is_refunded(value, action)
    quantity[is_refund & is_separate] = 0
    unit_values = sum_runs(value * is_purchase) / np.where(purchased > 0, purchased, 1)

    totals = np.add.reduceat(rows.value, run_starts, dtype=np.float64)
    totals[runs] += unit_values * sum_runs(quantity * is_refund)
    lacks_total = totals[runs] <= ZERO_TOLERANCE * sum_runs(np.abs(value))
    totals[runs[lacks_total]] = 0

    last_approval = find_last(is_purchase | (action == Action.LIKE))
    has_remainder = sum_runs(quantity) > ZERO_TOLERANCE * sum_runs(np.abs(quantity))
    is_returned = ~has_remainder & (find_last(action == Action.RETURN) > last_approval)
    is_disliked = find_last(action == Action.DISLIKE) > last_approval
    is_outweighed = lacks_total & ~has_remainder & (find_last(is_negative[positions]) > last_approval)

    exclusions = np.zeros(len(run_starts), np.int8)
    exclusions[runs[lacks_total]] = Exclusion.OWNED
    exclusions[runs[is_disliked | is_outweighed]] = Exclusion.DISLIKED
    exclusions[runs[is_returned]] = Exclusion.RETURNED
    return totals, exclusions


def add_self_exclusions(excluded: CsrMatrix | None, users: IdIndex, items: IdIndex) -> CsrMatrix:
    """Return `excluded` with each user also excluded from the item that has the same id."""
    own_items = items.locate(users)
    rows = np.flatnonzero(own_items != MISSING_INDEX).astype(np.int32)
    reasons = np.full(len(rows), Exclusion.SELF, np.int8)
    matrix = coo_array((reasons, (rows, own_items[rows])), (len(users), len(items))).tocsr()
    return matrix if excluded is None else matrix.maximum(excluded)


def infer_actions(quantities: Array) -> Array:
    """Return the int8 `Action` of rows without an event type: a negative quantity is a return."""
    return np.where(quantities < 0, Action.RETURN, Action.PURCHASE).astype(np.int8)


def is_refunded(values: Array, actions: Array) -> Array:
    """Return a mask of the rows with a refunded status or flag, whose own value is 0."""
    mask: Array = (actions == Action.RETURN) & (values == 0)
    return mask


def _get_quantities_and_actions(rows: Interactions, positions: Array) -> tuple[Array, Array]:
    if rows.quantity is None or rows.action is None:
        return rows.value[positions].astype(np.float64), infer_actions(rows.value[positions])
    return rows.quantity[positions].astype(np.float64), rows.action[positions]
