"""Keeps the vectors of a source's posts in the cache directory, by model and text hash.

Each set of data files has one entry, which outlives changes to those files: when a changed source is loaded, only the
vectors of removed texts are deleted. As with the rest of the cache, what cannot be read or written is ignored.
"""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np
import xxhash

from ...core.data.string_array import StringArray
from ...core.embedding import VectorPart, VectorStore, concatenate_hashes, hash_texts
from ...core.linalg.arrays import Array
from ...drafts import create_draft
from . import directory
from .vector_files import get_model_key, get_row_bytes, list_part_files, read_part, write_part

type SourceVersions = dict[str, str]  # by the path of a data file: a string that changes whenever the file does

_RESERVATIONS_PER_CACHE = 1000


class DiskVectorStore(VectorStore):
    """`texts` are all the posts that were read from the files in `versions`."""

    def __init__(self, versions: SourceVersions, texts: StringArray) -> None:
        super().__init__()
        self._versions = versions
        self._texts = texts
        name = directory.VECTOR_ENTRY_PREFIX + _hash_key(json.dumps(sorted(versions)))
        self._entry = directory.get_entries_directory() / name
        self._reserved_bytes = 0
        self._merged_paths: set[Path] = set()  # the files whose vectors are in this store, and so in its next merge

    def delete_removed_texts(self) -> None:
        """Delete the vectors of texts other than `texts` from each entry that has another version of a data file."""
        for entry, versions in self._find_overlapping_entries().items():
            current_versions = {path: self._versions.get(path, version) for path, version in versions.items()}
            if current_versions == versions:
                continue
            try:
                for path in list_part_files(entry):
                    self._prune_file(path)
                _write_versions(entry, current_versions)
            except OSError:
                with suppress(OSError):
                    directory.delete_entry(entry)

    def _load_parts(self, model: str) -> list[VectorPart]:
        if not list_part_files(self._entry, _hash_key(model)):
            self._copy_overlapping_vectors(model)
        with suppress(OSError):
            os.utime(self._entry)  # eviction is by mtime
        parts = _read_parts(self._entry, model)
        self._merged_paths.update(parts)
        return list(parts.values())

    def _save_part(self, model: str, part: VectorPart) -> None:
        if path := self._write_rows(model, [part], np.ones(len(part.vectors), bool)):
            self._merged_paths.add(path)

    def _merge_parts(self, model: str, parts: Sequence[VectorPart]) -> VectorPart:
        """Replace the files of `parts` with one, which can be memory-mapped. Another process's new files remain."""
        merged_path = self._write_rows(model, parts, _mask_first_occurrences(concatenate_hashes(parts)))
        # Verifying the new file would page it in while `parts` are still resident.
        if merged_path is None or (merged := read_part(merged_path, verify=False)) is None:
            return super()._merge_parts(model, parts)
        replaced_paths = {path for path in self._merged_paths if get_model_key(path) == _hash_key(model)}
        for path in replaced_paths - {merged_path}:
            with suppress(OSError):
                path.unlink()
        self._merged_paths = (self._merged_paths - replaced_paths) | {merged_path}
        return merged

    @cached_property
    def _text_hashes(self) -> Array:
        return np.sort(hash_texts(self._texts))

    def _mask_current_texts(self, text_hashes: Array) -> Array:
        starts = np.searchsorted(self._text_hashes, text_hashes)
        return np.asarray(starts < np.searchsorted(self._text_hashes, text_hashes, "right"))

    def _find_overlapping_entries(self) -> dict[Path, SourceVersions]:
        """Return the versions of each entry that shares a data file with this source, its own entry included."""
        entries = {}
        for entry in directory.get_entries_directory().glob(f"{directory.VECTOR_ENTRY_PREFIX}*"):
            with suppress(OSError, ValueError, TypeError):
                versions = dict(json.loads((entry / directory.SOURCES_FILENAME).read_bytes()))
                if versions.keys() & self._versions.keys():
                    entries[entry] = versions
        return entries

    def _prune_file(self, path: Path) -> None:
        if (part := read_part(path)) is not None:
            keep_mask = self._mask_current_texts(part.text_hashes)
            if keep_mask.all():
                return
            if keep_mask.any():
                write_part(path.parent, get_model_key(path), [part], keep_mask)
        del part  # Windows cannot delete a mapped file
        path.unlink(missing_ok=True)

    def _copy_overlapping_vectors(self, model: str) -> None:
        """Copy the vectors of `texts` from the entries that share a data file, as when a directory gains a file."""
        for entry, versions in self._find_overlapping_entries().items():
            parts = _read_parts(entry, model)
            keep_mask = self._mask_current_texts(concatenate_hashes(list(parts.values()))) if parts else np.zeros(0)
            is_copied = keep_mask.any() and self._write_rows(model, list(parts.values()), keep_mask)
            if is_copied and versions.keys() < self._versions.keys() and keep_mask.all():
                for path in parts:  # or a growing directory would keep one copy per file that it has gained
                    with suppress(OSError):
                        path.unlink()

    def _write_rows(self, model: str, parts: Sequence[VectorPart], keep_mask: Array) -> Path | None:
        """Write the rows of `parts` in `keep_mask` to a new file in the entry. Return None if that is not possible."""
        byte_count = int(keep_mask.sum()) * get_row_bytes(parts[0].vectors.dimension)
        with suppress(OSError):
            if self._reserve_space(byte_count):
                self._create_entry()
                path = write_part(self._entry, _hash_key(model), parts, keep_mask)
                _write_versions(self._entry, self._versions)  # if they are outdated, the next load prunes this file
                return path
        return None

    def _reserve_space(self, byte_count: int) -> bool:
        """Reserve space for many parts at a time, since each reservation lists every file in the cache."""
        if byte_count > self._reserved_bytes or not self._entry.exists():
            requested_bytes = max(byte_count, directory.MAX_CACHE_BYTES // _RESERVATIONS_PER_CACHE)
            if not directory.reserve_space(self._entry.parent, requested_bytes):
                return False
            self._reserved_bytes = requested_bytes
        self._reserved_bytes -= byte_count
        return True

    def _create_entry(self) -> None:
        """Create the entry with its versions in one step, since any run deletes an entry that lacks them."""
        if not self._entry.exists():
            with create_draft(self._entry.parent) as draft, suppress(OSError):  # another process may be first
                draft.mkdir(0o700)
                (draft / directory.SOURCES_FILENAME).write_text(json.dumps(self._versions))
                draft.rename(self._entry)


def _hash_key(key: str) -> str:
    return xxhash.xxh3_128_hexdigest(key.encode())


def _read_parts(entry: Path, model: str) -> dict[Path, VectorPart]:
    return {path: part for path in list_part_files(entry, _hash_key(model)) if (part := read_part(path))}


def _write_versions(entry: Path, versions: SourceVersions) -> None:
    with create_draft(entry.parent) as draft:
        draft.write_text(json.dumps(versions))
        draft.replace(entry / directory.SOURCES_FILENAME)


def _mask_first_occurrences(values: Array) -> Array:
    mask = np.zeros(len(values), bool)
    mask[np.unique(values, return_index=True)[1]] = True
    return mask
