"""Attaches a file of user labels or item titles to the open dataset, and keeps the session."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from ...api.recommender import Recommender
from ...core.data.id_index import IdIndex
from ...core.errors import InputError
from ...core.messages import format_count
from ..session import Session
from ..state import to_absolute_path
from ..worker import LatestWorker
from .browser import BrowserScreen
from .file_picker import FilePickerDialog

type Role = Literal["user", "item"]
type OnAttached = Callable[[dict[str, str]], object]  # takes the read option that names the file

_HEADINGS = {
    "user": "Attach user labels: a file of ids and labels",
    "item": "Attach item titles: a file of ids and titles",
}


def prompt_attach_labels(screen: BrowserScreen, worker: LatestWorker, role: Role, on_attached: OnAttached) -> None:
    """Prompt for a file, and attach it in `worker`, which the caller must cancel before it opens another dataset."""

    def attach_file(path: str) -> None:
        if session := screen.session:
            options = {_get_option_name(session, role): to_absolute_path(path)}
            task = partial(_reload_with_labels, session, options)
            screen.notify("Attaching the file…")
            worker.submit(task, partial(set_recommender, session, path, options), report_error)

    def set_recommender(session: Session, path: str, options: dict[str, str], recommender: Recommender) -> None:
        screen.app.clear_notifications()
        if screen.session and screen.session.recommender is not session.recommender:  # by a setting or a date range
            attach_file(path)
            return
        current = screen.session or session
        selection = current.with_rows_of(recommender).selection  # the new file may lack a catalogue-only item
        screen.update_session(
            recommender=recommender, selection=replace(selection, user_filter=current.selection.user_filter)
        )
        dataset = recommender.dataset
        screen.notify(_describe_coverage(dataset.users if role == "user" else dataset.items, role))
        on_attached(options)

    def report_error(error: InputError) -> None:
        screen.app.clear_notifications()
        screen.notify(error.message, severity="warning")

    screen.app.push_screen(FilePickerDialog(attach_file, _HEADINGS[role]))


def _get_option_name(session: Session, role: Role) -> str:
    """The options refer to the source's users and items, which transposition swaps."""
    return "user_labels" if (role == "user") != session.read_report.transposed else "labels"


def _reload_with_labels(session: Session, options: dict[str, str]) -> Recommender:
    """Raise `InputError` if the file matches no id, or if the session's selection would be invalid afterwards."""
    recommender = Recommender(session.recommender.data.reload(**options))
    before, after = session.dataset, recommender.dataset
    if not (_has_same_ids(before.users, after.users) and _has_same_ids(before.items, after.items)):
        raise InputError(f"{session.read_report.name} has changed since it was opened. Open it again first.")
    return recommender


def _has_same_ids(first: IdIndex, second: IdIndex) -> bool:
    return np.array_equal(first.ids.offsets, second.ids.offsets) and np.array_equal(first.ids.utf8, second.ids.utf8)


def _describe_coverage(id_index: IdIndex, role: Role) -> str:
    label_count = 0 if id_index.labels is None else np.count_nonzero(np.diff(id_index.labels.offsets))
    noun = "a label" if role == "user" else "a title"
    return f"Attached. {label_count:,} of {format_count(len(id_index), role)} have {noun}."
