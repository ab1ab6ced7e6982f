"""The interface of a sentence embedding model. `sources.embedding` implements it."""

from collections.abc import Sequence
from typing import Protocol

lazy import numpy as np
lazy from numpy.typing import NDArray

from .messages import Notice
lazy from .data.string_array import StringArray


class TextEncoder(Protocol):
    """Any member may download or load the model on first use, and raises `InputError` if that fails."""

    @property
    def identity(self) -> str:
        """A key for caches, which changes whenever the vectors would."""

    @property
    def dimension(self) -> int: ...

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return unit vectors of shape (texts, dimension). Reports progress, and can be cancelled."""

    def list_notices(self, texts: Sequence[str] | StringArray) -> list[Notice]:
        """Return notices about the `texts` that the model represents poorly. Does not run the model."""
