"""The pane that lists the pairs of posts behind the similarity of two users."""

from ..styled_text import Line, truncate_text
from ..tables.post_pairs import PostPairFeed
from ..tables.posts import PostFeed
from .post_pane import PostPane, render_post_lines

_MAX_NAME_WIDTH = 16


class PostPairPane(PostPane):
    """Each entry is one pair. A text that both users posted is displayed once."""

    def render_entry(self, feed: PostFeed, index: int, width: int) -> tuple[Line, list[Line]]:
        assert isinstance(feed, PostPairFeed)
        pair = feed.pairs[index]
        if pair.identical:
            return [("= Both posted this text", "heading")], render_post_lines(pair.text, (), width)
        lines: list[Line] = []
        for (name, colour), text in zip(feed.names, (pair.text, pair.other_text), strict=True):
            lines += render_post_lines(text, (), width, prefix=(f"{truncate_text(name, _MAX_NAME_WIDTH)}: ", colour))
        return [(f"{pair.similarity:z.2f} alike · adds {pair.part:z.3f}", "muted")], lines
