"""The timelines of the data and of one item, the tables of trends, and sample posts from a date range."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from datetime import date
from functools import partial

from ...api.records import Post
from ...api.time_records import Trend
from ...core.messages import Notice, format_count, quote_name
from ..date_range import DateRange
from ..selection import ItemRef
from ..session import Session
from ..widgets.activity_chart import Activity
from .colours import make_user_colour_getter
from .columns import NumberColumn
from .content import ExportColumn, TableContent, TitleColumn
from .posts import PostFeed

_TREND_COUNT = 30
_MIN_TITLE_WIDTH = 14
_BAR_WIDTH = 8
_MAX_SAMPLE_SIZE = 100
_WORD = re.compile(r"\w+")
_TINY_SHARE_TEXT = "<0.01%"


class ShareColumn(NumberColumn):
    """Percentages with bars from 0 to `max_share`. Its widths are constant, so equal shares get equal bars."""

    def __init__(self, heading: str, shares: Sequence[float], field: str, colour: str, max_share: float) -> None:
        super().__init__(heading, shares, field, bar_colour=colour, scale=(0, max_share))
        self.text_width = self.min_width = len(_TINY_SHARE_TEXT)
        self.full_width = self.text_width + 1 + _BAR_WIDTH

    def _format_value(self, value: float) -> str:
        return format_share(value)


def format_share(share: float) -> str:
    if share == 0:
        return "0%"
    if share < 0.0001:
        return _TINY_SHARE_TEXT
    decimal_places = 0 if share >= 0.1 else 1 if share >= 0.01 else 2
    return f"{share:.{decimal_places}%}"


def query_activity(session: Session, interval: str | None = None, item: ItemRef | None = None) -> Activity:
    """Return the timeline of `item`, or of all rows, over the whole span, whatever the session's date range."""
    recommender = session.unrestricted_recommender
    interval = interval or recommender.choose_interval()
    rows = recommender.get_timeline(item=item.id if item else None, interval=interval)
    return Activity.from_rows(rows, session.row_noun, interval)


def build_activity_table(activity: Activity) -> TableContent:
    """Return `activity` as a table for export."""
    columns = [
        ExportColumn("start", lambda row: activity.starts[row].isoformat()),
        ExportColumn("count", activity.counts.__getitem__),
    ]
    return TableContent(activity.title, len(activity.starts), columns)


def build_trend_tables(session: Session, dates: DateRange) -> tuple[TableContent, TableContent]:
    """Return the items that rose most in `dates`, and those that fell most."""
    trends = session.unrestricted_recommender.find_trends(dates.first, dates.last, n=_TREND_COUNT)
    noun = session.item_noun
    max_share = max((max(trend.share, trend.share_before) for trend in trends), default=1)
    codes = {notice.code for notice in trends.notices}
    problems = [notice for notice in trends.notices if notice.code not in ("later_baseline", "weak_trends")]
    baseline_heading = "Later" if "later_baseline" in codes else "Before"
    subtitle = f"share of {session.row_noun}s"
    if "weak_trends" in codes:
        subtitle += " · could be chance"

    def build_table(direction: str, colour: str) -> TableContent:
        rows: list[Trend] = [trend for trend in trends if trend.direction == direction]
        titles = [row.title for row in rows]
        columns = [
            ExportColumn("item", lambda row: rows[row].item),
            TitleColumn(noun.capitalize(), titles.__getitem__, "title", min_width=_MIN_TITLE_WIDTH),
            ShareColumn(baseline_heading, [row.share_before for row in rows], "share_before", "faint", max_share),
            ShareColumn("Now", [row.share for row in rows], "share", colour, max_share),
            ExportColumn("count_before", lambda row: rows[row].count_before),
            ExportColumn("count", lambda row: rows[row].count),
        ]
        notes = [] if rows else [_describe_empty_table(problems, dates, noun, direction)]
        title = f"{direction.capitalize()} most · {dates.label}"
        return TableContent(title, len(rows), columns, notes, lambda row: ItemRef(rows[row].item), subtitle)

    return build_table("rose", "success"), build_table("fell", "error")


def _describe_empty_table(notices: Sequence[Notice], dates: DateRange, noun: str, direction: str) -> str:
    codes = {notice.code for notice in notices}
    if "empty_period" in codes:
        return f"Nothing happened in {dates.label}."
    if "no_baseline" in codes:
        return "There are no other dates to compare with."
    return f"No {noun} {direction} by more than chance. More dates give more evidence."


def build_sample_feed(session: Session, word: ItemRef, dates: DateRange, related_words: Collection[str]) -> PostFeed:
    """Return a sample of the posts with `word` in `dates`, or else before them.

    The posts with the most of `related_words` come first, since they show why those words changed together.
    """
    result = session.unrestricted_recommender.find_posts(search=word.id, inflect=False)
    posts = result.posts
    start = bisect_left(posts, -dates.last.toordinal(), key=_get_descending_day)
    stop = bisect_right(posts, -dates.first.toordinal(), key=_get_descending_day)
    title = f"Posts with {quote_name(word.id)} · {dates.label}"
    if start == stop:
        stop = len(posts)
        title = f"Earlier posts with {quote_name(word.id)}"
    stride = (stop - start) // _MAX_SAMPLE_SIZE + 1
    sample = sorted(posts[start:stop:stride], key=partial(_score_typicality, set(related_words)), reverse=True)
    subtitle = format_count(stop - start, "post")
    return PostFeed(
        title,
        sample,
        result.terms,
        subtitle if stride == 1 else f"{len(sample)} of {subtitle}",
        f"No post has {quote_name(word.id)} in or before {dates.label}.",
        colour="accent",
        get_author_colour=make_user_colour_getter(session, "accent"),
    )


def _score_typicality(words: set[str], post: Post) -> tuple[int, int]:
    """Return the number of `words` in `post`. Of two posts with as many, the shorter scores higher."""
    return len(words.intersection(_WORD.findall(post.text.casefold()))), -len(post.text)


def _get_descending_day(post: Post) -> int:
    """Return a key that ascends over posts that are sorted newest first, with undated ones last."""
    return -(post.time or date.min).toordinal()
