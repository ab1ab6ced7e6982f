"""Prompts for a path, and writes a table or the HTML report to it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from ...core.messages import format_count, quote_name
from ...output.atomic_write import OutputExistsError, check_output_path
from ...output.export import EXPORT_SUFFIXES, export_rows
from ...output.report import REPORT_SUFFIXES
from ..session import Session
from ..tables.content import TableContent
from ..views.base import View
from ..worker import Callback, LatestWorker
from .dialogs import ConfirmDialog, Continuation, PromptDialog

_MAX_STEM_LENGTH = 60


@dataclass(frozen=True)
class Exporter:
    description: str
    suffixes: Sequence[str]
    write: Callable[..., object]  # called as write(path, force=...)
    is_slow: bool = False
    has_title: bool = False  # whether `write` also takes title=..., which the user is prompted for


def create_table_exporter(session: Session, table: TableContent) -> Exporter:
    def write_table(path: Path, force: bool) -> None:
        source_paths = session.protected_paths
        export_rows(table.iter_records(), table.fields, path, force=force, protected_paths=source_paths)

    return Exporter(format_count(table.row_count, "row"), EXPORT_SUFFIXES, write_table)


def _create_report_exporter(session: Session, include_user: bool) -> Exporter:
    write = partial(session.recommender.report, groups=session.group_count, metric=session.metric)
    description = "the report"
    if session.list_paths and not session.holdout.test:  # the report would score the files on other test rows
        holdout_arguments = {name: value for name, value in asdict(session.holdout).items() if name != "test"}
        write = partial(write, lists=session.list_paths, repeats=session.recommend_options.repeats, **holdout_arguments)
        description += f" on {format_count(len(session.list_paths), 'list file')}"
    if include_user:
        write = partial(write, **session.get_user_arguments())
        description += f" with {session.get_qualified_name()}"
    return Exporter(description, REPORT_SUFFIXES, write, is_slow=True, has_title=True)


def prompt_export(view: View, is_list_focused: bool) -> None:
    """Offer to export the focused pane of `view`, or the report."""
    table = view.get_export_table()
    has_rows = table and table.row_count and table.fields
    table_exporters = [create_table_exporter(view.session, table)] if table and has_rows else []
    report_exporter = _create_report_exporter(view.session, include_user=view.SHOWS_USER_LIST)
    if view.report_pane and view.screen.focused is view.report_pane:
        prompt_save(view, "Export: a report to hand over", [report_exporter, *table_exporters], "report.html")
    elif table and has_rows:
        stem = "-".join(re.findall(r"\w+", table.title.lower()))[:_MAX_STEM_LENGTH]
        hint = " (tab to another table for that one)" if is_list_focused else ""
        prompt_save(view, f"Export: {table.title}{hint}", [*table_exporters, report_exporter], f"{stem}.csv")
    else:
        view.notify("There is nothing to export in this pane.")


def prompt_save(
    view: View, title: str, exporters: Sequence[Exporter], default_path: str, on_saved: Callback[Path] | None = None
) -> None:
    """Prompt for a path, and run the exporter that matches its suffix. The dataset's sources cannot be overwritten."""
    exporters_by_suffix = {suffix: exporter for exporter in exporters for suffix in exporter.suffixes}
    source_paths = view.session.protected_paths

    def start_export(path: Path, force: bool) -> None:
        def submit_title(report_title: str) -> Continuation:
            return partial(write_file, path, force=force, title=report_title or None)

        if exporters_by_suffix[path.suffix.lower()].has_title:
            prompt = "The heading of the report. Leave it empty for the default."
            view.app.push_screen(PromptDialog("Report title", prompt, "", submit_title))
        else:
            write_file(path, force=force)

    def write_file(path: Path, **options: object) -> None:
        def report_success(_: object) -> None:
            view.notify(f"Saved {exporter.description} to {path}")
            if on_saved:
                on_saved(path)

        exporter = exporters_by_suffix[path.suffix.lower()]
        if exporter.is_slow:
            view.notify(f"Writing {exporter.description}…")
        task = partial(exporter.write, path, **options)
        LatestWorker(view, daemon=False).submit(task, report_success, view.notify_error)

    def validate_path(text: str) -> Callable[[], object]:
        path = Path(text)
        try:
            check_output_path(path, list(exporters_by_suffix), force=False, protected_paths=source_paths)
        except OutputExistsError:
            question = f"{quote_name(path, 200)} exists. Replace it?"
            dialog = ConfirmDialog(question, "Replace", partial(start_export, path, force=True))
            return partial(view.app.push_screen, dialog)
        return partial(start_export, path, force=False)

    hint = "\n".join(f"{', '.join(exporter.suffixes)}: {exporter.description}" for exporter in exporters)
    view.app.push_screen(PromptDialog(title, hint, default_path, validate_path))
