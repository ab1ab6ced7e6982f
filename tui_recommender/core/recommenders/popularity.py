"""Non-personalised baselines: items ranked by their user count, overall (`Popular`) or recently (`Trending`)."""

from dataclasses import dataclass

import numpy as np

from ..data.dataset import Dataset
from ..data.histories import Histories
from ..data.id_index import IdIndex
from ..data.store import Arrays
from ..fit_context import FitContext
from ..linalg.arrays import Array, rank_in_group, split_range
from ..linalg.sparse import CHUNK_SIZE, CsrMatrix, count_per_row, expand_row_indices
from ..memoization import locked_cached_property
from .base import Algorithm, Contribution, Explanation, Model
from .contributions import ContributionTable
from .top_n import Candidates, ItemScores, ScoredItems, select_top_n

_TIME_SAMPLE_SIZE = 100_000
_OUTLIER_FRACTION = 0.001  # of the times at each end, which may be errors such as 1970 or 2099


@dataclass(frozen=True)
class Popular(Algorithm):
    def fit(self, context: FitContext) -> Model:
        counts = context.dataset.popularity.astype(np.float64)
        return NonPersonalisedModel(context.dataset.items, counts, "popular", "how many users have it")


@dataclass(frozen=True)
class Trending(Algorithm):
    decay_fraction: float = 0.03  # fraction of the time range over which a user's count decays to 1 / e

    def fit(self, context: FitContext) -> Model:
        counts = context.load_or_compute(repr(self), lambda: self._count_users(context.dataset))["counts"]
        description = "how many users have it, with older ones fading"
        return NonPersonalisedModel(context.dataset.items, counts, "trending", description)

    def _count_users(self, dataset: Dataset) -> Arrays:
        """Count each item's users with weights that decay exponentially with age. An unknown time has weight 0."""
        assert dataset.times is not None
        counts = np.zeros(len(dataset.items))
        start_time, end_time = estimate_time_range(dataset.times)
        time_constant = self.decay_fraction * (end_time - start_time) or 1.0
        for chunk in split_range(len(dataset.times), CHUNK_SIZE):
            ages = np.maximum(end_time - dataset.times[chunk].astype(np.float64), 0)
            weights = np.nan_to_num(np.exp(-ages / time_constant))
            counts += np.bincount(dataset.matrix.indices[chunk], weights, len(counts))
        return {"counts": counts}


@dataclass(frozen=True, eq=False)
class NonPersonalisedModel(Model):
    items: IdIndex
    scores: Array  # (items,)
    reason: str
    description: str

    min_batch_size = 1024

    def score(self, histories: Histories) -> ItemScores:
        return ItemScores(np.broadcast_to(self.scores, (len(histories), len(self.items))))

    def explain(self, history: Histories, items: Array) -> list[Explanation]:
        return [Explanation([Contribution(self.reason, float(self.scores[item]))]) for item in items]

    def describe(self) -> str:
        return self.description

    def shortlist_items(self, histories: Histories, candidates: Candidates, n: int) -> ScoredItems:
        """Take the first `n` items of the global ranking for each user, plus one per item excluded for that user."""
        ranking = self._ranking
        if candidates.allowed is not None and candidates.allowed.ndim == 2:
            return self._shortlist_by_mask(candidates.allowed, candidates.get_exclusions(histories), n)
        if candidates.allowed is not None:
            ranking = ranking[candidates.allowed[ranking]]
        exclusions = candidates.get_exclusions(histories)
        excluded_counts = sum(map(count_per_row, exclusions))
        depths = np.full(len(histories), min(n, len(ranking))) + excluded_counts
        query = np.repeat(np.arange(len(histories)), np.minimum(depths, len(ranking)))
        item = ranking[rank_in_group(query)]

        width = np.int64(len(self.items))
        keep_mask = np.ones(len(item), bool)
        for excluded in exclusions:
            keep_mask &= ~np.isin(query * width + item, expand_row_indices(excluded) * width + excluded.indices)
        item = item[keep_mask]
        return ScoredItems(query[keep_mask], item, self.scores[item], np.zeros(len(item), bool))

    def tabulate_contributions(self, histories: Histories, top: ScoredItems) -> ContributionTable:
        return ContributionTable.from_scores(self.reason, top.score)

    def _shortlist_by_mask(self, allowed: Array, exclusions: list[CsrMatrix], n: int) -> ScoredItems:
        """Return each user's first `n` items of the global ranking under the (batch, items) mask `allowed`."""
        is_candidate = allowed.copy()
        for excluded in exclusions:
            is_candidate[expand_row_indices(excluded), excluded.indices] = False
        is_candidate = is_candidate.take(self._ranking, axis=1)
        query, rank = np.nonzero(is_candidate & (is_candidate.cumsum(axis=1, dtype=np.int32) <= n))
        item = self._ranking[rank]
        return ScoredItems(query, item, self.scores[item], np.zeros(len(item), bool))

    @locked_cached_property
    def _ranking(self) -> Array:
        items = np.arange(len(self.items))
        all_items = ScoredItems(np.zeros_like(items), items, self.scores, np.zeros(len(items), bool))
        return select_top_n(all_items, len(items)).item


def estimate_time_range(times: Array) -> tuple[float, float]:
    """Return the first and the last time, ignoring outliers, or (0, 0) if all times are NaN."""
    sample = times[:: len(times) // _TIME_SAMPLE_SIZE + 1]
    if np.isnan(sample).all():
        return 0.0, 0.0
    first, last = np.nanquantile(sample, [_OUTLIER_FRACTION, 1 - _OUTLIER_FRACTION], method="nearest")
    return float(first), float(last)
