"""The Lists view: the blend's list and each file's list for one user, with their history and held-out items."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widget import Widget

from ...api.list_comparison import ListComparison, UserLists
from ..keymap import LISTS_VIEW
from ..navigator import Navigator
from ..screens.holdout import build_holdout_chip, prompt_holdout
from ..selection import UserRef
from ..session import Session
from ..status_bars import build_repeats_chips, build_rule_chips
from ..tables import lists as tables
from ..tables.content import TableContent
from ..widgets.chip_bar import Chip
from ..widgets.lists_pane import ListsPane
from ..widgets.table_pane import TablePane
from .base import View


@dataclass(frozen=True)
class _UserContent:
    user_lists: UserLists
    history: TableContent
    held_out: TableContent


class ListsView(View):
    """The comparison is fitted once for a hold-out, in a worker of its own. Each user's lists are then a short job."""

    NAME = LISTS_VIEW
    SHOWS_ANY_USER = True
    ENTER_LABELS: ClassVar[Mapping[str, str]] = {"users": "Lists"}
    DEFAULT_CSS = """
    ListsView {
        layout: vertical;
        #lists { height: 14; max-height: 70%; }
        Horizontal { height: 1fr; }
    }
    """

    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator)
        self.lists_pane = ListsPane("Lists", "lists")
        self.table = TablePane(tables.HISTORY_TITLE, "training-history")
        self.held_out_pane = TablePane(tables.HELD_OUT_TITLE, "held-out")
        self.panes = [self.lists_pane, self.table, self.held_out_pane]
        self._fit_worker = self.create_worker()
        self._ranking_worker = self.create_worker()
        self._comparison_key: object = None
        self._comparison: ListComparison | None = None
        self._ranked_users: list[str] | None = None  # by the difference between the lists, largest first
        self._ranking_index = -1  # of the user that the last jump selected

    def compose(self) -> ComposeResult:
        yield self.lists_pane
        yield Horizontal(self.table, self.held_out_pane)

    @property
    def default_focus(self) -> Widget:
        return self.lists_pane

    def reset(self) -> None:
        self._comparison_key = None
        self._comparison = None
        self._ranked_users = None
        self._ranking_index = -1

    # Loading

    def get_cache_key(self, session: Session) -> object:
        return _get_comparison_key(session), session.selection.user

    def load(self, session: Session) -> None:
        if (key := _get_comparison_key(session)) != self._comparison_key:
            for worker in (self.worker, self._fit_worker, self._ranking_worker):
                worker.cancel()
            self.reset()
            self._comparison_key = key
        self.lists_pane.default_title = tables.format_lists_title(session, session.selection.user)
        if self.lists_pane.content is None:
            self.lists_pane.set_title(self.lists_pane.default_title)
        if self._comparison:
            self._load_user(session, self._comparison)
        elif not self._fit_worker.is_busy:
            task = partial(session.recommender.compare_lists, **session.get_evaluation_arguments())
            self._fit_worker.submit(task, self._set_comparison, self.show_error, self.show_progress)

    def _set_comparison(self, comparison: ListComparison) -> None:
        self._comparison = comparison
        self._load_user(self.session, comparison)
        self.navigator.refresh_status_bars()

    def _load_user(self, session: Session, comparison: ListComparison) -> None:
        def query_user() -> _UserContent:
            user_lists = comparison.get_user_lists(user.id)
            history = tables.build_training_table(session, user_lists, tables.select_notices(comparison))
            return _UserContent(user_lists, history, tables.build_held_out_table(session, user_lists, empty_message))

        def show_user(content: _UserContent) -> None:
            self.lists_pane.set_lists(content.user_lists, self._format_title(session, user))
            self.table.set_table(content.history)
            self.held_out_pane.set_table(content.held_out)

        if not isinstance(selected_user := session.selection.user, UserRef):
            self.worker.cancel()
            self._clear_panes()
            self.lists_pane.show_message("Only the users of the data have held-out rows. Select one of them.")
            return
        user = selected_user
        next_key = self.navigator.config.get_key_label("next_difference")
        empty_message = f"None, so no list can hit. {next_key} goes to a tested user."
        self.submit(query_user, show_user)

    def _format_title(self, session: Session, user: UserRef) -> str:
        title = tables.format_lists_title(session, user)
        users = self._ranked_users
        if users and session.list_paths and self._ranking_index >= 0 and users[self._ranking_index] == user.id:
            return f"{title}: no. {self._ranking_index + 1:,} of {len(users):,} by difference"
        return title

    # Status bars and actions

    def build_option_bar(self) -> list[Chip]:
        config, session = self.navigator.config, self.session
        resolved_split = self._comparison.all_users.holdout.split if self._comparison else None
        holdout_chip = build_holdout_chip(config, session.holdout, resolved_split)
        return [holdout_chip, *build_rule_chips(config, session), *build_repeats_chips(config, session)]

    def get_footer_actions(self, is_typing: bool) -> Sequence[str]:
        if self.session.list_paths:
            entries = ["previous_difference+next_difference:Most different", "attach_lists:Attach"]
        else:
            entries = ["attach_lists", "previous_difference+next_difference:Tested users"]
        return ["previous_list+next_list:List", *entries] if self.lists_pane.has_focus else entries

    def get_enter_label(self) -> str | None:
        if not self.lists_pane.has_focus:
            return super().get_enter_label()
        item = self.lists_pane.cursor_item
        return f"Go to {self.session.item_noun}" if item and tables.find_item_ref(self.session, item.item) else ""

    def get_export_table(self) -> TableContent | None:
        """From the user list too, the export is that of the lists."""
        if self.table.has_focus or self.held_out_pane.has_focus:
            return super().get_export_table()
        user_lists = self.lists_pane.content
        return tables.build_list_export_table(self.session, user_lists) if user_lists else None

    @on(ListsPane.Chosen)
    async def _open_item(self, event: ListsPane.Chosen) -> None:
        if self.is_active and (item := tables.find_item_ref(self.session, event.item_id)):
            self.screen.call_next(self.navigator.navigate_to, item)

    def action_select_split(self) -> None:
        prompt_holdout(self.app, self.navigator, self.session)

    def action_move_list(self, offset: int) -> None:
        if self.lists_pane.has_focus:
            self.lists_pane.move_to_list(self.lists_pane.list_index + offset)
        else:
            self.screen.minimize()
            self.screen.set_focus(self.lists_pane)

    def action_move_difference(self, offset: int) -> None:
        """Select the user who is `offset` further in the order of `ListComparison.rank_users_by_disagreement`."""

        def move_in_ranking(users: list[str]) -> None:
            self._ranked_users = users
            self._ranking_index = min(max(self._ranking_index + offset, 0), len(users) - 1)
            if users:
                self.invalidate()  # the title changes, even if the user does not
                self.navigator.update_selection(user=UserRef(users[self._ranking_index]), user_filter=None)
            else:
                self.notify("No user of this data has a relevant held-out item.")

        if self._ranked_users is not None:
            move_in_ranking(self._ranked_users)
        elif self._comparison and not self._ranking_worker.is_busy:
            task = partial(_rank_users, self.session, self._comparison)
            self._ranking_worker.submit(task, move_in_ranking, self.show_error, self.show_progress)


def _get_comparison_key(session: Session) -> tuple[object, dict[str, Any]]:
    return session.recommender, session.get_evaluation_arguments()


def _rank_users(session: Session, comparison: ListComparison) -> list[str]:
    """Omit the users that only the test source has, since the user list lacks them."""
    return [user for user in comparison.rank_users_by_disagreement() if session.has_entity(UserRef(user))]
