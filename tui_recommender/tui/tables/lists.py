"""The tables of the Lists view: a user's training history, their held-out items, and all lists for export."""

from collections.abc import Sequence

from ...api.list_comparison import ListComparison, UserLists
from ...core.messages import Notice, format_count
from ...core.recommenders.registry import DEFAULT_RECOMMENDER, RECOMMENDERS
from ...output.tables import build_entry_columns
from ..selection import AdHocUser, ItemRef, UserRef
from ..session import Session
from .builder import TableBuilder
from .content import ExportColumn, TableContent, TextColumn

HIT_MARK = "✓"
HISTORY_TITLE = "History"
HELD_OUT_TITLE = "Held out"

_MIN_TITLE_WIDTH = 24


def get_list_title(name: str) -> str:
    return RECOMMENDERS[name].title if name == DEFAULT_RECOMMENDER else name


def format_lists_title(session: Session, user: UserRef | AdHocUser) -> str:
    return f"Lists for {session.get_qualified_name(user)}"


def find_ranks(user_lists: UserLists, item_id: str) -> dict[str, int]:
    """Return the rank of an item in each list that has it, by list name."""
    return {name: row.rank for name, ranked in user_lists.lists.items() for row in ranked.items if row.item == item_id}


def format_ranks(ranks: dict[str, int]) -> str:
    return ", ".join(f"{get_list_title(name)} #{rank}" for name, rank in ranks.items())


def select_notices(comparison: ListComparison) -> list[Notice]:
    """Return the notices of the list files and the rules. A leak comes first, since a short pane truncates them."""
    notices = [notice for notice in comparison.notices if notice not in comparison.all_users.holdout.notices]
    return sorted(notices, key=lambda notice: notice.code != "lists_leak")


def build_training_table(session: Session, user_lists: UserLists, notices: Sequence[Notice]) -> TableContent:
    history = user_lists.history
    table = TableBuilder(history, build_entry_columns(session.dataset))
    table.add_item().min_width = _MIN_TITLE_WIDTH
    table.add_value(session, bar_colour="primary")
    subtitle = "latest first" if session.has_dates and history else ""
    notes = notices if history else ["Training never saw this user.", *notices]
    content = table.build(f"{HISTORY_TITLE}: {format_count(len(history), session.item_noun)}", subtitle, notes)
    content.has_header = False
    return content


def build_held_out_table(session: Session, user_lists: UserLists, empty_message: str) -> TableContent:
    """Return the relevant held-out items. Those in the most lists come first."""
    listed_ids = {row.item for ranked in user_lists.lists.values() for row in ranked.items if row.hit}
    ranks = {item_id: find_ranks(user_lists, item_id) for item_id in listed_ids}
    rows = sorted(user_lists.relevant, key=lambda row: -len(ranks.get(row.item, ())))

    def get_colour(row: int) -> str:
        return "success" if rows[row].item in ranks else "plain"

    def format_title(row: int) -> str:
        return f"{HIT_MARK if rows[row].item in ranks else ' '} {rows[row].title}"

    table = TableBuilder(rows, build_entry_columns(session.dataset))
    table.get_entity = lambda row: find_item_ref(session, rows[row].item)
    table.add_exports("item", "title", "value")
    table.columns += [
        TextColumn("", format_title, colour=get_colour, min_width=_MIN_TITLE_WIDTH),
        TextColumn("", lambda row: format_ranks(ranks.get(rows[row].item, {})), "listed_by", 1, "muted", 16),
    ]
    subtitle = f"{len(ranks):,} in a list" if rows else ""
    content = table.build(f"{HELD_OUT_TITLE}: {len(rows):,} relevant", subtitle, [] if rows else [empty_message])
    content.has_header = False
    return content


def find_item_ref(session: Session, item_id: str) -> ItemRef | None:
    """Return None for an item that only a list file or the test source has."""
    return ItemRef(item_id) if session.has_entity(ItemRef(item_id)) else None


def build_list_export_table(session: Session, user_lists: UserLists) -> TableContent:
    """Return one row for each item of each list."""
    names = [name for name, ranked in user_lists.lists.items() for _ in ranked.items]
    rows = [row for ranked in user_lists.lists.values() for row in ranked.items]
    table = TableBuilder(rows, {})
    table.columns += [ExportColumn("user", lambda _: user_lists.user), ExportColumn("list", names.__getitem__)]
    table.add_exports("rank", "item", "title", "hit", "already_had", "unknown")
    return table.build(format_lists_title(session, UserRef(user_lists.user)))
