"""Runs a sentence model's ONNX graph with tract, whose calls release the GIL."""

import numpy as np
from numpy.typing import NDArray
lazy import tract  # type: ignore[import-untyped]

from ...core.memoization import locked_cached_property
from .model_config import Pooling, read_pooling
from .model_files import ModelFiles

_INPUT_NAMES = ("input_ids", "attention_mask", "token_type_ids")


class Network:
    """A loaded graph, which several threads can run at once."""

    def __init__(self, files: ModelFiles) -> None:
        self._files = files
        files.verify_checksum()
        with files.translate_errors(files.network_path, tract.TractError):
            model = tract.onnx().load(files.network_path)
            self._input_names = [model.input_name(index) for index in range(model.input_count())]
            if "input_ids" not in self._input_names or not set(self._input_names) <= set(_INPUT_NAMES):
                raise files.create_error(f"its inputs must be among {', '.join(_INPUT_NAMES)}")
            for index in range(model.input_count()):
                model.set_input_fact(index, "batch_size,sequence_length,i64")
            for index in range(model.output_count()):
                model.set_output_fact(index, None)  # exporters name the same dimensions inconsistently
            self._runnable = model.into_model().into_runnable()

    def embed(self, token_ids: NDArray[np.int64]) -> NDArray[np.float32]:
        """Return a unit vector for each row of `token_ids`, which has shape (batch, tokens) and no padding."""
        token_count = token_ids.shape[1]
        # At an odd length, the alignment of a row in memory, and so its rounding, depends on its index in the batch.
        padding = ((0, 0), (0, token_count % 2 if "attention_mask" in self._input_names else 0))
        arrays = dict(zip(_INPUT_NAMES, (token_ids, np.ones_like(token_ids), np.zeros_like(token_ids)), strict=True))
        inputs = [np.pad(arrays[name], padding) for name in self._input_names]
        try:
            output = self._runnable.run(inputs)[0].to_numpy().astype(np.float32, copy=False)
        except tract.TractError as error:
            raise self._files.create_error(f"it failed on an input of {token_count} tokens") from error
        vectors = self._pooling(output[:, :token_count]) if output.ndim == 3 else output
        if vectors.ndim != 2 or not np.isfinite(vectors).all():
            raise self._files.create_error("its first output is not a finite vector for each text or token")
        return normalize_rows(vectors)

    @locked_cached_property
    def _pooling(self) -> Pooling:
        return read_pooling(self._files)


def normalize_rows(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    norms: NDArray[np.float32] = np.linalg.norm(vectors, axis=1, keepdims=True)
    return (vectors / np.maximum(norms, np.finfo(np.float32).tiny)).astype(np.float32, copy=False)
