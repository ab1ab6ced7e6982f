"""Prepares the per-user comparison of the blend with other models' lists."""

from dataclasses import dataclass
from datetime import date
from typing import Any, Unpack

import numpy as np

from ...core import progress
from ...core.data.dataset import PostDataset
from ...core.errors import InputError
from ...core.evaluation.holdout import RelevanceRule
from ...core.evaluation.list_scoring import SampleLists
from ...core.evaluation.runner import WorkBudget
from ...core.evaluation.scoring import UserSample
from ...core.evaluation.splits import Split
from ...core.recommenders.registry import DEFAULT_RECOMMENDER
from ..context import ServiceContext
from ..list_comparison import ListComparison
from ..lists import exclude_list_files, load_lists
from ..rules import RuleKeywords, RuleOptions
from .evaluation import list_file_notices, validate_cutoff
from .evaluation_methods import configure_methods
from .holdouts import HoldoutService, parse_cut


@dataclass(frozen=True)
class ListComparisonService:
    context: ServiceContext

    def compare_lists(
        self,
        lists: Any = None,
        test: Any = None,
        liked: float | None = None,
        *,
        seed: int = 0,
        split: str | None = None,
        cut: str | float | date | None = None,
        repeats: bool = False,
        at: int | None = None,
        **rule_keywords: Unpack[RuleKeywords],
    ) -> ListComparison:
        """Return the blend and `lists` on the holdout of `evaluate`, to be compared for one user at a time."""
        if isinstance(self.context.dataset, PostDataset):
            raise InputError("Comparing lists needs ratings or counts, and this data is posts.")
        test_split = Split(split or "auto", parse_cut(cut), seed)
        cutoff = validate_cutoff(at)
        rules = RuleOptions(**rule_keywords)
        sources = load_lists(self.context, lists)
        service = HoldoutService(exclude_list_files(self.context, sources))
        holdout, context = service.prepare_holdout(test, test_split, RelevanceRule(liked, repeats), with_new_users=True)

        columns = self.context.data.report.columns
        methods, notices = configure_methods(
            [DEFAULT_RECOMMENDER], context, test_split, repeats, rules, columns, holdout.users
        )
        blend = methods[DEFAULT_RECOMMENDER]
        sampled_users = WorkBudget().sample_test_users(holdout, blend.estimate_work_per_user(), seed)
        all_users = UserSample(holdout, np.arange(len(holdout.users)), cutoff)
        files = [SampleLists.from_ranked_lists(source, all_users) for source in sources]
        progress.report(f"Fitting {DEFAULT_RECOMMENDER}")
        return ListComparison(
            all_users,
            blend.fit(),
            UserSample(holdout, sampled_users, cutoff),
            {file.source.name: file for file in files},
            self.context.dataset.users,
            [*holdout.notices, *notices, *list_file_notices(files, methods)],
        )
