"""The base of the Recommend and What if views: a recommendation list, and the actions that configure it."""

from dataclasses import replace
from functools import partial

from ...core.errors import InputError
from ...core.progress import ProgressMonitor
from ...core.similarity.registry import METRICS
from ..navigator import Navigator
from ..recommendation_controller import RecommendationController, RecommendationResult
from ..screens.dialogs import Dialog
from ..screens.selectors import create_recommender_dialog
from ..selection import AdHocUser, ItemRef, UserRef
from ..session import Session
from ..status_bars import build_recommender_bar
from ..tables.content import TableContent
from ..tables.recommendations import build_recommendation_table
from ..widgets.chip_bar import Chip
from ..widgets.table_pane import TablePane
from ..worker import Callback
from .base import View


class BaseRecommendationView(View):
    """The list has its own worker, since it may wait for a fit. A second worker then adds predicted ratings."""

    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator)
        self.table = TablePane("Recommended", "recommendations")
        self.result: RecommendationResult | None = None
        self.rank_worker = self.create_worker()
        self._list_worker = self.create_worker()
        self._prediction_worker = self.create_worker()
        self._controller: RecommendationController | None = None  # of the newest request

    def load_recommendations(self, session: Session, user: UserRef | AdHocUser) -> None:
        def query_recommendations(predict: bool) -> tuple[RecommendationResult, TableContent]:
            result = controller.recommend_items(predict)
            return result, build_recommendation_table(session, result)

        def show_recommendations(response: tuple[RecommendationResult, TableContent]) -> None:
            self.result, table = response
            self.table.set_table(table)
            self.refresh_explanation()
            if session.has_ratings and self.result.rows:
                task = partial(query_recommendations, predict=True)
                self._prediction_worker.submit(task, show_predictions, self._show_list_error)

        def show_predictions(response: tuple[RecommendationResult, TableContent]) -> None:
            if self.result is not None and controller is self._controller:
                self.result, table = response
                self.table.set_table(table, self.table.cursor)

        if self._controller and not _has_same_model(self._controller.session, session):
            self._cancel_queries()  # a running fit is obsolete
        controller = self._controller = RecommendationController(session, user, self.navigator.config)
        task = partial(query_recommendations, predict=False)
        self._list_worker.submit(task, show_recommendations, self._show_list_error, self._show_list_progress)

    def load_item_rank(self, item: ItemRef, on_result: Callback[RecommendationResult]) -> None:
        """Query the rank and the explanation of `item` for the user of the list."""
        if self._controller:
            self.rank_worker.submit(partial(self._controller.rank_item, item), on_result, self._show_list_error)

    def refresh_explanation(self) -> None:
        """Update the panes that depend on `result`. Called whenever the list is filled or cleared."""

    def show_list_message(self, message: str) -> None:
        self._cancel_queries()
        self.result = None
        self.table.show_message(message)
        self.refresh_explanation()

    def _show_list_error(self, error: InputError) -> None:
        self.show_list_message(error.message)

    def _show_list_progress(self, monitor: ProgressMonitor) -> None:
        self.result = None
        self.table.show_progress(monitor)
        self.refresh_explanation()

    def _cancel_queries(self) -> None:
        for worker in (self._list_worker, self._prediction_worker, self.rank_worker):
            worker.cancel()

    def deactivate(self) -> None:
        super().deactivate()
        self.result = None
        self._controller = None

    # Options

    def build_option_bar(self) -> list[Chip]:
        return build_recommender_bar(self.navigator.config, self.session)

    def select_metric(self, name: str) -> None:
        options = replace(self.session.recommend_options, use_vote=True)
        self.navigator.update_session(metric=name, recommend_options=options)

    def create_method_dialog(self, on_select_metric: Callback[str]) -> Dialog:
        def select_method(name: str) -> None:
            try:
                session.recommender.resolve_recommender_name(name)
            except InputError as error:
                self.notify(error.message)
                return
            if name in METRICS:
                on_select_metric(name)
            else:
                self.navigator.update_recommend_options(method=name, use_vote=False, split=None)

        session = self.session
        return create_recommender_dialog(self.navigator.config, session, select_method)

    def action_toggle_vote(self) -> None:
        if self.session.is_vote:
            self.navigator.update_recommend_options(method=self.session.non_vote_method, use_vote=False)
        else:
            self.navigator.update_recommend_options(use_vote=True)


def _has_same_model(first: Session, second: Session) -> bool:
    return first.recommender is second.recommender and first.get_model_arguments() == second.get_model_arguments()
