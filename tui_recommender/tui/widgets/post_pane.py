"""The virtual list of posts. It wraps only the visible posts, so its cost is independent of the post count."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from textual.content import Content
from textual.geometry import Size, clamp
from textual.message import Message

from ..selection import AdHocUser, UserRef
from ..styled_text import Line, Span, to_plain_content
from ..tables.posts import PostFeed
from .pane import MIN_HEIGHT_FOR_SPACING, CursorPane

_URL = re.compile(r"https?://(?:www\.)?(?P<host>[^\s/]+)(/\S*)?")
_SHORTENED_URL = re.compile(r"↗\S+")
_MEDIA_HOSTS = {"pbs.twimg.com": "image", "video.twimg.com": "video"}
_MAX_POST_LENGTH = 20_000  # in characters; wrapping more would delay key handling


class PostPane(CursorPane[PostFeed]):
    """Scrolls by post: `scroll_top` is the first visible post. A post taller than the pane scrolls by line."""

    @dataclass
    class Chosen(Message):
        author: UserRef | AdHocUser

    def __init__(self, title: str, id: str, always_show_cursor: bool = False) -> None:
        super().__init__(title, id, always_show_cursor)
        self._line_offset = 0  # within the cursor's post, if that is taller than the pane
        self._entries: dict[int, tuple[Line, list[Line]]] = {}  # the results of `render_entry`, by post index
        self._visible_lines: list[tuple[int, Line]] = []  # (post index, line)
        self._visible_lines_key: tuple[int, int] | None = None  # (scroll_top, line offset) of `_visible_lines`
        self._page_size = Size(0, 0)

    @property
    def _post_count(self) -> int:
        return len(self.content.posts) if self.content else 0

    @property
    def cursor_text(self) -> str | None:
        return self.content.posts[self.cursor].text if self.content and self._post_count else None

    @property
    def _separator_height(self) -> int:
        return 1 if self._page_size.height >= MIN_HEIGHT_FOR_SPACING else 0

    @property
    def _max_line_offset(self) -> int:
        return max(len(self._get_post_lines(self.cursor)) - self._page_size.height, 0)

    def set_feed(self, feed: PostFeed) -> None:
        self.set_initial_position(0, len(feed.posts), scroll_top=0)
        self.set_title(feed.title, feed.subtitle)
        self.set_content(feed, "" if feed.posts else feed.empty_message)

    def compute_layout(self, content: PostFeed, size: Size) -> int:
        self._page_size = size
        self._entries = {}
        self._visible_lines_key = None
        self._scroll_to_first_match()
        return self._find_page_start(len(content.posts) - 1)

    def render_entry(self, feed: PostFeed, index: int, width: int) -> tuple[Line, list[Line]]:
        """Return the byline of the post at `index`, which may be empty, and its text wrapped to `width`."""
        return _render_byline(feed, index), render_post_lines(feed.posts[index].text, feed.terms, width)

    def _get_entry(self, index: int) -> tuple[Line, list[Line]]:
        assert self.content is not None
        if index not in self._entries:
            self._entries[index] = self.render_entry(self.content, index, self._page_size.width - 1)
        return self._entries[index]

    def _get_post_lines(self, index: int) -> list[Line]:
        byline, lines = self._get_entry(index)
        return [byline, *lines] if byline else lines

    def _scroll_to_first_match(self) -> None:
        """Scroll within the cursor's post until its first highlighted term and one more line are visible."""
        lines = self._get_post_lines(self.cursor)
        has_match = [any(colour == "match" for _, colour in line) for line in lines]
        match_y = has_match.index(True) if any(has_match) else 0
        self._line_offset = clamp(match_y + 2 - self._page_size.height, 0, self._max_line_offset)

    def _scroll_within_post(self, line_count: int) -> bool:
        """Scroll the cursor's post by `line_count` lines, and return whether its offset changed."""
        previous_offset = self._line_offset
        self._line_offset = clamp(previous_offset + line_count, 0, self._max_line_offset)
        self.refresh()
        return self._line_offset != previous_offset

    def _find_page_start(self, last_index: int) -> int:
        """Return the index of the first post on the page that ends with post `last_index`."""
        first_index = last_index
        height = len(self._get_post_lines(last_index))
        while first_index > 0:
            height += len(self._get_post_lines(first_index - 1)) + self._separator_height
            if height > self._page_size.height:
                break
            first_index -= 1
        return first_index

    def _get_visible_lines(self, feed: PostFeed) -> list[tuple[int, Line]]:
        line_offset = self._line_offset if self.scroll_top == self.cursor else 0
        if self._visible_lines_key != (self.scroll_top, line_offset):
            lines: list[tuple[int, Line]] = []
            for index in range(self.scroll_top, len(feed.posts)):
                if len(lines) >= line_offset + self._page_size.height:
                    break
                lines += [(index, line) for line in self._get_post_lines(index)]
                lines += [(index, []) for _ in range(self._separator_height)]
            self._visible_lines = lines[line_offset:]
            if line_offset and self._page_size.height > 2:
                byline, _ = self._get_entry(self.scroll_top)
                self._visible_lines[0] = (self.scroll_top, [*byline, (" …", "muted")])
            self._visible_lines_key = (self.scroll_top, line_offset)
        return self._visible_lines

    def find_row_at(self, content: PostFeed, y: int) -> int | None:
        lines = self._get_visible_lines(content)
        return lines[y][0] if y < len(lines) else None

    def render_content_line(self, content: PostFeed, y: int) -> Line:
        lines = self._get_visible_lines(content)
        if y >= len(lines) or not lines[y][1]:
            return []
        index, line = lines[y]
        if self.has_visible_cursor(index):
            return [("▌", "key"), *line]
        is_first_line = y == 0 or lines[y - 1][0] != index
        return [("▎", _get_post_colour(content, index)) if is_first_line else (" ", "plain"), *line]

    def move_cursor(self, row: int) -> None:
        if not self._post_count:
            return
        row = clamp(row, 0, self._post_count - 1)
        if row != self.cursor:
            self.cursor = row
            self._scroll_to_first_match()
        self.scroll_to_line(max(min(self.scroll_top, row), self._find_page_start(row)))
        self.refresh()

    def action_move_cursor(self, offset: int) -> None:
        if self._post_count and not self._scroll_within_post(offset):
            super().action_move_cursor(offset)

    def action_move_page(self, direction: int) -> None:
        page_height = max(self._page_size.height - 1, 1)  # the byline takes one line
        if not self.content or not self._post_count or self._scroll_within_post(direction * page_height):
            return
        if direction < 0:
            self.move_cursor(self._find_page_start(max(self.scroll_top - 1, 0)))
            return
        last_visible_index, _ = self._get_visible_lines(self.content)[: self._page_size.height][-1]
        self.move_cursor(max(last_visible_index, self.cursor + 1))
        self.scroll_to_line(self.cursor)

    def action_move_to_end(self, direction: int) -> None:
        if self._post_count:
            self.move_cursor(self._post_count if direction > 0 else 0)
            self._scroll_within_post(direction * len(self._get_post_lines(self.cursor)))

    def action_open_selection(self) -> None:
        if self.content and self._post_count:
            author = self.content.author or UserRef(self.content.posts[self.cursor].user)
            self.post_message(self.Chosen(author))


def _get_post_colour(feed: PostFeed, index: int) -> str:
    return feed.get_author_colour(UserRef(feed.posts[index].user)) if feed.get_author_colour else feed.colour


def _render_byline(feed: PostFeed, index: int) -> Line:
    """Return a post's author, unless the feed has a single one, and its timestamp and score, if any."""
    post = feed.posts[index]
    byline: Line = []
    if feed.author is None:
        byline.append((f"{post.user}  ", _get_post_colour(feed, index)))
    if post.time:
        byline.append((f"{post.time.day} {post.time:%b %Y, %H:%M}", "muted"))
    if (score := feed.get_score(index)) is not None:
        byline.append((f"{' · ' if post.time else ''}score {score:z.2f}", "muted"))
    return byline


def normalise_post_text(text: str) -> str:
    """Decode HTML entities, shorten URLs to their host, collapse whitespace, and truncate very long text."""
    decoded = html.unescape(text[:_MAX_POST_LENGTH])
    shortened = _URL.sub(lambda url: f"↗{_MEDIA_HOSTS.get(url['host'], url['host'])}", decoded)
    ellipsis = "…" if len(text) > _MAX_POST_LENGTH else ""
    return " ".join(shortened.split()) + ellipsis


def render_post_lines(text: str, terms: Sequence[str], width: int, prefix: Span | None = None) -> list[Line]:
    """Return `prefix` and a post wrapped to `width`, with its URLs dimmed and `terms` highlighted."""
    content = to_plain_content(normalise_post_text(text))
    for url in _SHORTENED_URL.finditer(content.plain):
        content = content.stylize("faint", *url.span())
    for term in terms:
        for start, stop in _find_term(term, content.plain):
            content = content.stylize("match", start, stop)
    if prefix:
        content = to_plain_content(prefix[0].replace("\n", " ")).stylize(prefix[1]) + content
    return [_to_spans(line) for line in content.wrap(max(width, 2))]


def _to_spans(line: Content) -> Line:
    """Convert `line`, whose styles are colour names. Where two styles overlap, the later one applies."""
    boundaries = {0, len(line)}
    for span in line.spans:
        boundaries |= {span.start, span.end}
    spans = []
    for start, stop in pairwise(sorted(boundaries)):
        colours = [str(span.style) for span in line.spans if span.start <= start < span.end]
        colour = colours[-1] if colours else "plain"
        spans.append((line.plain[start:stop], colour))
    return spans


def _find_term(term: str, text: str) -> list[tuple[int, int]]:
    """Return the (start, stop) offsets of `term` as a whole word or, if there are none, as a word prefix."""
    pattern = re.escape(term).replace("'", "['’]")
    if term[0].isascii() and term[0].isalnum():
        pattern = f"(?<![a-z0-9]){pattern}"
    word_matches = list(re.finditer(rf"{pattern}(?!\w)", text, re.IGNORECASE))
    return [match.span() for match in word_matches or re.finditer(pattern, text, re.IGNORECASE)]
