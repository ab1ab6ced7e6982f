"""Finds the items that are similar to an item."""

import re
from dataclasses import dataclass, replace
from typing import Unpack

import numpy as np

from ...core.linalg.arrays import Array
from ...core.messages import Notice, format_count, quote_name
from ...core.options import check_count
from ...core.profiles.sentences import describe_shared_content
from ...core.recommenders.reranking import Ranking, rerank
from ...core.settings import DEFAULT_NEIGHBOUR_COUNT
from ...core.similarity.comparison import compare_rows
from ...core.similarity.content import compute_content_cosines, list_shared_content, rank_by_content
from ...core.similarity.factory import get_item_similarity
from ...core.similarity.registry import resolve_item_metric
from ...core.similarity.reranking import SimilarItemRanker, to_pairs
from ...core.similarity.search import NeighbourSearch
from ..context import ServiceContext
from ..filters import FilterOptions, Where
from ..records import MetricDescription, SharedUser, SimilarItem, Tag, replace_nan_with_none
from ..results import Results
from ..rules import RuleOptions, SimilarKeywords
from .neighbours import describe_similarity

_CONTENT_METRIC = MetricDescription("content", "Content", "Cosine", "shared tags and title words", True)


@dataclass(frozen=True)
class ItemService:
    context: ServiceContext

    def list_item_tags(self, where: Where | None = None) -> list[Tag]:
        """Return the tags of the items that match `where`, most frequent first. Each is a valid `where` condition."""
        dataset = self.context.dataset.with_catalogue_items()
        allowed_mask = FilterOptions(where).build_item_filter(dataset, {}).allowed_mask
        tags = []
        for name, attribute in dataset.items.attributes.items():
            subset = attribute if allowed_mask is None else attribute.take(np.flatnonzero(allowed_mask))
            tag_counts = zip(subset.tags, subset.count_tags().tolist(), strict=True)
            tags += [Tag(name, value, int(count)) for value, count in tag_counts if count]
        return sorted(tags, key=lambda tag: -tag.item_count)

    def describe_item_metric(self, metric: str | None = None, item: object = None) -> MetricDescription:
        """Return the display labels of `metric` between items, or of the measure that `similar` uses for `item`."""
        if item is not None and self._resolve_item(item) >= len(self.context.dataset.items):
            return _CONTENT_METRIC
        description = describe_similarity(get_item_similarity(self.context.fit_context, metric))
        # The labels describe users who share items, and this metric compares items that share users.
        swapped_nouns = {"user": self.context.dataset.traits.item_noun, "item": "user"}
        method = re.sub(r"\b(user|item)", lambda match: swapped_nouns[match[0]], description.method)
        return replace(description, method=method)

    def find_similar(
        self,
        item: object,
        metric: str | None = None,
        k: int = DEFAULT_NEIGHBOUR_COUNT,
        **rule_keywords: Unpack[SimilarKeywords],
    ) -> Results[SimilarItem]:
        """Return the `k` items most similar to `item`, an id or a title. Pairs with few shared users rank last.

        A catalogue-only item has no users, so it is compared by its title and attributes under any `metric`.
        The rules are `where`, `include`, `exclude`, `max_per` and `diversity`.
        """
        check_count("k", k)
        item_index = self._resolve_item(item)
        options = RuleOptions(**rule_keywords)
        options.check_single_list()
        options.check_item_lists()
        if item_index >= len(self.context.dataset.items):
            resolve_item_metric(metric, self.context.dataset.kind, self.context.fit_context.settings)  # validates it
            return self._find_similar_by_content(item_index, k, options)
        rules = options.resolve(self.context.fit_context, self.context.data.report.columns)
        similarity = get_item_similarity(self.context.fit_context, metric)
        ranker = SimilarItemRanker(similarity, np.array([item_index]), rules.candidates.allowed)
        nearest = to_pairs(rerank(ranker, 1, rules.candidates.rules, k))

        items = self.context.dataset.items
        rows = self.context.make_results(SimilarItem, notices=rules.notices)
        values = nearest.value.tolist()
        for other, value, shared, thin in zip(nearest.user, values, nearest.shared, nearest.thin, strict=True):
            title = items.get_title(other)
            rows.append(SimilarItem(items.ids[other], title, value, int(shared), bool(thin)))
        if not rows:
            search = NeighbourSearch(similarity, similarity.dataset.get_history(item_index))
            rows.notices.append(Notice("no_similar_items", self._explain_no_similar_items(search, item_index)))
        return rows

    def explain_similar(self, item: object, other: object, metric: str | None = None) -> Results[SharedUser]:
        """Return the users who have both items, each with their term of the value of `metric`, largest first.

        If either is catalogue-only, there are none, and a notice names the tags and title words that they share.
        """
        indices = self._resolve_item(item), self._resolve_item(other)
        if max(indices) >= len(self.context.dataset.items):
            context = self.context.with_catalogue_items()
            content = context.load_content()
            names = list_shared_content(content, *indices)
            notice = Notice("shared_content", describe_shared_content(context.dataset, content, *indices), names=names)
            return self.context.make_results(SharedUser, notices=[notice])
        similarity = get_item_similarity(self.context.fit_context, metric)
        first, second = map(similarity.dataset.get_history, indices)
        comparison = compare_rows(similarity, first, second)
        has_both = np.isin(comparison.items, np.intersect1d(first.values.indices, second.values.indices))
        user_ids = self.context.dataset.users.ids
        rows = self.context.make_results(SharedUser)
        for row in np.flatnonzero(has_both):
            a, b = float(comparison.a[row]), float(comparison.b[row])
            part = replace_nan_with_none(comparison.part[row])
            rows.append(SharedUser(user_ids[comparison.items[row]], a, b, part))
        return rows

    def _resolve_item(self, item: object) -> int:
        """Return the index of `item` among the items with rows, followed by the catalogue-only items."""
        return self.context.catalogue_resolver.resolve_item_index(item)

    def _find_similar_by_content(self, item: int, k: int, options: RuleOptions) -> Results[SimilarItem]:
        dataset = self.context.dataset.with_catalogue_items()
        items = dataset.items
        rules = options.resolve(self.context.fit_context.catalogue_context, self.context.data.report.columns)
        cosines = compute_content_cosines(self.context.with_catalogue_items().load_content(), item)

        def rank_items(_: Array, mask: Array | None, count: int) -> Ranking:
            allowed_mask = rules.candidates.restrict(mask).allowed
            ranked = rank_by_content(
                dataset, cosines if allowed_mask is None else cosines * allowed_mask.ravel(), count
            )
            queries = np.zeros(len(ranked), int)
            return {"query": queries, "item": ranked, "score": cosines[ranked], "disliked": np.zeros(len(ranked), bool)}

        rows = self.context.make_results(SimilarItem, notices=rules.notices)
        for other in rerank(rank_items, 1, rules.candidates.rules, k)["item"].tolist():
            rows.append(SimilarItem(items.ids[other], items.get_title(other), float(cosines[other]), 0, False))
        title = quote_name(items.get_title(item))
        if rows:
            message = f"{title} has no users, so it is compared by its title and attributes."
            rows.notices.append(Notice("similar_by_content", message, item_title=title))
        elif similar_count := int(np.count_nonzero(cosines)):
            rows.notices.append(Notice("no_similar_items", _describe_filtered_items(title, similar_count, "item")))
        else:
            message = f"Nothing is similar to {title}: it has no users, and shares no distinctive tag or title word."
            rows.notices.append(Notice("no_similar_items", message))
        return rows

    def _explain_no_similar_items(self, search: NeighbourSearch, item: int) -> str:
        noun = self.context.dataset.traits.item_noun
        title = quote_name(self.context.dataset.items.get_title(item))
        prefix = f"Nothing is similar to {title}"
        if unfiltered_count := int(np.count_nonzero(~np.isnan(search.distances.values))):
            return _describe_filtered_items(title, unfiltered_count, noun)
        if np.count_nonzero(search.shared_counts) <= 1:
            return f"{prefix}: its users have no other {noun}."
        return f"{prefix} under {search.similarity.info.title}. Try another metric."


def _describe_filtered_items(title: str, similar_count: int, noun: str) -> str:
    excluded = format_count(similar_count, f"similar {noun}")
    return f"Nothing is similar to {title} within the filters, which exclude {excluded}."
