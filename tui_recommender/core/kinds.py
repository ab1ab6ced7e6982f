"""The three kinds of data and their traits. This module must not import NumPy."""

from dataclasses import dataclass
from typing import Literal

KindName = Literal["ratings", "counts", "posts"]


@dataclass(frozen=True)
class KindTraits:
    """Code tests the trait that it depends on, and does not compare a kind's name."""

    has_ratings: bool  # a missing value is unknown and can be predicted; otherwise it is 0
    item_noun: str
    value_noun: str
    interest_noun: str  # what a group's members have in common
    holder_noun: str  # a user who has an item and likes it
    item_verb: str  # what a holder does with an item
    transposed_kind: KindName  # the kind after users and items are swapped


KIND_TRAITS: dict[KindName, KindTraits] = {
    "ratings": KindTraits(
        has_ratings=True,
        item_noun="item",
        value_noun="rating",
        interest_noun="taste",
        holder_noun="fan",
        item_verb="like",
        transposed_kind="ratings",
    ),
    "counts": KindTraits(
        has_ratings=False,
        item_noun="item",
        value_noun="count",
        interest_noun="taste",
        holder_noun="user",
        item_verb="have",
        transposed_kind="counts",
    ),
    "posts": KindTraits(
        has_ratings=False,
        item_noun="word",
        value_noun="count",
        interest_noun="topic",
        holder_noun="user",
        item_verb="say",
        transposed_kind="counts",
    ),
}

MAX_VALUE = 1e15
