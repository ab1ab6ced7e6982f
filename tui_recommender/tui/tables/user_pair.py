"""The content of the panes that compare the selected user with one other user."""

from dataclasses import dataclass, replace

from ...api.records import Likeness
from ...core.similarity.registry import COMPONENT_METRIC, METRICS
from ..selection import UserRef
from ..session import Session
from .comparison import build_breakdown_table, build_history_table
from .components import build_component_table
from .content import TableContent
from .post_pairs import PostPairFeed, build_post_pair_feed


@dataclass(frozen=True)
class UserPair:
    other_user: UserRef | None  # None if there is no neighbour and no pinned user
    content: Likeness | TableContent | PostPairFeed
    component_table: TableContent | None = None


def build_user_pair(
    session: Session,
    cursor_user: UserRef | None,
    *,
    shows_breakdown: bool,
    shows_components: bool,
    shows_sentence: bool,
) -> UserPair:
    """Compare the selected user with the pinned user, or else with `cursor_user`."""
    recommender = session.recommender
    selection = session.selection
    other_user = cursor_user if selection.pinned in (None, selection.user) else selection.pinned
    if other_user is None:
        history = recommender.show(**session.get_user_arguments())
        return UserPair(None, build_history_table(session, history, session.get_qualified_name()))

    pair = {**session.get_user_arguments(), "other": other_user.id}
    component_table = None
    if shows_components:
        coordinates = recommender.compare_users(**pair, metric=COMPONENT_METRIC)
        uses_components = METRICS[session.metric].uses_components
        component_table = build_component_table(session, other_user, coordinates, show_contributions=uses_components)
    if session.is_semantic and not shows_breakdown:
        return UserPair(other_user, build_post_pair_feed(session, other_user), component_table)
    likeness = recommender.likeness(**pair)
    if not shows_sentence:
        likeness = replace(likeness, sentence="")
    if not shows_breakdown:
        return UserPair(other_user, likeness, component_table)
    terms = recommender.compare_users(**pair, metric=session.metric)
    return UserPair(other_user, build_breakdown_table(session, other_user, terms, likeness.sentence), component_table)
