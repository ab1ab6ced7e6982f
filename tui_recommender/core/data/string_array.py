"""Strings packed into two arrays, so that millions can be memory-mapped or pickled without a loop."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..linalg.arrays import Array, gather_group_positions


@dataclass(frozen=True, eq=False)
class StringArray:
    """String i is `utf8[offsets[i]:offsets[i + 1]]`, for uint8 `utf8` and integer `offsets`."""

    utf8: Array
    offsets: Array

    @classmethod
    def from_empty_strings(cls, count: int) -> StringArray:
        return cls(np.zeros(0, np.uint8), np.zeros(count + 1, np.int64))

    @classmethod
    def from_strings(cls, texts: Iterable[str]) -> StringArray:
        encoded = [text.encode() for text in texts]
        return cls(np.frombuffer(b"".join(encoded), np.uint8), np.cumsum([0, *map(len, encoded)]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> str:
        return self.get_bytes(index).decode()

    def __iter__(self) -> Iterator[str]:
        utf8 = self.utf8.tobytes()
        for start, stop in pairwise(self.offsets.tolist()):
            yield utf8[start:stop].decode()

    def get_bytes(self, index: int) -> bytes:
        return self.utf8[self.offsets[index] : self.offsets[index + 1]].tobytes()

    @property
    def max_byte_length(self) -> int:
        return int(np.diff(self.offsets).max(initial=0))

    def to_fixed_width(self, width: int) -> Array:
        """Return the strings as NumPy bytes, padded with NUL to `width`, which is at least `max_byte_length`."""
        padded = np.zeros((len(self), width), np.uint8)
        padded[np.arange(width) < np.diff(self.offsets)[:, None]] = self.utf8[self.offsets[0] : self.offsets[-1]]
        return padded.view(f"S{width}").ravel()

    def take(self, indices: Array) -> StringArray:
        positions, offsets = gather_group_positions(self.offsets, indices)
        return StringArray(self.utf8[positions], offsets)

    def get_tail(self, start: int) -> StringArray:
        """Return the strings from index `start` on."""
        return StringArray(self.utf8[self.offsets[start] :], self.offsets[start:] - self.offsets[start])

    def concat(self, other: StringArray) -> StringArray:
        offsets = np.concatenate([self.offsets[:-1], other.offsets.astype(np.int64) + len(self.utf8)])
        return StringArray(np.concatenate([self.utf8, other.utf8]), offsets)
