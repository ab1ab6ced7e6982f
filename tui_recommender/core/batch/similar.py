"""Computes every item's list of similar items under `ListRules`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..messages import Notice
from ..recommenders.exposure import cap_exposure
from ..recommenders.reranking import ListBuilder, offset_queries
from ..recommenders.rules import ListRules
from ..similarity.pairs import Pairs
from ..similarity.reranking import SimilarItemRanker, to_pairs, to_ranking
from .graph import GraphJob
from .runner import RowRange, run_job


def run_similar_job(
    job: GraphJob, rules: ListRules | None, scheduler: str | None
) -> tuple[Iterator[Pairs], list[Notice]]:
    """Return the batches of `job` under `rules`, and the notices of a cap. Only a cap computes them at once."""
    if rules is None:
        return run_job(job, scheduler), []
    pool_job = replace(job, k=rules.get_pool_size(job.k))
    if rules.max_exposure is None:
        return run_job(_RerankJob(pool_job, rules, job.k), scheduler), []
    pools = (to_ranking(job.similarity, pairs) for pairs in run_job(pool_job, scheduler))
    ranker = SimilarItemRanker(job.similarity, np.arange(rules.item_count), job.allowed)
    lists, notices = cap_exposure(ranker, pools, rules.item_count, rules, job.k)
    return iter([to_pairs(lists)]), notices


@dataclass(frozen=True, eq=False)
class _RerankJob:
    pool_job: GraphJob
    rules: ListRules
    k: int

    uses_times = False

    @property
    def label(self) -> str:
        return self.pool_job.label

    def plan_batches(self) -> list[RowRange]:
        return self.pool_job.plan_batches()

    def run(self, row_range: RowRange) -> Pairs:
        start, stop = row_range
        similarity = self.pool_job.similarity
        pools = offset_queries(to_ranking(similarity, self.pool_job.run(row_range)), -start)
        ranker = SimilarItemRanker(similarity, np.arange(start, stop), self.pool_job.allowed)
        lists = ListBuilder(ranker, [pools], stop - start, self.rules, self.k).build_lists()
        return to_pairs(offset_queries(lists, start))
