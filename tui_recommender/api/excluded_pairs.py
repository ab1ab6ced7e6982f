"""Turns the option `exclude_pairs` into a matrix of the items that each user must not be offered."""

import weakref
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any

from ..core.data.dataset import Dataset
from ..core.data.id_index import IdIndex
from ..core.data.id_matcher import IdMatcher
from ..core.linalg.sparse import CsrMatrix
from ..core.messages import Notice
from .list_cache import memoize_list
lazy from ..sources.id_list_reader import IdListReader
lazy from ..sources.pair_list_reader import PairListReader

# A file, a frame, (user, item) pairs, or {user: items}
type PairList = str | PathLike[str] | Iterable[Any]


def build_excluded_pairs(
    source: PairList, dataset: Dataset, columns: Mapping[str, str], user_index: IdIndex | None = None
) -> tuple[CsrMatrix, list[Notice]]:
    """Return the int8 users × items matrix with 1 for each pair in `source`, and notices that quote no id.

    `columns` has the name of the data's column for each role. Raise `InputError` if `source` cannot be read, if its
    columns are ambiguous, or if it has rows but matches no user. `user_index` replaces `dataset.users`.
    """
    row_index = dataset.users if user_index is None else user_index
    user_column, item_column = columns.get("user", ""), columns.get("item", "")

    def match_pairs() -> tuple[CsrMatrix, list[Notice]]:
        users = IdListReader(IdMatcher(row_index, prefers_exact=False), "user", user_column)
        items = IdListReader(IdMatcher(dataset.items, prefers_exact=False), "item", item_column)
        return PairListReader(users, items).match_pairs(source)

    parameters = (weakref.ref(row_index), user_column, item_column)
    matrix, notices = memoize_list(dataset.items, source, parameters, match_pairs)
    return matrix, list(notices)
