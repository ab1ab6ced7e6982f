"""The sentences that open the report, on the data's size, its groups and the users who stand out."""

from collections.abc import Callable, Sequence

import numpy as np

from ..core.data.dataset import PostDataset
from ..core.groups.graph_analysis import UserEvidence
from ..core.messages import Notice, format_count, join_names, quote_name
from ..output.groups import get_activity_noun
from ..output.text import format_number, format_percent
from .context import ServiceContext
from .records import Group
from .services.groups import GroupService
from .services.overview import OverviewService

type UserNamer = Callable[[str], str]  # from a user's id to the name that the report may show

_MAX_NAMED_GROUPS = 3
_MAX_GROUP_NAME_LENGTH = 120
_MAX_GRAPH_USERS = 50_000  # the neighbour graph takes quadratic time, which would dominate that of a larger report


def summarise_data(context: ServiceContext) -> str:
    dataset = context.dataset
    users = format_count(len(dataset.users), "user")
    items = format_count(len(dataset.items), dataset.traits.item_noun)
    if isinstance(dataset, PostDataset):
        size = f"{format_count(len(dataset.posts.author), 'post')} by {users}, compared on {items}"
    else:
        size = f"{format_count(dataset.matrix.nnz, dataset.traits.value_noun)} by {users} on {items}"
    if not dataset.has_calendar_dates:
        return f"The data has {size}."
    return f"The data has {size}, from {OverviewService(context).describe_time_span()}."


def summarise_groups(context: ServiceContext, groups: Sequence[Group], notices: Sequence[Notice]) -> str:
    """Return sentences on the largest `groups`, and any of their `notices` that says that they may be chance."""
    sentences: list[str] = [notice for notice in notices if notice.code == "no_group_structure"]
    if len(groups) == 1:
        return " ".join(sentences) or "All users are in one group."
    phrases = [
        f"{quote_name(group.name, _MAX_GROUP_NAME_LENGTH)} ({format_percent(group.size / len(context.dataset.users))})"
        for group in groups[:_MAX_NAMED_GROUPS]
    ]
    subject = "The main ones" if groups[-1].description else "The largest"  # a diffuse group is last at any size
    if len(groups) == len(phrases):
        subject = "They"
    return " ".join([f"The users fall into {len(groups)} groups. {subject} are {join_names(phrases)}.", *sentences])


def summarise_outliers(context: ServiceContext, name_user: UserNamer, metric: str | None) -> str:
    """Return sentences on the most active user, and unless the data is very large, the closest pair and a crossover."""
    evidence = UserEvidence.from_dataset(context.dataset)
    sentences = [_describe_most_active_user(context, evidence, name_user)]
    if 1 < len(context.dataset.users) <= _MAX_GRAPH_USERS:
        sentences += [
            _describe_closest_pair(context, name_user, metric),
            _describe_crossover(context, name_user, metric),
        ]
    return " ".join(filter(None, sentences))


def _describe_most_active_user(context: ServiceContext, evidence: UserEvidence, name_user: UserNamer) -> str:
    """Return "" if several users tie."""
    dataset = context.dataset
    max_count = int(evidence.activity.max())
    if np.count_nonzero(evidence.activity == max_count) > 1 or len(dataset.users) == 1:
        return ""
    name = name_user(dataset.users.ids[int(evidence.activity.argmax())])
    median = format_number(float(np.median(evidence.activity)))
    return f"{name} has the most {get_activity_noun(dataset)}s: {max_count:,}, against a median of {median}."


def _describe_closest_pair(context: ServiceContext, name_user: UserNamer, metric: str | None) -> str:
    pairs = GroupService(context).find_closest_pairs(metric, 1)
    if not pairs or pairs[0].thin:
        return ""
    (pair,) = pairs
    shared = format_count(pair.shared, context.dataset.traits.item_noun)
    measure = "cosine" if metric is None else f"{metric} similarity"
    return (
        f"{name_user(pair.user)} and {name_user(pair.other)} are the closest pair, weighed by evidence: "
        f"they share {shared}, with a {measure} of {pair.value:.3f}, where a copy scores 1."
    )


def _describe_crossover(context: ServiceContext, name_user: UserNamer, metric: str | None) -> str:
    service = GroupService(context)
    if service.get_shared_labels() is None or not (crossovers := service.find_crossovers(metric)):
        return ""
    first = crossovers[0]
    noun = service.get_label_noun()
    return (
        f"The neighbours of {format_count(len(crossovers), 'user')} mostly have another {noun}. "
        f"The clearest case is {name_user(first.user)} ({first.label}): "
        f"{first.votes} of {first.neighbours} labelled neighbours are {first.neighbours_label}."
    )
