"""Finds a user's nearest neighbours, and explains the value of a metric for two users."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import datetime

import numpy as np

from ...core import progress
from ...core.data.histories import Histories
from ...core.data.interactions import to_datetime
from ...core.errors import InputError
from ...core.linalg.arrays import round_significant
from ...core.messages import Notice, OptionRef, quote_name, to_sentence
from ...core.options import check_count
from ...core.profiles.rank_sentences import explain_rank_difference
from ...core.settings import DEFAULT_NEIGHBOUR_COUNT
from ...core.similarity.base import Similarity
from ...core.similarity.comparison import Comparison, compare_rows
from ...core.similarity.factory import get_similarity
from ...core.similarity.pairs import Pairs
from ...core.similarity.ranking import Ranking, get_ranking
from ...core.similarity.registry import SEMANTIC_METRIC, list_metrics, resolve_metric
from ...core.similarity.search import NeighbourSearch, should_rank_thin_last
from ..context import ServiceContext
from ..history import HistoryInput
from ..post_pair_records import PostPair
from ..rank_records import ComparedNeighbour, RankExplanation
from ..records import MetricDescription, Neighbour, Part, replace_nan_with_none
from ..resolver import UserInput
from ..results import Results
lazy from ...core.similarity.post_pairs import compare_posts
lazy from ...core.similarity.semantic import Semantic


@dataclass(frozen=True)
class NeighbourService:
    context: ServiceContext

    def list_metrics(self, *, include_opt_in: bool = False) -> list[str]:
        """Return the names of the metrics that support this data. `include_opt_in` adds `semantic` for posts."""
        return list_metrics(self.context.dataset.kind, include_opt_in)

    def resolve_metric_name(self, metric: str | None = None) -> str:
        """Return the canonical name of `metric`, or of the default. Raises `InputError` if it is unsupported."""
        return resolve_metric(metric, self.context.dataset.kind, self.context.data.settings).name

    def describe_metric(self, metric: str | None = None) -> MetricDescription:
        """Return the display labels of `metric`, fitting it if they depend on the fit."""
        return describe_similarity(get_similarity(self.context.fit_context, metric))

    def get_variance_shares(self) -> list[float]:
        """Return the share of the variance that each principal component explains, largest first. Fits the PCA."""
        shares: list[float] = self.context.fit_context.components.variance_ratios.tolist()
        return shares

    def prepare_metric(self, metric: str | None = None) -> None:
        """Fit and index `metric` now, instead of in its first query."""
        get_similarity(self.context.fit_context, metric).prepare()

    def find_neighbours(
        self,
        user: UserInput | None = None,
        metric: str | None = None,
        k: int = DEFAULT_NEIGHBOUR_COUNT,
        *,
        text: str | None = None,
        history: HistoryInput | None = None,
    ) -> Results[Neighbour]:
        """Return the `k` nearest users, nearest first. `history` is as in `recommend`."""
        check_count("k", k)
        query, notices = self.context.resolver.resolve_history(user, text, history)
        search = NeighbourSearch(get_similarity(self.context.fit_context, metric), query)
        ranked = search.find_nearest(k)
        rows = self._to_neighbours(ranked.take(slice(k)))
        notices += list_text_notices(search.similarity, query)
        return self.context.make_results(Neighbour, rows, notices + _diagnose_ranking(search, ranked, k))

    def compare_metrics(
        self,
        user: UserInput | None = None,
        metric: str | None = None,
        versus: str | None = None,
        k: int = DEFAULT_NEIGHBOUR_COUNT,
        *,
        text: str | None = None,
    ) -> Results[ComparedNeighbour]:
        """Return the `k` nearest users under `metric`, each with its rank under `versus` and why the ranks differ."""
        neighbours = self.find_neighbours(user, metric, k, text=text)
        ranking, versus_ranking = self._get_rankings(user, text, metric, versus)
        rows = self.context.make_results(ComparedNeighbour, notices=neighbours.notices)
        for row in neighbours:
            progress.report("Comparing the metrics", len(rows) / len(neighbours))
            other = self.context.resolver.resolve_user_index(row.user)
            sentence = explain_rank_difference(ranking, versus_ranking, other)
            versus_rank = versus_ranking.get_rank(other)
            rows.append(ComparedNeighbour(**asdict(row), versus_rank=versus_rank, rank_explanation=sentence))
        return rows

    def rank_users(
        self,
        user: UserInput | None = None,
        others: Iterable[str | int] = (),
        metric: str | None = None,
        *,
        text: str | None = None,
    ) -> list[int | None]:
        """Return the 1-based rank of each of `others` among all neighbours, or None where `metric` is undefined."""
        (ranking,) = self._get_rankings(user, text, metric)
        ranks = []
        for other in others:
            progress.report("Comparing the metrics")
            ranks.append(ranking.get_rank(self.context.resolver.resolve_user_index(other)))
        return ranks

    def explain_ranks(
        self,
        user: UserInput | None,
        other: str | int,
        metric: str | None = None,
        versus: str | None = None,
        *,
        text: str | None = None,
    ) -> RankExplanation:
        """Return the ranks of the stored user `other` under `metric` and `versus`, and a sentence on their cause."""
        index = self.context.resolver.resolve_user_index(other)
        ranking, versus_ranking = self._get_rankings(user, text, metric, versus)
        if index == ranking.query.users[0]:
            raise InputError(t"{OptionRef('other')} must differ from the user, got {quote_name(other)} for both.")
        sentence = explain_rank_difference(ranking, versus_ranking, index)
        rank = ranking.get_rank(index)
        neighbour = None if rank is None else self._to_neighbours(ranking.search.sort_users(np.array([index])))[0]
        return RankExplanation(rank, versus_ranking.get_rank(index), sentence, neighbour)

    def _to_neighbours(self, pairs: Pairs) -> list[Neighbour]:
        user_ids = self.context.dataset.users.ids
        neighbour_ids = [user_ids[other] for other in pairs.user.tolist()]
        values = round_significant(pairs.value).tolist()
        return list(map(Neighbour, neighbour_ids, values, pairs.shared.tolist(), pairs.thin.tolist(), strict=True))

    def _get_rankings(self, user: UserInput | None, text: str | None, *metrics: str | None) -> list[Ranking]:
        history, _ = self.context.resolver.resolve_history(user, text)
        return [get_ranking(get_similarity(self.context.fit_context, metric), history) for metric in metrics]

    def compare_users(
        self,
        user: UserInput | None = None,
        other: UserInput | None = None,
        metric: str | None = None,
        *,
        text: str | None = None,
    ) -> Comparison:
        """Return both users' values over the union of their items, as arrays. `explain` lists the terms."""
        history, other_history, _ = self.context.resolver.resolve_pair(user, other, text)
        return compare_rows(get_similarity(self.context.fit_context, metric), history, other_history)

    def explain_metric(
        self,
        user: UserInput | None = None,
        other: UserInput | None = None,
        metric: str | None = None,
        *,
        text: str | None = None,
    ) -> Results[Part] | Results[PostPair]:
        """Return the terms that sum to the value of `metric`, largest first. The last notice states their sum.

        Under `semantic`, return the result of `post_pairs`.
        """
        if self.resolve_metric_name(metric) == SEMANTIC_METRIC:
            return self.find_post_pairs(user, other, text=text)
        history, other_history, notices = self.context.resolver.resolve_pair(user, other, text)
        comparison = compare_rows(get_similarity(self.context.fit_context, metric), history, other_history)
        parts = self.context.make_results(Part, notices=[*notices, comparison.summary])
        for component in comparison.components or []:
            parts.append(Part(f"PC{component.number}", component.name, component.a, component.b, component.part))
        items = self.context.dataset.items
        for row, item in enumerate(comparison.items[: comparison.term_count]):
            a, b = float(comparison.a[row]), float(comparison.b[row])
            part = replace_nan_with_none(comparison.part[row])
            parts.append(Part(items.ids[item], items.get_title(item), a, b, part))
        return parts

    def find_post_pairs(
        self,
        user: UserInput | None = None,
        other: UserInput | None = None,
        n: int = 10,
        *,
        text: str | None = None,
    ) -> Results[PostPair]:
        """Return up to `n` pairs of posts behind the value of `semantic`: identical texts, then the largest parts.

        No text is listed twice for one user. The last notice states the value.
        """
        check_count("n", n)
        history, other_history, notices = self.context.resolver.resolve_pair(user, other, text)
        similarity = get_similarity(self.context.fit_context, SEMANTIC_METRIC)
        assert isinstance(similarity, Semantic)
        comparison = compare_posts(similarity, history, other_history, n)
        notices += [*list_text_notices(similarity, history), comparison.summary]
        times = similarity.posts.time

        def get_time(post: int | None) -> datetime | None:
            return None if post is None or times is None else to_datetime(float(times[post]))

        rows = self.context.make_results(PostPair, notices=notices)
        for pair in comparison.pairs:
            cosine, term = round(pair.cosine, 5), float(round_significant(np.array(pair.term)))
            post_times = get_time(pair.post), get_time(pair.other_post)
            rows.append(PostPair(pair.text, pair.other_text, *post_times, cosine, term, pair.text == pair.other_text))
        return rows


def list_text_notices(similarity: Similarity, query: Histories | None = None) -> list[Notice]:
    """Return the sentence model's notices about the posts and the text of `query`, if `similarity` uses the model."""
    if not similarity.uses_texts:
        return []
    context, posts = similarity.context, similarity.dataset.posts
    assert posts is not None
    encoder = context.text_encoder
    notices = context.memoize("text notices", lambda: encoder.list_notices(posts.texts))
    return notices or encoder.list_notices(query.texts if query is not None and query.texts else ())


def describe_similarity(similarity: Similarity) -> MetricDescription:
    info, labels = similarity.info, similarity.get_labels()
    return MetricDescription(info.name, info.title, labels.heading, labels.method, similarity.higher_is_closer)


def _diagnose_ranking(search: NeighbourSearch, ranked: Pairs, k: int) -> list[Notice]:
    """Return a notice if `ranked` is empty, consists of one tie, or has a tie that extends beyond rank `k`."""
    if len(ranked) == 0:
        return [Notice("no_neighbours", to_sentence(search.explain_no_neighbours()))]
    last = min(k, len(ranked)) - 1
    ties_with_last = ranked.value == ranked.value[last]
    if should_rank_thin_last(search.similarity):
        ties_with_last &= ranked.thin == ranked.thin[last]

    is_one_tie = len(ranked) > 1 and ties_with_last.all()
    if is_one_tie and len(ranked) == np.count_nonzero(~np.isnan(search.distances.values)):
        message = f"All {len(ranked):,} neighbours tie under {search.similarity.info.title}. Try another metric."
        return [Notice("all_neighbours_tie", message, neighbour_count=len(ranked))]
    omitted_count = int(ties_with_last[k:].sum())
    if omitted_count and ties_with_last[k]:
        value = float(ranked.value[last])
        message = f"The tie at {value:.4g} runs on past the end: {omitted_count:,} more."
        return [Notice("tie_truncated", message, value=value, omitted_count=omitted_count)]
    return []
