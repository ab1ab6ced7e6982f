"""Computes all lists under a cap on exposure: workers rank the candidates, and this process allocates them."""

from dataclasses import dataclass, replace

import numpy as np

from ..fit_context import FitContext
from ..linalg.arrays import Array, take_optional
from ..messages import Notice
from ..recommenders.base import Model
from ..recommenders.exposure import cap_exposure
from ..recommenders.reranking import Ranking, concatenate_rankings, offset_queries
from ..recommenders.top_n import Candidates, ScoredItems
from .runner import RowRange, run_job
from .scoring import ScoringJob


def recommend_with_cap(
    context: FitContext, model: Model, candidates: Candidates, users: Array, n: int, scheduler: str | None = None
) -> tuple[ScoredItems, list[Notice]]:
    """Return the lists of `users` under `candidates.rules`, which has a cap. `query` is a position in `users`."""
    rules = candidates.rules
    assert rules is not None
    job = _PoolJob(context, model, replace(candidates, rules=None), users, rules.get_pool_size(n))
    lists, notices = cap_exposure(job.rank_rows, run_job(job, scheduler), len(users), rules, n)
    return ScoredItems(**lists), notices


@dataclass(frozen=True, eq=False)
class _PoolJob(ScoringJob):
    users: Array
    pool_size: int

    label = "Ranking everybody's candidates"

    def plan_batches(self) -> list[RowRange]:
        return self._split_users(len(self.users), self.pool_size)

    def run(self, row_range: RowRange) -> Ranking:
        return offset_queries(self.rank_rows(np.arange(*row_range), None, self.pool_size), row_range[0])

    def rank_rows(self, rows: Array, mask: Array | None, count: int) -> Ranking:
        """A `Ranker` whose rows are positions in `users`."""
        rankings = []
        for batch in self.context.split_into_batches(len(rows), self.model.min_batch_size):
            histories = self.context.dataset.get_histories(self.users[rows[batch]])
            top = self.model.recommend_top_n(histories, self.candidates.restrict(take_optional(mask, batch)), count)
            rankings.append(offset_queries(vars(top), batch.start))
        return concatenate_rankings(rankings)
