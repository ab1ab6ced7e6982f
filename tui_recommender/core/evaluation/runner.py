"""Scores recommenders on a holdout, through the code that serves a single user, and limits the cost of doing so."""

import math
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast

import numpy as np

from .. import progress
from ..batch.capped import recommend_with_cap
from ..data.exclusions import Exclusion
from ..data.id_index import MISSING_INDEX
from ..errors import InputError
from ..fit_context import FitContext
from ..linalg.arrays import Array
from ..linalg.sparse import expand_row_indices
from ..messages import Notice
from ..options import check_count
from ..parallel import parallel_map
from ..recommenders.base import Algorithm, Model, RatingPredictor
from ..recommenders.top_n import Candidates
from .holdout import Holdout
from .method_names import format_no_rules_name
from .scoring import EvaluationResult, UserSample
from .top_lists import TopLists

DEFAULT_K_VALUES = (20, 50, 200)


@dataclass(frozen=True)
class WorkBudget:
    """Work is in the unit of `Algorithm.estimate_work_per_user`: array operations of a few nanoseconds each."""

    total_work: float = 2e9  # for all recommenders together
    min_users: int = 200  # a smaller sample cannot distinguish recommenders
    max_users: int = 50_000
    max_work_per_recommender: float = 1e10  # for `min_users` users; above it, a recommender runs only on request

    @classmethod
    def from_sample_size(cls, user_count: int) -> WorkBudget:
        check_count("sample", user_count)
        return cls(min_users=user_count, max_users=user_count, max_work_per_recommender=math.inf)

    def is_within_limit(self, work_per_user: float, user_count: int) -> bool:
        return work_per_user * min(user_count, self.min_users) <= self.max_work_per_recommender

    def sample_users(self, users: Array, work_per_user: float, seed: int) -> Array:
        """Return all of `users` if the budget allows, or else a sorted random sample."""
        size = int(np.clip(self.total_work / work_per_user, self.min_users, self.max_users))
        if size >= len(users):
            return users
        return np.sort(np.random.default_rng(seed).choice(users, size, replace=False))

    def sample_test_users(self, holdout: Holdout, work_per_user: float, seed: int) -> Array:
        """Sample the known and the new users separately, so that the former do not depend on the latter."""
        users = holdout.find_test_users()
        groups = np.split(users, [np.searchsorted(users, len(holdout.train.users))])
        return np.concatenate([self.sample_users(group, work_per_user, seed) for group in groups])


@dataclass(frozen=True, eq=False)
class Method:
    """A recommender to evaluate."""

    algorithm: Algorithm
    context: FitContext  # holds the training data, with the catalogue-only items if `algorithm` scores them
    candidates: Candidates

    @property
    def has_rules(self) -> bool:
        candidates = self.candidates
        return any(rule is not None for rule in (candidates.allowed, candidates.excluded_pairs, candidates.rules))

    def estimate_work_per_user(self) -> float:
        return self.algorithm.estimate_work_per_user(self.context)

    def fit(self) -> FittedMethod:
        return FittedMethod(self.context, self.algorithm.fit(self.context), self.candidates)


@dataclass(frozen=True, eq=False)
class MethodOutput:
    """A recommender's output for all rows of a `UserSample`, at one k."""

    k: int | None
    lists: TopLists
    predicted: Array | None  # aligned with the values of `UserSample.held_out`
    notices: Sequence[Notice] = ()


@dataclass(frozen=True, eq=False)
class FittedMethod:
    context: FitContext  # holds the training data
    model: Model
    candidates: Candidates
    predictor: RatingPredictor | None = None
    k_values: Sequence[int] = DEFAULT_K_VALUES

    def recommend(self, sample: UserSample, on_progress: Callable[[float], None] | None = None) -> list[MethodOutput]:
        """Return the output for each k. `on_progress` receives the fraction of the users that are done."""
        batches = sample.split_into_batches(self.context, self.model.min_batch_size)
        outputs_by_batch = []
        for batch_outputs in parallel_map(partial(self.drop_exposure_cap()._run_batch, sample), batches):
            outputs_by_batch.append(batch_outputs)
            if on_progress is not None:
                on_progress(len(outputs_by_batch) / len(batches))
        outputs = [_concat_outputs(outputs) for outputs in zip(*outputs_by_batch, strict=True)]
        return (
            [self._cap_exposure(sample, output) for output in outputs] if self.candidates.has_exposure_cap else outputs
        )

    def _cap_exposure(self, sample: UserSample, output: MethodOutput) -> MethodOutput:
        """Return `output` with the cap on the lists of the scored, known users. A batch job has no new users."""
        rows = np.flatnonzero(sample.is_scored[: sample.known_count])
        if len(rows) == 0:
            return output
        model = self.model if output.k is None else replace(cast(Any, self.model), k=output.k)
        n = min(sample.cutoff, len(self.context.dataset.items))
        try:
            with progress.suppress_reports():
                top, notices = recommend_with_cap(self.context, model, self.candidates, sample.users[rows], n)
            known_lists = TopLists.from_scored_items(replace(top, query=rows[top.query]), sample.known_count)
        except InputError as error:
            rules = self.candidates.rules
            if rules and rules.max_exposure and rules.max_exposure * len(rows) < 1:  # no method can meet it
                raise
            notices = [Notice("exposure_cap_unmet", t"{error.message} This method has no lists, and scores 0.")]
            known_lists = TopLists(np.zeros(sample.known_count + 1, np.int64), output.lists.items[:0])
        new_lists = output.lists.take(np.arange(sample.known_count, len(sample.users)))
        return replace(output, lists=TopLists.from_batches([known_lists, new_lists]), notices=notices)

    def drop_exposure_cap(self) -> FittedMethod:
        rules = self.candidates.rules
        return replace(self, candidates=replace(self.candidates, rules=rules and replace(rules, max_exposure=None)))

    def _run_batch(self, sample: UserSample, batch: slice) -> list[MethodOutput]:
        train = self.context.dataset
        histories = sample.get_histories(train, batch)
        if batch.start >= sample.known_count and (pairs := self.candidates.excluded_pairs) is not None:
            # A new user is scored as an ad hoc user, whose row `Candidates` cannot look up.
            # The highest `Exclusion` also applies if repeats are allowed.
            histories = replace(histories, excluded=pairs[sample.users[batch]] * int(max(Exclusion)))
        rows = items = np.zeros(0, np.int32)
        if self.predictor is not None:
            ratings = sample.held_out[batch]
            rows = expand_row_indices(ratings).astype(np.int64)
            items = np.where(ratings.indices < len(train.items), ratings.indices, MISSING_INDEX)
        n = min(sample.cutoff, len(train.items))
        outputs = self.model.evaluate_batch(histories, self.candidates, n, rows, items, self.k_values, self.predictor)
        return [
            MethodOutput(output.k, TopLists.from_scored_items(output.top, len(histories)), output.predicted)
            for output in outputs
        ]


def evaluate_recommenders(
    sample: UserSample,
    methods: Mapping[str, Method],
    k_values: Sequence[int] = DEFAULT_K_VALUES,
    reference_names: Container[str] = (),
) -> Iterator[list[EvaluationResult]]:
    """Fit each method and yield its results by k. Those in `reference_names` are also scored without their rules."""
    for index, (name, method) in enumerate(methods.items()):
        report_progress = partial(_report_progress, name, index, len(methods))
        report_progress(0)
        with progress.suppress_reports():
            fitted = replace(method.fit(), k_values=k_values)
            predictor = method.algorithm.fit_rating_predictor(method.context) if sample.holdout.has_ratings else None
        outputs = replace(fitted, predictor=predictor).recommend(sample, report_progress)
        weights = fitted.model.get_learned_weights()
        results = [replace(_score_output(sample, name, output), weights=weights) for output in outputs]
        if name in reference_names and method.has_rules:
            reference = replace(fitted, candidates=Candidates(repeats=method.candidates.repeats))
            for result, output in zip(results.copy(), reference.recommend(sample), strict=True):
                reference_result = _score_output(sample, format_no_rules_name(name), output)
                results.append(replace(reference_result, rating_errors=result.rating_errors))
        yield results


def _report_progress(name: str, index: int, method_count: int, fraction: float) -> None:
    progress.report(f"Evaluating {name}", (index + fraction) / method_count)


def _concat_outputs(outputs: Sequence[MethodOutput]) -> MethodOutput:
    predictions = [output.predicted for output in outputs if output.predicted is not None]
    lists = TopLists.from_batches([output.lists for output in outputs])
    return MethodOutput(outputs[0].k, lists, np.concatenate(predictions) if predictions else None)


def _score_output(sample: UserSample, name: str, output: MethodOutput) -> EvaluationResult:
    errors = None if output.predicted is None else sample.sum_rating_errors(output.predicted)
    return replace(sample.score_lists(name, output.lists), k=output.k, rating_errors=errors, notices=output.notices)
