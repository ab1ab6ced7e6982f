"""The neighbour vote as a recommender and as a rating predictor."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...data.histories import Histories
from ...fit_context import FitContext
from ...linalg.arrays import Array
from ...linalg.sparse import make_transposed_view, normalise_rows
from ...linalg.top_k import argsort_descending
from ...settings import DEFAULT_VOTER_COUNT
from ...similarity.base import Similarity
from ...similarity.factory import get_similarity
from ...similarity.search import NeighbourSearch
from ..base import Algorithm, Contribution, EvaluationBatch, Explanation, Model, RatingPredictor
from ..contributions import ContributionTable
from ..top_n import Candidates, ItemScores, ScoredItems, select_lists
from .prediction import predict_ratings
from .rules import VoteRule, get_default_rule
from .voting import Voters, collect_votes, select_voters, sum_votes

_REASON = "neighbours"
_FIXED_WORK_PER_USER = 80_000  # sorting a user's voters and summing their rows, independent of the dataset's size


@dataclass(frozen=True)
class NeighbourVote(Algorithm):
    metric: str
    k: int = DEFAULT_VOTER_COUNT
    rule: VoteRule | None = None  # None selects the metric's default
    metric_constants: tuple[tuple[str, float], ...] = ()  # overrides of the similarity's fields

    def fit(self, context: FitContext) -> VoteModel:
        similarity = self._get_similarity(context)
        similarity.prepare()
        return VoteModel(similarity, self.rule or get_default_rule(similarity), self.k)

    def fit_rating_predictor(self, context: FitContext) -> RatingPredictor | None:
        return self.fit(context) if context.dataset.traits.has_ratings else None

    def estimate_work_per_user(self, context: FitContext) -> float:
        dense_work = len(context.dataset.users) + 2 * len(context.dataset.items)
        return self._get_similarity(context).estimate_work_per_query() + dense_work + _FIXED_WORK_PER_USER

    def _get_similarity(self, context: FitContext) -> Similarity:
        return get_similarity(context, self.metric, **dict(self.metric_constants))


@dataclass(frozen=True, eq=False)
class VoteModel(Model, RatingPredictor):
    similarity: Similarity
    rule: VoteRule
    k: int
    max_audience_work: float = 1e8  # values that an audience's neighbour searches may read; about one second
    min_users_per_audience_row: int = 20  # scored per requested row, even if that exceeds `max_audience_work`

    @property
    def has_k(self) -> bool:
        return not self.rule.uses_all_users

    @property
    def min_batch_size(self) -> int:
        return self.similarity.min_batch_size

    def find_voters(self, histories: Histories) -> Voters:
        """Return each user's voters, nearest first unless the rule uses all users."""
        return histories.memoize(self, lambda: select_voters(self._get_search(histories), self.rule, self.k))

    def score(self, histories: Histories) -> ItemScores:
        return sum_votes(self.similarity.context, self.rule, self.find_voters(histories))

    def explain(self, history: Histories, items: Array) -> list[Explanation]:
        votes_by_item = collect_votes(self.similarity.context, self.rule, self.find_voters(history), items)
        return [Explanation([Contribution(_REASON, float(votes.part.sum()))], votes) for votes in votes_by_item]

    def predict(self, histories: Histories, query: Array, item: Array) -> Array:
        # A search holds (batch, users) arrays, so a batch that was sized for another model is split.
        predicted = np.empty(len(item))
        batches = self.similarity.context.split_into_batches(len(histories), self.min_batch_size)
        for rows in batches:
            start, stop = rows.start, rows.stop
            batch = histories if len(batches) == 1 else histories.slice_rows(start, stop)
            mask = (start <= query) & (query < stop)
            search = self._get_search(batch)
            by_k = predict_ratings(search, self.rule, query[mask] - start, item[mask], [self.k])
            predicted[mask] = by_k[0]
        return predicted

    def describe(self) -> str:
        return self.similarity.get_labels().method

    def explain_empty_result(self, history: Histories) -> str:
        search = self._get_search(history)
        if np.isnan(search.distances.values).all():
            return search.explain_no_neighbours()
        return f"no neighbour with a positive weight has any other {self.similarity.dataset.traits.item_noun}"

    def preselect_audience(self, item: int, n: int, repeats: bool, allowed: Array) -> Array | None:
        """Keep the users most aligned with the centred centroid of `item`'s users, as scoring all is quadratic."""
        context, dataset = self.similarity.context, self.similarity.dataset
        max_user_count = int(self.max_audience_work / self.similarity.estimate_work_per_query())
        user_count = max(max_user_count, self.min_users_per_audience_row * n)
        if user_count >= len(allowed):
            return None
        column = dataset.matrix[:, [item]].tocsc()
        votes = np.zeros(len(dataset.users))
        votes[column.indices] = self.rule.compute_votes(dataset, column.data)

        unit_rows = normalise_rows(context.get_weighted_index(context.get_weighting(2)).by_row, 2)
        centroid = make_transposed_view(unit_rows) @ (votes - votes.mean())
        alignment = unit_rows @ centroid
        if not repeats:
            alignment[column.indices] = -np.inf
        return np.sort(allowed[argsort_descending(alignment[allowed])[:user_count]])

    def tabulate_contributions(self, histories: Histories, top: ScoredItems) -> ContributionTable:
        return ContributionTable.from_scores(_REASON, top.score)

    def evaluate_batch(
        self,
        histories: Histories,
        candidates: Candidates,
        n: int,
        query: Array,
        item: Array,
        k_values: Sequence[int],
        predictor: RatingPredictor | None,
    ) -> list[EvaluationBatch]:
        """Search once for the largest k, since the voters for a smaller k are a prefix of those."""
        if not self.has_k:
            return super().evaluate_batch(histories, candidates, n, query, item, k_values, predictor)
        voters = replace(self, k=max(k_values)).find_voters(histories)
        predictions: Sequence[Array | None] = [None] * len(k_values)
        if predictor is not None:
            predictions = list(predict_ratings(self._get_search(histories), self.rule, query, item, k_values))
        results = []
        for k, predicted in zip(k_values, predictions, strict=True):
            scores = sum_votes(self.similarity.context, self.rule, voters.take_nearest(k))
            top = select_lists(scores, histories, candidates, n)
            results.append(EvaluationBatch(k, top, predicted))
        return results

    def _get_search(self, histories: Histories) -> NeighbourSearch:
        # The search gets a shallow copy of the batch, which avoids a reference cycle.
        return histories.memoize(self.similarity, lambda: NeighbourSearch(self.similarity, replace(histories)))
