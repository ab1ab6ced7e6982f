"""The recommender interface: an `Algorithm` fits a `Model`, which scores a batch of users and explains scores."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..data.histories import Histories
from ..fit_context import FitContext
from ..linalg.arrays import Array
from .contributions import ContributionTable
from .pair_support import CitablePairs
from .top_n import Candidates, ItemScores, ScoredItems, build_lists, shortlist_scores


@dataclass(frozen=True, slots=True)
class Contribution:
    """An additive part of a score."""

    reason: str  # such as "taste" or "popular"; `output.reasons` renders it as text
    part: float
    item: int | None = None  # the history item that it comes from, if any


@dataclass(frozen=True, eq=False)
class Votes:
    """Parallel arrays with one entry per neighbour who voted for an item, by descending absolute part."""

    user: Array
    value: Array  # the neighbour's rating or count of the item
    weight: Array
    part: Array


@dataclass(frozen=True, eq=False)
class Explanation:
    """The contributions sum to the score. A model may list only the largest; the caller derives the remainder."""

    contributions: list[Contribution]
    votes: Votes | None = None
    totals: dict[str, float] | None = None  # by reason; required if `contributions` lists only the largest

    def sum_by_reason(self) -> dict[str, float]:
        """Return the sum of all contributions of each reason, including those that are not listed."""
        if self.totals is not None:
            return dict(self.totals)
        totals: dict[str, float] = {}
        for contribution in self.contributions:
            totals[contribution.reason] = totals.get(contribution.reason, 0.0) + contribution.part
        return totals


@dataclass(frozen=True, eq=False)
class EvaluationBatch:
    """The top-n lists and predicted ratings of a batch of test users, for one value of `k`."""

    k: int | None
    top: ScoredItems
    predicted: Array | None


@dataclass(frozen=True)
class Algorithm(ABC):
    """A frozen configuration. Fields named `k`, `split` (a `Split`) or `repeats` receive the option of that name."""

    @abstractmethod
    def fit(self, context: FitContext) -> Model:
        """Return the fitted model. Compute expensive arrays in `context.load_or_compute`, which caches them on disk."""

    def fit_rating_predictor(self, context: FitContext) -> RatingPredictor | None:
        """Return the predictor of the ratings shown beside this recommender's scores, or None if it has none."""
        return None

    def estimate_work_per_user(self, context: FitContext) -> float:
        """Return the approximate number of element operations to score a user. It sizes an evaluation's sample."""
        return float(len(context.dataset.items))


class RatingPredictor(ABC):
    """Separate from `Model`, because predicting ratings may need the whole dataset where scoring does not."""

    @abstractmethod
    def predict(self, histories: Histories, query: Array, item: Array) -> Array:
        """Return the rating by row `query[i]` of `histories` of `item[i]`, which may be MISSING_INDEX."""


class Model(ABC):
    """A fitted recommender. It is immutable, so threads can share it."""

    @abstractmethod
    def score(self, histories: Histories) -> ItemScores:
        """Return the (batch, items) scores, including those of the users' own items."""

    @abstractmethod
    def explain(self, history: Histories, items: Array) -> list[Explanation]:
        """Return the decomposition of one user's score for each of `items`."""

    def recommend_top_n(self, histories: Histories, candidates: Candidates, n: int) -> ScoredItems:
        """Return each user's list of `n`, re-ranked by `candidates.rules`. Requests, jobs and evaluations call this."""

        def shortlist(rows: Array, row_candidates: Candidates, count: int) -> ScoredItems:
            return self.shortlist_items(histories.take_rows(rows), row_candidates, count)

        return build_lists(shortlist, len(histories), candidates, n)

    def describe(self) -> str:
        """Return a short caption on how the model scores."""
        return ""

    @property
    def has_k(self) -> bool:
        """Whether the scores depend on a neighbour count."""
        return False

    def get_learned_weights(self) -> dict[str, float]:
        """Return the fitted weights to show to users, by name."""
        return {}

    def explain_empty_result(self, history: Histories) -> str:
        """Return a clause on why a user who has candidates gets no score for any of them."""
        return "no item has a score"

    def preselect_audience(self, item: int, n: int, repeats: bool, allowed: Array) -> Array | None:
        """Return the subset of the `allowed` user indices to search for `item`'s top `n`, or None to score all."""
        return None

    def get_citable_pairs(self) -> CitablePairs | None:
        """Return the pairs of items whose supports are worth counting in advance, or None to count on demand."""
        return None

    # A subclass may override the remaining methods for speed, but must return the same results.

    @property
    def min_batch_size(self) -> int:
        """The number of users that is efficient to score together, regardless of the dataset's size."""
        return 1

    def shortlist_items(self, histories: Histories, candidates: Candidates, n: int) -> ScoredItems:
        """Return a superset of each user's `n` best candidates and their ties."""
        return shortlist_scores(self.score(histories), histories, candidates, n)

    def tabulate_contributions(self, histories: Histories, top: ScoredItems) -> ContributionTable:
        """Return what `explain` gives for all entries of `top`, which is sorted by query."""
        explanations = []
        for query, (start, stop) in enumerate(pairwise(np.searchsorted(top.query, np.arange(len(histories) + 1)))):
            if start < stop:
                explanations += self.explain(histories.get_row(query), top.item[start:stop])
        return tabulate_explanations(explanations)

    def score_item(self, histories: Histories, item: int) -> Array:
        """Return column `item` of the scores, with shape (batch,)."""
        return self.score(histories).values[:, item]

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
        """Return the top-n lists and the predictions for (`query`, `item`): once, or per k if the model `has_k`."""
        top = self.recommend_top_n(histories, candidates, n)
        predicted = None if predictor is None else predictor.predict(histories, query, item)
        return [EvaluationBatch(None, top, predicted)]


def tabulate_explanations(explanations: Sequence[Explanation]) -> ContributionTable:
    parts = [[(term.reason, term.part, term.item) for term in entry.contributions] for entry in explanations]
    return ContributionTable.from_parts([entry.sum_by_reason() for entry in explanations], parts)


def get_fitted_model(algorithm: Algorithm, context: FitContext) -> Model:
    """Return the model, which is fitted once per configuration and context."""
    return context.memoize(algorithm, lambda: algorithm.fit(context))
