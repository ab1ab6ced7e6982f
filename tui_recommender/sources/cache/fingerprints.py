"""Detects changes to a file from its metadata."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

lazy from ..tables.files import SourceFile


class FileFingerprint(NamedTuple):
    size: int
    mtime_ns: int
    ctime_ns: int  # unlike mtime, it cannot be set back by a program
    inode: int


def fingerprint_path(path: str) -> FileFingerprint | None:
    """Return the fingerprint, or None for a missing or empty file."""
    try:
        status = Path(path).stat()
    except OSError, ValueError:
        return None
    if status.st_size == 0:
        return None
    ctime_ns = 0 if path.endswith("-wal") else status.st_ctime_ns  # SQLite readers also update the ctime of the log
    return FileFingerprint(status.st_size, status.st_mtime_ns, ctime_ns, status.st_ino)


def fingerprint_files(files: Iterable[SourceFile]) -> dict[str, FileFingerprint]:
    """Return fingerprints by absolute path. SQLite write-ahead logs are included, as they hold the latest rows."""
    disk_paths = [file.content.resolve() for file in files if isinstance(file.content, Path)]
    paths = [f"{path}{suffix}" for path in disk_paths for suffix in ("", "-wal")]
    return {path: fingerprint for path in paths if (fingerprint := fingerprint_path(path))}
