"""One-sentence descriptions of the overlap between two users or two items."""

import re
from collections.abc import Iterable

from ..data.dataset import Dataset, PostDataset
from ..data.item_content import ItemContent, format_feature_names
from ..messages import format_count, join_names, quote_name
from ..similarity.content import list_shared_content
from .overlap import UserOverlap
from .preferences import FanCounts

MAX_TITLE_LENGTH = 36
_MAX_ITEMS = 2
_MAX_WORDS = 3
_MAX_TAGS = 3
_TRAILING_PARENTHESES = re.compile(r"( \([^()]*\))+$")
_TRAILING_ARTICLE = re.compile(r"(.+), (The|A|An)$")
_VERB_PATTERNS = {  # searched for in the names of the source and its columns
    "buy": re.compile("quantity|order|purchase|customer|invoice|basket"),
    "play": re.compile("(?<!dis)play|listen|artist|track|song"),
}


def shorten_title(title: str) -> str:
    """Drop trailing parentheses and move a trailing article to the front: "Matrix, The (1999)" gives "The Matrix"."""
    return _TRAILING_ARTICLE.sub(r"\2 \1", _TRAILING_PARENTHESES.sub("", title.strip()))


def infer_interaction_verb(dataset: Dataset, source_names: Iterable[str]) -> str:
    """Return the verb for what a user does with an item, as in "Both love"."""
    if dataset.traits.has_ratings:
        return "love"
    if isinstance(dataset, PostDataset):
        return "say"
    names = " ".join(source_names).lower()
    return next((verb for verb, pattern in _VERB_PATTERNS.items() if pattern.search(names)), "have")


def describe_user_overlap(dataset: Dataset, overlap: UserOverlap, verb: str) -> str:
    if dataset.traits.has_ratings:
        return _describe_rating_overlap(dataset, overlap)
    noun = dataset.traits.item_noun
    shared = overlap.items[overlap.sections["both"]]
    if len(shared) == 0:
        return f"They have no {noun} in common."
    max_count = _MAX_WORDS if isinstance(dataset, PostDataset) else _MAX_ITEMS
    phrases = [quote_title(dataset, item) for item in shared[:max_count]]
    if len(shared) > max_count:
        phrases.append(format_count(len(shared) - max_count, f"more {noun}"))
    return f"Both {verb} {join_names(phrases)}."


def _describe_rating_overlap(dataset: Dataset, overlap: UserOverlap) -> str:
    favourites = overlap.items[overlap.sections["both"]]
    agreed = overlap.items[overlap.sections["agree"]]
    disputed = overlap.items[overlap.sections["differ"]]
    agreed_count = len(favourites) + len(agreed)
    shared_count = agreed_count + len(disputed)
    if shared_count == 0:
        return "They have rated no item in common."
    if shared_count == 1:
        (item,) = [*favourites, *agreed, *disputed]
        opening = "They agree on" if len(agreed) else "They differ on"
        if len(favourites):
            opening = "Both love"
        return f"{opening} {quote_title(dataset, item)}, the only item that both rated."

    if agreed_count == 0:
        return f"They differ on every item that both rated, most of all on {quote_title(dataset, disputed[0])}."
    quantity = f"{agreed_count:,} of {shared_count:,}"
    if agreed_count == shared_count:
        quantity = "both" if shared_count == 2 else f"all {shared_count:,}"
    if len(favourites) == 0:
        return f"They agree on {quantity} shared items, such as {quote_title(dataset, agreed[0])}."
    titles = join_names(quote_title(dataset, item) for item in favourites[:_MAX_ITEMS])
    return f"Both love {titles}, and they agree on {quantity} shared items."


def describe_item_overlap(dataset: Dataset, item: int, other: int, fans: FanCounts) -> str:
    """Return how many of the fans of `item` are fans of `other`, against the base rate, and their shared tags."""
    sentence = "It has no fans."
    if fans.item_count:
        holders = format_count(fans.item_count, dataset.traits.holder_noun)
        predicate = f"{infer_interaction_verb(dataset, [])} {quote_title(dataset, other)}"
        rate = _format_percentage(fans.shared_count / fans.item_count)
        base_rate = _format_percentage(fans.other_count / len(dataset.users))
        sentence = f"{rate} of its {holders} also {predicate}, against {base_rate} of all users."

    shared_tags = []
    for attribute in dataset.items.attributes.values():
        shared_tags += [tag for tag in attribute.get_tags(item) if tag in attribute.get_tags(other)]
    if shared_tags:
        sentence += f" Both are {join_names(shared_tags[:_MAX_TAGS])}."
    return sentence


def describe_shared_content(dataset: Dataset, content: ItemContent, item: int, other: int) -> str:
    """Return the tags and title words that `item` shares with `other`."""
    names = format_feature_names(list_shared_content(content, item, other))
    return f"It shares {names or 'no distinctive tag or title word'} with {quote_title(dataset, other)}."


def _format_percentage(fraction: float) -> str:
    if 0 < fraction < 0.001:
        return "under 0.1%"
    if 0 < fraction < 0.01:
        return f"{fraction:.1%}"
    return f"{fraction:.0%}"


def quote_title(dataset: Dataset, item: int) -> str:
    """Return the short title in quotes, or "item 7" if the item has only a numeric id."""
    title = dataset.items.get_title(item)
    if title.isdigit() and not dataset.items.get_label(item):
        return f"item {title}"
    return quote_name(shorten_title(title), MAX_TITLE_LENGTH)
