"""Converts texts to the token ids of a sentence model."""

import math

import numpy as np
from numpy.typing import NDArray
lazy import tokenizers

from .model_config import read_max_length, read_vocabulary_size
from .model_files import TOKENIZER_FILE, ModelFiles

MAX_TEXT_LENGTH = 100_000  # characters; bounds the time that one post can take


class WindowTokenizer:
    def __init__(self, files: ModelFiles) -> None:
        self._files = files
        self._vocabulary_size = read_vocabulary_size(files)
        path = files.directory / TOKENIZER_FILE
        with files.translate_errors(path, OSError, ValueError):
            self._tokenizer = tokenizers.Tokenizer.from_file(str(path)).compile()
            # The special tokens around a sample text are those that every window needs.
            content_ids = self.tokenize("a")
            all_ids = self._tokenizer.encode("a", padding=None, truncation=None).ids
            start = all_ids.index(content_ids[0]) if content_ids else 0
        self._prefix, self._suffix = all_ids[:start], all_ids[start + len(content_ids) :]
        self._empty_ids = self._prefix + self._suffix or all_ids  # a network needs at least one token
        max_length = read_max_length(files)
        self._window_length = max_length - len(self._prefix) - len(self._suffix)
        if self._window_length < 1:
            raise files.create_error(f"its maximum length of {max_length} tokens is too small")

    def tokenize(self, text: str) -> list[int]:
        """Return the ids of `text` without special tokens. A literal "[SEP]" in it is ordinary text."""
        valid_text = text[:MAX_TEXT_LENGTH].encode(errors="replace").decode()  # lone surrogates are rejected
        return self._tokenizer.encode(
            valid_text, add_special_tokens=False, encode_special_tokens=True, padding=None, truncation=None
        ).ids

    def split_into_windows(self, text: str) -> list[NDArray[np.int32]]:
        """Return the fewest model inputs that cover `text`, at least one. Their lengths differ by at most 1."""
        ids = self.tokenize(text)
        if not ids:
            return [np.array(self._empty_ids, np.int32)]
        if self._vocabulary_size and max(ids) >= self._vocabulary_size:  # tract would abort the process
            raise self._files.create_error(f"{TOKENIZER_FILE} has more tokens than vocab_size, {self._vocabulary_size}")
        windows = np.array_split(ids, math.ceil(len(ids) / self._window_length))
        return [np.array([*self._prefix, *window, *self._suffix], np.int32) for window in windows]
