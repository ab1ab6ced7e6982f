"""Locates the files of a sentence model, in a directory or in the Hugging Face cache."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import xxhash
lazy import huggingface_hub
lazy from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

from ...core.errors import InputError
from ...core.messages import OptionRef, quote_name
from .model_download import download_model

TOKENIZER_FILE = "tokenizer.json"
_NETWORK_FILE = "onnx/model.onnx"
_CONFIG_FILES = (
    "config.json",
    "tokenizer_config.json",
    "sentence_bert_config.json",
    "modules.json",
    "1_Pooling/config.json",
)
_EXTRA_MODULES = ("huggingface_hub", "tokenizers", "tract")
_SHA256 = re.compile(r"[0-9a-f]{64}")


@dataclass(frozen=True)
class ModelFiles:
    name: str
    directory: Path
    network_path: Path
    cache_entry: Path | None = None  # the repository's directory in the Hugging Face cache

    def compute_fingerprint(self) -> str:
        """Return a hash of the contents of all files that affect the vectors."""
        fingerprint = xxhash.xxh3_128()
        for path in (self.network_path, *(self.directory / file for file in (TOKENIZER_FILE, *_CONFIG_FILES))):
            if path.is_file():
                with self.translate_errors(path, OSError), path.open("rb") as stream:
                    fingerprint.update(hashlib.file_digest(stream, xxhash.xxh3_128).digest())
        return fingerprint.hexdigest()

    def verify_checksum(self) -> None:
        """Raise `InputError` if a downloaded network differs from the SHA-256 that names its blob in the cache."""
        path = self.network_path
        if self.cache_entry and path.is_symlink() and _SHA256.fullmatch(checksum := path.readlink().name):
            with self.translate_errors(path, OSError), path.open("rb") as stream:
                if hashlib.file_digest(stream, "sha256").hexdigest() != checksum:
                    raise self.create_error(f"{path.name} fails its checksum")

    def create_error(self, cause: str) -> InputError:
        """Return the error for a damaged model, with its remedy."""
        remedy = f"Delete {self.cache_entry} to download it again" if self.cache_entry else "Replace its files"
        return InputError(
            t"The model {quote_name(self.name, 200)} is damaged or unsupported: {cause}. "
            t"{remedy}, or pass another model to {OptionRef('text_model')}."
        )

    @contextmanager
    def translate_errors(self, path: Path, *error_types: type[Exception]) -> Iterator[None]:
        """Raise `InputError` instead of any of `error_types`, for a `with` block that reads `path`."""
        try:
            yield
        except error_types as error:
            raise self.create_error(f"{path.relative_to(self.directory).as_posix()} could not be loaded") from error


def locate_model(name: str) -> ModelFiles:
    """Return the files of the directory or repository `name`. Only a model that is not cached uses the network."""
    if not all(map(find_spec, _EXTRA_MODULES)):
        raise InputError(
            'Comparing posts by meaning needs an extra. In the source directory, run: pip install ".[semantic]"'
        )
    directory = Path(os.path.expanduser(name))  # noqa: PTH111 (Path.expanduser raises for an unknown user)
    if directory.is_dir():
        return _locate_in_directory(name, directory.absolute())
    if not _is_repository_name(name):
        raise InputError(
            t"{OptionRef('text_model')} must be a directory or a Hugging Face model such as OWNER/NAME, "
            t"got {quote_name(name, 200)}."
        )
    if files := _locate_in_cache(name):
        return files
    download_model(name, (TOKENIZER_FILE, _NETWORK_FILE), _CONFIG_FILES)
    if files := _locate_in_cache(name):
        return files
    raise InputError(f"The model {quote_name(name)} changed during its download. Retry the command.")


def _is_repository_name(name: str) -> bool:
    try:
        validate_repo_id(name)
    except ValueError:
        return False
    return "/" in name


def _locate_in_directory(name: str, directory: Path) -> ModelFiles:
    network_paths = [path for path in (directory / _NETWORK_FILE, directory / "model.onnx") if path.is_file()]
    if not network_paths or not (directory / TOKENIZER_FILE).is_file():
        raise InputError(
            t"The directory {quote_name(name, 200)} of {OptionRef('text_model')} must contain {TOKENIZER_FILE}, "
            t"and model.onnx or {_NETWORK_FILE}."
        )
    return ModelFiles(name, directory, network_paths[0])


def _locate_in_cache(name: str) -> ModelFiles | None:
    tokenizer_path = huggingface_hub.try_to_load_from_cache(name, TOKENIZER_FILE)
    if not isinstance(tokenizer_path, str):
        return None
    directory = Path(tokenizer_path).parent  # ENTRY/snapshots/COMMIT
    network_path = directory / _NETWORK_FILE
    return ModelFiles(name, directory, network_path, directory.parents[1]) if network_path.is_file() else None
