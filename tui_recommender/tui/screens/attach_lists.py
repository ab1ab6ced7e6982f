"""Attaches a file of another model's lists to the session, or detaches one."""

from functools import partial

from ...api.lists import load_lists
from ...core.errors import InputError
from ..availability import describe_unavailable_for_posts
from ..keymap import LISTS_VIEW
from ..state import to_absolute_path
from ..worker import LatestWorker
from .browser import BrowserScreen
from .file_picker import ListFilePickerDialog


def prompt_attach_lists(screen: BrowserScreen, worker: LatestWorker) -> None:
    """Prompt for a file, and validate it in `worker`, which the caller must cancel before it opens another dataset."""

    def toggle_file(path: str) -> None:
        if (session := screen.session) is None:
            return
        path = to_absolute_path(path)
        other_paths = tuple(other for other in session.list_paths if to_absolute_path(other) != path)
        if other_paths != session.list_paths:
            screen.update_session(list_paths=other_paths)
            return
        screen.notify("Reading the lists…")
        task = partial(load_lists, session.recommender.context, path)
        worker.submit(task, lambda _: screen.call_next(attach_file, path), report_error)

    async def attach_file(path: str) -> None:
        screen.app.clear_notifications()
        if screen.session:
            screen.update_session(list_paths=(*screen.session.list_paths, path))
            if screen.view.NAME != "leaderboard":
                await screen.show_view(LISTS_VIEW)

    def report_error(error: InputError) -> None:
        screen.app.clear_notifications()
        screen.notify(error.message, severity="warning")

    if screen.session and screen.session.has_posts:
        screen.notify(describe_unavailable_for_posts("attach_lists"))
    elif screen.session:
        screen.app.push_screen(ListFilePickerDialog(toggle_file, screen.session.list_paths))
