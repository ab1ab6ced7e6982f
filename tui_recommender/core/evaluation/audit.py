"""Measures of recommendation lists that need no test data: exposure, items that a user has, and change."""

from dataclasses import dataclass

import numpy as np

from ..data.dataset import Dataset
from ..data.exclusions import Exclusion
from ..data.id_index import MISSING_INDEX
from ..data.ranked_lists import RankedLists, match_ids
from ..linalg.arrays import Array
from ..linalg.sparse import filter_values, make_csr_view
from .measures import mask_stored_pairs


@dataclass(frozen=True, eq=False)
class ListCounts:
    """The counts of some `RankedLists` against a dataset."""

    item_indices: Array  # for each of the lists' items, its index in `dataset.with_catalogue_items()` or MISSING_INDEX
    list_counts: Array  # for each of the lists' items, the number of lists that it is in
    exposure: Array  # the same for each of `dataset.items`
    known_user_count: int
    owned_row_count: int
    unknown_row_count: int


def count_lists(lists: RankedLists, dataset: Dataset) -> ListCounts:
    extended = dataset.with_catalogue_items()
    user_indices, item_indices = match_ids(extended.users, lists.users), match_ids(extended.items, lists.items)
    list_counts = np.bincount(lists.item_indices, minlength=len(lists.items))
    has_rows = (item_indices != MISSING_INDEX) & (item_indices < len(dataset.items))
    exposure = np.zeros(len(dataset.items), np.int64)
    exposure[item_indices[has_rows]] = list_counts[has_rows]
    # An item whose every purchase was returned is in the rows, but not in the matrix.
    is_unknown = (item_indices == MISSING_INDEX) & (match_ids(dataset.interactions.items, lists.items) == MISSING_INDEX)

    users, items = np.repeat(user_indices, np.diff(lists.offsets)), item_indices[lists.item_indices]
    is_known = (users != MISSING_INDEX) & (items != MISSING_INDEX)
    owned_count = int(np.count_nonzero(_mask_owned_pairs(extended, users[is_known], items[is_known])))
    known_user_count = int(np.count_nonzero(user_indices != MISSING_INDEX))
    unknown_count = int(list_counts[is_unknown].sum())
    return ListCounts(item_indices, list_counts, exposure, known_user_count, owned_count, unknown_count)


def _mask_owned_pairs(dataset: Dataset, users: Array, items: Array) -> Array:
    """Return a mask of the pairs whose user has, returned or disliked the item."""
    is_owned = mask_stored_pairs(dataset.matrix, users, items)
    if (excluded := dataset.effective_exclusions) is not None:
        is_owned |= mask_stored_pairs(filter_values(excluded, excluded.data != Exclusion.SELF), users, items)
    return is_owned


def compute_gini(counts: Array) -> float | None:
    """Return the Gini coefficient: 0 if all n `counts` are equal, 1 − 1/n if one has everything, None if all are 0."""
    if not (total := int(counts.sum())):
        return None
    weights = 2.0 * np.arange(len(counts)) + 1 - len(counts)
    return float(weights @ np.sort(counts)) / (len(counts) * total)


def compute_changed_shares(lists: RankedLists, previous: RankedLists) -> tuple[Array, Array]:
    """Return the share of each user's list that their `previous` list lacks, and a mask of the users without one."""
    aligned = previous.align(lists.users, lists.items)
    column_count = len(lists.items) + len(aligned.unknown_items)
    matrix = make_csr_view(
        np.ones(len(aligned.item_indices), bool), aligned.item_indices, aligned.offsets, column_count
    )
    lengths = np.diff(lists.offsets)
    users = np.repeat(np.arange(len(lengths)), lengths)
    is_new = ~mask_stored_pairs(matrix.sorted_indices(), users, lists.item_indices)
    return np.bincount(users[is_new], minlength=len(lengths)) / lengths, aligned.lengths == 0
