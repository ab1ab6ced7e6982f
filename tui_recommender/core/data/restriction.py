"""Restricts a dataset to a date range: the result is that of a source with only those rows, plus earlier exclusions."""

from dataclasses import replace

import numpy as np

from .. import progress
from ..errors import InputError
from ..linalg.arrays import Array, compute_offsets, take_optional
from ..linalg.sparse import CsrMatrix, binarise, expand_row_indices, filter_values, make_csr_view, sum_by_column
from .dataset import Dataset, PostDataset, Posts, sum_by_author
from .date_range import DateRange
from .exclusions import Exclusion
from .id_index import MISSING_INDEX, IdIndex
from .interactions import Interactions, format_time_span
from .merging import classify_pairs, merge_subset, transpose_dataset


def restrict_dataset(dataset: Dataset, date_range: DateRange, vocabulary_size: int) -> Dataset:
    """Return the dataset of the rows in `date_range`. Raise `InputError` without dates, or if it has no value.

    A row without a time is in no range. Like a row before the range, it still excludes its item for its user.
    """
    times = dataset.require_dates()
    progress.report("Selecting the dates")
    in_range = (times >= np.float64(date_range.start)) & (times < np.float64(date_range.stop))
    if not in_range.any():
        span = format_time_span(np.fmin.reduce(times), np.fmax.reduce(times))
        raise InputError(f"No row is in the date range ({date_range}). The data runs from {span}.")
    if in_range.all():
        return dataset
    in_history = ~(times >= np.float64(date_range.stop))
    has_earlier_rows = np.count_nonzero(in_history) > np.count_nonzero(in_range)

    subset: Dataset
    rows = dataset.get_labelled_rows()
    if (posts := dataset.post_source) is None:
        subset = merge_subset(rows.select(in_range), dataset)
    else:
        subset = _select_posts(posts, in_range)
        if posts is not dataset:
            subset = transpose_dataset(subset, vocabulary_size)
    if subset.matrix.nnz == 0:
        cause = "returns or dislikes cancel all its rows" if posts is None else "its posts have no word that counts"
        raise InputError(f"The date range ({date_range}) has no values: {cause}.")
    if not has_earlier_rows:
        return subset

    if posts is None:
        return _exclude_history(subset, rows if in_history.all() else rows.select(in_history))
    is_active = np.zeros(len(posts.users), bool)
    is_active[posts.posts.author[in_range]] = True
    history = _sum_posts(posts, in_history & is_active[posts.posts.author])
    return _exclude_history(subset, history if posts is dataset else history.transpose())


def select_earlier_rows(source: Dataset, date_range: DateRange) -> Interactions | None:
    """Return the rows of `source` that are before `date_range` or have no time, or None if there are none."""
    is_earlier = ~(source.require_dates() >= np.float64(date_range.start))
    if not is_earlier.any():
        return None
    if (posts := source.post_source) is None:
        return source.interactions.select(is_earlier)
    rows = _sum_posts(posts, is_earlier)
    return rows if posts is source else rows.transpose()


def exclude_earlier_rows(train: Dataset, earlier_rows: Interactions, source: Dataset) -> Dataset:
    """Return `train` with the exclusions of `earlier_rows`. Both are subsets of the rows of `source`."""
    if source.post_source is not None:  # a word cannot be returned, so the order of the rows does not matter
        return _exclude_history(train, earlier_rows)
    rows = source.interactions
    parts = earlier_rows, train.interactions
    user = np.concatenate([rows.users.locate(part.users)[part.expand_user_indices()] for part in parts])
    item = np.concatenate([rows.items.locate(part.items)[part.item] for part in parts])
    columns = [
        None if getattr(rows, name) is None else np.concatenate([getattr(part, name) for part in parts])
        for name in ("value", "time", "action", "quantity")
    ]
    return _exclude_history(train, Interactions.from_rows(rows.users, rows.items, user, item, *columns))


def mask_shared_pairs(dataset: Dataset, rows: Interactions) -> Array:
    """Return a mask of the stored values of `dataset` whose user and item also have a row in `rows`."""
    pairs = _reindex(binarise(rows.to_matrix(), bool), rows, dataset.users, dataset.items)
    pairs.sum_duplicates()
    return np.asarray(pairs[expand_row_indices(dataset.matrix), dataset.matrix.indices])


def _exclude_history(subset: Dataset, history: Interactions) -> Dataset:
    """Return `subset` with the exclusions of `history`: its own rows and the earlier ones."""
    extended = subset.with_catalogue_items()  # an item with only earlier rows is catalogue-only in the range
    exclusions = _reindex(classify_pairs(history, subset.kind), history, subset.users, extended.items)
    if extended.excluded is not None and subset.is_network:
        exclusions = exclusions.maximum(filter_values(extended.excluded, extended.excluded.data == Exclusion.SELF))
    if extended is subset:
        return replace(subset, history_exclusions=exclusions)
    own_exclusions = exclusions[:, : len(subset.items)]
    return replace(subset, history_exclusions=own_exclusions, catalogue_history_exclusions=exclusions)


def _reindex(matrix: CsrMatrix, rows: Interactions, users: IdIndex, items: IdIndex) -> CsrMatrix:
    """Return `matrix`, which has the ids of `rows`, for `users` and `items`. An id that `rows` lacks has no entry."""
    source_users = rows.users.locate(users)
    is_known = source_users != MISSING_INDEX
    selected = matrix[source_users[is_known]]
    sizes = np.zeros(len(users), np.int64)
    sizes[is_known] = np.diff(selected.indptr)
    columns = items.locate(rows.items)[selected.indices]
    reindexed = make_csr_view(selected.data, columns, compute_offsets(sizes), len(items))
    return filter_values(reindexed, columns != MISSING_INDEX)


def _select_posts(dataset: PostDataset, keep_mask: Array) -> PostDataset:
    """Return the dataset of the posts in `keep_mask`, with only their authors and their words."""
    posts = dataset.posts
    indices = np.flatnonzero(keep_mask)
    users, author = np.unique(posts.author[indices], return_inverse=True)
    author = author.astype(posts.author.dtype)
    post_words = posts.words[indices]
    words = np.flatnonzero(sum_by_column(post_words))
    post_words = post_words[:, words]
    vocabulary = dataset.items.take(words)
    subset = Posts(posts.texts.take(indices), author, post_words, vocabulary, take_optional(posts.time, indices))
    word_counts = sum_by_author(post_words, author, len(users))
    return PostDataset.from_posts(word_counts, dataset.users.take(users), vocabulary, subset)


def _sum_posts(dataset: PostDataset, keep_mask: Array) -> Interactions:
    """Return each author's word counts over the posts in `keep_mask`."""
    posts = dataset.posts
    indices = np.flatnonzero(keep_mask)
    counts = sum_by_author(posts.words[indices], posts.author[indices], len(dataset.users))
    return Interactions(dataset.users, dataset.items, counts.indptr, counts.indices, counts.data)
