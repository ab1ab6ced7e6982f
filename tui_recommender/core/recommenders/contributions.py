"""The decomposition of many scores as arrays, and the rule that selects the contributions that a sentence cites."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..data.id_index import MISSING_INDEX
from ..linalg.arrays import Array

MAX_CITED_PARTS = 4
MAX_CITED_ITEMS = 3
REPEAT_REASON = "again"  # its history item is the recommended item, so a sentence does not name it
_MIN_RELATIVE_PART = 0.15  # a sentence omits totals, and parts of a total, below this fraction of the largest

type Part = tuple[str, float, int | None]  # the reason, the contribution, and the history item if there is one


@dataclass(frozen=True, eq=False)
class Citations:
    """Parallel arrays with one element per cited contribution, by entry and then in the order of the sentence."""

    entry: Array
    reason: Array  # an index into the table's `reasons`
    source: Array  # the history item, or MISSING_INDEX
    priority: Array  # below MAX_CITED_PARTS; a shortened sentence keeps the lowest


@dataclass(frozen=True, eq=False)
class ContributionTable:
    """The total and the largest positive contributions of each reason, for each entry of a batch of lists."""

    reasons: Sequence[str]
    totals: Array  # float64 (reasons, entries)
    parts: Array  # float32 (reasons, MAX_CITED_ITEMS, entries), descending and padded with 0
    sources: Array  # int32, shaped like `parts`: the history items, or MISSING_INDEX. The lower item wins a tie.

    @classmethod
    def allocate(cls, reasons: Sequence[str], entry_count: int) -> ContributionTable:
        shape = (len(reasons), MAX_CITED_ITEMS, entry_count)
        totals = np.zeros((len(reasons), entry_count))
        return cls(reasons, totals, np.zeros(shape, np.float32), np.full(shape, MISSING_INDEX, np.int32))

    @classmethod
    def from_scores(cls, reason: str, scores: Array) -> ContributionTable:
        """Return the table of `scores` that have a single `reason` and no history item."""
        table = cls.allocate([reason], len(scores))
        table.set_totals(reason, scores)
        return table

    @classmethod
    def from_parts(cls, totals: Sequence[dict[str, float]], parts: Sequence[Sequence[Part]]) -> ContributionTable:
        """Return the table of each entry's `totals` by reason and `parts`. The earlier of two equal parts wins."""
        reasons = list(dict.fromkeys(reason for entry_totals in totals for reason in entry_totals))
        reasons = reasons or ["rest"]  # a maximum over the reasons needs a row, even if there is no entry
        table = cls.allocate(reasons, len(totals))
        for entry, (entry_totals, entry_parts) in enumerate(zip(totals, parts, strict=True)):
            table.totals[:, entry] = [entry_totals.get(reason, 0.0) for reason in reasons]
            depths = dict.fromkeys(reasons, 0)
            for reason, part, source in sorted(entry_parts, key=lambda part: -part[1]):
                if part > 0 and depths.get(reason, MAX_CITED_ITEMS) < MAX_CITED_ITEMS:
                    index = reasons.index(reason), depths[reason], entry
                    table.parts[index] = part
                    table.sources[index] = MISSING_INDEX if source is None else source
                    depths[reason] += 1
        return table

    def set_totals(self, reason: str, totals: Array) -> None:
        """Fill in a `reason` that has no history item."""
        row = self.reasons.index(reason)
        self.totals[row] = totals
        self.parts[row, 0] = np.maximum(totals, 0)

    def match_scores(self, scores: Array) -> ContributionTable:
        """Return the table with totals that add up to `scores`. The largest absorbs the float32 rounding error."""
        totals = self.totals.copy()
        totals[np.abs(totals).argmax(axis=0), np.arange(len(scores))] += scores - totals.sum(axis=0)
        return replace(self, totals=totals)

    def find_main_reasons(self) -> Array:
        """Return the index of each entry's largest total, or MISSING_INDEX if none is positive."""
        totals = self.totals.astype(np.float32)
        return np.where(totals.max(axis=0) > 0, totals.argmax(axis=0), MISSING_INDEX)

    def find_main_sources(self) -> Array:
        """Return the history item of each entry's largest positive contribution, or MISSING_INDEX."""
        parts = self.parts[:, 0]
        candidates = np.where(parts == parts.max(axis=0), self.sources[:, 0], MISSING_INDEX)
        sources: Array = candidates.view(np.uint32).min(axis=0).view(np.int32)  # unsigned, MISSING_INDEX is highest
        return sources

    def select_citations(self) -> Citations:
        """Return the largest part of each reason that is not trivial, by descending total, and then further items."""
        totals = self.totals.astype(np.float32)  # so that rounding for display cannot change a comparison
        largest_parts, other_parts = self.parts[:, :1], self.parts[:, 1:]
        is_main = (totals > 0) & (totals >= _MIN_RELATIVE_PART * totals.max(axis=0)) & (largest_parts[:, 0] > 0)
        reason_ranks = _rank_descending(totals * is_main)

        is_further = is_main[:, None] & (other_parts >= _MIN_RELATIVE_PART * largest_parts) & (other_parts > 0)
        further_parts = (other_parts * is_further).reshape(len(totals) * (MAX_CITED_ITEMS - 1), totals.shape[1])
        further_ranks = _rank_descending(further_parts).reshape(other_parts.shape)
        can_name_item = np.array([reason != REPEAT_REASON for reason in self.reasons])
        names_item = is_main & (self.sources[:, 0] != MISSING_INDEX) & can_name_item[:, None]
        is_further &= further_ranks < MAX_CITED_ITEMS - names_item.sum(axis=0, dtype=np.int16)

        further_priorities = further_ranks + is_main.sum(axis=0, dtype=np.int16)
        priorities = np.concatenate([reason_ranks[:, None], further_priorities], axis=1)
        is_cited = np.concatenate([is_main[:, None], is_further], axis=1) & (priorities < MAX_CITED_PARTS)
        positions = np.flatnonzero(is_cited)
        row, entry = np.divmod(positions, totals.shape[1])
        reason = row // MAX_CITED_ITEMS
        order = np.argsort(entry * len(self.reasons) + reason_ranks[reason, entry], kind="stable")
        positions = positions[order]
        return Citations(entry[order], reason[order], self.sources.take(positions), priorities.take(positions))


def _rank_descending(values: Array) -> Array:
    """Return the 0-based rank of each of `values` in its column. The lower row wins a tie.

    With few rows, comparing all pairs is much faster than sorting each column.
    """
    is_earlier = np.tri(len(values), k=-1, dtype=bool)[:, :, None]
    is_outranked = (values > values[:, None]) | ((values == values[:, None]) & is_earlier)
    ranks: Array = is_outranked.sum(axis=1, dtype=np.int16)
    return ranks
