"""The report's audit of the blend's own lists, and of other models' lists."""

from collections.abc import Sequence

from ..core.data.dataset import Dataset
from ..core.data.ranked_lists import RankedLists
from ..core.groups.profiles import is_personal_title
from ..core.messages import Notice, format_count, quote_name
from ..core.recommenders.registry import DEFAULT_RECOMMENDER
from ..output.audit import AUDIT_DEFINITIONS, SHARE, format_audit_figures
from ..output.report.exposure import layout_exposure
from ..output.report.page import AuditSection, ReportTable
from ..output.tables import Column
from .context import ServiceContext
from .leaderboard import Leaderboard
from .services.audit import Audit, AuditService, ExposedItem

_MAX_TABLE_ROWS = 6
_FILE_ONLY_FIGURES = ("Users without", "Already had", "Unknown items")  # for the blend they would describe the split
# These notices of a leaderboard quote an id, so the report words them from their other parameters.
_PUBLIC_WORDINGS = {
    "lists_missing": "Test users who have no list in {name}, and score 0: {user_count:,} of {total:,}.",
    "lists_leak": "Items of {name} that only the test rows have, which suggests a leak: {item_count:,}.",
    "lists_unknown_items": "Rows of {name} whose item is unknown, and counts as a miss: {row_count:,}.",
}


def list_public_notes(notices: Sequence[Notice], other_lists: Sequence[RankedLists]) -> list[str]:
    """Return a leaderboard's `notices` without ids, less those on reading `other_lists`, which may quote rows."""
    read_notices = {notice for lists in other_lists for notice in lists.notices}
    return [
        _PUBLIC_WORDINGS[notice.code].format_map(notice.parameters) if notice.code in _PUBLIC_WORDINGS else notice
        for notice in notices
        if notice not in read_notices
    ]


def build_audit_section(
    context: ServiceContext, leaderboard: Leaderboard | None, other_lists: Sequence[RankedLists]
) -> AuditSection | None:
    """Return the section, or None if no model has a list. It names no user, and no id that the data lacks."""
    own_lists, dataset = _get_own_lists(leaderboard), context.dataset
    audits = [AuditService(context).audit_lists(lists, n=_MAX_TABLE_ROWS) for lists in (*own_lists, *other_lists)]
    if not audits:
        return None
    figures = [format_audit_figures(audit) for audit in audits]
    notes = []
    if own_lists:
        figures[0] |= dict.fromkeys(_FILE_ONLY_FIGURES, "")
        notes.append(
            f"The lists of {own_lists[0].name} are those of the leaderboard: for the test users, from the training "
            "rows. Lists for more users would cover more items."
        )
    headings = [heading for heading in figures[0] if any(model_figures[heading] for model_figures in figures)]
    notes.append(" ".join(f"{name}: {AUDIT_DEFINITIONS[name]}." for name in headings if name in AUDIT_DEFINITIONS))
    if other_lists:
        notes.append("The audit compares with all rows, so a correctly predicted held-out item counts as already had.")
    rows = [[heading, *(model_figures[heading] for model_figures in figures)] for heading in headings]
    return AuditSection(
        summary=_summarise_exposure(audits[0], dataset),
        figures=ReportTable("Each model's lists", ["", *(audit.name for audit in audits)], rows, notes),
        chart=layout_exposure({audit.name: audit.exposure / audit.users for audit in audits}),
        tables=[_build_exposure_table(audit, dataset) for audit in audits],
    )


def _get_own_lists(leaderboard: Leaderboard | None) -> list[RankedLists]:
    """Return the blend's lists for the test users, if it has any. Fitting it again would slow the report."""
    if leaderboard is None:
        return []
    models = [leaderboard.get_lists(row) for row in leaderboard.best() if row.metric == DEFAULT_RECOMMENDER]
    return [lists for lists in models if len(lists.users)]


def _summarise_exposure(audit: Audit, dataset: Dataset) -> str:
    item_count = format_count(len(dataset.items), "item")
    return (
        f"The lists of {quote_name(audit.name)} reach {audit.coverage:.1%} of the {item_count}, "
        f"and the most exposed item is in {audit.most_exposed[0].share:.1%} of them."
    )


def _build_exposure_table(audit: Audit, dataset: Dataset) -> ReportTable:
    items = dataset.with_catalogue_items().items

    def get_public_title(row: ExposedItem) -> str:
        if items.find(row.item) is None:  # it could be anything, such as a user's id in the wrong column
            return "[unknown item]"
        return "[withheld]" if is_personal_title(dataset, row.title) else row.title

    columns = [Column("title", "Item", getter=get_public_title), SHARE]
    return ReportTable.from_records(f"Most exposed by {audit.name}", columns, audit.most_exposed, [])
