"""The API queries behind the Recommend and What if views."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ..api.records import Neighbour, Recommendation
from ..api.results import FilterReason, Results
from ..core.messages import Notice
from .config import Config
from .rules import format_limit
from .selection import AdHocUser, ItemRef, UserRef
from .session import Session

RECOMMENDATION_COUNT = 50
MAX_VOTERS = 500  # listed per item; listing all voters takes seconds if every user votes
_NEIGHBOURS_PER_VOTER = 4  # neighbours without candidate items do not vote, so the k voters rank beyond k


@dataclass(frozen=True)
class RecommendationResult:
    """One user's recommendations, with the context that their explanations need."""

    user_name: str
    rows: Results[Recommendation]
    user_ratings: Mapping[str, float] | None  # by item id; None for counts and for a vote
    neighbours: Mapping[str, Neighbour]  # by user id, nearest first; empty unless the method is a vote
    baseline_items: Sequence[str] | None = None  # the ids of the list without diversity, if that is on


@dataclass(frozen=True)
class RecommendationController:
    """Queries the session's active recommender for one user. The methods block, so call them in a worker."""

    session: Session
    user: UserRef | AdHocUser
    config: Config

    def recommend_items(self, predict: bool) -> RecommendationResult:
        result = self._query_recommender(n=RECOMMENDATION_COUNT, predict=predict)
        return replace(result, baseline_items=self._baseline_items) if self.session.rules.diversity else result

    @cached_property
    def _baseline_items(self) -> list[str]:
        return [row.item for row in self._list_rows(n=RECOMMENDATION_COUNT, predict=False, diversity=0)]

    def rank_item(self, item: ItemRef) -> RecommendationResult:
        """Return the row of `item` at any rank, or no row and a notice that names the excluding option."""
        return self._query_recommender(item=item.id, predict=False)

    def _list_rows(self, **options: Any) -> Results[Recommendation]:
        session = self.session
        arguments = session.get_user_arguments(self.user) | session.get_model_arguments() | session.get_rule_arguments()
        return session.recommender.recommend(**arguments | options, max_voters=MAX_VOTERS)

    def _query_recommender(self, **options: Any) -> RecommendationResult:
        session = self.session
        recommender = session.recommender
        user_arguments = session.get_user_arguments(self.user)
        rows = self._list_rows(**options)
        rows = Results(rows, [self._add_key_hint(notice, options.get("item")) for notice in rows.notices])
        user_name = session.get_qualified_name(self.user)
        if not session.is_vote:
            return RecommendationResult(user_name, rows, recommender.own_ratings(**user_arguments), {})
        neighbours = recommender.neighbours(
            **user_arguments, metric=session.metric, k=_NEIGHBOURS_PER_VOTER * session.k
        )
        return RecommendationResult(user_name, rows, None, {row.user: row for row in neighbours})

    def _add_key_hint(self, notice: Notice, item_id: str | None) -> Notice:
        """Reword a `FilterReason` to name the rule, and the key that changes it."""
        if not isinstance(notice, FilterReason):
            return notice
        rules = self.session.rules
        filter_hint = f"which {self.config.get_key_label('filter')} changes."
        text = f"{notice.item_title} is ruled out"
        match notice.option:
            case "where":
                conditions = [condition for condition in rules.where if self._is_excluded_by(condition, item_id)]
                text += f" by the filter {' and '.join(conditions)}, {filter_hint}"
            case "max_per":
                text += f" by the limit of {' and '.join(map(format_limit, rules.max_per))}, {filter_hint}"
            case "diversity":
                text += (
                    f" by the diversity of {rules.diversity:g}, which {self.config.get_key_label('diversity')} changes."
                )
            case "repeats":
                text += ": you have it already." if isinstance(self.user, AdHocUser) else ": the user has it already."
                if self.session.can_toggle_repeats:
                    text += f" To allow that, press {self.config.get_key_label('repeats')}."
            case _:
                return notice
        return Notice(notice.code, text, **notice.parameters)

    def _is_excluded_by(self, condition: str, item_id: str | None) -> bool:
        """Return whether `condition` alone excludes an item that the whole filter excludes."""
        if len(self.session.rules.where) == 1:
            return True
        rows = self._list_rows(item=item_id, predict=False, where=condition, max_per=None, diversity=0)
        return any(isinstance(notice, FilterReason) and notice.option == "where" for notice in rows.notices)
