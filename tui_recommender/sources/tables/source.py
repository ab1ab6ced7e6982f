"""Resolves the user's argument to a `Source`: paths, sample names, standard input or a Python object."""

import os
import stat
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any
lazy import fcntl

from ...core.errors import InputError
from ...core.messages import OptionRef, quote_names
from ..options import FilePath, ReadOptions
from ..samples import SAMPLES, get_sample_path
from .files import SourceFile, find_copies, read_pipe
from .locations import Location, can_be_log, expand_archive, locate_files


@dataclass(frozen=True)
class Source:
    name: str
    locations: list[Location]
    data: object = None  # the Python object, if there are no locations

    @property
    def files(self) -> list[SourceFile]:
        return [file for location in self.locations for file in (*location.files, *location.catalogue_siblings)]


class SourceResolver:
    """Resolves `argument` again for each load. Pipes can be read only once, so they are stored in `pipe_cache`.

    `excluded_paths` are the files or directories of other inputs, such as recommendation lists, which are not data.
    """

    def __init__(
        self, argument: object, pipe_cache: dict[str, Location] | None = None, excluded_paths: Sequence[FilePath] = ()
    ) -> None:
        self._argument = argument
        self._pipe_cache = {} if pipe_cache is None else pipe_cache
        self._excluded_paths = [Path(os.path.realpath(os.path.expanduser(path))) for path in excluded_paths if path]  # noqa: PTH111

    def exclude_paths(self, paths: Sequence[FilePath]) -> SourceResolver:
        return SourceResolver(self._argument, self._pipe_cache, [*self._excluded_paths, *paths])

    def is_excluded(self, file: SourceFile) -> bool:
        return any(file.disk_path and file.disk_path.is_relative_to(path) for path in self._excluded_paths)

    def resolve_source(self, test_files: Sequence[SourceFile] = ()) -> Source:
        """Return the source without `test_files`, or any link to or copy of one."""
        paths: Any = self._argument
        if not isinstance(paths, list | tuple):
            paths = [paths]
        if not all(isinstance(path, str | os.PathLike) for path in paths):
            return Source("data", [], self._argument)
        if not paths:
            raise InputError("The list of paths is empty. Pass a file, a directory or a sample name.")
        # A file that is named twice is read once, or its counts would double.
        distinct_locations = {_get_identity(location): location for location in map(self._locate_path, paths)}
        locations = list(map(expand_archive, distinct_locations.values()))
        if self._excluded_paths and (len(locations) > 1 or locations[0].is_directory):
            locations = self._drop_excluded_files(locations)
        if test_files:
            locations = _exclude_test_files(locations, test_files)
        name = locations[0].name
        if len(locations) > 1:
            name += f" and {len(locations) - 1} more"
        return Source(name, locations)

    def resolve_option_files(self, options: ReadOptions) -> dict[str, SourceFile]:
        """Return the file for each option whose value is a path, as opposed to a frame or a dict."""
        files = {}
        for option in ("labels", "user_labels", "stop_words"):
            path = getattr(options, option)
            if not isinstance(path, str | os.PathLike) or (option, path) == ("stop_words", "none"):
                continue
            location = self._locate_path(path)
            if location.is_directory:
                raise InputError(t"{OptionRef(option)} must be a file, but {location.name} is a directory.")
            files[option] = location.files[0]
        return files

    def _drop_excluded_files(self, locations: list[Location]) -> list[Location]:
        remaining = []
        for location in locations:
            files = [file for file in location.files if not self.is_excluded(file)]
            if files or not location.files:
                remaining.append(replace(location, files=files))
        if not remaining:
            names = quote_names(file.name for location in locations for file in location.files)
            raise InputError(f"No training data is left: the source has only {names}, which another option names.")
        return remaining

    def _locate_path(self, path: str | os.PathLike[str]) -> Location:
        text = os.fspath(path)
        if text in self._pipe_cache:
            return self._pipe_cache[text]
        if not text:
            raise InputError("The path is empty. Pass a file, a directory or a sample name.")
        if path in SAMPLES and not Path(text).is_file():
            return Location(text, [SourceFile(f"{text}.csv", get_sample_path(text))])
        expanded_path = Path(os.path.expanduser(text))  # noqa: PTH111 (Path's raises for an unknown user)
        location = _read_standard_input() if path == "-" else locate_files(expanded_path)
        if any(isinstance(file.content, bytes) for file in location.files):
            self._pipe_cache[text] = location
        return location


def _exclude_test_files(locations: list[Location], test_files: Sequence[SourceFile]) -> list[Location]:
    copies = find_copies([file for location in locations for file in location.files], test_files)
    remaining = []
    for location in locations:
        files = [file for file in location.files if file not in copies]
        is_only_catalogue = not any(map(can_be_log, files)) and any(map(can_be_log, location.files))
        if files == location.files or (files and not is_only_catalogue):
            remaining.append(replace(location, files=files))
    if not remaining:
        names = quote_names(file.name for file in test_files)
        raise InputError(
            t"No training data is left: the source has only the rows of {names}, which is the test data. "
            t"Name another source, or omit {OptionRef('test')} to split this one."
        )
    return remaining


def _get_identity(location: Location) -> tuple[object, ...]:
    return tuple(file.disk_path or id(file) for file in location.files)


def _read_standard_input() -> Location:
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("“-” means standard input, but nothing is piped in. Pipe a table in, or name a file.")
    name = "standard input"
    stream = sys.stdin.buffer
    return Location(name, [SourceFile(name, read_pipe(stream, name), redirected_from=_find_redirected_path(stream))])


def _find_redirected_path(stream: IO[bytes]) -> Path | None:
    """Return the file that the shell redirected to `stream`. Windows does not expose it, but locks it."""
    try:
        descriptor = stream.fileno()
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            return None
        if sys.platform == "darwin":
            return Path(os.fsdecode(fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0")))
        return Path(f"/dev/fd/{descriptor}").resolve(strict=True)
    except OSError:
        return None
