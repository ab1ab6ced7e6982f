"""Audits any model's lists against the data: whom they miss, how they spread, and what should not be in them."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...core.data.dataset import PostDataset
from ...core.data.id_index import MISSING_INDEX, IdIndex
from ...core.data.ranked_lists import RankedLists
from ...core.errors import InputError
from ...core.evaluation.audit import ListCounts, compute_changed_shares, compute_gini, count_lists
from ...core.linalg.arrays import Array
from ...core.linalg.top_k import rank_positive
from ...core.messages import Notice, OptionRef, format_count, quote_name, quote_names
from ...core.options import check_count
from ..context import ServiceContext
from ..lists import exclude_list_files, load_lists
from ..results import Results

_MAX_EXAMPLE_IDS = 3


@dataclass(frozen=True)
class ExposedItem:
    """An item, and the share of the lists that it is in."""

    item: str
    title: str
    share: float


@dataclass(frozen=True)
class Audit:
    """`users` have a list, and `users_without_list` are the data's other users.

    `coverage` is the share of the data's items that are in a list, and `gini` the inequality of their `exposure`.
    `already_had` and `unknown_items` count rows. `changed` is the mean share of a list that the previous one lacks.
    """

    name: str
    users: int
    users_without_list: int
    rows: int
    coverage: float
    gini: float | None
    already_had: int
    unknown_items: int
    most_exposed: Results[ExposedItem]
    changed: float | None
    notices: list[Notice]
    exposure: Array = field(repr=False, compare=False)  # the number of lists of each of the data's items, descending


@dataclass(frozen=True)
class AuditService:
    context: ServiceContext

    def audit_lists(self, lists: Any, previous: Any = None, *, n: int = 10) -> Audit:
        """Return the audit of one model's `lists`, a path or a frame, with its `n` most exposed items.

        `previous` holds earlier lists to compare with. A user who had none counts as wholly changed.
        """
        check_count("n", n)
        if isinstance(self.context.dataset, PostDataset):
            raise InputError(t"Posts have no items to recommend. {OptionRef('lists')} needs ratings or counts.")
        current = self._load_one_model(lists, "lists")
        earlier = None if previous is None else self._load_one_model(previous, "previous")
        context = exclude_list_files(self.context, [current] if earlier is None else [current, earlier])
        dataset = context.dataset
        counts = count_lists(current, dataset)
        notices = [*current.notices, *_report_unknown_ids(current, counts, dataset.users, dataset.items)]
        changed = None
        if earlier is not None:
            shares, is_new_user = compute_changed_shares(current, earlier)
            changed = float(shares.mean())
            notices += earlier.notices
            if user_count := int(is_new_user.sum()):
                message = f"{quote_name(earlier.name)} has no list for {format_count(user_count, 'user')}"
                message += ", whose lists count as wholly changed."
                notices.append(Notice("no_previous_list", message, user_count=user_count))
        return Audit(
            name=current.name,
            users=len(current.users),
            users_without_list=len(dataset.users) - counts.known_user_count,
            rows=len(current.item_indices),
            coverage=int(np.count_nonzero(counts.exposure)) / len(dataset.items),
            gini=compute_gini(counts.exposure),
            already_had=counts.owned_row_count,
            unknown_items=counts.unknown_row_count,
            most_exposed=_list_most_exposed(context, current, counts, n),
            changed=changed,
            notices=notices,
            exposure=np.sort(counts.exposure)[::-1],
        )

    def _load_one_model(self, source: Any, option: str) -> RankedLists:
        models = load_lists(self.context, source, option, reserved_names=())
        if len(models) != 1:
            raise InputError(t"{OptionRef(option)} takes one model's lists for an audit, got {len(models)}.")
        return models[0]


def _list_most_exposed(context: ServiceContext, lists: RankedLists, counts: ListCounts, n: int) -> Results[ExposedItem]:
    items = context.dataset.with_catalogue_items().items
    records = []
    for listed in rank_positive(counts.list_counts)[:n].tolist():
        known = int(counts.item_indices[listed])
        id_index, index = (lists.items, listed) if known == MISSING_INDEX else (items, known)
        share = int(counts.list_counts[listed]) / len(lists.users)
        records.append(ExposedItem(id_index.ids[index], id_index.get_title(index), share))
    return context.make_results(ExposedItem, records)


def _report_unknown_ids(lists: RankedLists, counts: ListCounts, users: IdIndex, items: IdIndex) -> list[Notice]:
    notices = []
    if counts.known_user_count == 0:
        notices.append(_report_no_match("user", lists.name, lists.users, users))
    elif user_count := len(lists.users) - counts.known_user_count:
        message = f"{quote_name(lists.name)} has lists for {format_count(user_count, 'user')} whom the data lacks."
        notices.append(Notice("unknown_list_users", message, user_count=user_count))
    if (counts.item_indices == MISSING_INDEX).all():
        notices.append(_report_no_match("item", lists.name, lists.items, items))
    return notices


def _report_no_match(role: str, name: str, listed: IdIndex, known: IdIndex) -> Notice:
    listed_ids, known_ids = (
        quote_names(id_index.ids[index] for index in range(min(len(id_index), _MAX_EXAMPLE_IDS)))
        for id_index in (listed, known)
    )
    message = (
        f"No {role} of {quote_name(name)} is in the data: it has ids such as {listed_ids}, and the data {known_ids}. "
        "If those are a model's indices, write the data's ids instead."
    )
    return Notice("no_matching_ids", message, role=role)
