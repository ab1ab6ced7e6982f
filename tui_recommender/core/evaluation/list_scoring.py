"""Scores another model's lists exactly as they are given, and reports what makes their comparison unfair."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..data.id_index import MISSING_INDEX, IdIndex
from ..data.ranked_lists import RankedLists
from ..linalg.arrays import Array, compute_offsets
from ..messages import Notice, OptionRef, format_count, quote_name
from .holdout import Holdout
from .measures import mask_stored_pairs
from .scoring import UserSample
from .top_lists import TopLists


@dataclass(frozen=True, eq=False)
class SampleLists:
    """A file's lists for the rows of a `UserSample`, truncated at its cutoff."""

    source: RankedLists
    sample: UserSample
    top: TopLists  # indices into `holdout.items`, continued by `unknown_items`
    unknown_items: IdIndex
    has_known_user: bool

    @classmethod
    def from_ranked_lists(cls, source: RankedLists, sample: UserSample) -> SampleLists:
        aligned = source.align(sample.holdout.users, sample.holdout.items)
        lengths = np.minimum(aligned.lengths[sample.users], min(sample.cutoff, len(source.items)))
        offsets = compute_offsets(lengths)
        items = aligned.item_indices
        if offsets[-1] < len(items):
            positions = np.repeat(aligned.offsets[sample.users] - offsets[:-1], lengths)
            positions += np.arange(offsets[-1])
            items = items[positions]
        return cls(source, sample, TopLists(offsets, items), aligned.unknown_items, len(aligned.item_indices) > 0)

    def list_notices(self) -> list[Notice]:
        row_counts = np.bincount(self.top.items, minlength=len(self.sample.holdout.items))
        return [
            *self.source.notices,
            *self._report_missing_lists(),
            *self._report_short_lists(),
            *self._report_repeats(),
            *self._report_leak(row_counts),
            *self._report_unknown_items(row_counts),
        ]

    def _report_missing_lists(self) -> Iterator[Notice]:
        sample = self.sample
        is_missing = sample.is_scored & (self.top.lengths == 0)
        total = int(np.count_nonzero(sample.is_scored))
        if user_count := int(np.count_nonzero(is_missing)):
            message = f"{self.source.name} has no list for {user_count:,} of {format_count(total, 'test user')}"
            message += ", who scores 0." if user_count == 1 else ", who score 0."
            if not self.has_known_user:
                listed_id, test_id = self.source.users.ids[0], sample.holdout.users.ids[sample.users[0]]
                message += f" Its user ids are like {quote_name(listed_id)}, the data's like {quote_name(test_id)}."
            yield Notice("lists_missing", message, name=self.source.name, user_count=user_count, total=total)

    def _report_short_lists(self) -> Iterator[Notice]:
        length, cutoff = int(self.top.lengths.max()), self.sample.cutoff
        if 0 < length < cutoff:
            cause = f"The lists of {self.source.name} have at most {format_count(length, 'item')}, not {cutoff:,}."
            message = t"{cause} To compare at that length, pass {OptionRef('at', length)}."
            yield Notice("lists_short", message, name=self.source.name, length=length)

    def _report_repeats(self) -> Iterator[Notice]:
        sample, top = self.sample, self.top
        if sample.holdout.relevance.repeats:
            return
        users = np.repeat(sample.users[: sample.known_count].astype(np.int32), top.lengths[: sample.known_count])
        is_repeat = mask_stored_pairs(sample.holdout.train.matrix, users, top.items[: len(users)])
        if row_count := int(np.count_nonzero(is_repeat)):
            cause = f"In {self._describe_rows(row_count)}, the user already had the item, which counts as a miss."
            advice = t"The built-in methods skip such items. Filter them out, or pass {OptionRef('repeats', True)}."
            yield Notice("lists_repeats", t"{cause} {advice}", name=self.source.name, row_count=row_count)

    def _report_leak(self, row_counts: Array) -> Iterator[Notice]:
        holdout = self.sample.holdout
        first_new_item = len(holdout.items) - len(holdout.new_items)
        is_leaked = (row_counts[first_new_item : len(holdout.items)] > 0) & _mask_test_only_items(holdout)
        if item_count := int(np.count_nonzero(is_leaked)):
            example = quote_name(holdout.new_items.ids[int(is_leaked.argmax())])
            message = (
                f"{self.source.name} lists {format_count(item_count, 'item')} that only the test rows have and no "
                f"catalogue does, such as {example}. This suggests a leak: the model may have seen the test rows."
            )
            yield Notice("lists_leak", message, name=self.source.name, item_count=item_count)

    def _report_unknown_items(self, row_counts: Array) -> Iterator[Notice]:
        unknown_counts = row_counts[len(self.sample.holdout.items) :]
        if row_count := int(unknown_counts.sum()):
            example = quote_name(self.unknown_items.ids[int(unknown_counts.argmax())])
            cause = f"the item is unknown to the training and the test data, such as {example}"
            message = f"In {self._describe_rows(row_count)}, {cause}, and counts as a miss."
            yield Notice("lists_unknown_items", message, name=self.source.name, row_count=row_count)

    def _describe_rows(self, row_count: int) -> str:
        return f"{row_count:,} of {format_count(len(self.top.items), 'scored row')} of {self.source.name}"


def _mask_test_only_items(holdout: Holdout) -> Array:
    """Return a mask of the `new_items` that are in no earlier row, be it returned or before the date range."""
    is_test_only = np.ones(len(holdout.new_items), bool)
    for rows in (holdout.train.interactions, holdout.relevance.earlier_rows):
        if rows is not None:
            is_test_only &= rows.items.locate(holdout.new_items) == MISSING_INDEX
    return is_test_only
