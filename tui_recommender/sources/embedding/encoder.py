"""Embeds texts with an ONNX sentence model."""

import math
import random
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import batched, groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core import progress
from ...core.data.string_array import StringArray
from ...core.memoization import locked_cached_property
from ...core.messages import Notice, OptionRef, format_count
from ...core.parallel import parallel_map
from .language import is_english_only, is_foreign
from .model_files import ModelFiles, locate_model
from .network import Network, normalize_rows
from .tokenization import MAX_TEXT_LENGTH, WindowTokenizer

_FORMAT_VERSION = 1  # part of the identity; increment it when the same files would give other vectors
_PROGRESS_LABEL = "Embedding posts"
_BATCH_TOKEN_COUNT = 384  # larger batches are no faster, and delay a cancellation
_CHUNK_TEXT_COUNT = 4096  # texts whose tokens are in memory at once
_LANGUAGE_SAMPLE_SIZE = 400
_LANGUAGE_PREFIX_LENGTH = 500  # characters
_MIN_FOREIGN_SHARE = 0.05

type Window = tuple[int, NDArray[np.int32]]  # the index of a text, and token ids


@cache
def get_encoder(name: str) -> OnnxEncoder:
    """Return the process's encoder for the model or directory `name`. Nothing is loaded until it is used."""
    return OnnxEncoder(name)


class OnnxEncoder:
    """Implements `core.text_encoder.TextEncoder`."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __reduce__(self) -> tuple[Any, ...]:
        return get_encoder, (self.name,)

    @locked_cached_property
    def identity(self) -> str:
        return f"{self._files.compute_fingerprint()}-{_FORMAT_VERSION}"

    @locked_cached_property
    def dimension(self) -> int:
        token_ids = np.array(self._tokenizer.split_into_windows(""), np.int64)
        return int(self._network.embed(token_ids).shape[1])

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return the normalised mean of the vectors of each text's windows, with shape (texts, dimension)."""
        vectors = np.zeros((len(texts), self.dimension), np.float32)
        for chunk in batched(enumerate(texts), _CHUNK_TEXT_COUNT, strict=False):
            start = chunk[0][0]
            windows = list(self._iter_windows(chunk))
            token_count = sum(len(ids) for _, ids in windows)
            completed_count = 0
            batches = list(_iter_batches(windows))
            for batch, batch_vectors in zip(batches, parallel_map(self._embed_batch, batches), strict=True):
                np.add.at(vectors, [index for index, _ in batch], batch_vectors)
                completed_count += sum(len(ids) for _, ids in batch)
                progress.report(_PROGRESS_LABEL, (start + len(chunk) * completed_count / token_count) / len(texts))
            rows = slice(start, start + len(chunk))
            vectors[rows] = normalize_rows(vectors[rows])
        return vectors

    def list_notices(self, texts: Sequence[str] | StringArray) -> list[Notice]:
        return [*self._iter_language_notices(texts), *_iter_length_notices(texts)]

    @locked_cached_property
    def _files(self) -> ModelFiles:
        return locate_model(self.name)

    @locked_cached_property
    def _tokenizer(self) -> WindowTokenizer:
        return WindowTokenizer(self._files)

    @locked_cached_property
    def _network(self) -> Network:
        return Network(self._files)

    def _iter_windows(self, indexed_texts: Sequence[tuple[int, str]]) -> Iterator[Window]:
        for index, text in indexed_texts:
            progress.raise_if_cancelled()
            for ids in self._tokenizer.split_into_windows(text):
                yield index, ids

    def _embed_batch(self, batch: Sequence[Window]) -> NDArray[np.float32]:
        return self._network.embed(np.array([ids for _, ids in batch], np.int64))

    def _iter_language_notices(self, texts: Sequence[str] | StringArray) -> Iterator[Notice]:
        tokenize = self._tokenizer.tokenize
        if len(texts) == 0 or not is_english_only(tokenize):
            return
        # A fixed stride could coincide with a period in the rows.
        indices = random.Random(0).sample(range(len(texts)), min(len(texts), _LANGUAGE_SAMPLE_SIZE))
        share = sum(is_foreign(texts[index][:_LANGUAGE_PREFIX_LENGTH], tokenize) for index in indices) / len(indices)
        if share >= _MIN_FOREIGN_SHARE:
            subject = "The text does" if len(texts) == 1 else f"About {share:.0%} of the texts do"
            yield Notice(
                "text_not_english",
                t"{subject} not look like English, the only language that the sentence model reads. "
                t"Pass a multilingual model to {OptionRef('text_model')}.",
                share=share,
            )


def _iter_length_notices(texts: Sequence[str] | StringArray) -> Iterator[Notice]:
    if isinstance(texts, StringArray):  # a text has no more characters than bytes, so the others need no decoding
        texts = [texts[index] for index in np.flatnonzero(np.diff(texts.offsets) > MAX_TEXT_LENGTH).tolist()]
    if count := sum(len(text) > MAX_TEXT_LENGTH for text in texts):
        yield Notice(
            "text_truncated",
            f"Only the first {MAX_TEXT_LENGTH:,} characters of {format_count(count, 'longer text')} are embedded.",
            count=count,
            max_length=MAX_TEXT_LENGTH,
        )


def _iter_batches(windows: list[Window]) -> Iterator[Sequence[Window]]:
    """Yield batches of windows of equal length, so that no vector depends on the padding for a longer window."""

    def get_length(window: Window) -> int:
        return len(window[1])

    for length, group in groupby(sorted(windows, key=get_length), get_length):
        yield from batched(group, math.ceil(_BATCH_TOKEN_COUNT / length), strict=False)
