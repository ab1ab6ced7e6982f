"""Turns the options `where`, `include` and `exclude` into masks over the items or the users."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np

from ..core.data.dataset import Dataset
from ..core.data.id_index import IdIndex
from ..core.data.id_matcher import IdMatcher
from ..core.errors import InputError
from ..core.linalg.arrays import Array
from ..core.messages import Notice, OptionRef, format_count, join_messages, quote_name, quote_names
from ..core.recommenders.filters import find_attribute
from .conditions import Condition, build_condition_mask, parse_conditions
from .conditions import Where as Where
from .list_cache import memoize_list
lazy from ..sources.id_list_reader import IdListReader, describe_list, report_unknown_entries

type IdList = str | PathLike[str] | Iterable[Any]  # a file, a frame with a column of ids, or ids


@dataclass(frozen=True, eq=False)
class CandidateFilter:
    masks: dict[str, Array]  # by option name; True where the option allows the item or user
    allowed_mask: Array | None  # the conjunction of `masks`; None if there are none
    notices: list[Notice]

    def find_excluding_option(self, index: int) -> str | None:
        return next((option for option, mask in self.masks.items() if not mask[index]), None)


@dataclass(frozen=True, eq=False)
class FilterOptions:
    """A caller's filters. The `build_*` methods raise `InputError` if one is invalid, or if no candidate remains."""

    where: Where | None = None
    include: IdList | None = None
    exclude: IdList | None = None

    def build_item_filter(self, dataset: Dataset, columns: Mapping[str, str]) -> CandidateFilter:
        """`columns` has the name of the data's column for each role, which selects among the columns of a list."""
        noun = dataset.traits.item_noun
        conditions = parse_conditions(self.where or [], dataset.items)
        for name in (condition.name for condition in conditions):
            if not find_attribute(dataset.items, name) and find_attribute(dataset.users, name):
                raise InputError(
                    t"{quote_name(name)} is an attribute of the users, but {OptionRef('where')} filters the "
                    t"{noun}s here. It filters users only in an audience."
                )
        return self._build_filter(dataset.items, conditions, "item", noun, columns.get("item", ""))

    def build_user_filter(self, dataset: Dataset, columns: Mapping[str, str]) -> CandidateFilter:
        conditions = parse_conditions(self.where or [], dataset.users)
        return self._build_filter(dataset.users, conditions, "user", "user", columns.get("user", ""))

    def _build_filter(
        self, id_index: IdIndex, conditions: list[Condition], role: str, noun: str, data_column: str
    ) -> CandidateFilter:
        """`role` is "user" or "item". `noun` is the term in messages, which is "word" for the items of posts."""
        masks = {}
        notices: list[Notice] = []
        if conditions:
            masks["where"], notices = build_condition_mask(id_index, conditions, noun)
        for option, id_list in (("include", self.include), ("exclude", self.exclude)):
            if id_list is None:
                continue
            is_listed, unknown_names = _match_list(id_index, id_list, role, data_column, option == "include")
            masks[option] = is_listed if option == "include" else ~is_listed
            if unknown_names and (option, role) == ("exclude", "user"):
                matched_count = int(np.count_nonzero(is_listed))
                notices.append(_report_unknown_opt_outs(describe_list(id_list), matched_count, len(unknown_names)))
            elif unknown_names:
                notices.append(report_unknown_entries(option, list(unknown_names), noun))

        if not masks:
            return CandidateFilter(masks, None, notices)
        allowed_mask = np.logical_and.reduce(list(masks.values()))
        if not allowed_mask.any():
            clauses = [t"{OptionRef(name)} allows {mask.sum():,}" for name, mask in masks.items()]
            counts = join_messages(", ", clauses)
            total = format_count(len(id_index), noun)
            if len(examples := np.flatnonzero(masks.get("exclude", ~allowed_mask))[:3]):
                total += f", with ids such as {quote_names(id_index.ids[index] for index in examples)}"
            raise InputError(t"No {noun} passes the filters. Of {total}, {counts}.")
        return CandidateFilter(masks, allowed_mask, notices)


def _match_list(
    id_index: IdIndex, id_list: IdList, role: str, data_column: str, prefers_exact: bool
) -> tuple[Array, list[str]]:
    """Return the read-only mask of the ids in `id_list`, and its entries that match none."""

    def compute_mask() -> tuple[Array, list[str]]:
        reader = IdListReader(IdMatcher(id_index, prefers_exact=prefers_exact), role, data_column)
        indices, unknown_names = reader.match_list(id_list)
        is_listed = np.zeros(len(id_index), bool)
        is_listed[indices] = True
        is_listed.flags.writeable = False
        return is_listed, unknown_names

    return memoize_list(id_index, id_list, (role, data_column, prefers_exact), compute_mask)


def _report_unknown_opt_outs(list_name: str, matched_count: int, unknown_count: int) -> Notice:
    """Return a notice without ids, which must not reach a log. Raise `InputError` if no user matched."""
    option = OptionRef("exclude")
    if matched_count == 0:
        raise InputError(
            t"No entry of {list_name} matches a user, so {option} would exclude nobody. "
            t"Check that it has the same kind of id as the data."
        )
    message = t"{option} matches {format_count(matched_count, 'user')}, and names {unknown_count:,} not in this data."
    return Notice("unknown_filter_ids", message, option="exclude", names=[], unknown_count=unknown_count)
