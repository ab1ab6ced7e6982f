"""Reads the lists that the keywords `lists` and `previous` name, and keeps their files out of the training data."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from ..core.data.ranked_lists import RankedLists
from ..core.errors import InputError
from ..core.evaluation.method_names import METHOD_TITLES
from ..core.messages import OptionRef, quote_name
from .context import ServiceContext
lazy from ..sources.ranked_lists.reader import read_lists


def load_lists(
    context: ServiceContext, lists: Any, option: str = "lists", reserved_names: Collection[str] = METHOD_TITLES
) -> list[RankedLists]:
    """Return the lists of each model in `lists`: a path or a frame, a sequence of them, or `{name: either}`.

    `{user: items}` and records are one model's lists. A result of this function passes through unchanged.
    """
    report = context.data.report
    roles = ("item", "user") if report.transposed else ("user", "item")
    data_columns = {role: report.columns.get(source, "") for role, source in zip(("user", "item"), roles, strict=True)}
    results = []
    fallback_names: list[list[str]] = []
    for name, source in _name_sources(lists, option):
        if isinstance(source, RankedLists):
            results.append(source if name is None else replace(source, name=name))
        else:
            results.append(read_lists(source, name, option=option, data_columns=data_columns))
        is_path = name is None and isinstance(source, str | PathLike)
        fallback_names.append([Path(source).name, fspath(source)] if is_path else [])
    return _make_names_unique(results, fallback_names, option, reserved_names)


def exclude_list_files(context: ServiceContext, lists: Sequence[RankedLists]) -> ServiceContext:
    """Return `context`, or a new one if its source is a directory that supplied the files of `lists` as data."""
    return context.exclude_paths([path for model_lists in lists for path in model_lists.paths])


def _make_names_unique(
    lists: list[RankedLists], fallback_names: list[list[str]], option: str, reserved_names: Collection[str]
) -> list[RankedLists]:
    """Replace a stem that another file or a built-in method has by the file's name, or else by its path."""
    candidates = [[entry.name, *names] for entry, names in zip(lists, fallback_names, strict=True)]
    counts = Counter([*reserved_names, *(name for names in candidates for name in set(names))])
    results = []
    for entry, names in zip(lists, candidates, strict=True):
        if (name := next((name for name in names if counts[name] == 1), None)) is None:
            problem = "is the name of a built-in method" if names[-1] in reserved_names else "occurs more than once"
            raise InputError(t"{OptionRef(option)}: {quote_name(names[-1])} {problem}. Give each model its own name.")
        results.append(entry if name == entry.name else replace(entry, name=name))
    return results


def _name_sources(lists: Any, option: str) -> list[tuple[str | None, Any]]:
    """Return each model's source, with its name unless a file's stem provides it."""
    if lists is None:
        return []
    if isinstance(lists, Mapping) and all(_is_table(value) or _is_user_mapping(value) for value in lists.values()):
        return [(str(name), source) for name, source in lists.items()]
    if isinstance(lists, list | tuple) and all(map(_is_table, lists)):
        is_named = [len(lists) == 1 or isinstance(source, str | PathLike | RankedLists) for source in lists]
        return [(None if is_named[index] else f"{option} {index + 1}", source) for index, source in enumerate(lists)]
    return [(None, lists)]


def _is_table(source: Any) -> bool:
    is_frame = hasattr(source, "collect_schema") or hasattr(source, "columns")
    return is_frame or isinstance(source, str | PathLike | RankedLists)


def _is_user_mapping(source: Any) -> bool:
    """Return whether `source` is `{user: items}`, as opposed to one user's `{item: score}`."""
    return isinstance(source, Mapping) and isinstance(next(iter(source.values()), None), Mapping | list | tuple)
