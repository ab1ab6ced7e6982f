"""The Items view: one item's attributes, activity, fans, similar items and audience."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.containers import Grid, Vertical

from ...api.records import ItemProfile
from ...core import progress
from ...core.errors import InputError
from ..keymap import ITEMS_VIEW
from ..navigator import Navigator
from ..selection import ItemRef
from ..session import Session
from ..status_bars import build_rule_chips
from ..tables import items as tables
from ..tables.content import ListContent, TableContent
from ..tables.posts import build_search_feed
from ..tables.timeline import query_activity
from ..widgets.activity_chart import ActivityChart
from ..widgets.chip_bar import Chip
from ..widgets.pane import Pane, TextPane
from ..widgets.post_pane import PostPane
from ..widgets.searchable_list import SearchableList
from ..widgets.table_pane import TablePane
from .base import View

_MIN_DEBOUNCED_NNZ = 1_000_000
_SIMILAR_DELAY = 0.03  # seconds
_AUDIENCE_DELAY = 0.3


class ItemList(SearchableList):
    def build_content(self, session: Session, text: str) -> ListContent:
        return tables.build_item_list(session, text)

    def get_selected_entity(self, session: Session) -> ItemRef | None:
        return session.selection.item


class BaseItemsView(View):
    """The panes that items and words share. Each has its own worker, since it may wait for a fit."""

    NAME = ITEMS_VIEW
    SHOWS_USER_LIST = False
    FOOTER_ACTIONS = ("find",)
    DEFAULT_CSS = """
    BaseItemsView {
        ItemList { max-width: 30%; }
        #about { height: 3; }
        &.-attributes #about { height: 4; }
        #item-activity { height: 22%; min-height: 5; }
        Grid { grid-size: 2 2; grid-rows: 1fr 1fr; height: 1fr; }
        #similar { column-span: 2; }
    }
    """

    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator)
        self.entity_list: ItemList = ItemList(navigator, "Items", "items", "Find by name")
        self.about_pane = TextPane("About", "about")
        self.table = TablePane("Fans", "fans")
        self.activity_chart = ActivityChart("Activity", "item-activity")
        self.similar_pane = TablePane("Similar", "similar", always_show_cursor=True)
        self.panes = [self.table, self.about_pane, self.activity_chart, self.similar_pane]
        self.grid_panes = [self.table, self.similar_pane]
        self._metric: str | None = None  # None selects the default metric for items
        self._similar_worker = self.create_worker()
        self._reason_worker = self.create_worker()
        self._activity_worker = self.create_worker()
        self._detail_worker = self.create_worker()

    def compose(self) -> ComposeResult:
        yield self.entity_list
        yield Vertical(self.about_pane, self.activity_chart, Grid(*self.grid_panes))

    def get_active_metrics(self) -> Sequence[str]:
        return [self._metric] if self._metric else []

    def build_option_bar(self) -> list[Chip]:
        return [*super().build_option_bar(), *build_rule_chips(self.navigator.config, self.session)]

    def select_metric(self, name: str) -> None:
        """Use the metric `name`, or revert to the default if it is active already."""
        self._metric = None if name == self._metric else name
        self.invalidate()
        super().select_metric(name)

    def reset(self) -> None:
        self._metric = None
        self.entity_list.clear()

    def get_cache_key(self, session: Session) -> object:
        return session.recommender, session.selection.item, session.get_model_arguments(), session.rules

    def load(self, session: Session) -> None:
        self.set_class(bool(session.dataset.items.attributes) and not session.has_posts, "-attributes")
        self.activity_chart.display = session.has_dates
        if item := session.selection.item:  # otherwise the list is about to select its first item
            self._load_profile(session, item)
            self._load_activity(session, item)
            self._load_similar_items(session, item)
            self._load_details(session, item)

    def show_progress(self, monitor: progress.ProgressMonitor) -> None:
        self.about_pane.show_message("")
        self.table.show_progress(monitor)

    def _load_profile(self, session: Session, item: ItemRef) -> None:
        def query_profile() -> tuple[ItemProfile, TableContent]:
            profile = session.recommender.item_profile(item.id)
            return profile, tables.build_fan_table(session, profile)

        def show_profile(result: tuple[ItemProfile, TableContent]) -> None:
            profile, fan_table = result
            self.about_pane.set_title(session.get_qualified_name(item))
            self.about_pane.set_content(tables.describe_item(session, profile))
            self.table.set_table(fan_table)

        self.submit(query_profile, show_profile)

    def _load_activity(self, session: Session, item: ItemRef) -> None:
        chart = self.activity_chart
        if session.has_dates:
            chart.highlighted_range = session.date_range
            task = partial(query_activity, session, item=item)
            self._activity_worker.submit(task, chart.set_activity, partial(_show_error, chart), chart.show_progress)

    def _load_similar_items(self, session: Session, item: ItemRef) -> None:
        def show_similar_items(table: TableContent) -> None:
            pane.set_table(table)
            self._load_similarity_reason()

        pane = self.similar_pane
        query = partial(tables.build_similar_item_table, session, item, self._metric)
        task = partial(_run_debounced, query, session, _SIMILAR_DELAY, "Comparing")
        self._reason_worker.cancel()
        self._similar_worker.submit(task, show_similar_items, partial(_show_error, pane), pane.show_progress)

    def _load_details(self, session: Session, item: ItemRef) -> None:
        raise NotImplementedError

    @on(TablePane.Moved, "#similar")
    def _load_similarity_reason(self) -> None:
        def show_reason(reason: str) -> None:
            if pane.content:
                pane.set_table(replace(pane.content, notes=[reason]), pane.cursor)

        pane = self.similar_pane
        item = self.session.selection.item if self.is_active else None
        if item and isinstance(pane.cursor_entity, ItemRef) and not self._similar_worker.is_busy:
            task = partial(self.session.recommender.describe_item_similarity, item.id, pane.cursor_entity.id)
            self._reason_worker.submit(task, show_reason, self.show_error)


class ItemsView(BaseItemsView):
    """For ratings and counts, a pane lists the users who lack the item and would like it."""

    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator)
        self.audience_pane = TablePane("Audience", "audience")
        self.grid_panes.insert(1, self.audience_pane)
        self.panes = [*self.panes, self.audience_pane]

    def _load_details(self, session: Session, item: ItemRef) -> None:
        pane = self.audience_pane
        query = partial(tables.build_audience_table, session, item)
        task = partial(_run_debounced, query, session, _AUDIENCE_DELAY, "Scoring")
        self._detail_worker.submit(task, pane.set_table, partial(_show_error, pane), pane.show_progress)


class WordsView(BaseItemsView):
    """For posts, an item is a word, and a drawer lists the posts that contain it."""

    DEFAULT_CSS = """
    WordsView {
        Grid { grid-size: 2 1; }
        #similar { column-span: 1; }
    }
    """

    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator)
        self.drawer: PostPane = PostPane("Posts", "word-posts")
        self.drawer.styles.height = "32%"
        self.panes = [*self.panes, self.drawer]

    def _load_details(self, session: Session, item: ItemRef) -> None:
        self._detail_worker.submit(
            lambda: build_search_feed(session, session.recommender.find_posts(search=item.id, inflect=False), item.id),
            self.drawer.set_feed,
            self.show_error,
            lambda _: self.drawer.show_message(""),
        )


def _show_error(pane: Pane[Any], error: InputError) -> None:
    pane.show_message(error.message)


def _run_debounced(query: Callable[[], TableContent], session: Session, delay: float, label: str) -> TableContent:
    """Run `query`, which uses all cores. On a large dataset, first wait for cheaper results and for cursor movement."""
    progress.report(label)
    if session.dataset.matrix.nnz > _MIN_DEBOUNCED_NNZ:
        time.sleep(delay)
        progress.raise_if_cancelled()
    return query()
