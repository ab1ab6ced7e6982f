"""Resolves a caller's id, mapping, basket, history or text to a `UserQuery`, and ids, labels and titles to indices."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ..core.data.dataset import Dataset, PostDataset
from ..core.data.date_range import DateRange
from ..core.data.histories import AD_HOC_USER, Histories
from ..core.data.id_index import IdIndex
from ..core.data.query import UserQuery
from ..core.errors import InputError
from ..core.fork_guard import check_not_forked
from ..core.kinds import MAX_VALUE
from ..core.messages import Notice, OptionRef, format_count, quote_name, quote_names
from .history import Event, HistoryInput, OrderedHistory
lazy from ..sources.dataset.tokenizer import count_words  # imports polars, which a cached load does not need

type UserInput = str | int | float | Mapping[Any, Any] | list[Any] | tuple[Any, ...] | set[Any] | OrderedHistory

_MIN_RATINGS_FOR_SCALE = 30  # fewer ratings may not span the whole scale


@dataclass(frozen=True, eq=False)
class QueryResolver:
    """Every method raises `InputError` for an unknown or ambiguous name, and for an invalid value."""

    dataset: Dataset
    date_range: DateRange | None = None  # that `dataset` is restricted to

    def resolve_user_id(self, name: object) -> str:
        """Return the id of the user with the id or label `name`."""
        return self.dataset.users.ids[self.resolve_user_index(name)]

    def resolve_item_id(self, name: object) -> str:
        """Return the id of the item with the id or title `name`."""
        return self.dataset.items.ids[self.resolve_item_index(name)]

    def resolve_user_index(self, name: object) -> int:
        if _is_dropped_by_merge(name, self.dataset.users, self.dataset.interactions.users):
            raise InputError(
                t"The user {quote_name(name)} has no items: returns or dislikes cancel all their interactions. "
                t"For a user without a history, recommend with {OptionRef('metric', 'popular')} and no user."
            )
        return self.resolve_index(self.dataset.users, name, "user")

    def resolve_item_index(self, name: object) -> int:
        noun = self.dataset.traits.item_noun
        if _is_dropped_by_merge(name, self.dataset.items, self.dataset.interactions.items):
            raise InputError(f"The {noun} {quote_name(name)} has no users: returns or dislikes cancel all its counts.")
        return self.resolve_index(self.dataset.items, name, noun)

    def resolve_index(self, id_index: IdIndex, name: object, noun: str) -> int:
        scope = "this data" if self.date_range is None else f"the date range ({self.date_range})"
        if noun != "user" and not id_index.match_all(name) and self._is_catalogue_only(name):
            raise InputError(f"The item {quote_name(name)} is only in the catalogue: it has no users in {scope}.")
        return id_index.resolve(name, noun, scope)

    def _is_catalogue_only(self, name: object) -> bool:
        """Return whether `name`, which matches no item of `dataset`, matches one that its catalogue lists."""
        return bool(self.dataset.with_catalogue_items().items.match_all(name))

    def resolve_query(self, user: UserInput | None, text: str | None = None) -> tuple[UserQuery, list[Notice]]:
        """Return the query for exactly one of `user` and `text`, and notices on how it was interpreted."""
        if (user is None) == (text is None):
            raise InputError("Pass exactly one of: a user id, an {item: value} mapping, or text.")
        if text is not None:
            return self._resolve_text(text), []
        if isinstance(user, OrderedHistory):
            return self._resolve_ordered_history(user)
        if isinstance(user, Mapping):
            return self._resolve_values(user)
        if isinstance(user, list | tuple | set):
            if self.dataset.traits.has_ratings:
                raise InputError("This data is ratings, so a new user must be {item: rating}, not a list of items.")
            return self._resolve_values(Counter(map(str, user)))
        if isinstance(user, Iterable) and not isinstance(user, str):  # a series could hold either items or values
            raise InputError(f"A user must be an id, {{item: value}} or a list of items, got {type(user).__name__}.")
        try:
            return UserQuery.from_user(self.resolve_user_index(user)), []
        except InputError:
            if not isinstance(user, str) or not self._is_sentence(user):
                raise
        message = f"{quote_name(user)} is not a user id, and was interpreted as the text of a new user."
        return self._resolve_text(user), [Notice("user_interpreted_as_text", message, text=user)]

    def resolve_history(
        self, user: UserInput | None, text: str | None = None, events: HistoryInput | None = None
    ) -> tuple[Histories, list[Notice]]:
        """Return the result of `resolve_query` with the query as a batch of one user. `events` is a `history=`."""
        if events is not None:
            if text is not None:
                raise InputError(t"Pass either {OptionRef('history')} or {OptionRef('text')}, not both.")
            user = OrderedHistory.from_input(events, user)
        query, notices = self.resolve_query(user, text)
        return query.to_histories(len(self.dataset.items), self.dataset), notices

    def resolve_pair(
        self, user: UserInput | None, other: UserInput | None, text: str | None
    ) -> tuple[Histories, Histories, list[Notice]]:
        """Return the histories of two users to compare, and the notices on both. `text` replaces `user`."""
        if other is None:
            raise InputError(t"{OptionRef('other')} is required: it names the user to compare with.")
        history, notices = self.resolve_history(user, text)
        other_history, other_notices = self.resolve_history(other)
        return history, other_history, notices + other_notices

    def validate_value(self, item: object, value: object) -> float:
        """Return `value` as a float, if it is a valid rating or count of `item` for this data."""
        return self._parse_value(self.resolve_item_index(item), value)

    def _resolve_values(self, values: Mapping[Any, Any]) -> tuple[UserQuery, list[Notice]]:
        matches, notices = self._match_items(values.items())
        return UserQuery.from_values({item: self._parse_value(item, value) for item, value in matches}), notices

    def _resolve_ordered_history(self, history: OrderedHistory) -> tuple[UserQuery, list[Notice]]:
        user = AD_HOC_USER if history.user is None else self.resolve_user_index(history.user)
        events, notices = self.resolve_events(history.events)
        return UserQuery.from_history(events, self.dataset.kind, user), notices

    def resolve_events(self, events: Iterable[Event]) -> tuple[list[tuple[int, float]], list[Notice]]:
        """Return the (item index, value) of each event of a known item. No value means 1, or the highest rating."""
        matches, notices = self._match_items(events)
        default = 1.0
        if self.dataset.traits.has_ratings:
            default = self.dataset.scale[1]
            if titles := [self.dataset.items.get_title(item) for item, value in matches if value is None]:
                message = f"Assumed the highest rating, {default:g}, where none was given: {quote_names(titles, 5)}."
                notices.append(Notice("rating_assumed", message, rating=default, names=titles))
        return [
            (item, default if value is None else self._parse_value(item, value)) for item, value in matches
        ], notices

    def _match_items(self, events: Iterable[Event]) -> tuple[list[tuple[int, Any]], list[Notice]]:
        """Return the (item index, unparsed value) of each event of a known item, and a notice of the other items."""
        noun = self.dataset.traits.item_noun
        matches = []
        unknown_names: list[str] = []
        catalogue_names: list[str] = []
        for name, value in events:
            item = self.dataset.items.match(name, noun)
            if item is None:
                (catalogue_names if self._is_catalogue_only(name) else unknown_names).append(str(name))
            else:
                matches.append((item, value))
        notices = []
        if unknown_names := list(dict.fromkeys(unknown_names)):
            count = format_count(len(unknown_names), f"unknown {noun}")
            message = f"Ignored {count}: {quote_names(unknown_names, 5)}."
            notices.append(Notice("unknown_items_ignored", message, names=unknown_names))
        if catalogue_names := list(dict.fromkeys(catalogue_names)):
            message = (
                f"Ignored {format_count(len(catalogue_names), noun)} without users: {quote_names(catalogue_names, 5)}."
            )
            notices.append(Notice("catalogue_items_ignored", message, names=catalogue_names))
        return matches, notices

    def _parse_value(self, item: int, value: Any) -> float:
        try:
            number = float(value)
        except TypeError, ValueError:
            number = math.nan
        if self.dataset.traits.has_ratings:
            low, high = self.dataset.scale
            # The observed ratings may miss the low end of the scale, and in a tiny dataset the high end too.
            tolerance = 0.0
            if self.dataset.matrix.nnz < _MIN_RATINGS_FOR_SCALE:
                tolerance = max(high - low, abs(high), 1)
            is_valid = math.floor(min(low - tolerance, 0)) <= number <= math.ceil(high + tolerance)
            constraint = f"Ratings in this data range from {low:g} to {high:g}"
        else:
            is_valid = 0 < number <= MAX_VALUE
            constraint = "A count must be above 0"
        if not is_valid:
            title = self.dataset.items.get_title(item)
            raise InputError(f"Invalid value {quote_name(value)} for {quote_name(title)}. {constraint}.")
        return number

    def _resolve_text(self, text: str) -> UserQuery:
        if not isinstance(self.dataset, PostDataset):
            raise InputError(f"Text needs posts, and this data is {self.dataset.kind}. Pass item values instead.")
        check_not_forked("Tokenizing text")
        return UserQuery.from_text(text, count_words(text, self.dataset.items))

    def _is_sentence(self, text: str) -> bool:
        """Return whether `text` cannot be a mistyped id: it has more words than any id, and is none without spaces."""
        words = text.split()
        if not isinstance(self.dataset, PostDataset) or len(words) < 2:
            return False
        users = self.dataset.users
        if len(users.search("".join(words))):
            return False
        return all(user_id.count(" ") + 1 < len(words) for user_id in users.ids)


def _is_dropped_by_merge(name: object, merged_ids: IdIndex, source_ids: IdIndex) -> bool:
    """Return whether `name` is in the source but was dropped because none of its counts sums to more than 0."""
    if len(merged_ids) == len(source_ids) or merged_ids.match_all(name):
        return False
    return bool(source_ids.match_all(name))
