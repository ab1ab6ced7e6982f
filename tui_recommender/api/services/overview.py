"""Describes the loaded data and a user's values."""

from dataclasses import dataclass

import numpy as np

from ...core.data.dataset import Dataset
from ...core.data.histories import AD_HOC_USER, Histories
from ...core.data.id_index import IdIndex
from ...core.data.interactions import format_time_span, to_datetime
from ...core.linalg.arrays import Array
from ...core.messages import Notice, OptionRef, to_sentence
from ...core.similarity.factory import get_similarity
from ...core.similarity.search import NeighbourSearch
from ...core.timeline.row_index import get_dated_rows
from ...output.text import format_number
from ..context import ServiceContext
from ..records import AttributeInfo, Entry, Info
from ..resolver import UserInput
from ..results import RatingsByItem, Results

_MIN_REPEAT_SHARE = 0.1  # share of repeated rows from which a notice suggests `repeats=True`
_MAX_TAGS_LISTED = 20


@dataclass(frozen=True)
class OverviewService:
    context: ServiceContext

    def get_info(self) -> Info:
        """Return the kind, size and attributes of the data. For posts, the items are the words in the vocabulary."""
        dataset = self.context.dataset
        notices = [*self.context.data.notices, *_suggest_repeats(dataset)]
        attributes = _describe_attributes(dataset.items, "item") + _describe_attributes(dataset.users, "user")
        user_count, item_count = dataset.matrix.shape
        counts = int(user_count), int(item_count), int(dataset.matrix.nnz)
        return Info(dataset.kind, *counts, notices, attributes, dataset.with_catalogue_items().catalogue_only_count)

    def describe_rating_scale(self) -> str:
        """Return a phrase such as "1 to 5", or "" for data without ratings."""
        if not self.context.dataset.traits.has_ratings:
            return ""
        return " to ".join(map(format_number, self.context.dataset.scale))

    def describe_time_span(self) -> str:
        """Return a phrase with the first and the last timestamp, or "" for data without any."""
        dataset = self.context.dataset
        times = dataset.row_times
        if times is None or np.isnan(np.fmin.reduce(times)):
            return ""
        if dataset.post_source is None and not dataset.has_dates:
            return "only the order of each user's rows"
        return format_time_span(np.fmin.reduce(times), np.fmax.reduce(times))

    def list_user_values(self, user: UserInput | None = None, *, text: str | None = None) -> Results[Entry]:
        """Return a user's unweighted ratings or counts, highest first, each with the time of its latest row."""
        history, notices = self.context.catalogue_resolver.resolve_history(user, text)
        return self._list_entries(history, notices, self._find_latest_times(history))

    def _list_entries(self, history: Histories, notices: list[Notice], times: Array) -> Results[Entry]:
        row = history.values
        items = self.context.dataset.with_catalogue_items().items
        entries = self.context.make_results(Entry, notices=notices)
        order = np.argsort(-row.data, kind="stable")
        columns = row.indices, row.data, times
        for item, value, time in zip(*(column[order].tolist() for column in columns), strict=True):
            timestamp = to_datetime(time, is_date=True)
            iso_time = None if timestamp is None else timestamp.isoformat()
            entries.append(Entry(items.ids[item], items.get_title(item), value, iso_time))
        if not entries:
            history = history.truncate_items(len(self.context.dataset.items))
            search = NeighbourSearch(get_similarity(self.context.fit_context), history)
            entries.notices.append(Notice("empty_history", to_sentence(search.explain_no_neighbours())))
        return entries

    def get_own_ratings(self, user: UserInput | None = None, *, text: str | None = None) -> RatingsByItem | None:
        """Return a user's ratings by item id, or None if the data is not ratings."""
        if not self.context.dataset.traits.has_ratings:
            return None
        history, notices = self.context.catalogue_resolver.resolve_history(user, text)
        entries = self._list_entries(history, notices, np.full(history.values.nnz, np.nan))
        return RatingsByItem(((entry.item, entry.value) for entry in entries), entries.notices)

    def _find_latest_times(self, history: Histories) -> Array:
        """Return the Unix time of each stored value of one user, or NaN."""
        dataset = self.context.dataset
        if history.stored_rows[0] == AD_HOC_USER or not self.context.data.dataset.has_calendar_dates:
            return np.full(history.values.nnz, np.nan)
        if history.times is not None:
            return history.times
        rows = get_dated_rows(self.context.fit_context)
        user = rows.users.resolve(dataset.users.ids[history.users[0]], "user")
        positions = self.context.fit_context.memoize("item positions", lambda: rows.items.locate(dataset.items))
        times: Array = rows.find_latest_post_times(user)[positions[history.values.indices]]
        return times


def _suggest_repeats(dataset: Dataset) -> list[Notice]:
    counts = dataset.repeat_counts
    if counts is None:
        return []
    share = float(1 - len(counts) / counts.sum())
    if share < _MIN_REPEAT_SHARE:
        return []
    advice = t"To recommend items that a user already has, pass {OptionRef('repeats', True)}."
    return [Notice("frequent_repeats", t"{share:.0%} of the rows repeat a user–item pair. {advice}", share=share)]


def _describe_attributes(id_index: IdIndex, role: str) -> list[AttributeInfo]:
    descriptions = []
    for name, attribute in id_index.attributes.items():
        ranked_tags = attribute.rank_tags_by_frequency()
        most_frequent = [attribute.tags[tag] for tag in ranked_tags[:_MAX_TAGS_LISTED]]
        descriptions.append(AttributeInfo(role, name, len(ranked_tags), most_frequent))
    return descriptions
