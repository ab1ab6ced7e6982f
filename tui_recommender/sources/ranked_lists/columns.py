"""Finds the user, item, rank and score columns of a table of recommendation lists."""

import re
from collections.abc import Mapping

from ...core.errors import InputError
from ...core.messages import quote_names
from ..cell_values import LIST_LITERAL_PATTERN, is_number
from ..column_names import find_best_matches, matches_category, normalise_name
from ..tables.table import Table

_PREFIX = "(item|rec|reco|recommendation|recommended|pred|predicted|model|final)?"
# The patterns of each role, the most specific first. They apply to normalised names.
_NAME_PATTERNS = {
    "rank": ["rank", f"{_PREFIX}(ranks?|ranking|position|pos)|rang|rnk|rn|rownumber"],
    "score": [
        "score",
        f"{_PREFIX}(scores?|relevance|probability|proba?)|predictions?|preds?|predicted(rating)?|est|estimate|yhat",
        ".*score|rating|value|weight|similarity|confidence",
    ],
    "model": ["algorithm|algo|model(name)?|method|recommender"],
}
_RECOMMENDED_ITEM = re.compile(r"(recommended|reco?)(item|product|movie)(id)?s?|recommendations?|recs?")
_FALLBACK_CATEGORIES = {"user": ("user", "maybe user", "order"), "item": ("item", "maybe item")}
_EXPECTED_COLUMNS = "Name the columns user, item and, unless row order is the rank, rank or score."


def find_list_columns(table: Table, data_columns: Mapping[str, str]) -> dict[str, int]:
    """Return the column of "user" and "item", and of "rank", "score" and "model" if `table` has them.

    `data_columns` has the names of the data's own user and item columns. Raise `InputError` if a role is ambiguous.
    """
    if table.column_names is None:
        return _assign_by_position(table)
    names = dict(enumerate(table.column_names))
    roles = {}
    for role in ("user", "item", *_NAME_PATTERNS):
        if role in _NAME_PATTERNS:
            matches = _match_patterns(names, _NAME_PATTERNS[role])
        else:
            matches = _match_id_columns(names, role, data_columns)
        if len(matches) == 1:
            roles[role] = matches[0]
            del names[matches[0]]
        elif matches and "rank" not in roles:
            candidates = quote_names(names[column] for column in matches)
            raise InputError(f"{table.name} has several {role} columns: {candidates}. Name one of them {role}.")
        elif role in _FALLBACK_CATEGORIES:
            columns = quote_names(table.column_names)
            raise InputError(f"{table.name} has no {role} column among {columns}. {_EXPECTED_COLUMNS}")
    return roles


def has_list_cells(table: Table, roles: Mapping[str, int]) -> bool:
    """Return whether each user has one row, whose item cell is a whole list: "[7, 12]", or a frame's "7|12"."""
    users, cells = (table.get_sample_cells(roles[role]) for role in ("user", "item"))
    list_count = sum("|" in cell or bool(re.match(LIST_LITERAL_PATTERN, cell)) for cell in cells)
    return len(set(users)) == len(users) and 2 * list_count >= len(cells) > 0


def list_unused_numeric_columns(table: Table, roles: Mapping[str, int]) -> list[str]:
    """Return the names of the columns without a role that might hold a rank or a score."""
    return [
        name
        for column, name in enumerate(table.column_names or [])
        if column not in roles.values() and not matches_category(name, "id", "time")
        if (cells := table.get_sample_cells(column)) and all(map(is_number, cells))
    ]


def _match_patterns(names: Mapping[int, str], patterns: list[str]) -> list[int]:
    for pattern in patterns:
        if matches := [column for column, name in names.items() if re.fullmatch(pattern, normalise_name(name))]:
            return matches
    return []


def _match_id_columns(names: Mapping[int, str], role: str, data_columns: Mapping[str, str]) -> list[int]:
    """The role's own name comes first, since exports use it even where the data's column of that name is transposed."""
    data_name = re.escape(normalise_name(data_columns.get(role) or role))
    patterns = [role, data_name, f"{role}id"] + ([_RECOMMENDED_ITEM.pattern] if role == "item" else [])
    by_category = (find_best_matches(names, category) for category in _FALLBACK_CATEGORIES[role])
    return _match_patterns(names, patterns) or next(filter(None, by_category), [])


def _assign_by_position(table: Table) -> dict[str, int]:
    """Without a header, a third column is a score only if it has fractions: integers could also be ranks."""
    if table.column_count == 2:
        return {"user": 0, "item": 1}
    if table.column_count == 3:
        cells = table.get_sample_cells(2)
        if all(map(is_number, cells)) and any(re.search(r"[.,]0*[1-9]", cell) for cell in cells):
            return {"user": 0, "item": 1, "score": 2}
    first_row = quote_names(table.sample_rows[0])
    raise InputError(f"{table.name} has no header that names its columns: it starts {first_row}. {_EXPECTED_COLUMNS}")
