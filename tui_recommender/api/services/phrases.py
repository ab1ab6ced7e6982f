"""Chooses, for many contributions at once, the phrase that is true of the data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ...core.data.id_index import MISSING_INDEX
from ...core.data.item_content import ItemContent, format_feature_names
from ...core.linalg.arrays import Array
from ...core.messages import format_count
from ...core.profiles.preferences import PreferenceConfig, is_favourite
from ...core.profiles.sentences import infer_interaction_verb
from ...core.recommenders.base import Model
from ...core.recommenders.evidence import Evidence, PairCounter, get_evidence
from ..context import ServiceContext

_PAST_TENSES = {"buy": "bought", "play": "played", "say": "said", "have": "had", "love": "rated"}
_NEGATIVE_PHRASE = "held back by"
_FIXED_PHRASES = {"again": "you have had it before", "neighbours": "the neighbours' votes"}

type Phrases = tuple[Array, Sequence[str | None]]  # an index for each contribution, and the phrase of each index


@dataclass(frozen=True, eq=False)
class Contributions:
    """Parallel arrays with one element per contribution."""

    user: Array  # a user index or AD_HOC_USER
    item: Array  # the recommended item
    source: Array  # the history item, or MISSING_INDEX
    value: Array  # the user's rating or count of `source`
    is_negative: Array

    def take(self, positions: Array) -> Contributions:
        return Contributions(*(column[positions] for column in vars(self).values()))


@dataclass(frozen=True)
class PhraseSelector:
    context: ServiceContext
    model: Model

    def select_phrases(self, reason_names: Sequence[str], reasons: Array, parts: Contributions) -> Phrases:
        """Return the phrase of each of `parts`, or None if too few users support any. `reasons` index `reason_names`.

        A phrase precedes the title of the history item, if there is one. Equal phrases have the same index.
        """
        indices = np.empty(len(reasons), np.int64)
        index_by_phrase: dict[str | None, int] = {}
        groups = 2 * reasons + (parts.source != MISSING_INDEX)
        for group in np.flatnonzero(np.bincount(groups)).tolist():
            positions = np.flatnonzero(groups == group)
            reason, has_source = divmod(group, 2)
            describe = self._describe_sources if has_source else self._describe_items
            group_indices, phrases = describe(reason_names[reason], parts.take(positions))
            merged_indices = [index_by_phrase.setdefault(phrase, len(index_by_phrase)) for phrase in phrases]
            indices[positions] = np.array(merged_indices)[group_indices]
        return indices, list(index_by_phrase)

    @cached_property
    def pair_counter(self) -> PairCounter:
        return self._evidence.get_pair_counter(self.model)

    def _describe_sources(self, reason: str, parts: Contributions) -> Phrases:
        if reason in _FIXED_PHRASES:
            return np.zeros(len(parts.item), int), [_FIXED_PHRASES[reason]]
        if reason == "content":
            return self._describe_content(parts)
        dataset = self.context.dataset
        is_followed = np.zeros(len(parts.item), bool)
        if reason == "next":
            min_support = self._evidence.min_support
            is_followed = self.pair_counter.has_next_support(parts.source, parts.item, parts.user, min_support)
        conditions = {
            _NEGATIVE_PHRASE: parts.is_negative,
            "people went on to this from": is_followed,
            "you liked": is_favourite(dataset, parts.value, PreferenceConfig()) & dataset.traits.has_ratings,
            f"you {self._verb}": np.ones(len(parts.item), bool),
        }
        return np.argmax(list(conditions.values()), axis=0), list(conditions)

    def _describe_content(self, parts: Contributions) -> Phrases:
        features = self._content.find_shared_features(parts.source, parts.item)
        order = np.lexsort(features.T)  # several times as fast as `np.unique` on rows
        is_first = np.r_[True, np.diff(features[order], axis=0).any(axis=1)]
        indices = np.empty(len(order), int)
        indices[order] = np.cumsum(is_first)
        phrases = [self._describe_features(*row) for row in features[order[is_first]].tolist()]
        return np.where(parts.is_negative, 0, indices), [_NEGATIVE_PHRASE, *phrases]

    @cached_property
    def _content(self) -> ItemContent:
        return self.context.load_content()

    @cached_property
    def _describe_features(self) -> Callable[..., str]:
        content = self._content

        @lru_cache(maxsize=1 << 16)
        def describe(*features: int) -> str:
            return f"shares {format_feature_names(content.get_names(features))} with"

        return describe

    def _describe_items(self, reason: str, parts: Contributions) -> Phrases:
        evidence = self._evidence
        if reason == "popular":
            counts, is_true = evidence.count_users(parts.item, parts.user), evidence.popular_mask[parts.item]
            claim, suffix = "popular", ""
        elif reason == "trending":
            counts, is_true = evidence.count_recent_users(parts.item, parts.user), evidence.trending_mask[parts.item]
            claim, suffix = "trending now", " recently"
        else:
            return np.zeros(len(parts.item), int), [_FIXED_PHRASES.get(reason, reason)]
        no_phrase_key, claim_key = -2, -1
        keys = np.where(counts < evidence.min_support, no_phrase_key, np.where(is_true, claim_key, counts))

        def describe_key(key: int) -> str | None:
            if key < 0:
                return claim if key == claim_key else None
            return f"{format_count(key, 'other user')} {self._verb} it{suffix}"

        return map_distinct(keys, describe_key)

    @cached_property
    def _evidence(self) -> Evidence:
        return get_evidence(self.context.fit_context)

    @cached_property
    def _verb(self) -> str:
        """The past tense of what every user of an item did with it."""
        dataset, report = self.context.dataset, self.context.data.report
        if dataset.interactions.action is not None and not dataset.traits.has_ratings:
            return "had"  # a row may be a view, and not a purchase
        return _PAST_TENSES[infer_interaction_verb(dataset, [report.name, *report.columns.values()])]


def map_distinct[V](keys: Array, function: Callable[[Any], V]) -> tuple[Array, list[V]]:
    """Call `function` once per distinct value of `keys`. Return each key's index in the results, and the results."""
    distinct_keys, indices = np.unique(keys, return_inverse=True)
    return indices, list(map(function, distinct_keys.tolist()))
