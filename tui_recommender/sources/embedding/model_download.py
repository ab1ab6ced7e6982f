"""Downloads a sentence model into the Hugging Face cache."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, Self

lazy import huggingface_hub
lazy from huggingface_hub import constants, errors

from ...core import progress
from ...core.errors import InputError
from ...core.messages import OptionRef, quote_name

_TIMEOUT_SECONDS = 30


def download_model(name: str, required_files: Sequence[str], optional_files: Sequence[str]) -> None:
    """Download the files of the repository `name`, or raise `InputError`.

    `required_files` come last, so an interrupted download never looks complete.
    """
    label = f"Downloading {name}"
    progress.report(label)
    option = OptionRef("text_model")
    bar_class: Any = partial(_ProgressAdapter, label)
    try:
        with _configure_client():
            # Without a network, list_repo_files would retry for half a minute.
            repository = huggingface_hub.model_info(name, timeout=_TIMEOUT_SECONDS)
            available_files = {file.rfilename for file in repository.siblings or []}
            for file in required_files:
                if file not in available_files:
                    raise InputError(t"The model {quote_name(name)} has no {file}. Pass an ONNX model to {option}.")
            for file in (*optional_files, *required_files):
                if file in available_files:
                    huggingface_hub.hf_hub_download(name, file, tqdm_class=bar_class)
    except InputError, progress.CancelledError:
        raise
    except errors.RepositoryNotFoundError as error:
        raise InputError(
            t"{option} {quote_name(name)} is neither a directory nor a model that you can access on Hugging Face."
        ) from error
    except (OSError, errors.HTTPError) as error:  # type: ignore[attr-defined]
        raise InputError(
            t"Could not download the model {quote_name(name)}: {_describe_failure(error)}. "
            t"Retry later, or pass a directory with a copy of the model to {option}."
        ) from error


@contextmanager
def _configure_client() -> Iterator[None]:
    """Disable the client's telemetry, log output and Xet transfers, and restore the host program's values afterwards.

    Xet reports progress on its own threads, where a task cannot be cancelled.
    """
    logger = logging.getLogger("huggingface_hub")
    log_level, flags = logger.level, (constants.HF_HUB_DISABLE_TELEMETRY, constants.HF_HUB_DISABLE_XET)
    logger.setLevel(logging.CRITICAL)
    constants.HF_HUB_DISABLE_TELEMETRY = constants.HF_HUB_DISABLE_XET = True
    try:
        yield
    finally:
        logger.setLevel(log_level)
        constants.HF_HUB_DISABLE_TELEMETRY, constants.HF_HUB_DISABLE_XET = flags


def _describe_failure(error: Exception) -> str:
    cause = error.__cause__ if isinstance(error, errors.LocalEntryNotFoundError) else error
    if isinstance(cause, errors.OfflineModeIsEnabled):
        return "HF_HUB_OFFLINE is set"
    if isinstance(cause, errors.HfHubHTTPError):
        return f"the server returned status {cause.response.status_code}"
    if isinstance(cause, OSError) and cause.strerror:
        return f"{constants.HF_HUB_CACHE} could not be written ({cause.strerror})"
    return "the connection failed"


class _ProgressAdapter:
    """The part of tqdm's interface that an HTTP download uses, forwarded to `core.progress`."""

    def __init__(self, label: str, *, total: int | None, initial: int, **_: object) -> None:
        self._label = label
        self._total_bytes = total
        self._received_bytes = initial

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def update(self, byte_count: int) -> None:
        self._received_bytes += byte_count
        progress.report(self._label, min(self._received_bytes / self._total_bytes, 1) if self._total_bytes else None)
