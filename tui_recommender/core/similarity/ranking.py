"""The rank of any user among one query's neighbours, found by counting the users that precede it."""

import numpy as np

from ..data.histories import Histories
from ..linalg.arrays import Array
from .base import Similarity
from .search import NeighbourSearch

_MAX_CACHED_RANKINGS = 4  # each holds up to 20 bytes per user
_TOLERANCE_FACTOR = 2  # both of two compared keys are approximate


class Ranking:
    """The order of `NeighbourSearch.find_nearest` over all users, for a single query."""

    def __init__(self, similarity: Similarity, query: Histories) -> None:
        self.similarity = similarity
        self.query = query
        self.search = NeighbourSearch(similarity, query)
        self.keys = self.search.compute_sort_keys()[0]
        self._ranks: dict[int, int] = {}

    def get_rank(self, user: int) -> int | None:
        """Return the 1-based rank of `user`, or None if the metric is undefined for the pair."""
        if np.isnan(self.keys[user]):
            return None
        if user not in self._ranks:
            self._ranks[user] = int(np.count_nonzero(self.find_preceding(user))) + 1
        return self._ranks[user]

    def find_preceding(self, user: int) -> Array:
        """Return the (users,) mask of those who rank before `user`. Only near ties are computed exactly and sorted."""
        distances, key = self.search.distances, self.keys[user]
        tolerance = np.max(distances.absolute_tolerance) + abs(key) * distances.relative_tolerance
        margin = self.keys.dtype.type(_TOLERANCE_FACTOR * tolerance)
        precedes: Array = self.keys < key - margin
        near_ties = np.flatnonzero((self.keys <= key + margin) & ~precedes)
        if len(near_ties) > 1:
            ordered = self.search.sort_users(near_ties).user
            precedes[ordered[: np.argmax(ordered == user)]] = True
        return precedes


def get_ranking(similarity: Similarity, query: Histories) -> Ranking:
    """Return the ranking for a single `query`, from a cache of the most recently used ones."""
    cache: dict[tuple[object, ...], Ranking] = similarity.context.memoize("rankings", dict)
    key = similarity, int(query.users[0]), query.values.indices.tobytes(), query.values.data.tobytes(), query.texts
    ranking = cache.pop(key, None) or Ranking(similarity, query)
    cache[key] = ranking
    for stale_key in list(cache)[:-_MAX_CACHED_RANKINGS]:
        cache.pop(stale_key, None)  # another thread may have evicted it
    return ranking
