"""Says which rule on a list as a whole keeps an item out of one user's list."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.data.histories import Histories
from ...core.data.id_index import IdIndex
from ...core.linalg.arrays import Array
from ...core.messages import Notice, OptionRef, join_names, quote_name
from ...core.recommenders.base import Model
from ...core.recommenders.top_n import ScoredItems
from ..results import FilterReason
from ..rules import ResolvedRules


@dataclass(frozen=True, eq=False)
class RuleExplainer:
    model: Model
    history: Histories
    rules: ResolvedRules
    items: IdIndex
    n: int

    def rank_all_items(self, item: int) -> tuple[ScoredItems, Notice | None]:
        """Return the user's list and then all items that could extend it, and a notice if a rule removed `item`."""
        candidates = self.rules.candidates
        ranking = self.model.recommend_top_n(self.history, replace(candidates, rules=None), len(self.items))
        if candidates.rules is None or item not in ranking.item:
            return ranking, None
        listed = self.model.recommend_top_n(self.history, candidates, self.n).item
        is_remaining = ~np.isin(ranking.item, listed)
        if candidates.rules.tag_limits is not None:
            is_remaining &= candidates.rules.tag_limits.build_allowed_mask(listed[None])[0, ranking.item]
        positions = np.zeros(len(self.items), int)
        positions[ranking.item] = np.arange(len(ranking.item))
        order = np.concatenate([positions[listed], np.flatnonzero(is_remaining)])
        notice = None if item in listed else self._explain_diversity(item, listed) or self._explain_limit(item, listed)
        return ranking.take(order), notice

    def _explain_diversity(self, item: int, listed: Array) -> Notice | None:
        candidates = self.rules.candidates
        if candidates.rules is None or (diversity := candidates.rules.diversity) is None:
            return None
        without_diversity = replace(candidates, rules=replace(candidates.rules, diversity=None))
        ranks = np.flatnonzero(self.model.recommend_top_n(self.history, without_diversity, self.n).item == item) + 1
        if len(ranks) == 0:
            return None
        title, option = self._quote_title(item), OptionRef("diversity", diversity.weight)
        message = t"{title} is excluded by {option}: it would have rank {ranks[0]}"
        cosines = diversity.compute_cosines(listed, np.full(len(listed), item))
        if cosines.max() > 0:
            message += t", but is similar to {self._quote_title(listed[cosines.argmax()])}"
        return FilterReason("item_filtered", message + t".", item_title=title, option="diversity")

    def _explain_limit(self, item: int, listed: Array) -> Notice | None:
        for limit in self.rules.limits:
            for tag in limit.attribute.get_tags(item):
                holders = [other for other in listed.tolist() if tag in limit.attribute.get_tags(other)]
                if len(holders) >= limit.max_count:
                    title, option = self._quote_title(item), OptionRef("max_per", f"{limit.name}={limit.max_count}")
                    holder_titles = join_names(map(self._quote_title, holders))
                    message = t"{title} is excluded by {option}: the list has {holder_titles} for {quote_name(tag)}."
                    return FilterReason("item_filtered", message, item_title=title, option="max_per")
        return None

    def _quote_title(self, item: int) -> str:
        return quote_name(self.items.get_title(item))
