"""A training set, and a test set that is aligned with its users and items."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import coo_array, vstack

from ..data.dataset import Dataset
from ..data.exclusions import Exclusion
from ..data.id_index import MISSING_INDEX, IdIndex
from ..data.interactions import Interactions
from ..data.restriction import mask_shared_pairs
from ..data.string_array import StringArray
from ..linalg import sparse
from ..linalg.arrays import Array
from ..memoization import locked_cached_property
from ..messages import Notice, format_count
from .measures import mask_stored_pairs


@dataclass(frozen=True)
class RelevanceRule:
    """Decides which held-out items count as a hit."""

    min_rating: float | None = None  # None means the mean training rating
    repeats: bool = False  # whether an item in the user's training history can count
    any_rating: bool = False  # if True, a `min_rating` of None means no threshold
    earlier_rows: Interactions | None = None  # before the date range; their items are repeats too


@dataclass(frozen=True, eq=False)
class Holdout:
    split: str
    description: str  # a phrase for the held-out data
    train: Dataset
    test_matrix: sparse.CsrMatrix  # users × items of `train.with_catalogue_items()`, then `new_items`
    is_relevant: Array  # mask over the stored values of `test_matrix`
    has_ratings: bool  # whether the held-out values are ratings that can be predicted
    relevance_threshold: float | None  # minimum relevant value; None if every value is relevant
    notices: list[Notice]
    new_users: IdIndex  # the test users that `train` lacks
    new_items: IdIndex  # the test items that `train` and its catalogue lack
    new_user_matrix: sparse.CsrMatrix  # `new_users` × the columns of `test_matrix`
    relevance: RelevanceRule
    test_rows: Interactions  # as they were held out, before any was excluded

    @locked_cached_property
    def users(self) -> IdIndex:
        """The ids and labels of the rows of `test_matrix`."""
        has_new_users = self.test_matrix.shape[0] > len(self.train.users)
        return _concat_ids(self.train.users, self.new_users) if has_new_users else self.train.users

    @locked_cached_property
    def items(self) -> IdIndex:
        """The ids and labels of the columns of `test_matrix`."""
        return _concat_ids(self.train.with_catalogue_items().items, self.new_items)

    def with_new_users(self) -> Holdout:
        """Return the holdout with a row of `test_matrix` appended for each of `new_users`."""
        matrix = vstack([self.test_matrix, self.new_user_matrix], "csr")
        notices = [notice for notice in self.notices if notice.code != "unknown_test_users"]
        is_relevant = _mask_relevant_values(matrix, self.relevance_threshold)
        return replace(self, test_matrix=matrix, is_relevant=is_relevant, notices=notices)

    def count_relevant_items(self) -> Array:
        """Return the int64 number of relevant items per user."""
        return sparse.sum_by_row(self.test_matrix, self.is_relevant).astype(np.int64)

    def select_relevant_items(self) -> sparse.CsrMatrix:
        """Return `test_matrix` without its irrelevant values."""
        return sparse.filter_values(self.test_matrix, self.is_relevant)

    def find_test_users(self) -> Array:
        """Return the indices of the users with a relevant item or a rating to predict."""
        if self.has_ratings:
            return np.flatnonzero(sparse.count_per_row(self.test_matrix))
        return np.flatnonzero(self.count_relevant_items())


def build_holdout(split: str, description: str, train: Dataset, test: Dataset, relevance: RelevanceRule) -> Holdout:
    """Return `test` reindexed to the users and items of `train`. Users that `train` lacks are kept apart."""
    train_user = train.users.locate(test.users)
    new_users = np.flatnonzero(train_user == MISSING_INDEX)
    train_user[new_users] = len(train.users) + np.arange(len(new_users))
    known_items = train.with_catalogue_items().items
    train_item = known_items.locate(test.items)
    new_items = np.flatnonzero(train_item == MISSING_INDEX)
    train_item[new_items] = len(known_items) + np.arange(len(new_items))

    held_out = test.matrix
    is_earlier = None
    if relevance.earlier_rows is not None and not relevance.repeats and held_out.nnz:
        is_earlier = mask_shared_pairs(test, relevance.earlier_rows)
        held_out = sparse.filter_values(held_out, ~is_earlier)
    # Views can leave a returned item with a positive total. A held-out rating is still one to predict.
    if test.excluded is not None and held_out.nnz and not test.traits.has_ratings:
        is_excluded = test.excluded[sparse.expand_row_indices(held_out), held_out.indices] != Exclusion.NONE
        held_out = sparse.filter_values(held_out, ~is_excluded)
    coordinates = (sparse.broadcast_by_row(held_out, train_user), train_item[held_out.indices])
    shape = (len(train.users) + len(new_users), len(known_items) + len(new_items))
    all_rows = coo_array((held_out.data, coordinates), shape).tocsr()
    matrix = sparse.slice_rows(all_rows, 0, len(train.users))

    notices = []
    if user_count := len(new_users):
        message = f"Excluded {format_count(user_count, 'test user')} missing from the training data."
        notices.append(Notice("unknown_test_users", message, user_count=user_count))
    if is_earlier is not None and (item_count := int(is_earlier.sum())):
        message = f"Excluded {format_count(item_count, 'held-out item')} that the user had before the date range."
        notices.append(Notice("earlier_test_items", message, item_count=item_count))
    if not relevance.repeats:
        is_repeat = mask_stored_pairs(train.matrix, sparse.expand_row_indices(matrix), matrix.indices)
        matrix = sparse.filter_values(matrix, ~is_repeat)
        if item_count := int(is_repeat.sum()):
            message = f"Excluded {format_count(item_count, 'held-out item')} that the user already had."
            notices.append(Notice("repeated_test_items", message, item_count=item_count))

    has_ratings = train.traits.has_ratings and test.traits.has_ratings
    threshold = relevance.min_rating
    if threshold is None and has_ratings and not relevance.any_rating:
        threshold = float(np.mean(train.matrix.data, dtype=np.float64))
    return Holdout(
        split,
        description,
        train,
        matrix,
        _mask_relevant_values(matrix, threshold),
        has_ratings,
        threshold,
        notices,
        new_users=test.users.take(new_users),
        new_items=test.items.take(new_items),
        new_user_matrix=all_rows[len(train.users) :],
        relevance=relevance,
        test_rows=test.interactions,
    )


def _concat_ids(first: IdIndex, second: IdIndex) -> IdIndex:
    """Return the ids and labels of two disjoint indexes, without their attributes."""
    if len(second) == 0:
        return first
    ids = first.ids.concat(second.ids)
    labels = [index.labels or StringArray.from_empty_strings(len(index)) for index in (first, second)]
    # Two sorted runs, which the stable sort merges. Code points are in the same order as UTF-8 bytes.
    order = np.concatenate([first.byte_order, second.byte_order + len(first)]).tolist()
    return IdIndex(ids, np.array(sorted(order, key=list(ids).__getitem__), np.int32), labels[0].concat(labels[1]))


def _mask_relevant_values(matrix: sparse.CsrMatrix, threshold: float | None) -> Array:
    return np.ones(matrix.nnz, bool) if threshold is None else matrix.data >= np.float64(threshold - 1e-9)
