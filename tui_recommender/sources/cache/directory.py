"""The user's cache directory: its location, permissions, size limit and removal of stale entries.

Every run imports this module, so it must not import NumPy.
"""

import functools
import json
import shutil
import threading
from contextlib import suppress
from pathlib import Path

import platformdirs

from ... import drafts
from .fingerprints import FileFingerprint, fingerprint_path

MAX_CACHE_BYTES = 8 << 30
WRITER_THREAD_NAME = "cache writer"
SOURCES_FILENAME = "sources.json"  # in each entry: the fingerprints of its source files, by path
VECTOR_ENTRY_PREFIX = "vectors-"


def get_cache_directory() -> Path:
    return platformdirs.user_cache_path("tui-recommender", appauthor=False)


def get_entries_directory() -> Path:
    """Return the directory with one subdirectory per entry. Downloads are stored outside it, and never evicted."""
    return get_cache_directory() / "parsed"


def create_private_directory(subdirectory: Path) -> None:
    get_cache_directory().mkdir(0o700, parents=True, exist_ok=True)
    subdirectory.mkdir(0o700, exist_ok=True)


def wait_for_writers() -> None:
    """Join the writer threads. On Ctrl+C, delete their drafts instead."""
    try:
        for thread in threading.enumerate():
            if thread.name == WRITER_THREAD_NAME and thread.is_alive():
                thread.join()
    except KeyboardInterrupt:
        drafts.delete_own_drafts()


def delete_stale_entries() -> None:
    """Delete abandoned drafts, and the entries whose source files have been deleted, moved or modified.

    An entry of vectors outlives a modification, since most of its texts usually remain.
    """
    drafts.delete_abandoned_drafts(get_entries_directory())
    are_unchanged = functools.cache(_are_sources_unchanged)  # a dataset and its fits have the same sources
    for entry in _list_complete_entries():
        sources_json = b""
        with suppress(OSError):
            sources_json = (entry / SOURCES_FILENAME).read_bytes()
        is_current = _do_sources_exist if entry.name.startswith(VECTOR_ENTRY_PREFIX) else are_unchanged
        if not is_current(sources_json):
            with suppress(OSError):
                delete_entry(entry)


def reserve_space(entries_directory: Path, byte_count: int) -> bool:
    """Evict entries so that `byte_count` more bytes fit. Return False if that is too much of the cache or the disk."""
    create_private_directory(entries_directory)
    if byte_count >= min(MAX_CACHE_BYTES / 2, shutil.disk_usage(entries_directory).free / 4):
        return False
    evict_entries(MAX_CACHE_BYTES - byte_count)
    return True


def evict_entries(max_bytes: int) -> None:
    """Delete the least recently used entries until the rest are below `max_bytes`."""
    entries = []
    for entry in _list_complete_entries():
        with suppress(OSError):  # another process may be evicting too
            entries.append((entry.stat().st_mtime_ns, get_entry_size(entry), entry))
    total_bytes = 0
    for _, size, entry in sorted(entries, reverse=True):
        total_bytes += size
        if total_bytes >= max_bytes:
            with suppress(OSError):
                delete_entry(entry)


def get_entry_size(entry: Path) -> int:
    return sum(path.stat().st_size for path in (entry, *entry.rglob("*")) if path.is_file())


def delete_entry(entry: Path) -> None:
    """Raise `OSError` on failure, such as on Windows while another process has a file memory-mapped."""
    if entry.is_dir():
        shutil.rmtree(entry)
    else:
        entry.unlink()


def _list_complete_entries() -> list[Path]:
    return [entry for entry in get_entries_directory().glob("*") if not drafts.is_draft(entry)]


def _do_sources_exist(sources_json: bytes) -> bool:
    try:
        return all(map(fingerprint_path, json.loads(sources_json).keys()))
    except ValueError, AttributeError:  # the JSON is corrupt
        return False


def _are_sources_unchanged(sources_json: bytes) -> bool:
    try:
        sources = json.loads(sources_json)
        return all(fingerprint_path(path) == FileFingerprint(*fields) for path, fields in sources.items())
    except ValueError, TypeError, AttributeError:  # the JSON is corrupt
        return False
