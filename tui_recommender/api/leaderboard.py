"""Ranks evaluation results, overall and within each segment of the users."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..core.data.ranked_lists import RankedLists
from ..core.errors import InputError
from ..core.evaluation.measures import ACCURACY_MEASURES, compute_margin_of_error, is_significantly_lower
from ..core.evaluation.method_names import METHOD_TITLES, format_no_rules_name
from ..core.evaluation.scoring import EvaluationResult, UserSample
from ..core.evaluation.segments import build_segments, list_segment_options, resolve_segment_option
from ..core.evaluation.self_match import SELF_MATCH
from ..core.linalg.arrays import Array
from ..core.linalg.top_k import rank_positive
from ..core.messages import Notice, quote_name, quote_names
from .records import Quality, SelfMatch
from .results import Results
from .verdict import format_rule_cost, format_verdict

type LeaderboardRow = Quality | SelfMatch


@dataclass(frozen=True, eq=False)
class Exposure:
    """How a method's lists are spread over the items of the training rows."""

    counts: Array  # the number of lists that each listed item is in, descending
    item_count: int  # including those that are in no list
    list_count: int
    top_title: str  # of the most exposed item; empty if no item is listed


class Leaderboard(Results[LeaderboardRow]):
    """A row for each method and k, best first. With `by`, it has those rows for each of `segments` in turn.

    `overall` has the rows for all users together, `users` their number, and `segments` that of each segment by name.
    `split` is the name of the split, `verdict` a summary in prose, `weights` the learned weights by recommender, and
    `list_names` the methods that are list files.
    """

    def __init__(
        self,
        results: Sequence[EvaluationResult],
        split: str,
        test_set: str,
        notices: Iterable[Notice],
        sample: UserSample | None = None,
        by: str | None = None,
    ) -> None:
        """`test_set` is a phrase that describes the held-out data. Posts have no `sample`."""
        self._results, self._test_set, self._sample = results, test_set, sample
        self._run_notices = list(notices)
        self._segment_rows: dict[str, list[Quality]] = {}
        self.overall: Sequence[LeaderboardRow]
        if sample is None:
            self.overall = _rank_self_matches(results)
            self.users = len(results[0].per_user[SELF_MATCH])
        else:
            self.overall = _rank_results(results, sample, sample.overall_rows, None)
            self.users = self.overall[0].users
            for name, rows in ({} if by is None else build_segments(sample, by)).items():
                self._segment_rows[name] = _rank_results(results, sample, rows, name)
        segment_rows = [row for rows in self._segment_rows.values() for row in rows]
        best_results = {row.metric: self._find_result(row) for row in self.best()}
        super().__init__(segment_rows or self.overall, [*self._run_notices, *_list_method_notices(best_results)])
        self.split = split
        self.by = by
        self.segments = {name: rows[0].users for name, rows in self._segment_rows.items()}
        self.segment_options = [] if sample is None else list_segment_options(sample.holdout.train)
        self.list_names = [result.name for result in results if result.name not in METHOD_TITLES]
        self.weights = {result.name: result.weights for result in results if result.weights}
        self.verdict = format_verdict(self.best(), self.users, test_set)
        if sample is not None:
            self.verdict = " ".join([self.verdict, *_describe_rule_costs(best_results, sample)])

    def best(self, segment: str | None = None) -> list[LeaderboardRow]:
        """Return one row per method, at its best k: for all users together, or within one of `segments`."""
        if segment is not None and segment not in self._segment_rows:
            choices = quote_names(self.segments) or "none"
            raise InputError(f"No segment is called {quote_name(segment)}. The leaderboard has: {choices}.")
        best_rows: dict[str, LeaderboardRow] = {}
        for row in self.overall if segment is None else self._segment_rows[segment]:
            best_rows.setdefault(row.metric, row)
        return list(best_rows.values())

    def segment_by(self, by: str) -> Leaderboard:
        """Return the same results by one of `segment_options`. Only `evaluate(by="activity")` scores new users."""
        sample = self._require_sample()
        by = resolve_segment_option(by, sample.holdout.train)
        return Leaderboard(self._results, self.split, self._test_set, self._run_notices, sample, by)

    def get_exposure(self, row: Quality) -> Exposure:
        """Return the exposure of the items under the method and k of `row`, for all users together."""
        sample = self._require_sample()
        lists = self._find_result(row).lists
        assert lists is not None
        rows = sample.select_scored(sample.overall_rows)
        items = sample.holdout.train.items
        counts = np.bincount(lists.take(rows).items, minlength=len(items))[: len(items)]
        order = rank_positive(counts)
        top_title = items.get_title(order[0]) if len(order) else ""
        return Exposure(counts[order], len(items), int(np.count_nonzero(lists.lengths[rows])), top_title)

    def get_lists(self, row: LeaderboardRow) -> RankedLists:
        """Return the non-empty lists of the test users under the built-in method and k of `row`."""
        sample, lists = self._require_sample(), self._find_result(row).lists
        assert lists is not None
        rows = np.flatnonzero(lists.lengths)
        top, users = lists.take(rows), sample.holdout.users.take(sample.users[rows])
        return RankedLists(METHOD_TITLES[row.metric], users, sample.holdout.items, top.offsets, top.items)

    def _find_result(self, row: LeaderboardRow) -> EvaluationResult:
        key = row.metric, row.k if isinstance(row, Quality) else None
        return next(result for result in self._results if (result.name, result.k) == key)

    def _require_sample(self) -> UserSample:
        if self._sample is None:
            raise InputError("Posts are evaluated without lists, so they have no segments and no exposure.")
        return self._sample


def _list_method_notices(results: Mapping[str, EvaluationResult]) -> list[Notice]:
    return [
        Notice(notice.code, t"{name}: {notice}", name=name, **notice.parameters)
        for name, result in results.items()
        for notice in result.notices
    ]


def _describe_rule_costs(results: Mapping[str, EvaluationResult], sample: UserSample) -> Iterator[str]:
    """Yield a sentence for each method that was also scored without rules."""
    rows = sample.select_scored(sample.overall_rows)
    for name, result in results.items():
        if name in METHOD_TITLES and (reference := results.get(format_no_rules_name(name))):
            yield format_rule_cost(name, result.per_user["ndcg"][rows], reference.per_user["ndcg"][rows])


def _rank_scores(scores: Sequence[Array]) -> list[tuple[int, float, bool]]:
    """Return the index in `scores`, the margin of error and whether it is behind the leader, by descending mean."""
    order = sorted(range(len(scores)), key=lambda index: -scores[index].mean())
    return [
        (index, compute_margin_of_error(scores[index]), is_significantly_lower(scores[index], scores[order[0]]))
        for index in order
    ]


def _rank_self_matches(results: Sequence[EvaluationResult]) -> list[SelfMatch]:
    scores = [result.per_user[SELF_MATCH] for result in results]
    return [
        SelfMatch(results[index].name, float(scores[index].mean()), margin, is_behind)
        for index, margin, is_behind in _rank_scores(scores)
    ]


def _rank_results(
    results: Sequence[EvaluationResult], sample: UserSample, rows: Array, segment: str | None
) -> list[Quality]:
    """Return the records for the `rows` of `sample`, best first."""
    scored_rows = sample.select_scored(rows)
    records = []
    for index, margin, is_behind in _rank_scores([result.per_user["ndcg"][scored_rows] for result in results]):
        result = results[index]
        assert result.lists is not None
        error = result.rating_errors and result.rating_errors.summarise(rows)
        novelty = result.per_user["novelty"][scored_rows]
        record = Quality(
            metric=result.name,
            k=result.k,
            **{key: float(result.per_user[key][scored_rows].mean()) for key in ACCURACY_MEASURES},
            coverage=_compute_coverage(result.lists.take(scored_rows).items, len(sample.holdout.train.items)),
            rmse=error.rmse if error else None,
            mae=error.mae if error else None,
            ndcg_margin=margin,
            rmse_margin=error.rmse_margin if error else None,
            behind=is_behind,
            novelty=None if np.isnan(novelty).all() else float(np.nanmean(novelty)),
            segment=segment,
            users=len(scored_rows),
            at=sample.cutoff,
        )
        records.append(record)
    return records


def _compute_coverage(listed_items: Array, item_count: int) -> float:
    """Return the share of the first `item_count` item indices that are in `listed_items`."""
    is_listed = np.zeros(item_count + 1, bool)
    is_listed[np.minimum(listed_items, item_count)] = True
    return int(np.count_nonzero(is_listed[:item_count])) / item_count
