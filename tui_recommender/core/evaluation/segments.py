"""Divides the test users into segments, by their activity in training or by an attribute."""

from itertools import pairwise

import numpy as np

from ..data.dataset import Dataset
from ..data.id_index import fold_text
from ..errors import InputError
from ..linalg.arrays import Array
from ..linalg.sparse import count_per_row
from ..messages import OptionRef, format_count, quote_name, quote_names
from .scoring import UserSample

ACTIVITY = "activity"
NEW_SEGMENT = "new"
UNTAGGED_SEGMENT = "(none)"

_ACTIVITY_QUANTILES = (1 / 3, 2 / 3)


def list_segment_options(dataset: Dataset) -> list[str]:
    """Return the valid values of the option `by`."""
    return [ACTIVITY, *(name for name in dataset.users.attributes if name != ACTIVITY)]


def resolve_segment_option(by: object, dataset: Dataset) -> str:
    """Return the entry of `list_segment_options` that equals `by`, or else matches it without case and accents."""
    options = list_segment_options(dataset)
    folded_name = fold_text(str(by).strip())
    if matches := [name for name in options if fold_text(name) == folded_name]:
        return str(by) if by in matches else matches[0]
    cause = t"{OptionRef('by')} must be activity or an attribute of the users, got {quote_name(by)}"
    if folded_name in map(fold_text, dataset.items.attributes):
        cause += t", which is an attribute of the items"
    if len(options) == 1:
        raise InputError(t"{cause}. The users have no attributes; attach some with {OptionRef('user_labels')}.")
    raise InputError(t"{cause}. Choose from: {quote_names(options)}.")


def build_segments(sample: UserSample, by: str) -> dict[str, Array]:
    """Return the ascending rows of `sample` in each segment that has a scored user, in display order."""
    segments = _segment_by_activity(sample) if by == ACTIVITY else _segment_by_attribute(sample, by)
    return {name: rows for name, rows in segments.items() if sample.is_scored[rows].any()}


def _segment_by_activity(sample: UserSample) -> dict[str, Array]:
    """Return the new users, and thirds of the others. The bounds come from all test users, whatever the sample."""
    train = sample.holdout.train
    segments = {NEW_SEGMENT: np.arange(sample.known_count, len(sample.users))}
    test_activity = train.activity[sample.holdout.count_relevant_items()[: len(train.users)] > 0]
    if len(test_activity) == 0:
        return segments
    quantiles = np.quantile(test_activity, _ACTIVITY_QUANTILES, method="inverted_cdf")
    upper_bounds = sorted({*map(int, quantiles), int(test_activity.max())})
    activity = train.activity[sample.users[: sample.known_count]]
    # Users with only ratings to predict can be outside the bounds, and join the nearest segment.
    segment_indices = np.searchsorted(upper_bounds[:-1], activity)
    noun = train.traits.item_noun
    for index, (below, highest) in enumerate(pairwise([int(test_activity.min()) - 1, *upper_bounds])):
        name = format_count(highest, noun) if below + 1 == highest else f"{below + 1}-{highest} {noun}s"
        segments[name] = np.flatnonzero(segment_indices == index)
    return segments


def _segment_by_attribute(sample: UserSample, name: str) -> dict[str, Array]:
    """Return a segment per tag, and one for the users without any. A user with several tags is in each."""
    users = sample.users[: sample.known_count]
    attribute = sample.holdout.train.users.attributes.get(name)
    if attribute is None:  # only test rows had it
        return {UNTAGGED_SEGMENT: np.arange(len(users))}
    membership = attribute.membership[users]
    by_tag = membership.tocsc()
    segments = dict(zip(attribute.tags, np.split(by_tag.indices, by_tag.indptr[1:-1]), strict=False))
    untagged_rows = np.flatnonzero(count_per_row(membership) == 0)
    segments[UNTAGGED_SEGMENT] = np.union1d(segments.get(UNTAGGED_SEGMENT, untagged_rows), untagged_rows)
    return segments
