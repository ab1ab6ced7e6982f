"""The item list, the item search, and the tables that describe one item."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from ...api.records import ItemProfile
from ...api.results import FilterReason
from ...core.linalg.arrays import Array
from ...core.messages import format_count, quote_name
from ...core.profiles.sentences import shorten_title
from ...core.recommenders.registry import RECOMMENDERS
from ...output.tables import (
    build_audience_columns,
    build_similar_item_columns,
    build_user_columns,
    build_value_column,
    index_columns,
)
from ...output.text import format_number
from ..selection import EntityRef, ItemRef
from ..session import Session
from ..styled_text import Span
from .builder import TableBuilder
from .columns import NumberColumn
from .content import ExportColumn, ListContent, TableColumn, TableContent, TextColumn, TitleColumn
from .moves import add_move_column

_FAN_COUNT = 200
_SIMILAR_ITEM_COUNT = 30
_AUDIENCE_SIZE = 30


def make_item_getter(session: Session, item_indices: Array) -> Callable[[int], ItemRef]:
    ids = session.catalogue_dataset.items.ids
    return lambda row: ItemRef(ids[item_indices[row]])


def build_item_columns(
    session: Session, item_indices: Array, column_type: type[TextColumn] = TextColumn, **options: Any
) -> list[TableColumn]:
    """Return the exported id and the title of each of `item_indices`. `options` go to `column_type`."""
    items = session.catalogue_dataset.items
    return [
        ExportColumn("item", lambda row: items.ids[item_indices[row]]),
        column_type(session.item_noun.capitalize(), lambda row: items.get_title(item_indices[row]), "title", **options),
    ]


def _build_popularity_column(session: Session, item_indices: Array) -> NumberColumn:
    return NumberColumn(
        "Users", session.catalogue_dataset.popularity[item_indices], "users", drop_order=1, prefer_integers=True
    )


def build_item_list(session: Session, text: str) -> ListContent:
    """Return the items that match `text`, or all items by descending popularity if it is empty."""
    items, popularity = session.catalogue_dataset.items, session.catalogue_dataset.popularity
    indices = items.search(text, popularity) if text else np.argsort(-popularity, kind="stable")

    def find_row(entity: EntityRef) -> int | None:
        index = items.find(entity.id) if isinstance(entity, ItemRef) else None
        rows = np.flatnonzero(indices == index)
        return int(rows[0]) if len(rows) else None

    noun = session.item_noun
    is_sorted_by_title = items.labels is None and items.leading is None  # ids are stored in natural order
    id_ranks = indices if is_sorted_by_title else None
    columns = build_item_columns(session, indices, TitleColumn, min_width=20, ranks=id_ranks)
    columns.append(_build_popularity_column(session, indices))
    notes = []
    if not len(indices):
        notes.append(f"Nothing matches {quote_name(text)}. {items.suggest_names(text, noun)}")
    subtitle = f"{len(indices):,} found" if text else ""
    get_item = make_item_getter(session, indices)
    content = ListContent(f"{noun.capitalize()}s", len(indices), columns, notes, get_item, subtitle, find_row=find_row)
    if not text:
        content.default_sort_order = columns[-1].initial_sort_order
    return content


def build_item_search_table(session: Session, text: str, ratings: Mapping[str, float] | None = None) -> TableContent:
    """Return the items that match `text`, most popular first, with the ad hoc user's `ratings` (by item id)."""
    items, noun = session.catalogue_dataset.items, session.item_noun
    indices = items.search(text, session.catalogue_dataset.popularity)
    columns = [*build_item_columns(session, indices, min_width=24), _build_popularity_column(session, indices)]
    if ratings is not None:
        values = np.full(len(items), np.nan)
        for item_id, value in ratings.items():
            values[items.find(item_id)] = value
        is_count = not session.has_ratings
        columns.append(NumberColumn("You", values[indices], "value", prefer_integers=is_count, missing_text="·"))
    notes = []
    if not len(indices):
        notes.append(f"No {noun} matches {quote_name(text)}. {items.suggest_names(text, noun)}")
    title = "Matches" if text.strip() else "Most popular"
    return TableContent(title, len(indices), columns, notes, make_item_getter(session, indices))


def describe_item(session: Session, profile: ItemProfile) -> list[Span]:
    """Return a paragraph on the item's usage, and one on its attributes."""
    users = format_count(profile.users, "user")
    if not profile.users:
        usage = "It has no users, and is only in the catalogue."
    elif session.has_ratings:
        usage = f"Rated by {users}, {profile.mean:.1f} on average. Loved by {profile.fans:,}."
    elif session.has_posts:
        usage = f"Said by {users}, {format_number(profile.mean, 2)} times on average."
    elif profile.mean == 1:
        usage = f"Taken by {users}."
    else:
        usage = f"Taken by {users}, with a count of {format_number(profile.mean, 2)} on average."
    attributes = []
    for name, tags in profile.attributes.items():
        is_unnamed = name.removeprefix("column ").isdigit()  # from a file without a header row
        values = ", ".join(tags)
        attributes.append(values if is_unnamed else f"{name}: {values}")
    return [(usage, "strong"), (" · ".join(attributes), "plain")]


def build_fan_table(session: Session, profile: ItemProfile) -> TableContent:
    fans = session.recommender.fans(profile.item, _FAN_COUNT)
    table = TableBuilder(fans, build_user_columns(session.dataset) | index_columns(build_value_column(session.dataset)))
    table.add_user(session)
    table.add_value(session, bar_colour="primary")
    subtitle = ""
    if len(fans) < profile.users:
        subtitle = f"top {len(fans):,} of {profile.users:,}"
    return table.build("Who says it most" if session.has_posts else "Its fans", subtitle)


def build_similar_item_table(session: Session, item: ItemRef, metric: str | None) -> TableContent:
    rules = session.get_rule_arguments()
    rules.pop("exclude_pairs", None)  # no user is involved
    find_similar = partial(session.recommender.similar, item.id, metric=metric, k=_SIMILAR_ITEM_COUNT, **rules)
    similar_items = find_similar()
    description = session.recommender.describe_item_metric(metric, item.id)
    table = TableBuilder(similar_items, build_similar_item_columns(session.dataset, description.heading))
    table.add_item(colour=table.get_overlap_colour)
    table.add_closeness(description.higher_is_closer, digits=2)
    table.add_overlap()
    legend = "? too few shared users" if any(row.thin for row in similar_items) else f"by {description.title}"
    content = table.build(f"Similar {session.item_noun}s", legend)
    if session.rules.diversity:
        add_move_column(content, [row.item for row in similar_items], [row.item for row in find_similar(diversity=0)])
    return content


def build_audience_table(session: Session, item: ItemRef) -> TableContent:
    """Return the item's audience under the session's recommender, or under the default if that is not personalised."""
    method = RECOMMENDERS[session.method]
    model_arguments = session.get_model_arguments() if method.is_personal else {}
    opt_outs = session.id_lists.exclude_users
    audience = session.recommender.audience(item.id, n=_AUDIENCE_SIZE, exclude=opt_outs, **model_arguments)

    def get_supporting_title(row: int) -> str:
        for reason in audience[row].because:
            if reason.item and reason.part > 0:
                return shorten_title(session.get_qualified_name(ItemRef(reason.item)))
        return ""

    table = TableBuilder(audience, build_audience_columns(session.dataset, session.recommender.own_ratings))
    table.add_user(session, with_signature=False)
    has_forecast = bool(audience) and audience[0].activity is not None
    min_width = 14 if has_forecast else 10  # a narrow pane then drops both factors, instead of only one
    reason_column = TextColumn(
        "Because of", get_supporting_title, "because", drop_order=1, colour="muted", min_width=min_width
    )
    table.columns.append(reason_column)
    if has_forecast:
        table.add_number("score", drop_order=3)
        table.add_number("activity", drop_order=2)
        table.add_exports("priority")
    else:
        table.add_exports("score", "activity", "priority")
    title = f"Audience by {method.title}" if session.is_vote else "Audience"
    notes = ["Everybody has it already." if isinstance(notice, FilterReason) else notice for notice in audience.notices]
    subtitle = "would like it" if model_arguments.get("repeats") else "lack it, would like it"
    return table.build(title, "by score × activity" if has_forecast else subtitle, notes)
