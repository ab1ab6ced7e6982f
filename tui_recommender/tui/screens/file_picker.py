"""The dialog that selects a file, and its subclasses for list files and for sources."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from rich.filesize import decimal

from ...output.flags import format_flags
from ...sources.downloads import REMOTE_DATASETS, list_downloads
from ...sources.samples import SAMPLES
from ..state import MAX_RECENT_SOURCES, PATH_OPTIONS, RecentSource, read_state
from ..tables.content import TableContent, TextColumn
from ..worker import Callback
from .dialogs import SearchDialog


@dataclass(frozen=True)
class _Entry:
    name: str
    source: str
    description: str = ""
    colour: str = "plain"
    is_navigable: bool = False  # selecting it lists the directory instead of opening it as a dataset
    recent_source: RecentSource | None = None

    def format_detail(self) -> str:
        try:
            return self.description or decimal(Path(self.source).stat().st_size)
        except OSError:
            return "unreadable"


class FilePickerDialog(SearchDialog[_Entry]):
    """Selects a file."""

    CAN_SELECT_DIRECTORY = False

    def __init__(self, on_select: Callback[str], heading: str = "Open") -> None:
        super().__init__(heading, "↑↓ choose · ⏎ opens · esc cancels", "Type a name or a path")
        self._select_callback = on_select
        self.search_input.select_on_focus = False

    def list_shortcuts(self) -> list[_Entry]:
        """Return the entries that precede the current directory's."""
        return []

    def find_matches(self, query: str) -> tuple[list[_Entry], TableContent]:
        entries, empty_message = _find_entries(query, self.list_shortcuts(), self.CAN_SELECT_DIRECTORY)
        columns = [
            TextColumn("", lambda row: entries[row].name, colour=lambda row: entries[row].colour, min_width=24),
            TextColumn("", lambda row: entries[row].format_detail(), colour="muted", drop_order=1),
        ]
        notes = [] if entries else [empty_message]
        return entries, TableContent("", len(entries), columns, notes, has_header=False)

    def select_match(self, match: _Entry) -> None:
        if match.is_navigable:
            self.search_input.value = match.source.rstrip(os.sep) + os.sep
            self.search_input.cursor_position = len(self.search_input.value)
            self.set_focus(self.search_input)
        else:
            self.close(partial(self._select_callback, match.source))


class ListFilePickerDialog(FilePickerDialog):
    """Also lists the attached files, which a selection detaches."""

    def __init__(self, on_select: Callback[str], attached_paths: Sequence[str]) -> None:
        super().__init__(on_select, "Attach a model's lists: a file of user, item, and rank or score")
        self._shortcuts = [_Entry(Path(path).name, path, "attached: ⏎ detaches", "accent") for path in attached_paths]

    def list_shortcuts(self) -> list[_Entry]:
        return self._shortcuts


class SourcePickerDialog(FilePickerDialog):
    """Also lists the recent sources, which open with their read options, and the samples and downloads."""

    CAN_SELECT_DIRECTORY = True

    def __init__(self, on_select: Callback[RecentSource], current_paths: list[str] | None) -> None:
        super().__init__(lambda path: on_select(RecentSource([path])))
        self._open_callback = on_select
        sources = sorted(read_state().sources[:MAX_RECENT_SOURCES], key=lambda source: source.paths == current_paths)
        self._shortcuts = [_describe_recent_source(source) for source in sources if _is_listed(source)]
        self._shortcuts += _list_named_sources()

    def list_shortcuts(self) -> list[_Entry]:
        return self._shortcuts

    def select_match(self, match: _Entry) -> None:
        if match.recent_source:
            self.close(partial(self._open_callback, match.recent_source))
        else:
            super().select_match(match)


def _is_listed(source: RecentSource) -> bool:
    """A sample is listed anyway, and a deleted file cannot be opened."""
    return bool(source.paths) and all(Path(path).is_absolute() and os.path.lexists(path) for path in source.paths)


def _describe_recent_source(source: RecentSource) -> _Entry:
    first_path = Path(source.paths[0])
    name = f"{first_path.parent.name}{os.sep}{first_path.name}"
    if len(source.paths) > 1:
        name += f" and {len(source.paths) - 1} more"
    options = {name: Path(value).name if name in PATH_OPTIONS else value for name, value in source.options.items()}
    description = f"recent: {format_flags(options.items())}" if options else "recent"
    return _Entry(name, source.paths[0], description, "accent", recent_source=source)


def _find_entries(partial_path: str, shortcuts: list[_Entry], offers_directory: bool) -> tuple[list[_Entry], str]:
    """Return the entries that match `partial_path`, exact matches first, and the message to show if there are none."""
    prefix, name = os.path.split(partial_path)
    directory = Path(os.path.expanduser(prefix)).absolute()  # noqa: PTH111 (Path.expanduser raises for an unknown user)
    entries = [] if prefix else list(shortcuts)
    if not name and offers_directory:
        entries.append(_Entry(".", str(directory), "open this whole folder", "muted"))
    if not name:
        entries.append(_Entry(f"..{os.sep}", str(directory.resolve().parent), "go up", "muted", is_navigable=True))
    try:
        entries += _list_directory(directory, prefix, include_hidden=name.startswith("."))
    except (OSError, ValueError) as error:
        return [], f"{directory} cannot be listed: {getattr(error, 'strerror', error)}."
    matches = [entry for entry in entries if name.casefold() in entry.name.casefold()]
    matches.sort(key=lambda entry: entry.name.rstrip(os.sep) != name)
    return matches, "No entry matches that name."


def _list_named_sources() -> list[_Entry]:
    entries = [_Entry(name, name, f"sample: {description}", "primary") for name, description in SAMPLES.items()]
    for name, path in list_downloads().items():
        entries.append(_Entry(name, str(path), REMOTE_DATASETS[name].description, "primary"))
    return entries


def _list_directory(directory: Path, prefix: str, include_hidden: bool) -> list[_Entry]:
    """Return the subdirectories and then the files of `directory`, which the user spelled as `prefix`."""
    subdirectories = []
    files = []
    for path in sorted(directory.iterdir(), key=lambda path: path.name.casefold()):
        if path.name.startswith(".") and not include_hidden:
            continue
        if path.is_dir():
            source = str(Path(prefix, path.name))
            subdirectories.append(_Entry(path.name + os.sep, source, "folder", "secondary", is_navigable=True))
        else:
            files.append(_Entry(path.name, str(path)))
    return subdirectories + files
