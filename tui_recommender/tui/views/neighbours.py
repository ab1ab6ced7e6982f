"""The Neighbours view: a user's nearest neighbours, the evidence for one of them, and a comparison of two metrics."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from textual import on
from textual.app import ComposeResult

from ...core.errors import InputError
from ...core.similarity.registry import METRICS
from ..keymap import HOME_VIEW, POSTS_VIEW
from ..navigator import Navigator
from ..selection import AdHocUser, ItemRef, PanePosition, UserRef
from ..session import Session
from ..status_bars import PRIMARY_METRICS
from ..tables.content import TableContent
from ..tables.post_pairs import PostPairFeed
from ..widgets.explanation_strip import ExplanationStrip
from ..widgets.likeness_pane import LikenessPane
from ..widgets.neighbour_pane import TITLE_PREFIX, NeighbourPane
from ..widgets.post_pair_pane import PostPairPane
from ..widgets.table_pane import TablePane
from .base import View
from .post_pair_drawer import PostPairDrawer

# These import NumPy, which the first frame must not wait for.
lazy from ..tables.neighbours import build_neighbour_table, find_neighbours
lazy from ..tables.rank_changes import RankChanges, explain_rank_change
lazy from ..tables.user_pair import UserPair, build_user_pair

_MIN_HEIGHT_FOR_STRIP_AND_DRAWER = 34  # lines; on a lower screen the strip or the pairs replace the post drawer
_MAX_VALUES_FOR_ONE_JOB = 200_000  # up to this size a second metric's ranks take less time than a second repaint


class NeighboursView(View):
    """The home view. It is mounted before the type of dataset is known, so it has no subclass for posts."""

    NAME = HOME_VIEW
    SHOWS_ANY_USER = True
    SCOPED_CSS = False  # some rules depend on the screen's classes
    DEFAULT_CSS = """
    NeighboursView {
        layout: grid;
        grid-size: 2 2;
        grid-columns: 4fr 3fr;
        grid-rows: 3fr 2fr;
        #values, #post-pairs, #nearest { row-span: 2; }
        #components { column-span: 2; }
        &.-components #values, &.-components #post-pairs, &.-components #nearest { row-span: 1; }

        /* The post drawer reduces the height, and words are short, so the components move below the neighbours. */
        &.-components.-drawer { grid-columns: 1fr 1fr; grid-rows: 1fr 1fr; }
        &.-components.-drawer.-classic { grid-rows: 1fr 8; }
        &.-components.-drawer #values, &.-components.-drawer #post-pairs { row-span: 2; }
        &.-components.-drawer #components { column-span: 1; }
    }
    .-narrow NeighboursView {
        grid-columns: 8fr 7fr;
        &.-components { grid-rows: 11fr 5fr; }
        &.-components.-drawer { grid-columns: 1fr 1fr; grid-rows: 1fr 1fr; }
        &.-components.-drawer.-classic { grid-rows: 1fr 8; }

        /* A small table of ratings has priority, so that its titles and names are whole. */
        &.-small { grid-columns: 1fr 23; }
        &.-small.-components { grid-columns: 1fr 29; }
        &.-components.-roomy { grid-rows: 4fr 3fr; }
    }
    .-failed NeighboursView #values { column-span: 2; }
    """

    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator)
        self.table: NeighbourPane = NeighbourPane("nearest")
        self.pair_pane = LikenessPane("Likeness", "values")
        self.post_pair_pane = PostPairPane("Likeness", "post-pairs")  # replaces `pair_pane` under `semantic`
        self.post_pair_pane.display = False
        self.component_pane = TablePane("PCA coordinates", "components")
        self.component_pane.display = False
        self.drawer: PostPairDrawer = PostPairDrawer(self)
        self.strip = ExplanationStrip("rank-explanation")
        self.panes = [self.pair_pane, self.table, self.component_pane, *self.drawer.panes]
        self.is_comparing = False  # whether two metrics are compared
        self._previous_metric: str | None = None
        self._embedded_recommender: object = None  # the last one that returned neighbours under `semantic`
        self._tracked_pair: tuple[UserRef | AdHocUser, UserRef] | None = None  # a user, and a neighbour to list
        self._pending_cursor_user: UserRef | None = None  # highlighted in the next table
        self._breakdown_override: bool | None = None  # set by the action `breakdown`
        self._other_user: UserRef | None = None
        self._is_table_current = False
        self._rank_worker = self.create_worker()
        self._sentence_worker = self.create_worker()
        self._index_worker = self.create_worker()
        self._indexed_key: object = None

    def compose(self) -> ComposeResult:
        yield self.pair_pane
        yield self.post_pair_pane
        yield self.table
        yield self.component_pane

    def on_mount(self) -> None:
        self.screen.mount(self.strip, after="#body")

    def on_resize(self) -> None:
        if self.is_active:
            self._configure_panes(self.session)

    @property
    def _shows_breakdown(self) -> bool:
        if self._breakdown_override is None:
            return self.session.is_textbook and not self.session.is_semantic
        return self._breakdown_override

    def get_footer_actions(self, is_typing: bool) -> Sequence[str]:
        compare = "close:End comparison" if self.is_comparing else "compare"
        breakdown = "breakdown:Likeness" if self._shows_breakdown else "breakdown"
        if self.drawer.has_focus_within:
            return ["posts:Search posts", "flip:Switch metric"]
        if self.panes[0].has_focus or self.component_pane.has_focus:
            return ["flip:Switch metric", compare, breakdown]
        return ["flip:Switch metric", compare, "pin" if self.table.has_focus else "find"]

    def get_enter_label(self) -> str | None:
        if self.pair_pane.has_focus and self.pair_pane.is_on_expander:
            return "Show all"
        return super().get_enter_label()

    def reset(self) -> None:
        self._breakdown_override = None
        self.is_comparing = False
        self._embedded_recommender = None
        self._previous_metric = self._tracked_pair = self._pending_cursor_user = None

    def deactivate(self) -> None:
        super().deactivate()
        self._indexed_key = None
        self._is_table_current = False
        self.strip.display = False
        self._show_middle_pane(self.pair_pane)

    async def start_search(self) -> None:
        if self.drawer.has_focus_within:
            await self.navigator.show_view(POSTS_VIEW)
        else:
            await super().start_search()

    def sync_with_session(self, session: Session) -> None:
        previous = self._synced_session
        if previous and previous.selection.user != session.selection.user:
            self._pending_cursor_user = None
        elif previous and previous.metric != session.metric:
            self._previous_metric = previous.metric
            self.is_comparing = self._can_compare_with(session, previous.metric)
            self._track_cursor_user()
        super().sync_with_session(session)
        if previous and previous.selection.pinned != session.selection.pinned:
            self._load_pair()

    # The comparison of two metrics

    def start_comparison(self) -> None:
        """Compare the metric with the previous one, or else with the other primary metric."""
        self._set_comparing(True)

    def try_cancel(self) -> bool:
        if not self.is_comparing:
            return False
        self._set_comparing(False)
        return True

    def _set_comparing(self, is_comparing: bool) -> None:
        self.is_comparing = is_comparing
        self._track_cursor_user()
        self.invalidate()
        self.navigator.update_session()

    def _track_cursor_user(self) -> None:
        """Keep the highlighted neighbour listed and highlighted in the next table."""
        if self._is_table_current and (cursor_user := self.table.cursor_user):
            self._pending_cursor_user = cursor_user
            self._tracked_pair = (self.session.selection.user, cursor_user)

    def _get_versus_metric(self, session: Session) -> str:
        names = (self._previous_metric, *PRIMARY_METRICS)
        return next(name for name in names if name and self._can_compare_with(session, name))

    def _can_compare_with(self, session: Session, metric: str) -> bool:
        """A comparison must not resume an embedding that the user has left, nor start one for new data."""
        needs_embedding = METRICS[metric].is_opt_in and session.recommender is not self._embedded_recommender
        return metric != session.metric and not needs_embedding

    def _load_versus_ranks(self, changes: RankChanges) -> None:
        def rank_neighbours() -> tuple[RankChanges, TableContent]:
            completed = changes.with_versus_ranks()
            return completed, completed.build_table(_format_title(changes.session))

        def show_ranks(result: tuple[RankChanges, TableContent]) -> None:
            cursor_user = self.table.cursor_user
            self.table.set_table(result[1], _find_row(result[1], cursor_user))
            self._show_summary(result[0])
            if self.table.cursor_user == cursor_user:
                self._load_sentence()
            else:
                self._load_pair()

        self.strip.set_title(f"{METRICS[changes.versus].title} → {METRICS[changes.session.metric].title}")
        self.strip.show_sentence("")
        self._rank_worker.submit(rank_neighbours, show_ranks, self._show_strip_error, self.strip.show_progress)

    def _show_summary(self, changes: RankChanges) -> None:
        self.strip.set_title(changes.describe_nearest(), changes.describe_moves())

    def _load_sentence(self) -> None:
        if self.is_comparing and not self._rank_worker.is_busy:
            task = partial(_explain_pair, self.session, self._get_versus_metric(self.session), self.table.cursor_user)
            strip = self.strip
            self._sentence_worker.submit(task, strip.show_sentence, self._show_strip_error, strip.show_progress)

    def _show_strip_error(self, error: InputError) -> None:
        self.strip.show_sentence(error.message, "error")

    def _clear_panes(self, start: int = 0) -> None:
        super()._clear_panes(start)
        self.strip.set_title("")
        self.strip.show_sentence("")

    # The panes

    def load(self, session: Session) -> None:
        def query_neighbours() -> tuple[TableContent, int, UserPair, RankChanges | None, str | None]:
            neighbours = find_neighbours(session)
            changes = sentence = None
            if versus is None:
                table = build_neighbour_table(session, neighbours, _format_title(session))
            else:
                changes = RankChanges(session, versus, neighbours)
                if tracked_pair and tracked_pair[0] == session.selection.user:
                    changes = changes.with_user(tracked_pair[1].id)
                if is_one_job:
                    changes = changes.with_versus_ranks()
                table = changes.build_table(_format_title(session))
            cursor = min(saved.cursor, table.row_count - 1) if saved else _find_row(table, pending_user)
            entity = table.get_entity(cursor) if table.row_count else None
            cursor_user = entity if isinstance(entity, UserRef) else None
            if versus and is_one_job:
                sentence = _explain_pair(session, versus, cursor_user)
            return table, cursor, build_pair(cursor_user), changes, sentence

        def show_neighbours(result: tuple[TableContent, int, UserPair, RankChanges | None, str | None]) -> None:
            table, cursor, pair, changes, sentence = result
            self._is_table_current = True
            self._pending_cursor_user = None
            if session.is_semantic:
                self._embedded_recommender = session.recommender
            self._configure_panes(session)
            self.table.set_table(table, cursor)
            self._show_pair(session, pair)
            if changes and sentence is not None:
                self._show_summary(changes)
                self.strip.show_sentence(sentence)
            elif changes:
                self._load_versus_ranks(changes)
            self._prefetch_indexes(session)
            self.navigator.prefetch_next_neighbours()

        saved, pending_user, tracked_pair = self.table.saved_position, self._pending_cursor_user, self._tracked_pair
        versus = self._get_versus_metric(session) if self.is_comparing else None
        is_one_job = session.dataset.matrix.nnz <= _MAX_VALUES_FOR_ONE_JOB
        build_pair = self._make_pair_builder(session)
        if not self._is_table_current:  # otherwise the layout changes with the result, which saves a repaint
            self._configure_panes(session)
        self._is_table_current = False
        self._rank_worker.cancel()
        self._sentence_worker.cancel()
        self.submit(query_neighbours, show_neighbours)

    def restore_pane_positions(self, positions: Mapping[str, PanePosition]) -> None:
        super().restore_pane_positions(positions)
        if position := positions.get(str(self.post_pair_pane.id)):  # only a displayed pane can regain the focus
            self._show_middle_pane(self.post_pair_pane)
            self.post_pair_pane.saved_position = position

    def _make_pair_builder(self, session: Session) -> Callable[[UserRef | None], UserPair]:
        return partial(
            build_user_pair,
            session,
            shows_breakdown=self._shows_breakdown,
            shows_components=_has_components(session),
            shows_sentence=not self.is_comparing,  # it would compete with the strip's
        )

    def _configure_panes(self, session: Session) -> None:
        has_components = _has_components(session)
        needs_height = self.is_comparing or session.is_semantic
        is_drawer_collapsed = needs_height and self.screen.size.height < _MIN_HEIGHT_FOR_STRIP_AND_DRAWER
        has_drawer = session.has_posts and not is_drawer_collapsed
        loses_focus = self.component_pane.has_focus and not has_components
        loses_focus |= self.drawer.has_focus_within and not has_drawer
        self.update_classes(
            {
                "-components": has_components,
                "-drawer": has_drawer,
                "-classic": session.settings.classic,
                "-small": session.has_few_items and not session.has_posts,
                "-roomy": not self.is_comparing and not has_drawer,
            }
        )
        if session.has_posts:
            self.drawer.update_classes({"-classic": session.settings.classic, "-collapsed": is_drawer_collapsed})
        self.pair_pane.always_show_cursor = has_drawer  # its cursor selects the drawer's word
        self.component_pane.display = has_components
        self.strip.display = self.table.always_highlight_cursor = self.is_comparing
        if loses_focus:
            self.screen.minimize()
            self.screen.set_focus(self.panes[0])

    def _show_middle_pane(self, pane: LikenessPane | PostPairPane) -> None:
        """Display `pane` instead of the other middle pane, from which it inherits the focus."""
        previous_pane = self.panes[0]
        if pane is previous_pane:
            return
        self.panes = [pane, *self.panes[1:]]
        pane.display = True
        if self.screen.focused is previous_pane:
            self.screen.minimize()
            self.screen.set_focus(pane)
        previous_pane.display = False
        previous_pane.show_message("")

    def action_toggle_breakdown(self) -> None:
        self._breakdown_override = not self._shows_breakdown
        self.navigator.refresh_status_bars()
        self._load_pair()

    @on(TablePane.Moved, "#nearest")
    def _load_pair(self) -> None:
        if self._is_table_current:
            task = partial(self._make_pair_builder(self.session), self.table.cursor_user)
            self.worker.submit(task, partial(self._show_pair, self.session), self.show_error)
            self._load_sentence()
        elif self.is_active:
            self.load(self.session)

    def _show_pair(self, session: Session, pair: UserPair) -> None:
        self._other_user = pair.other_user
        self._show_middle_pane(self.post_pair_pane if isinstance(pair.content, PostPairFeed) else self.pair_pane)
        if isinstance(pair.content, PostPairFeed):
            self.post_pair_pane.set_feed(pair.content)
        elif isinstance(pair.content, TableContent):
            self.pair_pane.set_static_table(pair.content)
        elif pair.other_user:
            self.pair_pane.set_likeness(session, pair.other_user, pair.content)
        if pair.component_table:
            self.component_pane.set_table(pair.component_table)
        else:
            self.component_pane.show_message("")
        self._load_posts()

    @on(TablePane.Moved, "#values")
    def _load_posts(self) -> None:
        if self.is_active and self.pair_pane.has_focus:
            self.navigator.refresh_status_bars()  # the label of Enter depends on the row
        if self.is_active and self.drawer.display:
            entity = self.pair_pane.cursor_entity
            word = entity.id if isinstance(entity, ItemRef) else ""
            self.drawer.load(self.session, self._other_user, word)

    def _prefetch_indexes(self, session: Session) -> None:
        """Build the metric's indexes in the background, which speeds up all queries after the first."""
        if self._indexed_key != (session.recommender, session.metric):
            self._indexed_key = (session.recommender, session.metric)
            self._index_worker.cancel()
            task = partial(session.recommender.prepare_metric, session.metric)
            self._index_worker.submit(task, lambda _: None, self.show_error)


def _has_components(session: Session) -> bool:
    """Return whether PCA coordinates are displayed. In classic mode, posts have them under every metric."""
    return METRICS[session.metric].uses_components or (session.has_posts and session.settings.classic)


def _format_title(session: Session) -> str:
    return f"{TITLE_PREFIX} {session.get_qualified_name()}"


def _find_row(table: TableContent, user: UserRef | None) -> int:
    """Return the index of the row of `user`, or 0 if there is none."""
    return next((row for row in range(table.row_count if user else 0) if table.get_entity(row) == user), 0)


def _explain_pair(session: Session, versus: str, other: UserRef | None) -> str:
    return "There is no neighbour to compare." if other is None else explain_rank_change(session, versus, other)
