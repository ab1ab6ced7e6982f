"""Stores a large parsed source, and the arrays fitted on it, in the cache directory.

An entry is a directory of .npy files plus a manifest with their names and a checksum. The cache is only an
optimisation: an entry that cannot be read or written is ignored.
"""

import functools
import json
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from ...core.data.store import Arrays, ArrayStore
from ...drafts import create_draft
from . import directory
from .fingerprints import FileFingerprint

_MANIFEST_FILENAME = "manifest.json"


class DiskStore(ArrayStore):
    """Entries are keyed by `identity` (JSON for the read options), the fingerprints of `sources` and the code."""

    def __init__(self, identity: object, sources: dict[str, FileFingerprint]) -> None:
        super().__init__()
        self._identity = [identity, sources, _fingerprint_code()]
        self._sources = sources

    def _load_missing(self, key: str, compute: Callable[[], Arrays]) -> Arrays:
        if cached := self.read_entry(key):
            return cached[0]
        arrays = compute()
        self.write_entry(key, arrays)
        return arrays

    def read_entry(self, key: str) -> tuple[Arrays, Any] | None:
        """Return the memory-mapped arrays and their metadata, or None for a missing or corrupt entry."""
        entry = self._get_entry_path(key)
        if not entry.exists():
            return None
        try:
            cached = _read_files(entry)
        except Exception:  # NumPy raises many exception types for a corrupt header
            with suppress(OSError):
                directory.delete_entry(entry)
            return None
        with suppress(OSError):
            os.utime(entry)  # eviction is by mtime
        return cached

    def write_entry(self, key: str, arrays: Arrays, metadata: object = None) -> None:
        """Write in a background thread, which the interpreter joins at exit."""
        if object_names := [name for name, array in arrays.items() if np.asarray(array).dtype.hasobject]:
            raise TypeError(f"arrays {object_names} of cache entry {key!r} must have a fixed-size dtype")
        write = functools.partial(_write_atomically, self._get_entry_path(key), dict(arrays), metadata, self._sources)
        threading.Thread(target=write, name=directory.WRITER_THREAD_NAME, daemon=False).start()

    def _get_entry_path(self, key: str) -> Path:
        return directory.get_entries_directory() / xxhash.xxh3_128_hexdigest(json.dumps([self._identity, key]).encode())


def _read_files(entry: Path) -> tuple[Arrays, Any]:
    manifest = json.loads((entry / _MANIFEST_FILENAME).read_bytes())

    def map_arrays() -> Arrays:  # copy-on-write protects the files
        names = enumerate(manifest["arrays"])
        return {name: np.asarray(np.load(entry / f"{index}.npy", mmap_mode="c")) for index, name in names}

    # The checksum reads every page. It gets maps of its own, so that only the pages in use stay resident.
    if manifest["checksum"] != _compute_checksum(entry.name, map_arrays(), manifest["metadata"]):
        raise ValueError(f"checksum mismatch in cache entry {entry.name}")
    return map_arrays(), manifest["metadata"]


def _write_atomically(entry: Path, arrays: Arrays, metadata: object, sources: dict[str, FileFingerprint]) -> None:
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    entry_bytes = sum(array.nbytes for array in arrays.values())
    with suppress(OSError):
        if not directory.reserve_space(entry.parent, entry_bytes):
            return
        with create_draft(entry.parent) as temporary_entry:
            temporary_entry.mkdir(0o700)
            (temporary_entry / directory.SOURCES_FILENAME).write_text(json.dumps(sources))
            _write_files(temporary_entry, entry.name, arrays, metadata)
            temporary_entry.rename(entry)


def _write_files(output_directory: Path, entry_name: str, arrays: Arrays, metadata: object) -> None:
    for index, array in enumerate(arrays.values()):
        np.save(output_directory / f"{index}.npy", array, allow_pickle=False)
    checksum = _compute_checksum(entry_name, arrays, metadata)
    manifest = {"arrays": list(arrays), "metadata": metadata, "checksum": checksum}
    (output_directory / _MANIFEST_FILENAME).write_text(json.dumps(manifest))


def _compute_checksum(entry_name: str, arrays: Arrays, metadata: object) -> str:
    layouts = {name: (array.dtype.str, array.shape) for name, array in arrays.items()}
    digest = xxhash.xxh3_128(json.dumps([entry_name, layouts, metadata]).encode())
    for array in arrays.values():
        digest.update(array.reshape(-1).view(np.uint8).data)
    return digest.hexdigest()


@functools.cache
def _fingerprint_code() -> str:
    """Return a hash of the code that reads and fits, and of the installation times of its libraries."""
    package_directory = Path(__file__).parents[2]
    digest = xxhash.xxh3_128()
    for subpackage in ("core", "sources"):
        for pattern in ("*.py", "*.txt"):
            for path in sorted((package_directory / subpackage).rglob(pattern)):
                digest.update(path.read_bytes())
    for library in ("numpy", "scipy", "polars", "pyarrow", "chardet", "fastexcel"):
        spec = find_spec(library)
        if spec is not None and spec.origin is not None:
            digest.update(str(Path(spec.origin).stat().st_mtime_ns).encode())
    return digest.hexdigest()
