"""Describes one user: a summary, the history row by row, tags and attributes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial

import numpy as np

from ...core.data.dataset import PostDataset
from ...core.data.exclusions import Action
from ...core.data.histories import AD_HOC_USER, Histories
from ...core.data.interactions import to_datetime
from ...core.linalg.arrays import Array
from ...core.messages import Notice, format_count
from ...core.profiles import history_summary
from ...core.profiles.history import UserRows, collect_user_rows, mask_non_dates
from ...core.profiles.preferences import is_favourite
from ...core.profiles.signatures import SignatureBuilder
from ..context import ServiceContext
from ..records import Post, replace_nan_with_none
from ..resolver import UserInput
from ..results import LazyRows
from .profiles import ProfileService

_MAX_TAG_COUNT = 5
_EVENT_NAMES = {Action.OTHER: "other", Action.LIKE: "liked", Action.DISLIKE: "disliked", Action.RETURN: "returned"}


@dataclass(frozen=True, slots=True)
class HistoryRow:
    item: str
    title: str
    value: float | None  # a rating or an amount, negative for a return; None for an event without an amount
    time: datetime | None
    event: str | None  # "returned", "liked", "disliked" or "other", such as a view; None for an ordinary row


@dataclass(frozen=True, slots=True)
class Visit:
    """The rows of one UTC date, which are `history[start:stop]`."""

    start: int
    stop: int
    summary: str


class History(LazyRows[HistoryRow]):
    """A user's rows before merging: newest first if `is_chronological`, and otherwise highest first."""

    def __init__(self, rows: UserRows, verb: str) -> None:
        super().__init__(len(rows), self._make_history_row)
        self._rows = rows
        self._verb = verb
        self.day_offsets = rows.find_day_offsets()  # the start of each visit, and the stop of the last
        self.values: Array = rows.value  # NaN where a row's value is None
        self.is_chronological = rows.is_chronological
        self.times: Array = rows.time  # Unix times; NaN where a row has no date

    @property
    def visits(self) -> Sequence[Visit]:
        """Newest first. Rows without a date come last in the history, and belong to no visit."""
        return LazyRows(len(self.day_offsets) - 1, self._make_visit)

    def _make_history_row(self, row: int) -> HistoryRow:
        rows = self._rows
        item = int(rows.item[row])
        value = replace_nan_with_none(rows.value[row])
        time = to_datetime(rows.time[row], is_date=True)
        event = _EVENT_NAMES.get(rows.action[row])
        return HistoryRow(rows.items.ids[item], rows.items.get_title(item), value, time, event)

    def _make_visit(self, index: int) -> Visit:
        start, stop = self.day_offsets[index : index + 2].tolist()
        return Visit(start, stop, history_summary.summarize_day(self._rows, slice(start, stop), self._verb))


@dataclass(frozen=True)
class UserProfile:
    user: str | None  # None for an ad hoc user
    summary: str
    history: History | Sequence[Post]  # built on access; newest first
    label: str = ""
    attributes: dict[str, list[str]] = field(default_factory=dict)
    tags: list[str] = field(default_factory=list)  # item tags that the user prefers more than others do
    typical_items: list[str] = field(default_factory=list)  # titles, or words, that distinguish the user
    notices: list[Notice] = field(default_factory=list)


@dataclass(frozen=True)
class UserProfileService:
    context: ServiceContext

    def describe_user(self, user: UserInput | None = None, *, text: str | None = None) -> UserProfile:
        """Return a user's summary, history (for posts, the posts), label, attributes and strongest tags."""
        dataset = self.context.dataset
        history, notices = self.context.resolver.resolve_history(user, text)
        index = int(history.stored_rows[0])
        user_id, label, attributes = None, "", {}
        if index != AD_HOC_USER:
            user_id, label = dataset.users.ids[index], dataset.users.get_label(index)
            tags_by_name = {name: attribute.get_tags(index) for name, attribute in dataset.users.attributes.items()}
            attributes = {name: tags for name, tags in tags_by_name.items() if tags}

        rows: History | Sequence[Post]
        if not isinstance(dataset, PostDataset):
            summary, rows = self._describe_rows(history)
        elif user_id is None:
            summary, rows = f"Used {format_count(history.values.nnz, 'word')} of this data.", []
        else:
            summary, rows = self._describe_posts(dataset, index)

        create_builder = partial(SignatureBuilder, dataset, length=_MAX_TAG_COUNT)
        builder = self.context.fit_context.memoize("profile signatures", create_builder)
        items, values = history.values.indices, history.values.data
        tags = builder.select_tags(items[is_favourite(dataset, values, builder.config)])
        typical_items = builder.select_titles(items, values)
        return UserProfile(user_id, summary, rows, label, attributes, tags, typical_items, notices)

    def _describe_rows(self, history: Histories) -> tuple[str, History]:
        dataset = self.context.dataset
        rows = collect_user_rows(dataset, history)
        verb = ProfileService(self.context).infer_verb()
        records = History(rows, verb)
        if not dataset.traits.has_ratings:
            return history_summary.summarize_counts(rows, verb), records
        mean = self.context.fit_context.memoize("mean rating", partial(dataset.matrix.data.mean, dtype=np.float64))
        return history_summary.summarize_ratings(rows, float(mean)), records

    def _describe_posts(self, dataset: PostDataset, user: int) -> tuple[str, Sequence[Post]]:
        service = ProfileService(self.context)
        index = service.get_post_index()
        posts = index.post_order[index.find_by_author(user)]
        times = np.full(len(posts), np.nan) if dataset.posts.time is None else dataset.posts.time[posts]
        summary = history_summary.summarize_posts(mask_non_dates(dataset, times))
        return summary, service.find_posts(dataset.users.ids[user]).posts
