"""Jobs that score many users: their base class, and the top-n list of every user."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..data.histories import Histories
from ..data.id_index import MISSING_INDEX
from ..fit_context import FitContext
from ..linalg.arrays import Array, round_significant
from ..linalg.sparse import get_values
from ..recommenders.base import Model
from ..recommenders.contributions import Citations
from ..recommenders.top_n import Candidates, ScoredItems
from .runner import RowRange, split_into_ranges

_MIN_USERS_PER_TASK = 128  # fewer do not repay the overhead of a task


@dataclass(frozen=True, eq=False)
class RecommendationBatch:
    """Parallel arrays with one entry per recommendation, sorted by user and then by rank, and their citations."""

    user: Array
    item: Array
    score: Array
    because: Array  # the history item with the largest contribution, or MISSING_INDEX
    reason: Array  # the index in `reasons` of the largest total, or MISSING_INDEX
    reasons: Sequence[str]
    citations: Citations
    source_value: Array  # per citation, the user's rating or count of its history item, or NaN

    @classmethod
    def concatenate(cls, batches: Sequence[RecommendationBatch]) -> RecommendationBatch:
        reasons = list(dict.fromkeys(reason for batch in batches for reason in batch.reasons))
        columns, citation_columns = [], []
        entry_count = 0
        for batch in batches:
            new_indices = np.array([*map(reasons.index, batch.reasons), MISSING_INDEX])
            columns.append((batch.user, batch.item, batch.score, batch.because, new_indices[batch.reason]))
            citations = batch.citations
            citations = replace(citations, entry=citations.entry + entry_count, reason=new_indices[citations.reason])
            citation_columns.append((*vars(citations).values(), batch.source_value))
            entry_count += len(batch.item)
        user, item, score, because, reason = map(np.concatenate, zip(*columns, strict=True))
        *citation_arrays, source_value = map(np.concatenate, zip(*citation_columns, strict=True))
        return cls(user, item, score, because, reason, reasons, Citations(*citation_arrays), source_value)


@dataclass(frozen=True, eq=False)
class ScoringJob:
    context: FitContext
    model: Model
    candidates: Candidates

    uses_times = True

    def _split_users(self, user_count: int, list_length: int = 1) -> list[RowRange]:
        batches = self.context.split_into_batches(user_count, max(self.model.min_batch_size, _MIN_USERS_PER_TASK))
        return split_into_ranges(user_count, batches[0].stop, list_length)

    def _iter_histories(self, users: Array) -> Iterator[Histories]:
        for batch in self.context.split_into_batches(len(users), self.model.min_batch_size):
            yield self.context.dataset.get_histories(users[batch])


@dataclass(frozen=True, eq=False)
class RecommendJob(ScoringJob):
    n: int
    lists: ScoredItems | None = None  # of all users, if they are already chosen; the job then only explains them

    label = "Recommending to everybody"

    def plan_batches(self) -> list[RowRange]:
        dataset = self.context.dataset
        return self._split_users(len(dataset.users), min(self.n, len(dataset.items)))

    def run(self, row_range: RowRange) -> RecommendationBatch:
        batches = self._iter_histories(np.arange(*row_range))
        return RecommendationBatch.concatenate(list(map(self._recommend_to_batch, batches)))

    def _get_lists(self, histories: Histories) -> ScoredItems:
        if self.lists is None:
            return self.model.recommend_top_n(histories, self.candidates, self.n)
        first_user = histories.users[0]
        return self.lists.slice_queries(first_user, first_user + len(histories))

    def _recommend_to_batch(self, histories: Histories) -> RecommendationBatch:
        top = self._get_lists(histories)
        scores = round_significant(top.score)
        table = self.model.tabulate_contributions(histories, top).match_scores(scores)
        citations = table.select_citations()
        return RecommendationBatch(
            histories.users[top.query],
            top.item,
            scores,
            table.find_main_sources(),
            table.find_main_reasons(),
            table.reasons,
            citations,
            get_values(histories.values, top.query[citations.entry], citations.source),
        )
