"""The Posts view: an incremental search of all posts, by words or by meaning."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widget import Widget

from ...core.messages import Notice, quote_name
from ..keymap import POSTS_VIEW
from ..navigator import Navigator
from ..session import Session
from ..status_bars import build_search_chips
from ..tables.content import TableContent
from ..tables.posts import PostFeed, build_author_table, build_ranked_feed, build_search_feed, rank_posts
from ..widgets.chip_bar import Chip
from ..widgets.inputs import SearchInput
from ..widgets.post_pane import PostPane, normalise_post_text
from ..widgets.table_pane import TablePane
from .base import View

type _SearchResult = tuple[PostFeed, TableContent, list[Notice]]


class PostsView(View):
    NAME = POSTS_VIEW
    SHOWS_USER_LIST = False
    DEFAULT_CSS = """
    PostsView {
        layout: vertical;
        #authors { min-width: 25; max-width: 34%; }
    }
    """

    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator)
        self.post_pane = PostPane("Posts", "matching-posts", always_show_cursor=True)
        self.table = TablePane("Who wrote them", "authors")
        self.search_input = SearchInput(self.post_pane, "Search everybody's posts", "post-search")
        self.panes = [self.post_pane, self.table]
        self._meaning_override: bool | None = None  # set by the action `meaning`; None follows the metric
        self._last_notices: list[Notice] = []

    def compose(self) -> ComposeResult:
        yield self.search_input
        yield Horizontal(*self.panes)

    @property
    def default_focus(self) -> Widget:
        return self.search_input

    def get_footer_actions(self, is_typing: bool) -> Sequence[str]:
        if is_typing:
            return ["close:Stop typing", "similar_posts"]
        return ["close:Return" if self.session.selection.post_text else "find:Search"]

    def get_enter_label(self) -> str | None:
        return "Read" if self.search_input.has_focus else "Go to author"

    def build_option_bar(self) -> list[Chip]:
        return build_search_chips(self.navigator.config, self.session, self._is_by_meaning(self.session))

    def get_active_metrics(self) -> Sequence[str]:
        return []

    def reset(self) -> None:
        self.search_input.value = ""
        self._meaning_override = None
        self._last_notices = []

    async def start_search(self) -> None:
        self.screen.minimize()
        self.screen.set_focus(self.search_input)

    def try_cancel(self) -> bool:
        if self.search_input.has_focus:
            self.screen.set_focus(self.post_pane)
        elif self.is_active and self.session.selection.post_text:
            self.navigator.update_selection(post_text=None)
        else:
            return False
        return True

    def get_cursor_post(self) -> str | None:
        return self.post_pane.cursor_text

    def select_metric(self, name: str) -> None:
        self._meaning_override = None
        self.invalidate()
        super().select_metric(name)

    def action_toggle_meaning(self) -> None:
        self._meaning_override = not self._is_by_meaning(self.session)
        self.invalidate()
        self.navigator.update_session()

    def _is_by_meaning(self, session: Session) -> bool:
        return session.is_semantic if self._meaning_override is None else self._meaning_override

    def get_cache_key(self, session: Session) -> object:
        return session.recommender, session.includes_reposts, session.selection.post_text

    def load(self, session: Session) -> None:
        def find_posts() -> _SearchResult:
            matches = session.recommender.find_posts(search=query, reposts=session.includes_reposts)
            return build_search_feed(session, matches, query), build_author_table(session, matches), []

        def find_similar_posts() -> _SearchResult:
            text = post_text or query.strip()
            ranked = rank_posts(session, text, is_by_meaning=is_by_meaning, exclude_identical=post_text is not None)
            title = f"{'Posts like' if post_text else 'Posts about'} {quote_name(normalise_post_text(text))}"
            notices = ranked.notices if ranked.posts else []  # an empty feed has its own message
            return build_ranked_feed(session, ranked, title), build_author_table(session, ranked), notices

        def show_matches(result: _SearchResult) -> None:
            feed, author_table, notices = result
            self.post_pane.set_feed(feed)
            self.table.set_table(author_table)
            self.navigator.refresh_status_bars()
            if notices != self._last_notices:  # or every typed character would repeat them
                self._last_notices = notices
                for notice in notices:
                    self.notify(notice, severity="warning")

        query, post_text = self.search_input.value, session.selection.post_text
        is_by_meaning = self._is_by_meaning(session)
        is_ranked = post_text or (is_by_meaning and query.strip())
        self.submit(find_similar_posts if is_ranked else find_posts, show_matches)

    def on_input_changed(self) -> None:
        if self.is_active and self.session.selection.post_text:
            self.navigator.update_selection(post_text=None)
        elif self.is_active:
            self.load(self.session)

    def on_input_submitted(self) -> None:
        self.screen.set_focus(self.post_pane)
