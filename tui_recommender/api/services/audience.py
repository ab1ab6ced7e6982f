"""Finds the users to offer an item to."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.batch.audience import AudienceJob
from ...core.batch.runner import run_job
from ...core.errors import InputError
from ...core.linalg.arrays import Array, round_significant
from ...core.messages import Notice, OptionRef, quote_name
from ...core.options import check_count
from ...core.recommenders.activity import ActivityForecast
from ...core.recommenders.blend.algorithm import Blend
from ...core.recommenders.top_n import Candidates
from ...core.settings import DEFAULT_RECOMMENDATION_COUNT
from ..context import SelectedModel, ServiceContext
from ..filters import IdList, Where
from ..records import Prospect
from ..results import FilterReason, Results
from ..rules import RuleOptions
from .explanations import ReasonBuilder


@dataclass(frozen=True)
class AudienceService:
    context: ServiceContext

    def find_audience(
        self,
        item: object,
        metric: str | None = None,
        k: int | None = None,
        n: int = DEFAULT_RECOMMENDATION_COUNT,
        *,
        repeats: bool = False,
        split: str | None = None,
        where: Where | None = None,
        include: IdList | None = None,
        exclude: IdList | None = None,
        exclude_pairs: Any = None,
    ) -> Results[Prospect]:
        """Return the `n` users who are most likely to take `item`, with reasons. The filters select users.

        They are ranked by `priority`: the score that `recommend` gives them for `item`, times their forecast activity.
        """
        check_count("n", n)
        dataset = self.context.dataset
        item_index = self.context.resolver.resolve_item_index(item)
        options, columns = RuleOptions(where, include, exclude, exclude_pairs), self.context.data.report.columns
        user_filter = options.build_user_filter(dataset, columns)
        excluded_pairs, pair_notices = options.resolve_pairs(self.context.fit_context, columns)
        selected = self.context.select_model(metric, k, repeats, split)
        if not selected.info.is_personal:
            cause = f"{selected.info.name} gives every user the same scores, so it has no audience"
            raise InputError(t"{cause}. Omit {OptionRef('metric')}.")
        rows = self.context.make_results(Prospect, notices=selected.notices + user_filter.notices + pair_notices)

        users = np.arange(len(dataset.users))
        if user_filter.allowed_mask is not None:
            users = users[user_filter.allowed_mask]
        if excluded_pairs is not None:
            users = np.setdiff1d(users, excluded_pairs[:, [item_index]].nonzero()[0], assume_unique=True)
        if len(users) == 0:
            title = quote_name(dataset.items.get_title(item_index))
            reason = t"{title} has no audience: {OptionRef('exclude_pairs')} excludes it for every allowed user."
            rows.notices.append(FilterReason("audience_filtered", reason, item_title=title, option="exclude_pairs"))
            return rows
        shortlist = selected.model.preselect_audience(item_index, n, repeats, users)
        if shortlist is not None:
            message = f"Scored {len(shortlist):,} of {len(users):,} users: those most similar to the item's users."
            rows.notices.append(Notice("audience_preselected", message, scored=len(shortlist), total=len(users)))
            users = shortlist
        job = AudienceJob(self.context.fit_context, selected.model, Candidates(repeats=repeats), item_index, users)
        scores = round_significant(np.concatenate(list(run_job(job))))
        activities = self._forecast_activity(selected)
        priorities = scores if activities is None else round_significant(scores * activities[users])
        top_positions = np.argsort(-priorities, kind="stable")[:n]
        for position in top_positions[scores[top_positions] > 0]:
            user, score = users[position], float(scores[position])
            history, items = dataset.get_history(user), np.array([item_index])
            explanations = selected.model.explain(history, items)
            builder = ReasonBuilder(self.context, selected.model, history)
            ((because, totals),) = builder.build_reasons(items, explanations, [score])
            activity = None if activities is None else float(round_significant(activities[user]))
            priority = float(priorities[position])
            rows.append(Prospect(dataset.users.ids[user], score, because, totals, activity, priority))
        if not rows:
            rows.notices.append(self._explain_no_audience(item_index, repeats))
        return rows

    def _forecast_activity(self, selected: SelectedModel) -> Array | None:
        """Return each user's activity under the blend's options, or None for another recommender or too little data."""
        blend = selected.algorithm
        if not isinstance(blend, Blend):  # only the blend's scores are normalised by the length of a history
            return None
        return ActivityForecast(blend.split, blend.repeats).predict(self.context.fit_context)

    def _explain_no_audience(self, item: int, repeats: bool) -> Notice:
        dataset = self.context.dataset
        title = quote_name(dataset.items.get_title(item))
        prefix = f"{title} has no audience"
        if not repeats and dataset.popularity[item] == len(dataset.users):
            message = t"{prefix}: every user has it already. To allow them, pass {OptionRef('repeats', True)}."
            return FilterReason("audience_filtered", message, item_title=title, option="repeats")
        return Notice("no_audience", f"{prefix}: no allowed user has a positive score for it.", item_title=title)
