"""The Evaluate view: a leaderboard of the methods, updated as each one's evaluation completes, and its charts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from ...api.leaderboard import Leaderboard
from ...api.recommender import Recommender
from ...api.services.evaluation_methods import list_evaluated_metrics
from ...core.errors import InputError
from ...core.evaluation.segments import ACTIVITY
from ...core.progress import ProgressMonitor
from ...core.recommenders.registry import RECOMMENDERS
from ...core.similarity.registry import METRICS
from ...sources.cache.fingerprints import FileFingerprint, fingerprint_path
from ..keymap import HOME_VIEW, LISTS_VIEW, RECOMMEND_VIEW
from ..navigator import Navigator
from ..screens.holdout import build_holdout_chip, prompt_holdout
from ..session import Session
from ..status_bars import build_repeats_chips, build_rule_chips, build_tab
from ..styled_text import Span
from ..tables.exposure import ExposurePlot, build_exposure_plots
from ..tables.leaderboard import LEADERBOARD_TITLE, build_leaderboard_table, build_legend, build_verdict_paragraphs
from ..tables.segments import SEGMENTS_TITLE, Segmentation, build_segment_table
from ..widgets.chip_bar import Chip, ChipBar
from ..widgets.exposure_chart import ExposureChart
from ..widgets.legend_pane import LegendPane
from ..widgets.pane import ScrollingTextPane, render_progress_bar
from ..widgets.table_pane import TablePane
from .base import View
from .leaderboard_pages import POST_PAGE, Page, build_page_chips, list_pages

_PROGRESS_WIDTH = 30
_TABLE_CHROME_HEIGHT = 3  # two borders and the header


@dataclass(frozen=True)
class EvaluationRequest:
    recommender: Recommender
    arguments: tuple[tuple[str, Any], ...]
    list_fingerprints: tuple[FileFingerprint | None, ...] = ()  # so that a rewritten list file is evaluated again

    def iter_leaderboards(self) -> Iterator[Leaderboard]:
        return self.recommender.evaluate_incrementally(**dict(self.arguments))


class LeaderboardView(View):
    """The panes below the table describe the method at its cursor, from values that are computed once per result."""

    NAME = "leaderboard"
    SHOWS_USER_LIST = False
    VIEW_AFTER_ADOPTING: ClassVar[str] = RECOMMEND_VIEW
    DEFAULT_CSS = """
    LeaderboardView {
        layout: vertical;
        #leaderboard { height: 15; max-height: 75%; }
        #leaderboard.-short { max-height: 42%; }
        #leaderboard.-maximized { max-height: 100% !important; }
        #details { height: 1fr; }
        #text-panes { width: 3fr; }
        #exposure { width: 2fr; }
    }
    """

    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator)
        self.table = TablePane(LEADERBOARD_TITLE, "leaderboard", always_show_cursor=True)
        self.verdict_pane = ScrollingTextPane("Verdict", "verdict")
        self.legend_pane = LegendPane("What the columns mean", "legend")
        self.segment_pane = TablePane(SEGMENTS_TITLE, "segments")
        self.exposure_chart = ExposureChart("Exposure", "exposure")
        self.panes = [self.table, self.verdict_pane, self.legend_pane, self.segment_pane, self.exposure_chart]
        self._page_bar = ChipBar("pages")
        self._text_panes = Vertical(self.verdict_pane, self.legend_pane, self.segment_pane, id="text-panes")
        self._selected_pane_id = "verdict"  # identifies the page, whose panes depend on the view's size
        self._segment_by = ACTIVITY
        self._leaderboard: Leaderboard | None = None
        self._is_complete = False
        self._result_cache: dict[EvaluationRequest, Leaderboard] = {}
        self._segmentation: Segmentation | None = None
        self._exposure_plots: Mapping[str, ExposurePlot] = {}
        self._chart_worker = self.create_worker()

    def compose(self) -> ComposeResult:
        yield self._page_bar
        yield self.table
        yield Horizontal(self._text_panes, self.exposure_chart, id="details")

    def reset(self) -> None:
        self._segment_by = ACTIVITY
        self._result_cache = {}

    @property
    def _cursor_method(self) -> str | None:
        return self._leaderboard.best()[self.table.cursor].metric if self._leaderboard and self.table.content else None

    @property
    def _segment_options(self) -> Sequence[str]:
        return self._leaderboard.segment_options if self._leaderboard else ()

    # Status bars

    def get_footer_actions(self, is_typing: bool) -> Sequence[str]:
        actions = ["split", "previous_page+next_page:Charts"]
        return ["close:Cancel", *actions] if self.worker.is_busy else actions

    def get_enter_label(self) -> str:
        method = self._cursor_method
        if self._leaderboard is None or self.focused_pane_id != self.table.id:
            return ""
        if method in self._leaderboard.list_names:
            return "Show its lists"
        return "Use this method" if method in RECOMMENDERS else ""

    def build_option_bar(self) -> list[Chip]:
        config, session = self.navigator.config, self.session
        holdout_chip = build_holdout_chip(
            config, session.holdout, self._leaderboard.split if self._leaderboard else None
        )
        return [holdout_chip, *build_rule_chips(config, session), *build_repeats_chips(config, session)]

    # Loading

    def get_cache_key(self, session: Session) -> EvaluationRequest:
        # Only an evaluation by activity scores the new users. Any other segmentation is derived from its result.
        arguments = session.get_evaluation_arguments() | {"by": ACTIVITY}
        fingerprints = tuple(map(fingerprint_path, session.list_paths))
        return EvaluationRequest(session.recommender, tuple(arguments.items()), fingerprints)

    def load(self, session: Session) -> None:
        def show_partial_result(leaderboard: Leaderboard) -> None:
            self._show_leaderboard(leaderboard, ("The verdict comes with the last row.", "muted"))

        def show_final_result() -> None:
            if self._leaderboard:
                self._result_cache[request] = self._leaderboard
                self._show_leaderboard(self._leaderboard, (self._leaderboard.verdict, "strong"), is_complete=True)

        request = self.get_cache_key(session)
        self.worker.cancel()
        if any(cached.recommender is not request.recommender for cached in self._result_cache):
            self._result_cache = {}
        self._discard_result()
        self._clear_panes()
        self._leaderboard = self._result_cache.get(request)
        if self._leaderboard:
            show_final_result()
        else:
            self.table.styles.height = None
            self.worker.submit_stream(
                request.iter_leaderboards, show_partial_result, self.show_error, show_final_result, self._show_status
            )
        self._show_page()

    def _discard_result(self) -> None:
        self._chart_worker.cancel()
        self._leaderboard = None
        self._segmentation = None

    def _show_leaderboard(self, leaderboard: Leaderboard, summary: Span, is_complete: bool = False) -> None:
        """Display `leaderboard`. A cursor below the first row remains on its method as rows are inserted above it."""
        method = self._cursor_method if self.table.cursor else None
        cursor = [row.metric for row in leaderboard.best()].index(method) if method else 0
        self._leaderboard = leaderboard
        self._is_complete = is_complete
        if not self.worker.is_busy:
            self.table.status_line = []
            self.table.styles.height = len(leaderboard.best()) + _TABLE_CHROME_HEIGHT
        self._show_table(leaderboard, cursor)
        self.verdict_pane.set_content(build_verdict_paragraphs(leaderboard, summary))
        self.legend_pane.set_content(build_legend(leaderboard))
        self._load_charts(leaderboard)
        self.navigator.refresh_status_bars()

    def _show_table(self, leaderboard: Leaderboard, cursor: int) -> None:
        self.table.set_table(build_leaderboard_table(leaderboard, self._is_complete, self._page.has_intervals), cursor)

    def _show_status(self, monitor: ProgressMonitor) -> None:
        if self._leaderboard is None:
            self.table.show_progress(monitor)
            return
        progress_bar = render_progress_bar(monitor.fraction, _PROGRESS_WIDTH)
        self.table.status_line = [(" ", "plain"), *progress_bar, (f" {monitor.label}…", "muted")]
        self.table.refresh_content()

    def show_error(self, error: InputError) -> None:
        self._discard_result()
        super().show_error(error)
        self.navigator.refresh_status_bars()

    def try_cancel(self) -> bool:
        if not self.worker.is_busy:
            return False
        self.worker.cancel()
        if self._leaderboard is None:
            return False
        summary = "Cancelled, so rows are missing. Reopen this view to restart the evaluation."
        self._show_leaderboard(self._leaderboard, (summary, "strong"))
        return True

    # Charts

    def _load_charts(self, leaderboard: Leaderboard) -> None:
        def compute_charts(by: str) -> tuple[Segmentation, Mapping[str, ExposurePlot]]:
            return Segmentation.from_leaderboard(leaderboard, by), build_exposure_plots(leaderboard)

        def store_charts(charts: tuple[Segmentation, Mapping[str, ExposurePlot]]) -> None:
            self._segmentation, self._exposure_plots = charts
            self._show_charts()

        if self._segment_by not in leaderboard.segment_options:
            self._segment_by = ACTIVITY
        self._chart_worker.submit(partial(compute_charts, self._segment_by), store_charts, self.notify_error)
        self._refresh_page_bar()

    def _show_charts(self) -> None:
        """Describe the method at the cursor, unless its row is newer than the charts."""
        method = self._cursor_method
        if self._segmentation and method and method in self._exposure_plots:
            self.segment_pane.set_table(build_segment_table(self._segmentation, method), self.segment_pane.cursor)
            self.exposure_chart.set_plot(self._exposure_plots[method])

    def on_table_pane_moved(self, event: TablePane.Moved) -> None:
        if self.is_active and event.table is self.table:
            self._show_charts()

    def action_cycle_segments(self) -> None:
        """Show the segments, or if they are displayed, divide the users by the next attribute."""
        options = self._segment_options
        if not self.segment_pane.display:
            self.action_show_pane("segments")
        elif self._leaderboard and len(options) > 1:
            self._segment_by = options[(options.index(self._segment_by) + 1) % len(options)]
            self.segment_pane.cursor = 0
            self._chart_worker.cancel()
            self._load_charts(self._leaderboard)
        elif options:
            key = self.navigator.config.get_key_label("user_labels")
            self.notify(f"The users have no attributes to divide them by. Press {key} to attach a file of them.")

    # Pages

    @property
    def _pages(self) -> Sequence[Page]:
        return list_pages(self.size)

    @property
    def _page(self) -> Page:
        return next(page for page in self._pages if self._selected_pane_id in page.pane_ids)

    def _show_page(self) -> None:
        page = self._page
        self.table.set_class(page.shortens_table, "-short")
        for pane in self.panes[1:]:
            if pane.has_focus and pane.id not in page.pane_ids:
                self.screen.minimize()
                self.screen.set_focus(self.table)
            pane.display = pane.id in page.pane_ids
        self._text_panes.display = any(pane.display for pane in self._text_panes.children)
        if self._leaderboard and self.table.content:
            self._show_table(self._leaderboard, self.table.cursor)
        self._refresh_page_bar()

    def _refresh_page_bar(self) -> None:
        config = self.navigator.config
        chips = build_page_chips(config, self._pages, self._page)
        if self.segment_pane.display and len(self._segment_options) > 1:
            chips.append(replace(build_tab(config, "segment_by", label=f"By {self._segment_by}"), align_right=True))
        self._page_bar.set_chips(chips)

    def on_resize(self) -> None:
        self._show_page()

    def action_show_pane(self, pane_id: str) -> None:
        self._selected_pane_id = pane_id
        self.screen.minimize()
        self.app.clear_notifications()  # they would cover the pane
        self._show_page()
        self.navigator.refresh_status_bars()

    def action_turn_page(self, offset: int) -> None:
        pages = self._pages
        self.action_show_pane(pages[(pages.index(self._page) + offset) % len(pages)].pane_ids[0])

    # Other actions

    def action_select_split(self) -> None:
        prompt_holdout(self.app, self.navigator, self.session)

    async def on_table_pane_chosen(self, event: TablePane.Chosen) -> None:
        """Make the method under the cursor the session's recommender, or show the lists of a file."""
        event.stop()
        if not self.is_active or self._leaderboard is None or event.table is not self.table:
            return
        row = self._leaderboard.best()[self.table.cursor]
        if row.metric in self._leaderboard.list_names:
            await self.navigator.show_view(LISTS_VIEW)
            return
        if row.metric in METRICS:
            options = replace(self.session.recommend_options, use_vote=True)
            k = getattr(row, "k", None) or self.session.k
            self.navigator.update_session(metric=row.metric, k=k, recommend_options=options)
        elif row.metric in RECOMMENDERS:
            split = self.session.holdout.split if row.metric in self._leaderboard.weights else None
            self.navigator.update_recommend_options(method=row.metric, use_vote=False, split=split)
        else:  # the row without rules is only for comparison
            return
        await self.navigator.show_view(self.VIEW_AFTER_ADOPTING)


class PostLeaderboardView(LeaderboardView):
    """For posts, the metrics are evaluated on a fixed split and without lists, so there is one page."""

    VIEW_AFTER_ADOPTING = HOME_VIEW
    DEFAULT_CSS = """
    PostLeaderboardView {
        #pages { display: none; }
        #verdict { height: 2fr; }
    }
    """

    @property
    def _pages(self) -> Sequence[Page]:
        return [POST_PAGE]

    def build_option_bar(self) -> list[Chip]:
        return [Chip([("Held out: half of each user's posts", "muted")])]

    def get_cache_key(self, session: Session) -> EvaluationRequest:
        metrics = list_evaluated_metrics(session.dataset, session.metric)
        return EvaluationRequest(session.recommender, (("seed", session.holdout.seed), ("metric", metrics)))

    def _load_charts(self, leaderboard: Leaderboard) -> None:
        """Posts have neither segments nor exposure."""
