"""Finds crossovers and closest pairs in the neighbour graph, streaming it in batches with bounded memory."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ..data.dataset import Dataset, PostDataset
from ..linalg.arrays import Array
from ..similarity.pairs import Pairs
from .partition import NO_CATEGORY, Partition

_MIN_ITEM_COUNT = 5  # users with fewer items, or fewer shared items, can be alike by chance
_MIN_POST_COUNT = 3  # the words of one post are not independent observations
_PRIOR_COUNT = 2  # a result from n observations is shrunk by the factor n / (n + _PRIOR_COUNT)


@dataclass(frozen=True, eq=False)
class UserEvidence:
    """How much is known about each user, as arrays of shape (users,)."""

    activity: Array  # the number of posts, or else of items
    is_sparse: Array  # whether the user has too few posts or items to rank before any other user
    uses_texts: bool = False  # whether the metric compares whole posts, so that words are not the evidence

    @classmethod
    def from_dataset(cls, dataset: Dataset, uses_texts: bool = False) -> UserEvidence:
        has_few_items = dataset.activity < _MIN_ITEM_COUNT
        if not isinstance(dataset, PostDataset):
            return cls(dataset.activity, has_few_items)
        post_counts = np.bincount(dataset.posts.author, minlength=len(dataset.users))
        has_few_posts = post_counts < _MIN_POST_COUNT
        return cls(post_counts, has_few_posts if uses_texts else has_few_posts | has_few_items, uses_texts)

    def count_observations(self, pairs: Pairs) -> Array:
        """Return each pair's shared items, or if `uses_texts`, the posts of its less active user."""
        if self.uses_texts:
            return np.minimum(self.activity[pairs.query], self.activity[pairs.user])
        return pairs.shared


@dataclass(frozen=True, eq=False)
class Crossovers:
    """Parallel arrays for the users whose labelled neighbours have a majority label other than their own."""

    user: Array
    other_label: Array
    votes: Array  # neighbours with that label
    labelled_neighbours: Array


def find_crossovers(graph: Iterable[Pairs], labels: Partition, evidence: UserEvidence) -> Crossovers:
    """Return the crossovers by descending evidence: the margin of their majority, shrunk for a low activity."""
    table = np.hstack([_find_batch_crossovers(pairs, labels) for pairs in graph])
    users, _, votes, labelled_neighbours = table
    margins = (2 * votes / labelled_neighbours - 1) * _compute_shrinkage(labelled_neighbours)
    scores = margins * _compute_shrinkage(evidence.activity[users])
    return Crossovers(*table[:, np.lexsort((users, -scores, evidence.is_sparse[users]))])


def _find_batch_crossovers(pairs: Pairs, labels: Partition) -> Array:
    """Return the fields of `Crossovers` as a (4, crossovers) array."""
    is_labelled = (labels.category[pairs.query] != NO_CATEGORY) & (labels.category[pairs.user] != NO_CATEGORY)
    queries = pairs.query[is_labelled].astype(np.int64)
    neighbour_labels = labels.category[pairs.user[is_labelled]]
    keys, votes = np.unique(queries * len(labels.names) + neighbour_labels, return_counts=True)
    users, voted_labels = np.divmod(keys, len(labels.names))
    labelled_neighbours = np.searchsorted(queries, users, "right") - np.searchsorted(queries, users, "left")
    is_crossover = (voted_labels != labels.category[users]) & (2 * votes > labelled_neighbours)
    return np.stack([users, voted_labels, votes, labelled_neighbours])[:, is_crossover]


def find_closest_pairs(graph: Iterable[Pairs], higher_is_closer: bool, count: int, evidence: UserEvidence) -> Pairs:
    """Return the `count` unordered pairs that are closest after shrinking for a small overlap.

    Pairs with a sparse user follow all others. Pairs with little overlap are marked as thin, and rank last,
    unless the metric compares whole posts.
    """
    closest: list[Pairs] = []
    for pairs in graph:
        lower = np.minimum(pairs.query, pairs.user)
        higher = np.maximum(pairs.query, pairs.user)
        is_thin = pairs.thin if evidence.uses_texts else pairs.thin | (pairs.shared < _MIN_ITEM_COUNT)
        candidates = Pairs.concatenate([*closest, replace(pairs, query=lower, user=higher, thin=is_thin)])
        closest = [_select_closest(candidates, higher_is_closer, count, evidence)]
    return closest[0]


def _select_closest(pairs: Pairs, higher_is_closer: bool, count: int, evidence: UserEvidence) -> Pairs:
    shrinkage = _compute_shrinkage(np.maximum(evidence.count_observations(pairs), 1))
    distances = -pairs.value * shrinkage if higher_is_closer else pairs.value / shrinkage
    is_sparse = evidence.is_sparse[pairs.query] | evidence.is_sparse[pairs.user]
    pairs = pairs.take(np.lexsort((pairs.user, pairs.query, -pairs.shared, distances, is_sparse, pairs.thin)))
    _, first_occurrences = np.unique(np.column_stack([pairs.query, pairs.user]), axis=0, return_index=True)
    return pairs.take(np.sort(first_occurrences)[:count])


def _compute_shrinkage(observation_counts: Array) -> Array:
    shrinkage: Array = observation_counts / (observation_counts + _PRIOR_COUNT)
    return shrinkage
