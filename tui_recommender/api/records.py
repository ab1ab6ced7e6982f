"""The records that the API returns. Their field names are the keys of the JSON output."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from ..core.messages import Notice


@dataclass(frozen=True, slots=True)
class Info:
    kind: str
    users: int
    items: int
    values: int
    notices: list[Notice]
    attributes: list[AttributeInfo] = field(default_factory=list, repr=False)
    catalogue_only: int = field(default=0, repr=False)  # number of items without rows; `items` does not count them


@dataclass(frozen=True, slots=True)
class AttributeInfo:
    of: str  # "user" or "item"
    name: str
    tags: int  # number of distinct values
    commonest: list[str]


@dataclass(frozen=True, slots=True)
class Tag:
    attribute: str
    value: str
    item_count: int


@dataclass(frozen=True, slots=True)
class Entry:
    item: str
    title: str
    value: float
    time: str | None = None  # ISO 8601 in UTC, of the latest row other than a return; None without dates


@dataclass(frozen=True, slots=True)
class Neighbour:
    user: str
    value: float
    shared: int
    thin: bool


@dataclass(frozen=True, slots=True)
class Part:
    item: str
    title: str
    a: float
    b: float
    part: float | None


@dataclass(frozen=True, slots=True)
class MetricDescription:
    name: str
    title: str
    heading: str  # of a column of its values
    method: str  # a phrase on what is compared
    higher_is_closer: bool


@dataclass(frozen=True, slots=True)
class Recommendation:
    item: str
    title: str
    score: float
    predicted: float | None
    voters: list[Voter] = field(repr=False)  # thousands under `regression`
    rank: int
    because: list[Reason] = field(repr=False)
    totals: dict[str, float] = field(repr=False)  # the summed contributions by reason, which add up to `score`


@dataclass(frozen=True, slots=True)
class Reason:
    reason: str
    item: str | None  # the user's own item that the contribution comes from, if any
    title: str | None
    part: float  # the contribution to the score
    support: int | None = None  # for "taste" and "next": the number of other users whose rows bear it out
    phrase: str | None = None  # the words that the data permits, such as "you liked" before `title`, or "popular"


@dataclass(frozen=True, slots=True)
class Voter:
    user: str
    value: float  # their rating or count
    part: float  # their contribution to the score: `weight` times the strength of `value`
    weight: float


@dataclass(frozen=True, slots=True)
class Person:
    user: str
    weight: float  # of their vote as a neighbour
    words: list[str]  # their most frequent words that the queried user lacks


@dataclass(frozen=True, slots=True)
class Prediction:
    user: str
    item: str
    predicted: float | None  # None for an unknown user or item


@dataclass(frozen=True, slots=True)
class RecommenderDescription:
    name: str
    title: str
    method: str
    has_voters: bool


@dataclass(frozen=True, slots=True)
class SimilarItem:
    item: str
    title: str
    value: float
    shared: int  # number of users who have both items
    thin: bool  # whether `shared` is below the minimum overlap


@dataclass(frozen=True, slots=True)
class SharedUser:
    """A user's values for two items, and their contribution to the similarity of those items."""

    user: str
    a: float
    b: float
    part: float | None


@dataclass(frozen=True, slots=True)
class Prospect:
    """A member of an item's audience."""

    user: str
    score: float
    because: list[Reason] = field(repr=False)
    totals: dict[str, float] = field(repr=False)  # the summed contributions by reason, which add up to `score`
    activity: float | None  # forecast, relative to the average user; None for a vote, or if the data is too small
    priority: float  # the sort key: `score` × `activity`, or `score` if there is no forecast


@dataclass(frozen=True, slots=True)
class Link:
    user: str
    rank: int
    neighbour: str
    value: float
    shared: int


@dataclass(frozen=True, slots=True)
class UserRecommendation:
    user: str
    rank: int
    item: str
    title: str
    score: float
    because: str | None  # id of the user's own item with the largest positive contribution, if any
    reason: str | None  # the reason with the largest total, if that is positive
    explanation: str  # the sentence that `recommend` shows


@dataclass(frozen=True, slots=True)
class ItemLink:
    item: str
    rank: int
    similar: str
    title: str  # of `similar`
    value: float
    shared: int


@dataclass(frozen=True, slots=True)
class Likeness:
    sentence: str
    verb: str  # for the items in the section "both": love, say, buy, play or have
    sections: dict[str, Sequence[ComparedItem]]  # both, only_other, only_user, and for ratings agree and differ
    notices: list[Notice] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class ComparedItem:
    """Two users' values for an item, and its number of users. A missing rating is None."""

    item: str
    title: str
    a: float | None
    b: float | None
    users: int


@dataclass(frozen=True, slots=True)
class ItemProfile:
    item: str
    title: str
    attributes: dict[str, list[str]]
    users: int
    fans: int  # users who rated it high; without ratings, all of its users
    mean: float


@dataclass(frozen=True, slots=True)
class Fan:
    user: str
    value: float


@dataclass(frozen=True, slots=True)
class Post:
    user: str
    time: datetime | None
    text: str


@dataclass(frozen=True, slots=True)
class Author:
    user: str
    posts: int


@dataclass(frozen=True, slots=True)
class FoundPosts:
    posts: Sequence[Post]  # newest first
    match_count: int  # the first `match_count` posts contain all `terms`
    terms: list[str]
    authors: Sequence[Author] = field(repr=False)  # of the matching posts, highest count first


@dataclass(frozen=True, slots=True)
class Group:
    group: int  # 1-based, largest group first
    name: str
    size: int
    items: list[str]  # titles of its distinctive items
    members: list[str]  # ids of its most typical users
    labels: dict[str, int]  # member count by label, most frequent first
    activity: int = field(repr=False)  # median number of items per member
    tags: list[str] = field(repr=False)  # distinctive item tags
    attributes: dict[str, dict[str, int]] = field(repr=False)  # by user attribute, counted like `labels`
    description: str = field(default="", repr=False)  # what the members share, if it is no item


@dataclass(frozen=True, slots=True)
class GroupItem:
    """A group's distinctive item, and the shares of members and of non-members who like it or have it."""

    item: str
    title: str
    share_inside: float
    share_outside: float


@dataclass(frozen=True, slots=True)
class Crossover:
    """A user with `label`, `votes` of whose labelled `neighbours` have `neighbours_label` instead."""

    user: str
    label: str
    neighbours_label: str
    votes: int
    neighbours: int
    activity: int = 0  # the number of posts, or else of items, that the user has


@dataclass(frozen=True, slots=True)
class ClosePair:
    user: str
    other: str
    value: float
    shared: int
    thin: bool


@dataclass(frozen=True, slots=True)
class Quality:
    """A leaderboard row. A margin is half of a 95% confidence interval. `behind` is significant at 5%."""

    metric: str
    k: int | None
    ndcg: float
    precision: float
    recall: float
    coverage: float
    rmse: float | None
    mae: float | None
    ndcg_margin: float
    rmse_margin: float | None
    behind: bool
    map: float
    mrr: float
    novelty: float | None  # None if no user has a list
    segment: str | None  # None for all users together
    users: int  # the number of scored users
    at: int  # the cutoff of the lists


@dataclass(frozen=True, slots=True)
class SelfMatch:
    """A leaderboard row for posts: how often the nearest match to half of a user's posts is their other half."""

    metric: str
    self_match: float
    self_match_margin: float
    behind: bool


def replace_nan_with_none(value: float) -> float | None:
    """Return an array element as a record field: a missing value is NaN in the first and None in the second."""
    return None if math.isnan(value) else float(value)
