"""The figures of an `api.services.audit.Audit` as text, for the command and the report."""

from typing import Any

from ..core.messages import format_count
from .tables import Column

SHARE = Column("share", "Share of lists", getter=lambda row: f"{row.share:.1%}")
AUDIT_DEFINITIONS = {
    "Coverage": "the share of the data's items that are in a list",
    "Gini": "0 if all items are listed equally often, and near 1 if a few fill every list",
    "Already had": "the user has, returned or disliked the item",
    "Unknown items": "the item is in neither the data nor its catalogue",
    "Changed": "the mean share of a list that is not in the previous one",
}


def format_audit_figures(audit: Any) -> dict[str, str]:
    """Return the text of each figure by its heading. A figure that `audit` lacks is empty."""
    return {
        "Users with a list": f"{audit.users:,}",
        "Users without": f"{audit.users_without_list:,}",
        "Rows": f"{audit.rows:,}",
        "Coverage": f"{audit.coverage:.1%}",
        "Gini": "" if audit.gini is None else f"{audit.gini:.3f}",
        "Already had": format_count(audit.already_had, "row"),
        "Unknown items": format_count(audit.unknown_items, "row"),
        "Changed": "" if audit.changed is None else f"{audit.changed:.1%}",
    }
