"""The dialog that selects the session's test rows, and the chip that names them."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from textual.app import App

from ...core.evaluation.split_names import SPLIT_DESCRIPTIONS
from ..config import Config
from ..navigator import Navigator
from ..session import HoldoutOptions, Session
from ..status_bars import build_tab
from ..styled_text import truncate_text
from ..tables.content import TableContent, TextColumn
from ..widgets.chip_bar import Chip
from ..worker import Callback
from .dialogs import ChoiceDialog, Continuation, PromptDialog

_CUSTOM_DATE_SPLIT = "date…"  # the split `date`, with a cut-off that the user is then prompted for
_MAX_FILE_NAME_WIDTH = 20


def build_holdout_chip(config: Config, holdout: HoldoutOptions, resolved_split: str | None = None) -> Chip:
    """`resolved_split` is the split that `auto` stands for, once it is known."""
    if holdout.test:
        description = truncate_text(Path(holdout.test).name, _MAX_FILE_NAME_WIDTH)
    elif holdout.cut:
        description = f"from {holdout.cut}"
    else:
        description = holdout.split or (f"auto ({resolved_split})" if resolved_split else "auto")
    return build_tab(config, "split", label=f"Hold out: {description}")


def prompt_holdout(app: App[None], navigator: Navigator, session: Session) -> None:
    """Ask for a split, and store it in `Session.holdout`, where it replaces a test source."""
    holdout = session.holdout

    def set_split(split: str | None, cut: str | None = None) -> None:
        navigator.update_session(holdout=replace(holdout, split=split, cut=cut, test=None))

    def submit_cut(text: str) -> Continuation:
        return partial(set_split, "date", text or None)

    def select_split(name: str) -> None:
        if name == _CUSTOM_DATE_SPLIT:
            prompt = f"A date such as 2024-01-31. The data runs from {session.recommender.describe_time_span()}."
            app.push_screen(PromptDialog("Hold out everything from…", prompt, holdout.cut or "", submit_cut))
        else:
            set_split(None if name == "auto" else name)

    current_split = _CUSTOM_DATE_SPLIT if holdout.cut else holdout.split or "auto"
    app.push_screen(_create_split_dialog(session, current_split, select_split))


def _create_split_dialog(session: Session, current_split: str, on_select: Callback[str]) -> ChoiceDialog:
    splits = {name: SPLIT_DESCRIPTIONS[name] for name in session.recommender.splits()}
    if "date" in splits:
        splits[_CUSTOM_DATE_SPLIT] = "everything from a date of your choice on"
    names = list(splits)
    columns = [
        TextColumn("", lambda row: f"{row + 1}  {names[row]}"),
        TextColumn("", lambda row: splits[names[row]], colour="muted"),
    ]
    table = TableContent("What to hold out and test on", len(names), columns, has_header=False)
    return ChoiceDialog(table, {name: f"{name}: {splits[name]}." for name in names}, current_split, on_select)
