"""The Recommend view: the selected user's recommendations, their explanations, and the rank of any other item."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.containers import Container
from textual.widget import Widget

from ...core.messages import join_messages
from ...core.recommenders.registry import RECOMMENDERS
from ..keymap import RECOMMEND_VIEW
from ..navigator import Navigator
from ..recommendation_controller import RECOMMENDATION_COUNT, RecommendationResult
from ..selection import ItemRef
from ..session import Session
from ..tables.content import TableContent
from ..tables.items import build_item_search_table
from ..tables.recommendations import build_explanation_table, build_people_table
from ..widgets.inputs import SearchInput
from ..widgets.table_pane import TablePane
from .base import View
from .recommendation_base import BaseRecommendationView


class RecommendView(BaseRecommendationView):
    """During a search, its results replace the list. The explanation pane follows the cursor in either table."""

    NAME = RECOMMEND_VIEW
    ENTER_LABELS: ClassVar[Mapping[str, str]] = {"users": "Reasons", "item-search": "Select"}

    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator)
        self.table.always_show_cursor = True
        self.search_pane = TablePane("Matches", "search-results", always_show_cursor=True)
        self.explanation_pane = TablePane("Why", "explanation")
        self.search_input = SearchInput(self.search_pane, "", "item-search")
        self.panes = [self.table, self.explanation_pane, self.search_pane]
        self._search_worker = self.create_worker()

    def compose(self) -> ComposeResult:
        yield self.search_input
        yield Container(self.table, self.search_pane, self.explanation_pane, id="results")

    @property
    def is_searching(self) -> bool:
        return self.has_class("-searching")

    @property
    def default_focus(self) -> Widget:
        return self.search_pane if self.is_searching else self.table

    def get_footer_actions(self, is_typing: bool) -> Sequence[str]:
        session = self.session
        if self.is_searching:
            return ["close:Stop finding"]
        method_title = RECOMMENDERS[session.non_vote_method].title
        return ["find:Why not…", f"vote:{method_title}" if session.is_vote else "vote", "filter"]

    def get_cache_key(self, session: Session) -> object:
        return super().get_cache_key(session), session.recommend_options, session.rules

    def load(self, session: Session) -> None:
        self.set_class(session.is_vote, "-vote")
        self.load_recommendations(session, session.selection.user)

    def deactivate(self) -> None:
        super().deactivate()
        self._close_search()

    @on(events.DescendantFocus)
    @on(events.DescendantBlur)
    def _track_focus(self) -> None:
        focused = self.screen.focused
        self.set_class(focused is not None and self in focused.ancestors, "-focused")

    @on(TablePane.Moved, "#recommendations, #search-results")
    def refresh_explanation(self) -> None:
        match = self.search_pane.cursor_entity
        if self.result and self.is_searching and isinstance(match, ItemRef):
            self.load_item_rank(match, self._show_explanation)
            return
        self.rank_worker.cancel()
        if self.result and self.result.rows and not self.is_searching:
            self._show_explanation(self.result, self.table.cursor)
        else:
            self.explanation_pane.show_message("")

    def _show_explanation(self, result: RecommendationResult, row: int = 0) -> None:
        if result.rows:
            self.explanation_pane.set_table(build_explanation_table(self.session, result, result.rows[row]))
        else:
            self.explanation_pane.show_message(join_messages(" ", result.rows.notices))
            self.explanation_pane.set_title("Why not")

    # Item search

    async def start_search(self) -> None:
        key = self.navigator.config.get_key_label("find")
        self.search_input.placeholder = f"Which {self.session.item_noun}? To find a user, press {key} again"
        self.screen.minimize()
        self.add_class("-searching")
        self.screen.set_focus(self.search_input)
        self._search_items()

    def try_cancel(self) -> bool:
        was_searching = self.is_searching
        if was_searching:
            self._close_search()
            self.screen.set_focus(self.table)
            self.refresh_explanation()
        return was_searching

    def _close_search(self) -> None:
        self._search_worker.cancel()
        self.remove_class("-searching")
        self.search_input.value = ""
        self.search_pane.show_message("")

    async def on_input_changed(self) -> None:
        if self.search_input.value == self.navigator.config.get_key_label("find"):
            self.try_cancel()
            await self.navigator.start_list_search()
        elif self.is_searching:
            self._search_items()

    def on_input_submitted(self) -> None:
        self.screen.set_focus(self.search_pane)

    def _search_items(self) -> None:
        def show_matches(table: TableContent) -> None:
            self.search_pane.set_table(table)
            self.refresh_explanation()

        task = partial(build_item_search_table, self.session, self.search_input.value)
        self._search_worker.submit(task, show_matches, self.show_error, self.search_pane.show_progress)


class PostRecommendView(View):
    """For posts, the view lists users to follow."""

    NAME = RECOMMEND_VIEW
    FOOTER_ACTIONS = ("find", "flip")
    ENTER_LABELS: ClassVar[Mapping[str, str]] = {"users": "People to follow"}

    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator)
        self.table = TablePane("People to follow", "people")
        self.panes = [self.table]

    def load(self, session: Session) -> None:
        def query_people() -> TableContent:
            options = {"metric": session.metric, "k": session.k, **session.get_user_arguments()}
            people = session.recommender.people_to_follow(n=RECOMMENDATION_COUNT, **options)
            return build_people_table(session, people, session.get_qualified_name())

        self.submit(query_people, self.table.set_table)
