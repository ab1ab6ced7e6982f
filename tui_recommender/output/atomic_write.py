"""Atomic writing of output files, which never overwrites an input file."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..core.errors import InputError
from ..core.fork_guard import check_not_forked
from ..core.messages import OptionRef, quote_name
from ..drafts import create_draft, delete_abandoned_drafts


class OutputExistsError(InputError):
    """The output file exists, and `force` is not set."""


def check_output_path(path: Path, suffixes: Sequence[str], *, force: bool, protected_paths: Sequence[str]) -> Path:
    """Return `path` with links resolved. Raise `InputError` if it is not valid for `write_atomically`."""
    name = quote_name(path, 200)
    if path.suffix.lower() not in suffixes:
        raise InputError(f"Unknown output format: the suffix of {name} must be {' or '.join(suffixes)}.")
    if "\0" in str(path):
        raise InputError(f"{name} is not a valid file name: it contains a NUL character.")
    with _translate_os_errors(path):
        target = _resolve_path(path)
        if not target.parent.is_dir():
            raise InputError(f"The directory of {name} does not exist. Create it, or choose another path.")
        if target.exists():
            if any(source.exists() and target.samefile(source) for source in map(_resolve_path, protected_paths)):
                raise InputError(f"{name} is a source of this data, and is never overwritten. Choose another path.")
            if not target.is_file():
                raise InputError(f"{name} is not a regular file. Choose another path.")
            if not force:
                force_option = OptionRef("force", True)
                raise OutputExistsError(t"{name} exists. Choose another path, or overwrite it with {force_option}.")
    return target


@contextmanager
def write_atomically(
    path: Path, suffixes: Sequence[str], *, force: bool, protected_paths: Sequence[str]
) -> Iterator[Path]:
    """Yield a temporary path in a draft directory. The file written there replaces `path` if the block succeeds."""
    check_not_forked("Writing a table")
    target = check_output_path(path, suffixes, force=force, protected_paths=protected_paths)
    delete_abandoned_drafts(target.parent)
    with _translate_os_errors(path), create_draft(target.parent) as temporary_path:
        yield temporary_path
        with temporary_path.open("rb+") as file:
            os.fsync(file.fileno())
        check_output_path(path, suffixes, force=force, protected_paths=protected_paths)  # it may exist by now
        if target.exists():
            shutil.copymode(target, temporary_path)
        temporary_path.replace(target)


def create_output_directory(path: Path) -> None:
    """Create the directory `path` and its parents, unless it exists. Raise `InputError` if that is impossible."""
    if "\0" in str(path) or path.is_file():
        raise InputError(f"{quote_name(path, 200)} is not a directory. Choose another path.")
    with _translate_os_errors(path):
        path.mkdir(parents=True, exist_ok=True)


def _resolve_path(path: str | Path) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 (Path.expanduser raises for an unknown user)


@contextmanager
def _translate_os_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = error.strerror or error
        raise InputError(f"Could not write {quote_name(path, 200)}: {cause}. Choose another path.") from None
