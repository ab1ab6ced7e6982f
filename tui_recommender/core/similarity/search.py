"""Nearest-neighbour search, with the same ranking of thin neighbours and ties under every metric."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ..data.dataset import PostDataset
from ..data.histories import AD_HOC_USER, Histories
from ..linalg.arrays import Array
from ..linalg.sparse import binarise, expand_row_indices
from ..linalg.top_k import order_with_ties, select_smallest_per_row
from ..messages import quote_name
from .base import TIE_TOLERANCE, Distances, Similarity
from .pairs import Pairs


class NeighbourSearch:
    """The search for one batch of queries. It caches its (queries, users) arrays, and is not thread-safe."""

    def __init__(self, similarity: Similarity, queries: Histories) -> None:
        self.similarity = similarity
        self.queries = queries

    @cached_property
    def distances(self) -> Distances:
        """The metric's distances, with NaN for self-pairs, empty queries and pairs that lack a required overlap."""
        queries = self.queries
        with np.errstate(divide="ignore", invalid="ignore"):
            distances = self.similarity.compute_distances(queries)
        if self.similarity.requires_overlap:
            np.putmask(distances.values, distances.shared == 0, np.nan)
        if not self.similarity.uses_texts:
            distances.values[queries.item_counts == 0] = np.nan
        stored_rows = np.flatnonzero(queries.users != AD_HOC_USER)
        distances.values[stored_rows, queries.users[stored_rows]] = np.nan
        return distances

    @cached_property
    def shared_counts(self) -> Array:
        """The (queries, users) int32 counts of shared items."""
        if self.distances.shared is not None:
            return self.distances.shared
        return self.similarity.context.inverted_index.count_shared(self.queries.values)

    @cached_property
    def min_overlap(self) -> Array | None:
        """The (queries,) counts of shared items below which a neighbour is thin, or None if none is."""
        settings = self.similarity.context.settings
        default = self.similarity.get_min_overlap(self.queries)
        if self.similarity.uses_texts or (default is None and settings.min_overlap is None):
            return None
        configured = settings.get_effective("min_overlap")  # `classic` sets it too
        return default if configured is None else np.full(len(self.queries), configured)

    @property
    def _demotes_thin(self) -> bool:
        return should_rank_thin_last(self.similarity) and self.min_overlap is not None

    def find_nearest(self, k: int, allowed_mask: Array | None = None) -> Pairs:
        """Return each query's k nearest users in order, then a few more that include all ties with the k-th.

        `allowed_mask` broadcasts to (queries, users), and restricts the users that may be returned.
        """
        can_use_index = allowed_mask is None and not self._demotes_thin
        if can_use_index and (candidates := self.similarity.find_candidates(self.queries, k)) is not None:
            rows, users = candidates
            shared_counts = self._count_shared(rows, users)
            pairs, tolerance = self._refine(rows, users, np.zeros(len(users)), shared_counts)
            return sort_pairs(self.similarity, pairs, tolerance)

        distances = self.distances
        table = self.compute_sort_keys(allowed_mask)
        rows, users = select_smallest_per_row(table, k, distances.absolute_tolerance, distances.relative_tolerance)
        if allowed_mask is None and distances.shared is None:  # cheaper than counting for all users
            shared = self._count_shared(rows, users)
        else:
            shared = self.shared_counts[rows, users]
        pairs, tolerance = self._refine(rows, users, distances.values[rows, users], shared)
        return sort_pairs(self.similarity, pairs, tolerance)

    def score_pairs(self, query_rows: Array, users: Array) -> Pairs:
        """Return the given pairs, in the same order, with their exact values."""
        approximate = self.distances.values[query_rows, users]
        pairs, _ = self._refine(query_rows, users, approximate, self.shared_counts[query_rows, users])
        return pairs

    def sort_users(self, users: Array) -> Pairs:
        """Return the pairs of a single query and `users`, in the order of `find_nearest`."""
        rows = np.zeros(len(users), int)
        pairs, tolerance = self._refine(rows, users, self.distances.values[0, users], self.shared_counts[0, users])
        return sort_pairs(self.similarity, pairs, tolerance)

    def compute_sort_keys(self, allowed_mask: Array | None = None) -> Array:
        """Return (queries, users) keys in the neighbours' order, up to the tolerances of `distances`, or NaN."""
        table = self.distances.values
        if allowed_mask is not None:
            table = np.where(allowed_mask, table, np.nan)
        if self._demotes_thin:
            assert self.min_overlap is not None
            return self._add_overlap_penalty(table, self.min_overlap)
        return table

    def explain_no_neighbours(self) -> str:
        """Return a clause that states why a single query has no neighbours."""
        dataset, info = self.similarity.dataset, self.similarity.info
        user = self.queries.users[0]
        name = "the newcomer" if user == AD_HOC_USER else quote_name(dataset.users.ids[user])
        has_text = user != AD_HOC_USER or any(text.strip() for text in self.queries.texts or ())
        if self.queries.item_counts[0] > 0 or (self.similarity.uses_texts and has_text):
            reason = info.no_neighbours_reason.format(item=dataset.traits.item_noun)
            return f"{name} has no neighbours under {info.title}: {reason}"
        missing = "values"
        if self.similarity.uses_texts:
            missing = "text"
        elif isinstance(dataset, PostDataset):
            missing = f"words in the vocabulary of {len(dataset.items):,} (links, numbers and stop words do not count)"
        return f"{name} has no {missing}, and so no neighbours"

    def _add_overlap_penalty(self, table: Array, min_overlap: Array) -> Array:
        """Return `table` plus a penalty, larger than its range, for each shared item short of `min_overlap`."""
        max_magnitude = max(np.fmax.reduce(table, axis=None), -np.fmin.reduce(table, axis=None))
        penalty = 2 * np.fmax(max_magnitude, 1, dtype=np.float64) + 1
        shortfall = np.maximum(min_overlap.astype(np.int32)[:, None] - self.shared_counts, 0)
        penalised: Array = shortfall * penalty
        penalised += table
        return penalised

    def _refine(self, rows: Array, users: Array, approximate: Array, shared: Array) -> tuple[Pairs, Array | float]:
        """Return the pairs with the metric's exact values, and the tie tolerance of those values."""
        approximate = approximate.astype(np.float64)
        distances, tolerance = self.similarity.compute_exact_distances(self.queries, rows, users, approximate)
        distances = np.where(np.abs(distances) <= tolerance, 0.0, distances)
        values = -distances if self.similarity.higher_is_closer else distances
        return Pairs(rows, users, values, shared, self._is_thin(rows, shared)), tolerance

    def _is_thin(self, rows: Array, shared: Array) -> Array:
        if self.min_overlap is None:
            return np.zeros(len(rows), bool)
        return shared < self.min_overlap[rows]

    def _count_shared(self, rows: Array, users: Array) -> Array:
        query_has_item = binarise(self.queries.values, bool).toarray()
        user_rows = self.similarity.dataset.matrix[users]
        pair_indices = expand_row_indices(user_rows)
        is_shared = query_has_item[rows[pair_indices], user_rows.indices]
        return np.bincount(pair_indices[is_shared], minlength=len(users))


def should_rank_thin_last(similarity: Similarity) -> bool:
    """A metric that requires no overlap only flags thin neighbours, unless `min_overlap` is set explicitly."""
    return similarity.requires_overlap or similarity.context.settings.min_overlap is not None


def compute_tiers(similarity: Similarity, pairs: Pairs) -> Array:
    """Return the (pairs,) sort key that precedes the value: 0, or for a thin pair more, the fewer items it shares."""
    is_demoted = pairs.thin & should_rank_thin_last(similarity)
    max_shared = np.int64(pairs.shared.max(initial=0, where=is_demoted))
    return np.where(is_demoted, max_shared + 1 - pairs.shared, 0)


def sort_pairs(similarity: Similarity, pairs: Pairs, tolerance: Array | float = TIE_TOLERANCE) -> Pairs:
    """Sort by query, tier and distance. Break ties by shared items if the metric requires overlap, then by user."""
    sign = -1 if similarity.higher_is_closer else 1
    tie_breakers = pairs.user.astype(np.int64)
    if similarity.requires_overlap:
        tie_breakers -= pairs.shared.astype(np.int64) * len(similarity.dataset.users)
    tiers = compute_tiers(similarity, pairs)
    order, distances = order_with_ties(pairs.query, tiers, sign * pairs.value, tolerance, tie_breakers)
    return replace(pairs.take(order), value=sign * distances)
