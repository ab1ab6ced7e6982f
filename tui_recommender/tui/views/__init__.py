"""The views, and their registry. To add one, subclass `View`, register it here, and give it a key in `keymap.py`."""

from pkgutil import resolve_name

from ..keymap import (
    HOME_VIEW,
    ITEMS_VIEW,
    LISTS_VIEW,
    POSTS_VIEW,
    PROFILE_VIEW,
    RECOMMEND_VIEW,
    TIMELINE_VIEW,
    WHAT_IF_VIEW,
)
from ..session import Session
from .base import View

# Each view is imported on first use, which shortens start-up.
_VIEW_CLASSES = {
    HOME_VIEW: "neighbours:NeighboursView",
    PROFILE_VIEW: "profile:ProfileView",
    TIMELINE_VIEW: "timeline:TimelineView",
    RECOMMEND_VIEW: "recommend:RecommendView",
    WHAT_IF_VIEW: "what_if:RatingWhatIfView",
    ITEMS_VIEW: "items:ItemsView",
    "map": "map:MapView",
    "groups": "groups:GroupsView",
    "leaderboard": "leaderboard:LeaderboardView",
    LISTS_VIEW: "lists:ListsView",
    POSTS_VIEW: "posts:PostsView",
}
_POST_VIEW_CLASSES = _VIEW_CLASSES | {
    RECOMMEND_VIEW: "recommend:PostRecommendView",
    WHAT_IF_VIEW: "what_if:PostWhatIfView",
    ITEMS_VIEW: "items:WordsView",
    PROFILE_VIEW: "profile:PostProfileView",
    TIMELINE_VIEW: "timeline:PostTimelineView",
    "leaderboard": "leaderboard:PostLeaderboardView",
}


def import_view_class(name: str, session: Session | None) -> type[View]:
    """Return the class that implements the view `name` for the session's type of dataset."""
    class_paths = _POST_VIEW_CLASSES if session and session.has_posts else _VIEW_CLASSES
    view_class: type[View] = resolve_name(f"{__name__}.{class_paths[name]}")
    return view_class
