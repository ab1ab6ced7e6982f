"""Which actions the footer and the command palette offer for the current data and view."""

from ..core.similarity.registry import METRICS
from .keymap import ACTIONS, CHART_GROUP, KEYMAP, LISTS_VIEW, POSTS_VIEW
from .session import Session
from .views.base import View

ITEM_RECOMMENDER_ACTION_IDS = (  # not applicable to posts
    *("vote", "filter", "diversity", "split"),
    *(LISTS_VIEW, "attach_lists", "previous_list", "next_list", "previous_difference", "next_difference"),
    *(action.id for action in KEYMAP[CHART_GROUP]),
)
_SESSION_FREE_ACTION_IDS = ("open", "theme", "help", "quit", "close")


def describe_unavailable_for_posts(action_id: str) -> str:
    return f"{ACTIONS[action_id].label} is for ratings and counts. This dataset has posts."


def is_action_available(action_id: str, session: Session | None, view: View) -> bool:
    if session is None:
        return action_id in _SESSION_FREE_ACTION_IDS
    if action_id in METRICS:
        return action_id in session.recommender.metrics(include_opt_in=True)
    if session.has_posts and action_id in ITEM_RECOMMENDER_ACTION_IDS:
        return False
    conditions = {
        POSTS_VIEW: session.has_posts,
        "meaning": session.has_posts,
        "reposts": session.has_posts,
        "similar_posts": view.get_cursor_post() is not None,
        "back": bool(session.selection.back_stack),
        "pin": view.SHOWS_USER_LIST,
        "unpin": view.SHOWS_USER_LIST and session.selection.pinned is not None,
        "all_dates": bool(session.date_range_label),
        "item_titles": not session.has_posts,
        "filter": session.can_filter,
        "repeats": session.can_toggle_repeats,
    }
    if not conditions.get(action_id, True):
        return False
    return not ACTIONS[action_id].is_enabled_in(view.NAME) or view.is_action_available(action_id)
