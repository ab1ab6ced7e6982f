"""Terminal output: results on standard output, and notices and progress on standard error."""

import io
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TextIO
lazy import shutil
lazy import textwrap

lazy from rich.console import Console, Group
lazy from rich.live import Live
lazy from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn
lazy from rich.text import Text

from ..core.progress import ProgressMonitor, attach_monitor
from ..output.flags import render_with_flags
from ..output.text import sanitize_text
lazy from ..api.records import MetricDescription, RecommenderDescription
lazy from ..output.tables import Columns
lazy from ..output.text_table import render_text_table

_PROGRESS_DELAY_SECONDS = 0.3
_REFRESH_INTERVAL_SECONDS = 0.1


def configure_stdout(encoding: str | None = "utf-8") -> TextIO:
    """Return standard output, set to `encoding`. With None it keeps the terminal's encoding."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=encoding, errors="replace")
    return sys.stdout


def print_lines(lines: Iterable[str]) -> None:
    """Print sanitised `lines` on standard output. Progress is shown while a generator computes them."""
    with show_progress():
        text = "".join(f"{sanitize_text(line)}\n" for line in lines)
    configure_stdout(encoding=None).write(text)


def print_messages(*messages: str) -> None:
    """Print notices or errors on standard error, with their option references as flags."""
    for message in messages:
        for line in render_with_flags(message).split("\n"):
            print(sanitize_text(line), file=sys.stderr)


def format_caption(subject: str, description: MetricDescription | RecommenderDescription) -> str:
    caption = f"{subject} by {description.title}"
    return f"{caption} ({description.method})" if description.method else caption


def render_table(columns: Columns, records: Sequence[object]) -> list[str]:
    return render_text_table(columns.values(), records, _get_terminal_width())


def wrap_paragraph(text: str) -> list[str]:
    width = _get_terminal_width()
    return [text] if width is None else textwrap.wrap(sanitize_text(text), width)


def _get_terminal_width() -> int | None:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


@contextmanager
def show_progress() -> Iterator[None]:
    """Show a transient progress bar if standard error is a terminal. An exception cancels any work still running."""
    monitor = ProgressMonitor()
    finished = threading.Event()
    draw_thread = threading.Thread(target=_draw_progress, args=(monitor, finished), daemon=True)
    if sys.stderr.isatty():
        draw_thread.start()
    try:
        with attach_monitor(monitor):
            yield
    except BaseException:
        monitor.cancelled = True
        raise
    finally:
        finished.set()
        if draw_thread.is_alive():
            draw_thread.join()


def _draw_progress(monitor: ProgressMonitor, finished: threading.Event) -> None:
    if finished.wait(_PROGRESS_DELAY_SECONDS):
        return
    bars = Progress(BarColumn(24), TaskProgressColumn(), TextColumn("{task.description}", markup=False))
    determinate = bars.add_task("", total=1, visible=False)
    indeterminate = bars.add_task("", total=None, visible=False)
    console = Console(stderr=True)
    live = Live(console=console, auto_refresh=False, transient=True, redirect_stdout=False, redirect_stderr=False)
    with suppress(OSError), live:
        while not finished.is_set():
            label, fraction = sanitize_text(monitor.label or "Working"), monitor.fraction
            bars.update(determinate, description=label, completed=fraction, visible=fraction is not None)
            bars.update(indeterminate, description=label, visible=fraction is None)
            partial_result = [Text(line, no_wrap=True) for line in monitor.partial_lines]
            live.update(Group(*partial_result, bars), refresh=True)
            finished.wait(_REFRESH_INTERVAL_SECONDS)
