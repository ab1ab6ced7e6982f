"""Decompresses gzip, bzip2, xz and Zstandard, which are detected by their magic bytes."""

import io
import re
from collections.abc import Callable
from compression import bz2, gzip, lzma, zlib, zstd
from functools import partial
from typing import IO, Any, cast

COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
DECOMPRESSION_ERRORS = (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError)
_READ_BYTES = 1 << 16

type _DecompressorFactory = Callable[[], bz2.BZ2Decompressor | lzma.LZMADecompressor | zstd.ZstdDecompressor]

_FACTORIES_BY_MAGIC: dict[bytes, _DecompressorFactory] = {
    rb"BZh\d1AY&SY": bz2.BZ2Decompressor,
    rb"\xfd7zXZ\x00": partial(lzma.LZMADecompressor, lzma.FORMAT_XZ),
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": zstd.ZstdDecompressor,  # pzstd starts with a skippable frame
}


def open_decompressed(stream: IO[bytes]) -> IO[bytes]:
    """Return a stream of the decompressed bytes, or `stream` itself if it is not compressed."""
    magic = stream.read(10)
    stream.seek(0)
    if magic.startswith(b"\x1f\x8b\x08"):
        return cast(IO[bytes], gzip.GzipFile(fileobj=stream, mode="rb"))
    for pattern, create_decompressor in _FACTORIES_BY_MAGIC.items():
        if re.match(pattern, magic):
            return io.BufferedReader(_MultiStreamReader(stream, create_decompressor))
    return stream


class _MultiStreamReader(io.RawIOBase):
    """Reads concatenated streams. `bz2.open` and `lzma.open` stop silently at padding or at a corrupt stream."""

    def __init__(self, compressed: IO[bytes], create_decompressor: _DecompressorFactory) -> None:
        self._compressed = compressed
        self._create_decompressor = create_decompressor
        self._decompressor = create_decompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        output = b""
        while not output:
            block = b""
            if self._decompressor.eof:
                block = self._skip_padding()
                if not block:
                    return 0
                self._decompressor = self._create_decompressor()
            elif self._decompressor.needs_input:
                block = self._compressed.read(_READ_BYTES)
                if not block:
                    raise EOFError("it ends within a compressed stream")
            output = self._decompressor.decompress(block, len(buffer))
        buffer[: len(output)] = output
        return len(output)

    def _skip_padding(self) -> bytes:
        """Return the first bytes of the next stream, or b"" at the end of the file."""
        prefix = self._decompressor.unused_data.lstrip(b"\0")
        while not prefix and (block := self._compressed.read(_READ_BYTES)):
            prefix = block.lstrip(b"\0")
        return prefix
