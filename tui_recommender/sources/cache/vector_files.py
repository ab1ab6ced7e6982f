"""The file format of cached vectors: all text hashes, then all scales, then all codes.

A file is named `MODEL-DIMENSION-CHECKSUM.part` and is never modified, so that processes can share it without a lock.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import xxhash

from ...core.embedding import VectorPart
from ...core.linalg.arrays import Array
from ...core.linalg.quantization import QuantizedVectors
from ...drafts import create_draft

_HASH_BYTES = 8
_SCALE_BYTES = 4
_MIN_MAPPED_BYTES = 8 << 20  # a memory map holds a file descriptor, and a cancelled run can leave thousands of files
_ROWS_PER_WRITE = 16_384


def list_part_files(entry: Path, model_key: str = "*") -> list[Path]:
    return sorted(entry.glob(f"{model_key}-*.part"))


def get_model_key(path: Path) -> str:
    return path.name.partition("-")[0]


def get_row_bytes(dimension: int) -> int:
    return _HASH_BYTES + _SCALE_BYTES + dimension


def read_part(path: Path, *, verify: bool = True) -> VectorPart | None:
    """Return the part at `path`, or None if it is unreadable. If `verify` finds it corrupt, it is deleted."""
    try:
        return _parse_part(path, verify)
    except OSError:
        return None
    except ValueError:
        with suppress(OSError):
            path.unlink()
        return None


def write_part(entry: Path, model_key: str, parts: Sequence[VectorPart], keep_mask: Array) -> Path:
    """Write the rows of the concatenated `parts` that are in `keep_mask` as one file, and return its path."""
    prefix = f"{model_key}-{parts[0].vectors.dimension}"
    digest = xxhash.xxh3_128(prefix.encode())
    with create_draft(entry.parent) as draft:
        with draft.open("xb") as file:
            for block in _iter_blocks(parts, keep_mask):
                digest.update(block.data)
                file.write(block.data)
        return draft.replace(entry / f"{prefix}-{digest.hexdigest()}.part")


def _parse_part(path: Path, verify: bool) -> VectorPart:
    prefix, _, checksum = path.stem.rpartition("-")
    is_large = path.stat().st_size >= _MIN_MAPPED_BYTES
    content = np.asarray(np.memmap(path, np.uint8, "r")) if is_large else np.fromfile(path, np.uint8)
    if verify:
        digest = xxhash.xxh3_128(prefix.encode())
        digest.update(content.data)
        if digest.hexdigest() != checksum:
            raise ValueError(f"checksum mismatch in {path.name}")
    dimension = int(prefix.partition("-")[2])
    row_count = len(content) // get_row_bytes(dimension)
    hashes, scales, codes = np.split(content, [row_count * _HASH_BYTES, row_count * (_HASH_BYTES + _SCALE_BYTES)])
    vectors = QuantizedVectors(codes.view(np.int8).reshape(row_count, dimension), scales.view(np.float32))
    return VectorPart(hashes.view(np.uint64), vectors)


def _iter_blocks(parts: Sequence[VectorPart], keep_mask: Array) -> Iterator[Array]:
    """Yield the file's content in small arrays, so that merging needs no second copy of the vectors in memory."""
    masks = np.split(keep_mask, np.cumsum([len(part.vectors) for part in parts])[:-1])
    columns = [(part.text_hashes, part.vectors.scales, part.vectors.codes) for part in parts]
    for arrays in zip(*columns, strict=True):
        for array, mask in zip(arrays, masks, strict=True):
            for start in range(0, len(mask), _ROWS_PER_WRITE):
                rows = slice(start, start + _ROWS_PER_WRITE)
                yield array[rows][mask[rows]].ravel()
