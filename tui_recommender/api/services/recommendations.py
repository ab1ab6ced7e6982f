"""Recommends items or people to one user, with the reasons for each score."""

from dataclasses import dataclass
from typing import Unpack

import numpy as np

from ...core.data.exclusions import Exclusion
from ...core.data.histories import Histories
from ...core.data.id_index import IdIndex
from ...core.linalg.arrays import Array, round_significant
from ...core.messages import Notice, OptionRef, quote_name, to_sentence
from ...core.options import check_count
from ...core.recommenders.base import Votes
from ...core.recommenders.registry import list_available_recommenders, resolve_recommender
from ...core.recommenders.top_n import ScoredItems
from ...core.recommenders.vote.model import NeighbourVote, VoteModel
from ...core.settings import DEFAULT_RECOMMENDATION_COUNT, DEFAULT_VOTER_COUNT
from ...core.similarity.registry import METRICS
from ..context import SelectedModel, ServiceContext
from ..history import HistoryInput
from ..records import Person, Recommendation, RecommenderDescription, Voter
from ..resolver import UserInput
from ..results import FilterReason, Results
from ..rules import ResolvedRules, RuleKeywords, RuleOptions
from .explanations import ReasonBuilder
from .neighbours import list_text_notices
from .rule_notices import RuleExplainer

_MAX_WORDS = 6


@dataclass(frozen=True)
class RecommendationService:
    context: ServiceContext

    def list_recommenders(self, *, include_opt_in: bool = False) -> list[str]:
        """Return the values of `metric` that `recommend` supports on this data. See `metrics`."""
        return list_available_recommenders(self.context.dataset, include_opt_in)

    def resolve_recommender_name(self, metric: str | None = None, k: int | None = None) -> str:
        """Return the name of the recommender that these options select. Raises `InputError` if it is unsupported."""
        return resolve_recommender(metric, self.context.fit_context, k).name

    def describe_recommender(
        self, metric: str | None = None, k: int | None = None, *, repeats: bool = False, split: str | None = None
    ) -> RecommenderDescription:
        """Fit the recommender that these options select, and return its display labels."""
        selected = self.context.select_model(metric, k, repeats, split)
        name = selected.info.name
        return RecommenderDescription(name, selected.info.title, selected.model.describe(), has_voters=name in METRICS)

    def recommend(
        self,
        user: UserInput | None = None,
        metric: str | None = None,
        k: int | None = None,
        n: int = DEFAULT_RECOMMENDATION_COUNT,
        *,
        text: str | None = None,
        history: HistoryInput | None = None,
        item: object = None,
        repeats: bool = False,
        split: str | None = None,
        predict: bool = True,
        max_voters: int | None = None,
        **rule_keywords: Unpack[RuleKeywords],
    ) -> Results[Recommendation]:
        """Return the user's `n` highest-scoring items, each with its reasons.

        `history` lists items or (item, value) pairs, oldest first. With a `user` id, it follows that user's own.
        With `item`, return only that item's row, at any rank, or no row and a notice that says what excludes it.
        `predict=False` skips the predicted ratings, which take most of the time.
        `max_voters` limits each row's `voters` to those with the largest parts. It changes no score.
        The rules are `where`, `include`, `exclude`, `exclude_pairs`, `max_per` and `diversity`.
        """
        check_count("n", n)
        if max_voters is not None:
            check_count("max_voters", max_voters)
        context = self.context
        has_user = any(argument is not None for argument in (user, text, history))
        if not has_user and not resolve_recommender(metric, context.fit_context, k).is_personal:
            user = {}
        query, notices = context.resolver.resolve_history(user, text, history)
        rule_options = RuleOptions(**rule_keywords)
        rule_options.check_single_list()
        rules = rule_options.resolve(context.fit_context, context.data.report.columns, repeats)
        requested_item = None if item is None else context.resolver.resolve_item_index(item)
        selected = context.select_model(metric, k, repeats, split)
        rows = context.make_results(Recommendation, notices=notices + selected.notices + rules.notices)
        if isinstance(selected.model, VoteModel):
            rows.notices += list_text_notices(selected.model.similarity, query)

        candidates = rules.candidates
        if requested_item is None:
            top = selected.model.recommend_top_n(query, candidates, n)
            positions = np.arange(len(top.item))
        else:
            explainer = RuleExplainer(selected.model, query, rules, context.dataset.items, n)
            top, rule_notice = explainer.rank_all_items(requested_item)
            if rule_notice is not None:
                rows.notices.append(rule_notice)
                return rows
            positions = np.flatnonzero(top.item == requested_item)
        if len(positions):
            rows += self._build_rows(selected, query, top, positions, predict, max_voters)
        elif requested_item is not None:
            rows.notices.append(self._explain_exclusion(requested_item, query, rules))
        elif candidates.is_exhausted(query):
            verbs = "has, returned or disliked" if query.find_never_offered().nnz else "has"
            message = t"Nothing to recommend: the user {verbs} every allowed item"
            if (pairs := candidates.get_excluded_pairs(query)) is not None and pairs.nnz:
                message += t" that {OptionRef('exclude_pairs')} does not exclude"
            rows.notices.append(Notice("no_candidates", message + t"."))
        else:
            cause = to_sentence(selected.model.explain_empty_result(query))
            rows.notices.append(Notice("no_recommendations", t"Nothing to recommend. {cause}"))
        return rows

    def recommend_people(
        self,
        user: UserInput | None = None,
        metric: str | None = None,
        k: int | None = None,
        n: int = DEFAULT_RECOMMENDATION_COUNT,
        *,
        text: str | None = None,
    ) -> Results[Person]:
        """Return the `n` of `k` voters with the largest weights, with their most frequent words that `user` lacks."""
        k = DEFAULT_VOTER_COUNT if k is None else k
        check_count("k", k)
        check_count("n", n)
        history, notices = self.context.resolver.resolve_history(user, text)
        dataset = self.context.dataset
        model = NeighbourVote(self.resolve_recommender_name(metric, k), k).fit(self.context.fit_context)
        voters = model.find_voters(history)
        weights = round_significant(voters.weight)
        people = self.context.make_results(Person, notices=notices)
        for position in np.argsort(-weights, kind="stable")[:n]:
            if weights[position] <= 0:
                break
            voter = int(voters.pairs.user[position])
            word_counts = dataset.get_history(voter).values
            is_new = ~np.isin(word_counts.indices, history.values.indices)
            most_frequent = np.argsort(-word_counts.data[is_new], kind="stable")[:_MAX_WORDS]
            words = [dataset.items.get_title(word) for word in word_counts.indices[is_new][most_frequent]]
            people.append(Person(dataset.users.ids[voter], float(weights[position]), words))
        if not people:
            cause = to_sentence(model.explain_empty_result(history))
            people.notices.append(Notice("no_people_to_follow", t"Nobody to follow. {cause}"))
        return people

    def _build_rows(
        self,
        selected: SelectedModel,
        history: Histories,
        top: ScoredItems,
        positions: Array,
        predict: bool,
        max_voters: int | None,
    ) -> list[Recommendation]:
        """Return the records for the 0-based `positions` in one user's ranking `top`."""
        items = top.item[positions]
        scores = round_significant(top.score[positions]).tolist()
        ratings = [None] * len(items)
        if predict and (predictor := selected.algorithm.fit_rating_predictor(self.context.fit_context)) is not None:
            history_rows = np.zeros(len(items), int)
            ratings = round_significant(predictor.predict(history, history_rows, items)).tolist()
        explanations = selected.model.explain(history, items)
        reasons = ReasonBuilder(self.context, selected.model, history).build_reasons(items, explanations, scores)
        dataset = self.context.dataset
        rows = []
        for index, (item, explanation) in enumerate(zip(items, explanations, strict=True)):
            item_id, title = dataset.items.ids[item], dataset.items.get_title(item)
            voters = _list_voters(explanation.votes, dataset.users, max_voters)
            rank = int(positions[index]) + 1
            rows.append(Recommendation(item_id, title, scores[index], ratings[index], voters, rank, *reasons[index]))
        return rows

    def _explain_exclusion(self, item: int, history: Histories, rules: ResolvedRules) -> Notice:
        items = self.context.dataset.items
        title = quote_name(items.get_title(item))
        exclusion = history.find_exclusions()[0, item]
        if exclusion == Exclusion.SELF:
            return Notice("item_is_user", f"{title} is excluded: it is the user.", item_title=title)
        if exclusion in (Exclusion.RETURNED, Exclusion.DISLIKED):
            verb = "returned" if exclusion == Exclusion.RETURNED else "disliked"
            return Notice("item_rejected", f"{title} is excluded: the user {verb} it.", item_title=title, reason=verb)
        if exclusion == Exclusion.OWNED and not rules.candidates.repeats:
            message = t"{title} is excluded: the user has it already. To allow it, pass {OptionRef('repeats', True)}."
            return FilterReason("item_filtered", message, item_title=title, option="repeats")
        if option := rules.item_filter.find_excluding_option(item):
            message = t"{title} is excluded by {rules.options.refer_to_filter(option, items, item)}."
            return FilterReason("item_filtered", message, item_title=title, option=option)
        if (pairs := rules.candidates.get_excluded_pairs(history)) is not None and item in pairs.indices:
            message = (
                t"{title} is excluded for this user by {rules.options.refer_to_filter('exclude_pairs', items, item)}."
            )
            return FilterReason("item_filtered", message, item_title=title, option="exclude_pairs")
        return Notice("item_unranked", f"{title} has no rank: the recommender gives it no score.", item_title=title)


def _list_voters(votes: Votes | None, users: IdIndex, max_count: int | None) -> list[Voter]:
    if votes is None:
        return []
    user_ids = [users.ids[user] for user in votes.user[:max_count].tolist()]
    parts = round_significant(votes.part[:max_count]).tolist()
    weights = round_significant(votes.weight[:max_count]).tolist()
    return list(map(Voter, user_ids, votes.value[:max_count].tolist(), parts, weights, strict=True))
