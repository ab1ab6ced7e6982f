"""The main screen: loads datasets, and handles the key bindings that open dialogs."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from ...core.errors import InputError
from ...core.kinds import KindName
from ...core.messages import join_messages
from ...core.settings import Settings
from ...output.flags import format_flags
from ...sources.options import ReadOptions
from ..config import Config
from ..date_range import DateRange
from ..keymap import HOME_VIEW, LISTS_VIEW, RECOMMEND_VIEW, WHAT_IF_VIEW
from ..open_request import OpenRequest, PromptResponse
from ..recent_sources import can_remember_ratings, get_earlier_answers, record_ratings, record_source, restore_ratings
from ..restriction import describe_date_range_change
from ..session import Session
from ..state import RecentSource, to_stored_paths
from ..textbook import OpenDataset, open_textbook
from ..views.neighbours import NeighboursView
from ..worker import LatestWorker
from .browser import BrowserScreen
lazy from ...api.recommender import Recommender
lazy from ...sources.questions import AmbiguousSchemaError
lazy from ..views.what_if import WhatIfView
lazy from .attach_labels import Role, prompt_attach_labels
lazy from .attach_lists import prompt_attach_lists
lazy from .dialogs import ConfirmDialog
lazy from .export import prompt_export
lazy from .file_picker import SourcePickerDialog
lazy from .pages import InfoPage, create_help_page
lazy from .read_options import create_retry_dialog
lazy from .settings import SettingsDialog

LONG_NOTIFICATION_TIMEOUT = 12  # seconds
_MAX_NOTIFIED_NOTICES = 2  # the info page lists all


class MainScreen(BrowserScreen):
    def __init__(self, config: Config, request: OpenRequest) -> None:
        super().__init__(config)
        self.request = request
        self.dataset_name = request.name
        self._load_worker = LatestWorker(self)
        self._settings_worker = LatestWorker(self)
        self._attach_worker = LatestWorker(self)
        self._fallback_session: Session | None = None  # restored if the next dataset fails to load
        self._pending_view_name = HOME_VIEW  # displayed once the dataset is loaded
        self._textbook_origin: OpenDataset | None = None  # restored on leaving a textbook setting
        self._is_starting = True
        self._initial_request = request
        self._has_state_failed = False

    def on_mount(self) -> None:
        self.refresh_status_bars()
        self.call_after_refresh(self.open_dataset, self.request)

    @property
    def is_loading(self) -> bool:
        return self._is_starting or self._load_worker.is_busy

    # Loading

    async def open_dataset(self, request: OpenRequest) -> None:
        await self.show_view(HOME_VIEW)
        await self.mount_drawer(self.view)  # deferred until after the first frame
        self._fallback_session = self.session or self._fallback_session
        self.session = None
        self.dataset_name = request.name
        self._load_worker.cancel()
        self._settings_worker.cancel()
        self._attach_worker.cancel()
        self.user_list.clear()
        self.view.deactivate()
        if self.view.drawer:
            self.view.drawer.display = False
        self.remove_class("-failed")
        on_result = partial(self._finish_loading, request)
        on_error = partial(self._report_load_error, request)
        self._load_worker.submit(request.create_session, on_result, on_error, self.view.show_progress)
        self._is_starting = False
        self.refresh_status_bars()

    def _finish_loading(self, request: OpenRequest, result: tuple[Session, list[InputError]]) -> None:
        session, errors = result
        self.request = request
        self._fallback_session = None
        self._textbook_origin = None
        for view in self.mounted_views.values():
            view.reset()
        self._set_session(restore_ratings(request, session))
        self.call_next(self._show_initial_view, session, errors)

    def _set_session(self, session: Session) -> None:
        self.session = session
        self.dataset_name = session.read_report.name
        self.remove_class("-failed")
        self.update_session()

    async def _show_initial_view(self, session: Session, errors: list[InputError]) -> None:
        view_name = self._pending_view_name
        self._pending_view_name = HOME_VIEW
        if self.request.ratings or self.request.text or self.request.history:
            await self.show_view(WHAT_IF_VIEW)
            if self.session and isinstance(self.view, WhatIfView):
                self.view.set_initial_profile(self.request)
        elif view_name == HOME_VIEW and session.list_paths and not session.has_posts:
            view_name = LISTS_VIEW
        elif view_name == HOME_VIEW and session.recommend_options.method:  # the home view would not use that method
            view_name = RECOMMEND_VIEW
        if view_name != HOME_VIEW:
            await self.show_view(view_name)

        # Notify last, because switching views clears notifications.
        if notices := session.read_report.notices:
            lines: list[str] = [*notices[:_MAX_NOTIFIED_NOTICES]]
            if len(notices) > len(lines):
                lines.append(f"{len(notices) - len(lines)} more: press {self.config.get_key_label('info')}.")
            self.notify(join_messages("\n", lines), severity="warning")
        if self.request.responses:
            self.notify(self._describe_responses(), timeout=LONG_NOTIFICATION_TIMEOUT)
        for error in errors:
            self.notify(error.message, severity="warning")
        self.try_remember(partial(record_source, self.request))

    def _describe_responses(self) -> str:
        flags = format_flags(self.request.response_options.items())
        if self.request.responses[-1].is_remembered:
            open_key = self.config.get_key_label("open")
            return f"Read with your earlier answers:\n{flags}\nTo be asked again, press {open_key} and type its path."
        return f"To skip the question in a command, add:\n{flags}"

    def _report_load_error(self, request: OpenRequest, error: InputError) -> None:
        is_first_question = request is self._initial_request and isinstance(error, AmbiguousSchemaError)
        if is_first_question and (answers := get_earlier_answers(request)):
            response = PromptResponse(error, answers, is_remembered=True)
            self.call_next(self.open_dataset, replace(request, responses=(response,)))
            return
        if self._fallback_session:
            self._set_session(self._fallback_session)
        else:
            open_key = self.config.get_key_label("open")
            self.add_class("-failed")
            self.view.show_error(InputError(t"{error.message}\n\nPress {open_key} to open a sample or a file."))
            self.refresh_status_bars()
        if dialog := create_retry_dialog(request, error, partial(self.call_next, self.open_dataset)):
            self.app.push_screen(dialog)
            return
        self._pending_view_name = HOME_VIEW
        if self._fallback_session:
            self.notify(error.message, severity="warning")

    async def action_toggle_view(self, name: str) -> None:
        if self.is_loading:
            self._pending_view_name = name
        else:
            await super().action_toggle_view(name)

    async def action_close(self) -> None:
        if self._load_worker.is_busy:
            self._load_worker.cancel()
            self._report_load_error(self.request, InputError(f"Cancelled loading {self.dataset_name}."))
        elif self._textbook_origin and self._can_leave_textbook:
            self._leave_textbook(self._textbook_origin)
        else:
            await super().action_close()

    # Textbook settings

    async def action_open_textbook(self, kind: KindName) -> None:
        def show_textbook(textbook: OpenDataset) -> None:
            self._textbook_origin = origin
            self._show_dataset(textbook)

        if self.is_loading:
            return
        origin = self._textbook_origin or (OpenDataset(self.request, self.session) if self.session else None)
        await self.show_view(HOME_VIEW)
        task = partial(open_textbook, kind, origin)
        self._settings_worker.submit(task, show_textbook, self.view.show_error, self.view.show_progress)

    @property
    def _can_leave_textbook(self) -> bool:
        """Whether the action `close` has nothing else to close."""
        if not (self._textbook_origin and self.session and isinstance(self.view, NeighboursView)):
            return False
        has_filter = self.session.selection.user_filter is not None
        return not (self.view.is_comparing or self.maximized or self.user_list.is_searching or has_filter)

    def _leave_textbook(self, origin: OpenDataset) -> None:
        self._textbook_origin = None
        self._settings_worker.cancel()
        self._show_dataset(origin)

    def _list_footer_entries(self, is_typing: bool) -> list[str]:
        entries = super()._list_footer_entries(is_typing)
        return ["close:Leave textbook", *entries] if self._can_leave_textbook else entries

    def _show_dataset(self, dataset: OpenDataset) -> None:
        is_same_source = dataset.request.sources == self.request.sources
        for view in [self.view] if is_same_source else self.mounted_views.values():
            view.reset()
        self.view.deactivate()
        self.request = dataset.request
        self._set_session(dataset.session)

    # Remembered state

    def try_remember(self, write_state: Callable[[], None]) -> None:
        """Call `write_state`. The browser works without its state file, so a failure is only reported, once."""
        try:
            write_state()
        except InputError as error:
            if not self._has_state_failed:
                self.notify(f"Your files, ratings and theme are not remembered. {error.message}", severity="warning")
            self._has_state_failed = True

    @property
    def _remembers_ratings(self) -> bool:
        return can_remember_ratings(self.request) and not self._has_state_failed

    def update_selection(self, **fields: Any) -> None:
        if self.session and "ad_hoc_profile" in fields and self._remembers_ratings:
            before = self.session.selection.ad_hoc_profile.ratings
            after = fields["ad_hoc_profile"].ratings
            if list(before.items()) != list(after.items()):
                self.try_remember(partial(record_ratings, self.request, before, after))
        super().update_selection(**fields)

    # Date range

    def set_date_range(self, date_range: DateRange | None) -> None:
        def restrict_rows(session: Session, settings: Settings) -> Recommender:
            recommender = _create_recommender(session, settings) if supersedes_job else session.recommender
            if date_range is None:
                return recommender.with_date_range(None, None)
            return recommender.with_date_range(date_range.first, date_range.last)

        if self.session:
            supersedes_job = self._settings_worker.is_busy  # which may have been applying new settings
            task = partial(restrict_rows, self.session, self.request.settings)
            self._settings_worker.submit(
                task, self._apply_date_range, self._report_range_error, self.view.show_progress
            )

    def _apply_date_range(self, recommender: Recommender) -> None:
        previous = self.session
        assert previous is not None  # `open_dataset` cancels the job
        self.session = previous.with_rows_of(recommender)
        self.view.invalidate()
        self.update_session()
        self.app.clear_notifications()
        self.notify(describe_date_range_change(self.config, previous, self.session))

    def _report_range_error(self, error: InputError) -> None:
        self.view.invalidate()  # a progress bar may have replaced its content
        self.update_session()
        self.view.notify_error(error)

    def action_clear_date_range(self) -> None:
        if self.session and self.session.date_range_label:
            self.set_date_range(None)

    # Dialogs

    def confirm_discard(self, button_label: str, on_confirm: Callable[[], object]) -> None:
        """Call `on_confirm`, after a confirmation dialog if there are ratings that are neither saved nor remembered."""
        if not self._remembers_ratings and any(view.has_unsaved_changes for view in self.mounted_views.values()):
            keys = f"{self.config.get_key_label(WHAT_IF_VIEW)}, then {self.config.get_key_label('save_ratings')}"
            question = f"Your ratings are not saved ({keys} saves them)."
            self.app.push_screen(ConfirmDialog(question, button_label, on_confirm))
        else:
            on_confirm()

    def action_open_source(self) -> None:
        def open_source(source: RecentSource) -> None:
            read_options = ReadOptions(**source.options)
            if self.request.read_options.no_cache:
                read_options = replace(read_options, no_cache=True)
            request = OpenRequest(source.paths, read_options, self.request.settings)
            self.confirm_discard("Open anyway", partial(self.call_next, self.open_dataset, request))

        self.app.push_screen(SourcePickerDialog(open_source, to_stored_paths(self.request.sources)))

    def action_show_settings(self) -> None:
        def apply_settings(settings: Settings, k: int) -> None:
            if self.session and settings != self.request.settings:
                self.request = replace(self.request, settings=settings)
                task = partial(_create_recommender, self.session, settings)
                self._settings_worker.submit(task, set_recommender, self.view.show_error, self.view.show_progress)
            self.update_session(k=k)

        def set_recommender(recommender: Recommender) -> None:
            self.update_session(recommender=recommender)
            if dialog.is_attached:
                dialog.show_explained_variance(recommender)

        if self.session:
            dialog = SettingsDialog(self.session, self.request.settings, apply_settings)
            self.app.push_screen(dialog)

    def action_attach_labels(self, role: Role) -> None:
        def record_options(options: dict[str, Any]) -> None:
            self.request = replace(self.request, read_options=replace(self.request.read_options, **options))
            self.try_remember(partial(record_source, self.request))

        if self.session:
            prompt_attach_labels(self, self._attach_worker, role, record_options)

    def action_attach_lists(self) -> None:
        prompt_attach_lists(self, self._attach_worker)

    def action_export_pane(self) -> None:
        if self.session is None:
            self.notify("There is nothing to export yet.")
        else:
            is_list_focused = self.active_list is not None and self.focused is self.active_list.table
            prompt_export(self.view, is_list_focused)

    def action_show_help(self) -> None:
        self.app.push_screen(create_help_page(self.config, self.session))

    def action_show_info(self) -> None:
        if self.session:
            self.app.push_screen(InfoPage(self.session))

    def action_show_metrics(self) -> None:
        if self.session:
            self.app.push_screen(self.view.create_method_dialog(self.action_select_metric))


def _create_recommender(session: Session, settings: Settings) -> Recommender:
    return Recommender(replace(session.recommender.data, settings=settings))
