"""The pairs of posts that explain the metric `semantic` for two users. The first frame imports this module."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from functools import partial

from ...core.messages import format_count
from ..selection import UserRef
from ..session import Session
from ..styled_text import Span
from .content import ExportColumn, TableContent
from .posts import PostFeed
lazy from ...api.post_pair_records import PostPair
lazy from ...api.records import Post
lazy from .colours import get_pair_colours
lazy from .likeness import format_pair_title

type _PostPairs = Sequence[PostPair]  # as a field's annotation, this would resolve the lazy import

_MAX_PAIR_COUNT = 50


@dataclass(frozen=True, eq=False, kw_only=True)
class PostPairFeed(PostFeed):
    """`posts` holds the other user's side of each of `pairs`."""

    pairs: _PostPairs
    names: tuple[Span, Span]  # of the selected user and the other user, each with its colour

    def to_table(self) -> TableContent:
        def get_value(row: int, field: str) -> object:
            value = getattr(self.pairs[row], field)
            return value.isoformat() if isinstance(value, datetime) else value

        columns = [ExportColumn(field.name, partial(get_value, field=field.name)) for field in fields(PostPair)]
        return TableContent(self.title, len(self.pairs), columns)


def build_post_pair_feed(session: Session, other: UserRef) -> PostPairFeed:
    pairs = session.recommender.post_pairs(**session.get_user_arguments(), other=other.id, n=_MAX_PAIR_COUNT)
    user_colour, other_colour = get_pair_colours(session, other)
    subtitle = format_count(len(pairs), "pair")
    return PostPairFeed(
        format_pair_title(session, other),
        [Post(other.id, pair.other_time, pair.other_text) for pair in pairs],
        subtitle=f"first {subtitle}" if len(pairs) == _MAX_PAIR_COUNT else subtitle,
        empty_message="No pair of their posts adds to their similarity.",
        author=other,
        colour="muted",
        pairs=pairs,
        names=((session.get_qualified_name(), user_colour), (session.get_qualified_name(other), other_colour)),
    )
