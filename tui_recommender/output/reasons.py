"""Descriptions of a recommendation's reasons, for the commands, the browser and the report."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Protocol

from ..core.messages import join_names
from ..core.profiles.sentences import shorten_title
from ..core.recommenders.contributions import MAX_CITED_PARTS, REPEAT_REASON, ContributionTable
from .text import format_number

MAX_SUMMARY_PARTS = MAX_CITED_PARTS
_TOTAL_LABELS = {  # these make no claim, so they suit any item
    "taste": "your taste",
    "next": "your latest items",
    "content": "what it shares with your items",
    "again": "your own use of it",
    "trending": "its recent users",
    "popular": "its number of users",
}

type Ratings = Mapping[str, float] | None  # a user's ratings by item id; None if the data has counts


class ReasonRecord(Protocol):
    @property
    def reason(self) -> str: ...
    @property
    def item(self) -> str | None: ...
    @property
    def title(self) -> str | None: ...
    @property
    def part(self) -> float: ...
    @property
    def support(self) -> int | None: ...
    @property
    def phrase(self) -> str | None: ...


class ExplainedRecord(Protocol):
    @property
    def because(self) -> Sequence[ReasonRecord]: ...
    @property
    def totals(self) -> Mapping[str, float]: ...


@dataclass(frozen=True, slots=True)
class BreakdownLine:
    """Either the `total` of a reason, or the `part` of that total that comes from one history item."""

    reason: str
    description: str
    total: float | None = None
    item: str | None = None
    part: float | None = None
    support: int | None = None


class SentencePart(NamedTuple):
    phrase: str
    item: str | None  # the id of the history item that follows the phrase, if any
    name: str  # the text for `item`


def compose_sentence(parts: Iterable[SentencePart], has_reason: bool) -> str:
    """Return one clause for each phrase of `parts`, with its items. `has_reason` says whether any total is positive."""
    names_by_phrase: dict[str, dict[str, str]] = {}
    for phrase, item, name in parts:
        names = names_by_phrase.setdefault(phrase, {})
        if item is not None:
            names.setdefault(item, name)
    clauses = [
        f"{phrase} {join_names(names.values())}" if names else phrase for phrase, names in names_by_phrase.items()
    ]
    return "; ".join(clauses) or ("no strong reason" if has_reason else "nothing better is left")


def format_title(title: str, is_rated: bool) -> str:
    """Return the title of a history item. A rated one loses its year, since the rating follows in brackets."""
    return (shorten_title(title) or title) if is_rated else title


def format_rating(rating: float | None) -> str:
    """Return the text that follows the title of a history item."""
    return "" if rating is None else f" ({format_number(rating)})"


def summarise_reasons(row: ExplainedRecord, ratings: Ratings = None, max_parts: int = MAX_SUMMARY_PARTS) -> str:
    """Return the main reasons by descending total, such as "you liked Alien (5) and Heat (4.5); trending now"."""
    parts = tuple((part.reason, part.part, part.item is not None) for part in row.because)
    citations = [citation for citation in _cite(tuple(row.totals.items()), parts) if row.because[citation[0]].phrase]
    priorities = sorted(priority for _, priority in citations)[:max_parts]
    cited = [_to_sentence_part(row.because[index], ratings) for index, priority in citations if priority in priorities]
    return compose_sentence(cited, any(total > 0 for total in row.totals.values()))


def list_breakdown_lines(row: ExplainedRecord, ratings: Ratings = None) -> list[BreakdownLine]:
    """Return the non-zero totals in descending order, each followed by its history items in `row.because`."""
    lines = []
    for reason, total in sorted(row.totals.items(), key=lambda entry: -entry[1]):
        if total == 0:
            continue
        parts = [part for part in row.because if part.reason == reason]
        phrases = (part.phrase for part in parts if part.phrase and not _cites_item(part))
        lines.append(BreakdownLine(reason, next(phrases, _TOTAL_LABELS.get(reason, reason)), total))
        for part in filter(_cites_item, parts):
            description = f"· {compose_sentence([_to_sentence_part(part, ratings)], True)}"
            lines.append(BreakdownLine(reason, description, None, part.item, part.part, part.support))
    return lines


@lru_cache(maxsize=1024)  # the browser summarises a row again for each width
def _cite(totals: tuple[tuple[str, float], ...], parts: tuple[tuple[str, float, bool], ...]) -> list[tuple[int, int]]:
    """Return the index in `parts`, which are (reason, part, has item), and the priority of each cited part."""
    indexed = [(reason, part, index if has_item else None) for index, (reason, part, has_item) in enumerate(parts)]
    table = ContributionTable.from_parts([dict(totals)], [indexed])
    citations = table.select_citations()
    reasons = [table.reasons[reason] for reason in citations.reason.tolist()]
    itemless_indices = {
        reason: index for index, (reason, _, has_item) in reversed(list(enumerate(parts))) if not has_item
    }
    sources = citations.source.tolist()
    indices = [
        source if source >= 0 else itemless_indices[reason] for reason, source in zip(reasons, sources, strict=True)
    ]
    return list(zip(indices, citations.priority.tolist(), strict=True))


def _cites_item(part: ReasonRecord) -> bool:
    return part.title is not None and part.reason != REPEAT_REASON


def _to_sentence_part(part: ReasonRecord, ratings: Ratings) -> SentencePart:
    if not _cites_item(part):
        return SentencePart(str(part.phrase), None, "")
    rating = None if ratings is None else ratings.get(str(part.item))
    name = format_title(str(part.title), rating is not None) + format_rating(rating)
    return SentencePart(str(part.phrase), part.item, name)
