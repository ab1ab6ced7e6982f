"""Validates the options of an offline evaluation, runs it within a work budget, and builds the leaderboard."""

import inspect
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import accumulate, chain
from typing import Any, Unpack

import numpy as np

from ...core import progress
from ...core.data.dataset import PostDataset
from ...core.errors import InputError
from ...core.evaluation.holdout import Holdout, RelevanceRule
from ...core.evaluation.list_scoring import SampleLists
from ...core.evaluation.measures import LIST_LENGTH
from ...core.evaluation.runner import DEFAULT_K_VALUES, Method, WorkBudget, evaluate_recommenders
from ...core.evaluation.scoring import UserSample
from ...core.evaluation.segments import ACTIVITY, resolve_segment_option
from ...core.evaluation.self_match import evaluate_self_match, split_posts
from ...core.evaluation.splits import Split
from ...core.messages import Message, Notice, OptionRef, join_messages
from ...core.options import check_count
from ...core.recommenders import registry
from ...core.similarity.factory import get_similarity
from ..context import ServiceContext
from ..leaderboard import Leaderboard
from ..lists import exclude_list_files, load_lists
from ..rules import RuleKeywords, RuleOptions
from .evaluation_budget import plan_evaluation, report_sampling, select_methods, warn_of_small_sample
from .evaluation_methods import configure_methods, list_method_names
from .holdouts import HoldoutService, parse_cut
from .neighbours import list_text_notices


def _make_evaluate[**P](method: Callable[P, Iterator[Leaderboard]]) -> Callable[P, Leaderboard]:
    """Return `evaluate`, which has the parameters of `method` and returns the last leaderboard that it yields."""

    def evaluate(*args: P.args, **kwargs: P.kwargs) -> Leaderboard:
        """Return the leaderboard, best first, on a `split` of the data or on the source `test`.

        `liked` is the minimum relevant rating. `sample` is the number of test users; by default the cost decides it.
        `lists` are other models' lists: paths, frames, or either by name. `lists_only` omits the built-in methods.
        `at` is the cutoff of the lists. `by` is "activity" or a user attribute, and gives the rows of each segment.
        Rules apply to the built-in methods; the blend, or each `metric`, also gets a row without them.
        """
        return deque(method(*args, **kwargs), maxlen=1).pop()

    vars(evaluate)["__signature__"] = inspect.signature(method).replace(return_annotation=Leaderboard)
    return evaluate


@dataclass(frozen=True)
class EvaluationService:
    context: ServiceContext

    def evaluate_incrementally(
        self,
        test: Any = None,
        liked: float | None = None,
        *,
        metric: str | Sequence[str] | None = None,
        k: int | Sequence[int] | None = None,
        seed: int = 0,
        split: str | None = None,
        cut: str | float | date | None = None,
        repeats: bool = False,
        sample: int | None = None,
        lists: Any = None,
        lists_only: bool = False,
        at: int | None = None,
        by: str | None = None,
        **rule_keywords: Unpack[RuleKeywords],
    ) -> Iterator[Leaderboard]:
        """Return an iterator over the leaderboard after each recommender. The last is the result of `evaluate`."""
        budget = WorkBudget() if sample is None else WorkBudget.from_sample_size(sample)
        test_split = Split(split or "auto", parse_cut(cut), seed)
        metrics = [metric] if isinstance(metric, str) else metric or []
        recommenders = [registry.resolve_recommender(name, self.context.fit_context) for name in metrics]
        names = list(dict.fromkeys(recommender.name for recommender in recommenders))
        dataset = self.context.data.dataset
        if isinstance(dataset, PostDataset):
            holdout_options = {"test": test, "liked": liked, "k": k, "split": split, "cut": cut, "repeats": repeats}
            list_options = {"lists": lists, "lists_only": lists_only, "at": at, "by": by}
            _reject_options_for_posts(**holdout_options, **list_options, **rule_keywords)
            return self._evaluate_posts(dataset, names, seed, budget)

        k_values = _validate_k_values(k)
        cutoff = validate_cutoff(at)
        by = None if by is None else resolve_segment_option(by, dataset)
        rules = RuleOptions(**rule_keywords)
        sources = load_lists(self.context, lists)
        if lists_only:
            _check_lists_only(sources, metric=names or None, k=k, **rule_keywords)
        service = HoldoutService(exclude_list_files(self.context, sources))
        relevance = RelevanceRule(liked, repeats)
        holdout, context = service.prepare_holdout(test, test_split, relevance, with_new_users=by == ACTIVITY)

        method_names = [] if lists_only else list_method_names(context, names)
        columns = self.context.data.report.columns
        methods, rule_notices = configure_methods(
            method_names, context, test_split, repeats, rules, columns, holdout.users
        )
        if sources and sample is None and not any(registry.RECOMMENDERS[name].is_personal for name in methods):
            budget = WorkBudget.from_sample_size(holdout.test_matrix.shape[0])  # files and baselines are cheap
        plan = plan_evaluation(holdout, methods, names, budget, seed, has_lists=bool(sources))
        users = UserSample(holdout, plan.users, cutoff)
        files = [SampleLists.from_ranked_lists(source, users) for source in sources]
        notices = [*holdout.notices, *plan.notices, *_check_scored_users(users), *_report_threshold(holdout)]
        notices += [*rule_notices, *list_file_notices(files, methods)]
        results = chain(
            ([users.score_lists(file.source.name, file.top)] for file in files),
            evaluate_recommenders(users, plan.methods, k_values, names or [registry.DEFAULT_RECOMMENDER]),
        )
        return (
            Leaderboard(rows, holdout.split, holdout.description, notices, users, by) for rows in accumulate(results)
        )

    evaluate = _make_evaluate(evaluate_incrementally)

    def _evaluate_posts(
        self, dataset: PostDataset, names: list[str], seed: int, budget: WorkBudget
    ) -> Iterator[Leaderboard]:
        progress.report("Holding out test data")
        split = split_posts(dataset, self.context.data.settings, seed, self.context.fit_context.embedder)
        authors = np.arange(len(split.fit_context.dataset.users))
        metrics = names or registry.list_available_recommenders(dataset)
        similarities = {name: get_similarity(split.fit_context, name) for name in metrics}
        costs = {name: similarity.estimate_work_per_query() for name, similarity in similarities.items()}
        selected_names, notices = select_methods(budget, costs, names, len(authors))
        users = budget.sample_users(authors, sum(costs[name] for name in selected_names), seed)
        message = f"Split the posts of the users who have two or more: {len(authors):,} of {len(dataset.users):,}."
        split_notice = Notice("posts_split", message, author_count=len(authors), total=len(dataset.users))
        notices = [split_notice, *notices, *report_sampling(users, authors), *warn_of_small_sample(len(users))]
        notices += [notice for name in selected_names for notice in list_text_notices(similarities[name])]
        results = evaluate_self_match(split, [similarities[name] for name in selected_names], users)
        test_set = "a random half of each user's posts"
        return (Leaderboard(rows, "halves", test_set, notices) for rows in accumulate(results))


def validate_cutoff(at: int | None) -> int:
    if at is None:
        return LIST_LENGTH
    check_count("at", at)
    return int(at)


def list_file_notices(files: Sequence[SampleLists], methods: Mapping[str, Method]) -> list[Notice]:
    notices = [notice for file in files for notice in file.list_notices()]
    if files and any(method.has_rules for method in methods.values()):
        message = "The rules apply to the built-in methods only. List files are scored as they are."
        notices.append(Notice("lists_without_rules", message))
    return notices


def _check_lists_only(sources: Sequence[object], **method_options: object) -> None:
    if not sources:
        raise InputError(t"{OptionRef('lists_only')} requires {OptionRef('lists')}.")
    if names := _join_set_options(method_options):
        cause = t"{OptionRef('lists_only')} scores the list files as they are, and runs no built-in method."
        raise InputError(t"{cause} Omit it, or {names}.")


def _check_scored_users(sample: UserSample) -> list[Notice]:
    scored_count = len(sample.select_scored(sample.overall_rows))
    if scored_count == 0:
        advice = t"Lower {OptionRef('liked')}, or raise {OptionRef('sample')}."
        raise InputError(t"No sampled user has a relevant item. {advice}")
    return warn_of_small_sample(scored_count)


def _report_threshold(holdout: Holdout) -> list[Notice]:
    if (threshold := holdout.relevance_threshold) is None:
        return []
    message = f"A held-out item counts as a hit if it was rated {threshold:.3g} or more."
    return [Notice("relevance_threshold", message, threshold=threshold)]


def _validate_k_values(k: int | Sequence[int] | None) -> list[int]:
    if k is None:
        return list(DEFAULT_K_VALUES)
    k_values = list(k) if isinstance(k, Sequence) else [k]
    for value in k_values or [0]:
        check_count("k", value)
    return sorted(set(k_values))


def _reject_options_for_posts(**options: object) -> None:
    if names := _join_set_options(options):
        raise InputError(t"Posts are evaluated by splitting each user's posts in two. Omit {names}.")


def _join_set_options(options: Mapping[str, object]) -> Message | None:
    references = [OptionRef(name) for name, value in options.items() if value is not None and value is not False]
    return join_messages(", ", references) if references else None
