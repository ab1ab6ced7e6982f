"""Finds the id, label and attribute columns of a table that has one row per item or per user."""

import re
from dataclasses import dataclass, replace

from ...core.errors import InputError
from .. import column_names
from ..cell_values import LIST_LITERAL_PATTERN, is_mostly_numeric
from ..column_names import find_best_matches, matches_category, normalise_name
from ..quantities import parse_quantity
from ..tables.table import Table
from .time_formats import is_date

_MAX_ATTRIBUTES = 200  # further columns are features or a matrix
_ITEM_ATTRIBUTE_CATEGORIES = ("item attribute", "unit price")
_NON_TITLE = re.compile(rf"{LIST_LITERAL_PATTERN}|^http|\||; ")


@dataclass(frozen=True)
class LabelColumns:
    key: int
    label: int | None
    attributes: list[int]


def infer_label_columns(table: Table, role: str, id_name: str, is_explicit: bool = True) -> LabelColumns:
    """Return the columns that describe the ids of `role`, whose column in the data is named `id_name`.

    If an option named the table, it `is_explicit`, and its only other column is the label even without titles.
    """
    if table.column_count < 2:
        raise InputError(f"{table.name} has one column. A table of labels has an id and a label on each row.")
    table = replace(table, sample_rows=[list(row) for row in dict.fromkeys(map(tuple, table.sample_rows))])
    names = dict(enumerate((table.column_names or [""] * table.column_count)[:_MAX_ATTRIBUTES]))
    key = next(iter(_find_key_columns(names, role, id_name)), 0)
    others = {column: name for column, name in names.items() if column != key}

    candidates = find_best_matches(others, f"{role} label") or find_best_matches(others, "label")
    texts = [column for column in others if not is_mostly_numeric(table.get_sample_cells(column))]
    if role == "user":
        candidates = candidates or texts or list(others)
    else:
        texts = [column for column in texts if not matches_category(others[column], *_ITEM_ATTRIBUTE_CATEGORIES)]
        candidates = candidates or [column for column in texts if _are_titles(table.get_sample_cells(column))]
        if is_explicit and not candidates and len(others) == 1:
            candidates = [column for column in others if not _is_attribute(table, column)]
    label = next(iter(candidates), None)

    # A user's label is often a group, such as a party, so it is also an attribute.
    attributes = [column for column in others if column != label or role == "user"]
    if table.column_names:
        attributes = [column for column in attributes if others[column] not in ("", "index")]
    return LabelColumns(key, label, attributes)


def can_be_catalogue(table: Table, item_name: str) -> bool:
    """Return whether `table` may describe the items. Sequential ids match any table, so the names must agree too."""
    names = dict(enumerate((table.column_names or [])[:_MAX_ATTRIBUTES]))
    if table.column_count < 2 or not table.sample_rows or is_own_export(table):
        return False
    if any(column_names.is_explicit_user_name(name) or matches_category(name, "event") for name in names.values()):
        return False
    columns = range(min(table.column_count, _MAX_ATTRIBUTES))
    if all(is_mostly_numeric(table.get_sample_cells(column)) for column in columns):
        return False
    if normalise_name(item_name) in map(normalise_name, names.values()):
        return True

    item_noun = column_names.find_item_noun(item_name)
    table_nouns = {column_names.find_item_noun(name) for name in [table.name, *names.values()]} - {None}
    if column_names.contains_person_noun(table.name) or (item_noun and table_nouns and item_noun not in table_nouns):
        return False
    if names and not _find_key_columns(names, "item", item_name) and is_mostly_numeric(table.get_sample_cells(0)):
        return False
    has_item_column = bool(find_best_matches(names, "item"))
    return has_item_column or infer_label_columns(table, "item", item_name, is_explicit=False).label is not None


def is_own_export(table: Table) -> bool:
    """Return whether this program wrote `table`, as saved ratings or an exported result."""
    names = table.column_names or []
    if names == ["user", "item", "title", "rating"]:
        return len(set(table.get_sample_cells(0))) == 1
    signatures = [("score", "because"), ("score", "voters"), ("value", "shared"), ("metric", "ndcg")]
    has_signature = any(first in names and second in names for first, second in signatures)
    return has_signature or names in (["item", "title", "value"], ["item", "title", "value", "time"], ["user", "group"])


def _find_key_columns(names: dict[int, str], role: str, id_name: str) -> list[int]:
    same_name = [column for column, name in names.items() if normalise_name(name) == normalise_name(id_name) != ""]
    non_labels = {column: name for column, name in names.items() if not matches_category(name, f"{role} label")}
    named_id = [column for column, name in non_labels.items() if normalise_name(name) == "id"]
    named_role = [column for column, name in names.items() if normalise_name(name) == role]
    return same_name or named_id or find_best_matches(non_labels, role) or named_role


def _is_attribute(table: Table, column: int) -> bool:
    """Return whether the column is named as an attribute, or has a name and holds numbers or dates."""
    if not table.column_names:
        return False
    cells = table.get_sample_cells(column)[:20]
    value_count = sum(is_date(text) or bool(parse_quantity(text).variants) for text in cells)
    return matches_category(table.column_names[column], *_ITEM_ATTRIBUTE_CATEGORIES) or 2 * value_count > len(cells)


def _are_titles(cells: list[str]) -> bool:
    """Return whether `cells` are mostly distinct, and mostly not dates, links or lists of tags."""
    non_title_count = sum(is_date(text) or bool(_NON_TITLE.search(text)) for text in cells[:20])
    is_mostly_distinct = 2 * len(set(cells)) > len(cells)
    return is_mostly_distinct and 2 * non_title_count < len(cells[:20])
