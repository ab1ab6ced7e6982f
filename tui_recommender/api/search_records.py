"""The records of a ranked search of posts."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from ..core.messages import Notice
from .records import Author


@dataclass(frozen=True, slots=True)
class ScoredPost:
    user: str
    time: datetime | None
    text: str
    score: float  # BM25, or under the metric `semantic` the cosine; high is near


@dataclass(frozen=True, slots=True)
class RankedPosts:
    posts: Sequence[ScoredPost]  # best first
    terms: list[str]  # the query's words and their inflected forms, for highlighting
    authors: Sequence[Author] = field(repr=False)  # of `posts`, highest count first
    notices: list[Notice]
