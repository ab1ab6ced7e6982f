"""Records with the rows nested inside: a user with ratings, a chat with messages, a book with reviews."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from ...column_names import count_named_roles, matches_category, normalise_name
from ..cells import COLLECTION_TYPES, format_cell

MAX_RECORD_FIELDS = 200  # a mapping with more keys is keyed by ids, and is not a record
_COLLECTION_NAME = re.compile("ratings|reviews|scores|plays|counts|likes|items|movies|books|posts|tweets|messages")
_MAX_FIELD_DEPTH = 3
_MAX_SCANNED_RECORDS = 20


def list_field_names(record: Mapping[Any, Any], depth: int = 1) -> list[str]:
    """Return the keys of `record` and of its nested records."""
    if len(record) > MAX_RECORD_FIELDS:
        return []
    names = [format_cell(key) for key in record]
    for value in record.values():
        if isinstance(value, dict) and depth < _MAX_FIELD_DEPTH:
            names += list_field_names(value, depth + 1)
    return names


def has_interaction_fields(names: list[str]) -> bool:
    """Return whether `names` include a user and at least one other role."""
    return any(matches_category(name, "user") for name in names) and count_named_roles(names) >= 2


def is_interaction(value: object) -> bool:
    return isinstance(value, dict) and has_interaction_fields(list_field_names(value))


def contains_interactions(value: object) -> bool:
    return isinstance(value, (list, tuple)) and any(map(is_interaction, value[:_MAX_SCANNED_RECORDS]))


def find_nested_key(records: list[dict[Any, Any]]) -> Any:
    """Return the key under which `records` nest their rows, or None unless there is exactly one."""
    keys = {key for record in records[:_MAX_SCANNED_RECORDS] for key in _list_nested_keys(record)}
    return keys.pop() if len(keys) == 1 else None


def _list_nested_keys(record: dict[Any, Any]) -> list[Any]:
    if len(record) > MAX_RECORD_FIELDS:
        return []
    names = {key: format_cell(key) for key in record}
    nested_keys = [key for key, value in record.items() if isinstance(value, dict | list)]
    has_user = any(matches_category(name, "user") for name in names.values())
    has_content = any(matches_category(names[key], "item", "text", "rating") for key in names.keys() - nested_keys)
    if has_user and has_content:  # the record is itself a row
        return []
    interaction_keys = [key for key in nested_keys if contains_interactions(record[key])]
    if interaction_keys or has_content:
        return interaction_keys
    collection_keys = [key for key in nested_keys if _COLLECTION_NAME.fullmatch(normalise_name(names[key]))]
    if collection_keys or not has_user or any(matches_category(names[key], "text") for key in nested_keys):
        return collection_keys
    return [key for key in nested_keys if _contains_items(names[key], record[key])]


def _contains_items(name: str, value: object) -> bool:
    if not isinstance(value, list) or not value:
        return False
    if isinstance(value[0], dict):
        return any(matches_category(field, "item", "maybe item", "text") for field in list_field_names(value[0]))
    return matches_category(name.removesuffix("s"), "item")


def unnest_records(records: Iterable[Any], key: Any) -> Iterator[Any]:
    """Yield each entry under `key` as a record, merged with the other fields of its parent."""
    scalar_field = "text" if matches_category(format_cell(key), "text") else "item"
    for record in records:
        if not isinstance(record, dict):
            yield record
            continue
        parent = {field: value for field, value in record.items() if field != key}
        entries = iter_entries(record.get(key), scalar_field)
        if contains_interactions(record.get(key)):
            yield from ({**parent, **entry} for entry in entries)
            continue
        names = map(format_cell, parent)
        has_user = any(matches_category(name, "user") or "email" in normalise_name(name) for name in names)
        if "id" in parent and not has_user:
            parent["user"] = parent.pop("id")
        yield from ({**entry, **parent} for entry in entries)


def iter_entries(container: Any, scalar_field: str) -> Iterator[dict[Any, Any]]:
    """Yield records from {item: value}, or from a list of records, tuples or scalars, which fill `scalar_field`."""
    if isinstance(container, np.ndarray):
        container = container.tolist()
    if hasattr(container, "items"):
        for item, value in container.items():
            fields = value if isinstance(value, dict) else {"value": value}
            yield {"item": item, **fields}
    elif container is not None:
        for entry in container if isinstance(container, COLLECTION_TYPES) else [container]:
            if isinstance(entry, dict):
                yield entry
            elif isinstance(entry, (list, tuple)):
                yield dict(zip(("item", "value", "timestamp"), entry, strict=False))
            else:
                yield {scalar_field: entry}
