"""The What if view: edits the ad hoc user's ratings or text, and shows the resulting neighbours and recommendations."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from textual import events, on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from ...core.errors import InputError
from ...core.messages import format_count, quote_name
from ..keymap import ACTIONS, WHAT_IF_VIEW
from ..navigator import Navigator
from ..open_request import OpenRequest
from ..ratings_file import Ratings, build_ratings_table, read_ratings
from ..recommendation_controller import RecommendationResult
from ..screens.dialogs import ConfirmDialog, PromptDialog
from ..screens.export import create_table_exporter, prompt_save
from ..selection import AdHocProfile, AdHocUser, ItemRef, UserRef, reorder_ratings
from ..session import Session
from ..status_bars import build_repost_chip
from ..tables.comparison import build_history_table
from ..tables.content import TableContent
from ..tables.items import build_item_search_table
from ..tables.neighbours import build_neighbour_table
from ..tables.posts import PostFeed, build_ranked_feed, rank_posts
from ..tables.recommendations import format_item_rank
from ..widgets.chip_bar import Chip
from ..widgets.inputs import SearchInput, TextInput
from ..widgets.pane import TextPane
from ..widgets.post_pane import PostPane
from ..widgets.table_pane import TablePane
from .base import View
from .recommendation_base import BaseRecommendationView
lazy from ...api.history import parse_event
lazy from ...core.data.query import UserQuery


class WhatIfView(View):
    """The base of the two editors. The profile is stored in the `Selection`, so that other views can display it too."""

    NAME = WHAT_IF_VIEW
    SHOWS_USER_LIST = False
    PROFILE_TITLE: str
    EMPTY_PROFILE_MESSAGE: str

    text_input: TextInput
    input_target: TablePane  # receives the focus when the user stops typing

    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator)
        self.profile_pane = TablePane(self.PROFILE_TITLE, "profile")
        self.neighbour_pane = TablePane("Nearest to you", "nearest")
        self.panes = [self.neighbour_pane, self.profile_pane]

    def compose_editor(self, inputs: Sequence[Widget], outputs: Sequence[Widget]) -> ComposeResult:
        yield self.text_input
        yield Horizontal(Vertical(*inputs, id="inputs"), Vertical(*outputs, id="outputs"))

    @property
    def default_focus(self) -> Widget:
        return self.text_input

    async def start_search(self) -> None:
        self.screen.set_focus(self.text_input)

    def try_cancel(self) -> bool:
        is_typing = self.text_input.has_focus
        if is_typing:
            self.screen.set_focus(self.input_target)
        return is_typing

    def reset(self) -> None:
        self.text_input.value = ""

    def set_initial_profile(self, request: OpenRequest) -> None:
        """Apply the values of --rate, --text and --history."""
        raise NotImplementedError

    def set_profile(self, profile: AdHocProfile) -> None:
        self.navigator.update_selection(ad_hoc_profile=profile, user=AdHocUser())

    def get_cache_key(self, session: Session) -> object:
        profile = session.selection.ad_hoc_profile
        return session.recommender, session.metric, session.k, profile, session.recommend_options, session.rules

    def load(self, session: Session) -> None:
        task = partial(self._build_tables, session)
        self.worker.submit(task, self._show_tables, self.show_error, self.neighbour_pane.show_progress)

    def _build_tables(self, session: Session) -> list[TableContent]:
        """Return the profile table and the neighbour table."""
        neighbour_title = self.neighbour_pane.default_title
        if session.selection.ad_hoc_profile.is_empty:
            titles = (self.PROFILE_TITLE, neighbour_title)
            return [TableContent(title, 0, [], [self.EMPTY_PROFILE_MESSAGE]) for title in titles]
        user_arguments = session.get_user_arguments(AdHocUser())
        neighbours = session.recommender.neighbours(**user_arguments, metric=session.metric, k=session.k)
        return [
            build_history_table(session, session.recommender.show(**user_arguments), self.PROFILE_TITLE),
            build_neighbour_table(session, neighbours, neighbour_title),
        ]

    def _show_tables(self, tables: list[TableContent]) -> None:
        profile_table, neighbour_table = tables
        entities = [profile_table.get_entity(row) for row in range(profile_table.row_count)]
        cursor_entity = self.profile_pane.cursor_entity  # the cursor follows its item to the new row
        cursor = entities.index(cursor_entity) if cursor_entity in entities else 0
        self.profile_pane.set_table(profile_table, cursor)
        self.neighbour_pane.set_table(neighbour_table)

    @on(TablePane.Chosen, "#nearest")
    async def _open_neighbour(self, event: TablePane.Chosen) -> None:
        event.stop()
        await self.navigator.navigate_to_neighbour(AdHocUser(), event.row)


class PostWhatIfView(WhatIfView):
    """For posts, the profile is the typed text. Under `semantic`, a further pane lists the posts that match it."""

    PROFILE_TITLE = "Your words"
    EMPTY_PROFILE_MESSAGE = "Type a few words above."

    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator)
        self.text_input = TextInput(placeholder="Type a sentence", id="query")
        self.table = self.input_target = self.neighbour_pane
        self.post_pane = PostPane("Posts like yours", "matching-posts")
        self.panes = [*self.panes, self.post_pane]
        self._post_worker = self.create_worker()

    def compose(self) -> ComposeResult:
        return self.compose_editor([self.profile_pane], [self.neighbour_pane, self.post_pane])

    def build_option_bar(self) -> list[Chip]:
        chips = super().build_option_bar()
        return [*chips, build_repost_chip(self.navigator.config, self.session)] if self.session.is_semantic else chips

    def get_cache_key(self, session: Session) -> object:
        return super().get_cache_key(session), session.includes_reposts

    def load(self, session: Session) -> None:
        if self.post_pane.has_focus and not session.is_semantic:
            self.screen.minimize()
            self.screen.set_focus(self.neighbour_pane)
        self.post_pane.display = session.is_semantic
        self._post_worker.cancel()
        super().load(session)

    def _show_tables(self, tables: list[TableContent]) -> None:
        """The search of posts starts only now, so that one pane reports the embedding's progress or its error."""

        def build_feed() -> PostFeed:
            return build_ranked_feed(session, rank_posts(session, text, is_by_meaning=True), pane.default_title)

        super()._show_tables(tables)
        session, pane = self.session, self.post_pane
        text = session.selection.ad_hoc_profile.text.strip()
        if session.is_semantic and text:
            self._post_worker.submit(build_feed, pane.set_feed, self.show_error, pane.show_progress)
        else:
            pane.show_message(self.EMPTY_PROFILE_MESSAGE)

    def get_footer_actions(self, is_typing: bool) -> Sequence[str]:
        return ["close:Stop typing"] if is_typing else ["find:Type", "flip"]

    def is_action_available(self, action_id: str) -> bool:
        """The other actions of this view edit ratings, or configure a list of items."""
        if action_id == "reposts":
            return self.session.is_semantic
        return action_id == "unrate" or self.NAME not in ACTIONS[action_id].views

    def set_initial_profile(self, request: OpenRequest) -> None:
        if request.history:
            self.notify("--history does not apply to posts here. Type a sentence instead.", severity="warning")
        self.text_input.value = " ".join([request.text or "", *request.ratings]).strip()

    def on_input_changed(self) -> None:
        if self.is_active:
            self.set_profile(AdHocProfile(text=self.text_input.value))

    def on_input_submitted(self) -> None:
        self.screen.set_focus(self.neighbour_pane)

    def action_remove_rating(self) -> None:
        self.text_input.value = ""

    def action_save_ratings(self) -> None:
        self.notify("There are no ratings to save.")

    def action_load_ratings(self) -> None:
        self.notify("Posts have no ratings to load. Type a sentence instead.")


class RatingWhatIfView(WhatIfView, BaseRecommendationView):
    """For ratings and counts, the profile is edited item by item, and can be saved and loaded."""

    PROFILE_TITLE = "Your ratings"
    EMPTY_PROFILE_MESSAGE = "Rate a few items, and this fills."

    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator)
        self.search_pane = self.input_target = TablePane("Matches", "search-results", always_show_cursor=True)
        self.text_input = SearchInput(self.search_pane, "Search titles, then press Enter to rate one", "query")
        self.rank_pane = TextPane(id="item-rank")
        self.rank_pane.can_focus = False
        self.panes = [*self.panes, self.table, self.search_pane, self.rank_pane]
        self._saved_ratings: Ratings = {}
        self._unknown_ratings: Ratings = {}  # loaded for items that the dataset lacks; preserved when saving
        self._loaded_order: list[str] = []  # of the known and unknown items in the loaded file
        self._ratings_path = "my-ratings.csv"
        self._search_worker = self.create_worker()
        self._file_worker = self.create_worker()
        self._is_submit_pending = False

    def compose(self) -> ComposeResult:
        yield from self.compose_editor([self.search_pane, self.profile_pane], [self.table, self.neighbour_pane])
        yield self.rank_pane

    @property
    def ratings(self) -> Ratings:
        session = self.navigator.session
        return session.selection.ad_hoc_profile.ratings if session else {}

    @property
    def has_unsaved_changes(self) -> bool:
        return bool(self.ratings) and list(self.ratings.items()) != list(self._saved_ratings.items())

    def get_footer_actions(self, is_typing: bool) -> Sequence[str]:
        if is_typing:
            return ["close:Stop typing"]
        if self.focused_pane_id == "nearest":
            return ["find:Search", "flip"]
        edit_action = "unrate" if self.focused_pane_id == "profile" else "find:Search"
        return ["rate_lower", "rate_higher", edit_action]

    def get_enter_label(self) -> str | None:
        return None if self.focused_pane_id == "nearest" else "Rate"

    def reset(self) -> None:
        super().reset()
        self._saved_ratings = {}
        self._unknown_ratings = {}
        self._loaded_order = []

    def set_initial_profile(self, request: OpenRequest) -> None:
        if request.text:
            self.notify("--text requires a dataset of posts. Rate some items instead.", severity="warning")
        items = self.session.catalogue_dataset.items
        for name, value in request.ratings.items():
            try:
                self._set_rating(items.ids[items.resolve(name, "item")], value)
            except InputError as error:
                self.notify_error(error)
        if request.history:
            try:
                self._set_history(request)
            except InputError as error:
                self.notify_error(error)
        self._saved_ratings = self.ratings

    def _set_history(self, request: OpenRequest) -> None:
        """Make the events of --history the profile, with each item at the position of its last event."""
        dataset, resolver = self.session.catalogue_dataset, self.session.recommender.context.catalogue_resolver
        events, notices = resolver.resolve_events(parse_event(text, dataset.items) for text in request.history)
        for notice in notices:
            self.notify(notice, severity="warning")
        values = UserQuery.from_history(events, dataset.kind).values
        event_values: dict[int, tuple[float, ...]] = {}
        for item, value in events:
            event_values[item] = (*event_values.pop(item, ()), value)
        ratings = {dataset.items.ids[item]: values[item] for item in event_values}
        repeated_values = {dataset.items.ids[item]: parts for item, parts in event_values.items() if len(parts) > 1}
        base_user = None if request.user is None else UserRef(resolver.resolve_user_id(request.user))
        self.set_profile(AdHocProfile(ratings, base_user=base_user, repeated_values=repeated_values))

    def _set_ratings(self, ratings: Ratings) -> None:
        self.set_profile(self.session.selection.ad_hoc_profile.with_ratings(ratings))

    def load(self, session: Session) -> None:
        self._search_items(self.search_pane.cursor)
        super().load(session)
        if session.is_vote and session.selection.ad_hoc_profile.is_empty:
            self.show_list_message(self.EMPTY_PROFILE_MESSAGE)
        else:
            self.load_recommendations(session, AdHocUser())

    @on(TablePane.Moved)
    @on(events.DescendantFocus)
    def refresh_explanation(self) -> None:
        """Show the rank of the item under the cursor, or its rating if it has one."""

        def show_rank(result: RecommendationResult) -> None:
            self.rank_pane.set_content([(format_item_rank(self.session, result), "primary")])

        pane = self.search_pane if self.text_input.has_focus else self.screen.focused
        item = pane.cursor_entity if isinstance(pane, TablePane) and pane is not self.profile_pane else None
        if not self.result or not isinstance(item, ItemRef):
            self.rank_worker.cancel()
            self.rank_pane.show_message("")
        elif self.session.has_ratings and item.id in self.ratings:
            self.rank_worker.cancel()
            title = quote_name(self.session.get_display_name(item))
            text = f"You rated {title} {self.ratings[item.id]:g}."
            self.rank_pane.set_content([(text, "primary")])
        else:
            self.load_item_rank(item, show_rank)

    # Item search

    def _search_items(self, cursor: int = 0) -> None:
        def show_matches(table: TableContent) -> None:
            self.search_pane.set_table(table, cursor)
            self.refresh_explanation()
            if self._is_submit_pending:
                self.on_input_submitted()

        task = partial(build_item_search_table, self.session, self.text_input.value, self.ratings)
        self._search_worker.submit(task, show_matches, self.show_error, self.search_pane.show_progress)

    def on_input_changed(self) -> None:
        if self.is_active:
            self._search_items()

    def on_input_submitted(self) -> None:
        """Prompt for a rating of the match under the cursor, as soon as the search has completed."""
        self._is_submit_pending = self._search_worker.is_busy
        if not self._is_submit_pending and isinstance(self.search_pane.cursor_entity, ItemRef):
            self._prompt_rating(self.search_pane.cursor_entity)

    # Editing

    def on_table_pane_chosen(self, event: TablePane.Chosen) -> None:
        if isinstance(event.entity, ItemRef):
            event.stop()
            self._prompt_rating(event.entity)

    def _prompt_rating(self, item: ItemRef) -> None:
        def submit_rating(text: str) -> None:
            self._set_rating(item.id, text.replace(",", "."))
            self.text_input.select_all()

        if not self.is_active or not self.screen.is_active:
            return
        session = self.session
        lowest, highest = session.dataset.scale
        default = self.ratings.get(item.id, highest if session.has_ratings else 1)
        prompt = "How many times?"
        if session.has_ratings:
            prompt = f"Your rating, from {lowest:g} to {highest:g}"
        self.app.push_screen(PromptDialog(session.get_display_name(item), prompt, f"{default:g}", submit_rating))

    def _set_rating(self, item_id: str, value: object) -> None:
        if self.is_active:
            rating = self.session.recommender.validate_value(item_id, value)
            self._set_ratings({**self.ratings, item_id: rating})

    def _get_focused_item_id(self) -> str | None:
        focused = self.screen.focused
        entity = focused.cursor_entity if isinstance(focused, TablePane) else None
        return entity.id if isinstance(entity, ItemRef) else None

    def _adjust_focused_rating(self, direction: int) -> None:
        if (item_id := self._get_focused_item_id()) is not None:
            self._set_rating(item_id, _adjust_rating(self.session, self.ratings.get(item_id), direction))

    def action_raise_rating(self) -> None:
        self._adjust_focused_rating(1)

    def action_lower_rating(self) -> None:
        self._adjust_focused_rating(-1)

    def action_remove_rating(self) -> None:
        removed_id = self._get_focused_item_id()
        remaining_ratings = {item_id: value for item_id, value in self.ratings.items() if item_id != removed_id}
        self._set_ratings(remaining_ratings)

    # Files

    def action_save_ratings(self) -> None:
        def mark_saved(path: Path) -> None:
            self._saved_ratings = ratings
            self._ratings_path = str(path)

        if ratings := self.ratings:
            all_ratings = reorder_ratings({**self._unknown_ratings, **ratings}, self._loaded_order)
            table = build_ratings_table(self.session, reorder_ratings(all_ratings, ratings))
            exporter = create_table_exporter(self.session, table)
            prompt_save(self, "Save your ratings", [exporter], self._ratings_path, mark_saved)
        else:
            self.notify("There are no ratings to save.")

    def action_load_ratings(self) -> None:
        def apply_ratings(ratings: Ratings) -> None:
            unknown_ids = {item_id for item_id in ratings if not session.has_entity(ItemRef(item_id))}
            self._loaded_order = list(ratings)
            self._saved_ratings = {item_id: value for item_id, value in ratings.items() if item_id not in unknown_ids}
            self._unknown_ratings = {item_id: value for item_id, value in ratings.items() if item_id in unknown_ids}
            if unknown_count := len(self._unknown_ratings):
                self.notify(f"Not in this dataset, but preserved for saving: {format_count(unknown_count, 'item')}.")
            self._set_ratings(self._saved_ratings)

        def load_file(path: str) -> None:
            self._ratings_path = path
            self._file_worker.submit(partial(read_ratings, session, Path(path)), apply_ratings, self.notify_error)

        session = self.session
        dialog = PromptDialog("Load your ratings", "A CSV file that you saved here", self._ratings_path, load_file)
        if self.has_unsaved_changes:
            question = "Your ratings are not saved. Load others in their place?"
            self.app.push_screen(ConfirmDialog(question, "Load", partial(self.app.push_screen, dialog)))
        else:
            self.app.push_screen(dialog)


def _adjust_rating(session: Session, value: float | None, direction: int) -> float:
    """Return `value` moved one step in `direction` (±1). None becomes that end of the rating scale, or the count 1."""
    if not session.has_ratings:
        return 1 if value is None else max(value + direction, 1)
    lowest, highest = session.dataset.scale
    if value is None:
        return highest if direction > 0 else lowest
    if highest - lowest < 2:
        step = (highest - lowest) / 10
    elif lowest % 1 or highest % 1 == 0.5:
        step = 0.5
    else:
        step = 1
    return round(min(max(value + direction * step, lowest), highest), 9)
