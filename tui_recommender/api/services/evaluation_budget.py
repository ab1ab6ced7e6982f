"""Selects the methods and the users that an evaluation can afford, with notices on what it omits."""

from dataclasses import dataclass

import numpy as np

from ...core.evaluation.holdout import Holdout
from ...core.evaluation.runner import Method, WorkBudget
from ...core.linalg.arrays import Array
from ...core.messages import Notice, OptionRef, join_names

_MIN_SCORED_USERS = 30  # below this, a notice warns that the sample is too small


@dataclass(frozen=True, eq=False)
class EvaluationPlan:
    methods: dict[str, Method]
    users: Array  # ascending rows of the holdout
    notices: list[Notice]


def plan_evaluation(
    holdout: Holdout,
    methods: dict[str, Method],
    requested_names: list[str],
    budget: WorkBudget,
    seed: int,
    *,
    has_lists: bool,
) -> EvaluationPlan:
    """Return those of `methods` and of the test users that fit `budget`. `requested_names` are never omitted."""
    costs = {name: method.estimate_work_per_user() for name, method in methods.items()}
    test_users = holdout.find_test_users()
    known_count = int(np.searchsorted(test_users, len(holdout.train.users)))
    names, notices = select_methods(budget, costs, requested_names, known_count)
    users = budget.sample_test_users(holdout, sum(costs[name] for name in names) or 1, seed)
    notices += report_sampling(users, test_users, has_lists=has_lists)
    return EvaluationPlan({name: methods[name] for name in names}, users, notices)


def select_methods(
    budget: WorkBudget, costs: dict[str, float], requested_names: list[str], user_count: int
) -> tuple[list[str], list[Notice]]:
    """Return the recommenders to evaluate, given each one's cost per user."""
    names = [name for name in costs if name in requested_names or budget.is_within_limit(costs[name], user_count)]
    names = names or list(costs)
    skipped_names = [name for name in costs if name not in names]
    if not skipped_names:
        return names, []
    advice = t"To include it, pass {OptionRef('metric', skipped_names[0])}."
    message = t"Skipped {join_names(skipped_names)}, which would take minutes on this much data. {advice}"
    return names, [Notice("recommenders_skipped", message, names=skipped_names)]


def report_sampling(sample: Array, users: Array, *, has_lists: bool = False) -> list[Notice]:
    if len(sample) == len(users):
        return []
    advice = t"For more, pass {OptionRef('sample')}."
    if has_lists:
        advice += t" To score the list files alone on all users, pass {OptionRef('lists_only', True)}."
    message = t"Tested a random sample of {len(sample):,} of {len(users):,} users. {advice}"
    return [Notice("users_sampled", message, sample_size=len(sample), total=len(users))]


def warn_of_small_sample(user_count: int) -> list[Notice]:
    if user_count >= _MIN_SCORED_USERS:
        return []
    return [Notice("small_sample", "Too few test users to distinguish the methods.", user_count=user_count)]
