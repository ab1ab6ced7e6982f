"""Reads a sentence model's maximum length and pooling from the configuration files of sentence-transformers."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .model_files import ModelFiles

type Pooling = Callable[[NDArray[np.float32]], NDArray[np.float32]]  # (batch, tokens, width) to (batch, width)

_DEFAULT_MAX_LENGTH = 256  # ONNX exports often omit max_seq_length, and few sentence models are trained on more
_POOLINGS: dict[str, Pooling] = {
    "mean": lambda states: states.mean(axis=1),
    "cls": lambda states: states[:, 0],
    "max": lambda states: states.max(axis=1),
    "lasttoken": lambda states: states[:, -1],
}
_SUPPORTED_MODULES = ("Transformer", "Pooling", "Normalize")


def read_max_length(files: ModelFiles) -> int:
    """Return the maximum number of tokens in one input, special tokens included."""
    limits = [
        _read_integer(files, "sentence_bert_config.json", "max_seq_length") or _DEFAULT_MAX_LENGTH,
        _read_integer(files, "tokenizer_config.json", "model_max_length"),
        _read_integer(files, "config.json", "max_position_embeddings"),
    ]
    return min(filter(None, limits))


def read_vocabulary_size(files: ModelFiles) -> int | None:
    return _read_integer(files, "config.json", "vocab_size")


def read_pooling(files: ModelFiles) -> Pooling:
    """Return the function that reduces the tokens' states to a text's vector. The default is their mean."""
    for module in _read_json(files, "modules.json", list):
        module_type = str(module.get("type") if isinstance(module, dict) else module).rpartition(".")[2]
        if module_type not in _SUPPORTED_MODULES:
            raise files.create_error(f"its {module_type} module is not part of the ONNX file")
    config = _read_json(files, "1_Pooling/config.json")
    flagged_modes = [
        key.removeprefix("pooling_mode_").removesuffix("_tokens").removesuffix("_token")
        for key, value in config.items()
        if key.startswith("pooling_mode_") and value
    ]
    mode = str(config.get("pooling_mode") or "+".join(flagged_modes) or "mean")
    if mode not in _POOLINGS:
        raise files.create_error(f"its pooling must be one of {', '.join(_POOLINGS)}, got {mode}")
    return _POOLINGS[mode]


def _read_integer(files: ModelFiles, file: str, key: str) -> int | None:
    value = _read_json(files, file).get(key)
    if value is None:
        return None
    with files.translate_errors(files.directory / file, TypeError, ValueError, OverflowError):
        return int(value)  # an unlimited tokenizer declares 1e30


def _read_json(files: ModelFiles, file: str, expected_type: type = dict) -> Any:
    """Return the contents of `file`, or an empty `expected_type` if the model has no such file."""
    path = files.directory / file
    if not path.is_file():
        return expected_type()
    with files.translate_errors(path, OSError, ValueError):
        contents = json.loads(path.read_bytes())
        if not isinstance(contents, expected_type):
            raise ValueError(f"expected a {expected_type.__name__}")
    return contents
