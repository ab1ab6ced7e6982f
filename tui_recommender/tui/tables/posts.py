"""The content of the post panes, and the table of authors. The first frame imports this module."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...core.messages import format_count, quote_name
from ...core.similarity.registry import SEMANTIC_METRIC
from ..selection import AdHocUser, UserRef
from ..session import Session
from .content import ExportColumn, TableContent
lazy from ...api.records import FoundPosts, Post
lazy from ...api.search_records import RankedPosts, ScoredPost
lazy from .colours import make_user_colour_getter
lazy from .columns import NumberColumn, build_user_columns

type _Posts = Sequence[Post | ScoredPost]  # as a field's annotation, this would resolve the lazy import

_MAX_AUTHOR_COUNT = 1000
_MAX_RANKED_POST_COUNT = 100


@dataclass(frozen=True, eq=False)
class PostFeed:
    title: str
    posts: _Posts
    terms: Sequence[str] = ()  # highlighted in the posts
    subtitle: str = ""
    empty_message: str = "No posts."
    author: UserRef | AdHocUser | None = None  # of all the posts; if None, each post shows its own author
    colour: str = "primary"
    get_author_colour: Callable[[UserRef], str] | None = None  # overrides `colour` where each post shows its author

    def get_score(self, row: int) -> float | None:
        """Return the score of a ranked search, or None for any other post."""
        post = self.posts[row]
        return post.score if isinstance(post, ScoredPost) else None

    def to_table(self) -> TableContent:
        """Return the posts as a table for export."""

        def format_timestamp(row: int) -> str | None:
            timestamp = self.posts[row].time
            return timestamp.isoformat() if timestamp else None

        columns = [
            ExportColumn("user", lambda row: self.posts[row].user),
            ExportColumn("time", format_timestamp),
            ExportColumn("text", lambda row: self.posts[row].text),
        ]
        if self.posts and self.get_score(0) is not None:
            columns.append(ExportColumn("score", self.get_score))
        return TableContent(self.title, len(self.posts), columns)


def build_user_feed(session: Session, user: UserRef | AdHocUser, word: str, colour: str) -> PostFeed:
    """Return all posts of `user`, starting with those that contain `word`."""
    if isinstance(user, AdHocUser):
        post = Post("you", None, session.selection.ad_hoc_profile.text)
        return PostFeed("What you typed", [post], word.split(), author=user, colour=colour)
    result = session.recommender.find_posts(user.id, word, include_unmatched=True, inflect=False)
    subtitle = format_count(len(result.posts), "post")
    if word:
        subtitle = f"{result.match_count:,} of {subtitle} with {quote_name(word, 24)}"
    return PostFeed(session.get_qualified_name(user), result.posts, result.terms, subtitle, author=user, colour=colour)


def build_search_feed(session: Session, result: FoundPosts, text: str) -> PostFeed:
    """Return the feed for `result`, a search for `text` in all users' posts."""
    query = text.strip()
    title = f"Posts with {quote_name(query)}" if query else "All posts"
    subtitle = f"{format_count(result.match_count, 'post')} by {format_count(len(result.authors), 'user')}"
    empty_message = f"No post has {quote_name(query)}."
    get_colour = make_user_colour_getter(session, "accent")
    return PostFeed(title, result.posts, result.terms, subtitle, empty_message, None, "accent", get_colour)


def rank_posts(session: Session, text: str, *, is_by_meaning: bool, exclude_identical: bool = False) -> RankedPosts:
    return session.recommender.rank_posts(
        text,
        _MAX_RANKED_POST_COUNT,
        SEMANTIC_METRIC if is_by_meaning else None,
        reposts=session.includes_reposts,
        exclude_identical=exclude_identical,
    )


def build_ranked_feed(session: Session, result: RankedPosts, title: str) -> PostFeed:
    subtitle = f"best {format_count(len(result.posts), 'post')} by {format_count(len(result.authors), 'user')}"
    get_colour = make_user_colour_getter(session, "accent")
    return PostFeed(title, result.posts, result.terms, subtitle, "No post is like it.", None, "accent", get_colour)


def build_author_table(session: Session, result: FoundPosts | RankedPosts) -> TableContent:
    authors = result.authors[:_MAX_AUTHOR_COUNT]

    def get_user(row: int) -> UserRef:
        return UserRef(authors[row].user)

    columns = build_user_columns(session, get_user)
    columns.append(NumberColumn("Posts", [author.posts for author in authors], "posts", prefer_integers=True))
    subtitle = format_count(len(result.authors), "user")
    if len(authors) < len(result.authors):
        subtitle = f"first {len(authors):,} of {subtitle}"
    return TableContent("Who wrote them", len(authors), columns, get_entity=get_user, subtitle=subtitle)
