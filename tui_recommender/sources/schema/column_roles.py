"""Decides the role of each column: user, item, value, text, time, event and so on.

A column gets its role from an option; or from a known name, if its content fits and no other name ties with it; or from
the documented column order, if its content fits. Every other case raises `AmbiguousSchemaError`.
"""

import re
from functools import partial

from ...core.errors import InputError
from ...core.messages import Notice, OptionRef, format_count, quote_name
from ..column_names import contains_person_noun, has_id_suffix, matches_category, normalise_name
from ..options import ColumnRef, ReadOptions
from ..questions import AmbiguousSchemaError
from ..tables.table import Table
from . import column_questions as questions
from . import content_checks as checks
from .column_order import match_default_order
from .column_sample import ColumnSample, TableSample, find_best_named
from .event_weights import normalise_event, parse_events_option
from .post_attributes import find_user_attributes
from .schema import FLAG_STATUSES, REPORTED_ROLES, Content, Schema, list_column_labels
from .time_columns import assign_named_time, infer_time
from .wide_table import infer_wide_schema

_NON_POST_ROLES = {"item", "value", "event"}
_DESCRIPTIVE_CATEGORIES = {
    "user": ("user label", "user attribute"),
    "item": ("item label", "description", "item attribute"),
}


def infer_column_roles(table: Table, options: ReadOptions) -> Schema:
    """Return the schema that `options`, the column names and the sample rows imply, or raise a question."""
    sample = TableSample(table, options)
    _assign_from_options(sample)
    is_posts = options.kind == "posts" or "text" in sample.roles
    if is_posts and (sample.roles.keys() & _NON_POST_ROLES or options.kind not in (None, "posts")):
        raise InputError(
            t"Posts have a user and a text, and their words are the items. So {OptionRef('text_column')} and "
            t"{OptionRef('kind', 'posts')} cannot be combined with {OptionRef('item_column')}, "
            t"{OptionRef('value_column')}, {OptionRef('event_column')} or another {OptionRef('kind')}."
        )
    if not is_posts and (wide_schema := _try_wide_layout(sample)):
        return wide_schema

    is_posts = is_posts or _has_post_names(sample)
    try:
        notices = _assign_by_name(sample, is_posts)
    except AmbiguousSchemaError:
        names_users = any(column.is_named("user", "maybe user", "order") for column in sample.columns)
        if names_users or "user" in sample.roles or not sample.columns[0].has_known_name:
            raise
        raise questions.make_user_question(sample) from None  # without users, no other answer would help
    notices += _assign_by_order(sample, is_posts)
    if "user" not in sample.roles or not sample.roles.keys() & {"item", "text"}:
        raise questions.make_id_question(sample)
    if "item" in sample.roles and options.item_column is None and checks.is_free_text(sample.roles["item"]):
        raise questions.make_free_text_question(sample)
    attributes, time_notices = infer_time(sample)
    notices += time_notices
    if "item" in sample.roles and sample.needs_role("value"):
        _check_no_unassigned_value(sample)
    attributes |= _assign_descriptions(sample)
    if "item" in sample.roles and (prices := find_best_named(sample.unassigned, "unit price")):
        sample.roles["price"] = prices[0]
    if "text" in sample.roles:
        attributes |= find_user_attributes(sample)

    roles = frozendict({role: column.index for role, column in sample.roles.items()})
    content: Content = "posts" if "text" in roles else "values" if "value" in roles else "pairs"
    return Schema(list_column_labels(table), roles, content, attributes=frozendict(attributes), notices=tuple(notices))


def _assign_role(sample: TableSample, role: str, matches: list[ColumnSample]) -> None:
    """Assign `role`, if it is still needed, to the only one of `matches`. Raise a question if there are several."""
    if not sample.needs_role(role) or not matches:
        return
    if len(matches) > 1:
        labels = " or ".join(quote_name(column.label) for column in matches[:6])
        raise questions.make_role_question(sample, role, f"the {role} could be {labels}.", matches)
    sample.roles[role] = matches[0]


def _assign_from_options(sample: TableSample) -> None:
    table, sampled = sample.table, {column.index: column for column in sample.columns}
    for role in REPORTED_ROLES:
        ref = getattr(sample.options, f"{role}_column")
        if ref is None:
            continue
        indices = _resolve_column_ref(table, ref)
        matches = [sampled.get(index) or ColumnSample(table, index, sample.options.scale) for index in indices]
        if not matches and str(ref).strip().lower() == "none":
            sample.disabled_roles.add(role)
        elif len(matches) != 1:
            count = format_count(len(matches), "column") if matches else "none of its columns"
            problem = t"{quote_name(ref)}, the value of {OptionRef(f'{role}_column')}, names {count}."
            candidates = matches or sample.find_columns(role) or sample.unassigned
            raise questions.make_role_question(sample, role, problem, candidates)
        elif any(column.index in indices for column in sample.roles.values()):
            raise InputError(f"{table.name}: the options assign two roles to {quote_name(matches[0].label)}.")
        else:
            sample.roles[role] = matches[0]


def _resolve_column_ref(table: Table, ref: ColumnRef) -> list[int]:
    """Return the columns that `ref` matches: as an exact name, else as a position, else as a normalised name."""
    names = table.column_names or []
    text = str(ref).strip()
    if not isinstance(ref, int) and text in names:
        return [index for index, name in enumerate(names) if name == text]
    if re.fullmatch("[0-9]{1,9}", text) and 1 <= int(text) <= table.column_count:
        return [int(text) - 1]
    return [index for index, name in enumerate(names) if normalise_name(name) == normalise_name(text) != ""]


def _try_wide_layout(sample: TableSample) -> Schema | None:
    is_requested = "item" in sample.disabled_roles and not _has_post_names(sample)
    can_be_wide = sample.table.column_names is not None and sample.roles.keys() <= {"user", "time"}
    schema = infer_wide_schema(sample) if is_requested or can_be_wide else None
    if schema is None and is_requested:
        ids = [column for column in sample.unassigned if column.can_be_ids]
        raise questions.make_role_question(sample, "item", "it has no numeric columns for a wide sheet.", ids[1:])
    return schema


def _can_be_posts(sample: TableSample) -> bool:
    has_other_roles = bool(sample.roles.keys() & _NON_POST_ROLES)
    return sample.options.kind is None and "text" not in sample.disabled_roles and not has_other_roles


def _has_post_names(sample: TableSample) -> bool:
    """Return whether the names include a text, but neither an item nor a rating, which reviews have."""
    if not _can_be_posts(sample):
        return False
    names = [column.name for column in sample.unassigned if not column.is_named("text")]
    has_item = any(matches_category(name, "item") and "." not in name for name in names)
    is_review = any(matches_category(name, "rating") for name in names)
    if has_item or is_review or "item" in sample.disabled_roles:
        return False
    return bool(sample.find_columns("text", checks.is_text_column))


def _assign_by_name(sample: TableSample, is_posts: bool) -> list[Notice]:
    if is_posts:
        _assign_text(sample)
    else:
        items = sample.find_columns("item", checks.is_id_column)
        _assign_role(sample, "item", items or sample.find_columns("maybe item", checks.is_id_column))
    notices = _assign_user(sample, is_posts) if sample.needs_role("user") else []
    assign_named_time(sample)
    if not is_posts and sample.needs_role("event"):
        _assign_event(sample)
    if not is_posts and sample.needs_role("value"):
        _assign_value(sample)
    return notices


def _assign_text(sample: TableSample) -> None:
    if "text" in sample.roles:
        return
    _assign_role(sample, "text", sample.find_columns("text", checks.is_text_column))
    if "text" not in sample.roles:
        return
    if normalise_name(sample.roles["text"].name).endswith("fulltext"):  # short posts may lack it
        _assign_role(sample, "short text", sample.find_columns("text", checks.is_text_column)[:1])
    _assign_role(sample, "heading", sample.find_columns("heading", lambda column: not column.has_duplicates)[:1])


def _assign_user(sample: TableSample, is_posts: bool) -> list[Notice]:
    """Assign the user. Fall back to an order or session id if no other column mentions people."""
    check = checks.is_user_column if is_posts else partial(checks.is_user_of_items, sample.roles.get("item"))
    _assign_role(sample, "user", sample.find_columns("user", check) or sample.find_columns("maybe user", check))
    mentions_people = any(contains_person_noun(column.name) for column in sample.unassigned)
    if "user" in sample.roles or "item" not in sample.roles or mentions_people:
        return []
    _assign_role(sample, "user", sample.find_columns("order", check))
    if "user" not in sample.roles:
        return []
    label = sample.roles["user"].label
    message = f"No column names a customer, so each {quote_name(label)} is treated as a user."
    return [Notice("orders_as_users", message, column=label)]


def _assign_event(sample: TableSample) -> None:
    """Assign the columns that weight a row or mark a return. Ratings need no weights, unless most rows have none."""
    value = sample.roles.get("value")
    values = [value] if value else sample.find_columns("rating", checks.is_mostly_filled)
    has_ratings = "value" not in sample.disabled_roles and not all(column.is_named("count") for column in values)
    is_weighted = not has_ratings and sample.options.kind != "ratings"
    if events := parse_events_option(sample.options.events).keys():
        matches = [column for column in sample.unassigned if events & map(normalise_event, column.words)]
        _assign_role(sample, "event", sample.find_columns("event") or matches)
    elif is_weighted:
        matches = [column for column in sample.unassigned if column.has_event_words and not column.is_named("status")]
        _assign_role(sample, "event", sample.find_columns("event", lambda column: column.can_be_events) or matches)
    statuses = sample.find_columns("status", checks.is_status_column)
    all_statuses = statuses + sample.find_columns("maybe status", checks.is_status_column)
    _assign_role(sample, "status", list(filter(checks.has_voiding_status, all_statuses))[:1])
    if is_weighted:
        _assign_role(sample, "status", statuses[:1])  # the first cancellation may occur after the sample
        _assign_role(sample, "returned amount", sample.find_columns("returned amount", checks.is_amount_column)[:1])
    for role in FLAG_STATUSES:
        _assign_role(sample, role, sample.find_columns(role, lambda column: len(column.words) <= 2)[:1])


def _assign_value(sample: TableSample) -> None:
    if "event" in sample.roles:
        _assign_role(sample, "value", sample.find_columns("count", checks.is_value_column))
        return
    matches = sample.find_columns("value", checks.is_value_column)
    matches = matches or sample.find_columns("rating", lambda column: not column.non_null_cells)
    if sample.options.scale is not None:
        on_scale = [column for column in sample.unassigned if column.word_scale]
        matches = [column for column in matches if column.word_scale] or on_scale
    elif not any(column.is_named("rating") for column in matches):
        word_ratings = sample.find_columns("rating", checks.has_scale_words)
        if word_ratings:
            raise questions.make_scale_question(sample.table, word_ratings[:1])
    if len(matches) == 1 and sample.roles.keys() >= {"user", "item"}:
        _check_not_average_or_price(sample, matches[0])
    _assign_role(sample, "value", matches)


def _check_not_average_or_price(sample: TableSample, value: ColumnSample) -> None:
    label = quote_name(value.label)
    if checks.is_item_property(value, sample.roles["user"], sample.roles["item"]):
        problem = f"{label} is the same for all users of an item, as an average or a price is."
        raise questions.make_role_question(sample, "value", problem, [*_find_unknown_numeric_columns(sample), value])
    if normalise_name(value.name) == "amount" and not value.is_integer:
        raise questions.make_role_question(sample, "value", f"{label} may be a sum of money.", [value])


def _assign_by_order(sample: TableSample, is_posts: bool) -> list[Notice]:
    excluded_roles = sample.disabled_roles | ({"value"} if "event" in sample.roles else set())
    matches = match_default_order(sample.columns, sample.roles, _can_be_posts(sample), is_posts)
    if "time" in matches and (matches["time"].has_header or matches["time"].has_dates):
        del matches["time"]  # `infer_time` decides, since it may be an attribute
    labels = {role: column.label for role, column in matches.items() if role not in excluded_roles}
    sample.roles |= {role: matches[role] for role in labels}
    if not labels.keys() - {"time"}:
        return []
    if sample.table.column_names is None:
        roles = sorted(sample.roles, key=lambda role: sample.roles[role].index)
        message = f"There is no header, so the roles were assigned by position: {', '.join(roles)}."
        return [Notice("header_missing", message, roles=roles)]
    assignments = ", ".join(f"{quote_name(label)} as the {role}" for role, label in labels.items())
    option = OptionRef(f"{next(iter(labels))}_column")
    template = t"Used {assignments}, by the default column order. If that is wrong, pass {option}."
    return [Notice("roles_by_position", template, columns=labels)]


def _find_unknown_numeric_columns(sample: TableSample) -> list[ColumnSample]:
    """Return the unassigned columns that neither name nor content rules out as the value."""
    numeric = [column for column in sample.unassigned if checks.is_value_column(column) and not column.is_constant]
    return [column for column in numeric if not column.has_known_name and not has_id_suffix(column.name)]


def _check_no_unassigned_value(sample: TableSample) -> None:
    if "event" in sample.roles:
        values = sample.find_columns("value", checks.is_value_column)
        candidates = [column for column in values if not column.is_named("rating")]
    else:
        candidates = _find_unknown_numeric_columns(sample)
    if candidates:
        problem = "it is not clear which column holds the value, if any."
        raise questions.make_role_question(sample, "value", problem, candidates)


def _assign_descriptions(sample: TableSample) -> dict[int, str]:
    """Assign the label columns, and return the attribute columns. Both have one value for all rows of an id."""
    attributes: dict[int, str] = {}
    for role in sorted(sample.roles.keys() & {"user", "item"}):
        columns = [column for column in sample.unassigned if column.is_named(*_DESCRIPTIVE_CATEGORIES[role])]
        columns = [column for column in columns if column.cells and column.is_determined_by(sample.roles[role])]
        labels = find_best_named(columns, f"{role} label") or find_best_named(columns, "description")
        _assign_role(sample, f"{role} label", labels[:1])
        attributes |= {column.index: role for column in columns if column.is_named(f"{role} attribute")}
    return attributes
