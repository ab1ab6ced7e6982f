"""Downloads MovieLens datasets from their publisher."""

import logging
import re
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
lazy from ssl import SSLCertVerificationError

lazy import pooch
lazy import requests

from ..core import progress
from ..core.errors import InputError
from ..core.messages import quote_name, quote_names
from .cache.directory import create_private_directory, get_cache_directory

BASE_URL = "https://files.grouplens.org/datasets/movielens"
_TIMEOUT_SECONDS = 30  # for connecting and for each read
_LICENSE = re.compile(r"usage license\s*\n[=-]{4,}\s*\n(.*?)(?=\n[^\n]+\n\s*[=-]{4,}|\Z)", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class RemoteDataset:
    description: str
    md5: str | None  # None if the publisher updates the archive periodically


REMOTE_DATASETS = {
    "ml-latest-small": RemoteDataset("100,000 film ratings, from 2018", None),
    "ml-100k": RemoteDataset("100,000 film ratings, the classic set", "0e33842e24a9c977be4e0107933c0723"),
    "ml-1m": RemoteDataset("1 million film ratings", "c4d9eecfca2ab87c1945afe126590906"),
    "ml-25m": RemoteDataset("25 million film ratings", "6b51fb2759a8657d3bfcbfc42b592ada"),
    "ml-32m": RemoteDataset("32 million film ratings", "d472be332d4daa821edc399621853b57"),
}


@dataclass(frozen=True)
class DownloadResult:
    path: Path
    terms: str


def list_downloads() -> dict[str, Path]:
    return {name: path for name in REMOTE_DATASETS if (path := _get_archive_path(name)).is_file()}


def download_dataset(name: str) -> DownloadResult:
    """Download the archive unless a valid copy exists. A failed transfer raises `InputError` and leaves no file."""
    if name not in REMOTE_DATASETS:
        raise InputError(f"Unknown dataset {quote_name(name)}. Available for download: {quote_names(REMOTE_DATASETS)}.")

    pooch.get_logger().setLevel(logging.ERROR)
    path = _get_archive_path(name)
    url = f"{BASE_URL}/{name}.zip"
    md5 = REMOTE_DATASETS[name].md5
    try:
        create_private_directory(path.parent)
        if md5 is None and path.exists() and not _is_valid_archive(path):
            path.unlink()
        pooch.retrieve(url, md5 and f"md5:{md5}", path.name, path.parent, downloader=_fetch_archive)
    except (OSError, ValueError) as error:  # the exceptions of requests derive from OSError
        raise InputError(
            f"Could not download {name}: {_describe_failure(error, path.parent)}. "
            f"Retry later, or download {url} manually: the zip opens without extraction."
        ) from error
    return DownloadResult(path, _read_terms(path))


def _fetch_archive(url: str, output_path: str, _: object) -> None:
    """A downloader for pooch that reports progress, and raises `ValueError` unless it received a valid archive."""
    with requests.get(url, stream=True, timeout=_TIMEOUT_SECONDS) as response, Path(output_path).open("wb") as output:
        response.raise_for_status()
        byte_count = int(response.headers.get("Content-Length", 0))
        for chunk in response.iter_content(1 << 16):
            output.write(chunk)
            fraction = min(output.tell() / byte_count, 1) if byte_count else None
            progress.report(f"Downloading {PurePosixPath(url).stem}", fraction)
    if not _is_valid_archive(Path(output_path)):
        raise ValueError("invalid zip archive")


def _describe_failure(error: Exception, output_directory: Path) -> str:
    cause: BaseException = error
    while cause.__context__:  # requests and urllib3 each wrap the socket's error
        cause = cause.__context__
    if isinstance(cause, SSLCertVerificationError):
        return f"the server could not be verified: {cause.verify_message}"
    if isinstance(cause, TimeoutError):
        return "the request timed out"
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server returned status {error.response.status_code}"
    if isinstance(error, requests.exceptions.ProxyError):
        return "the proxy rejected the request"
    if isinstance(error, requests.ConnectionError):
        return "the connection failed"
    if isinstance(error, requests.RequestException):
        return "the transfer was interrupted"
    if isinstance(error, OSError):
        return f"{output_directory} could not be written ({error.strerror})"
    return "the archive fails its checksum"


def _get_archive_path(name: str) -> Path:
    return get_cache_directory() / "downloads" / f"{name}.zip"


def _is_valid_archive(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is None
    except zipfile.BadZipFile, zlib.error, EOFError:
        return False


def _read_terms(path: Path) -> str:
    """Return the licence section of the README in the archive."""
    with zipfile.ZipFile(path) as archive:
        readme_names = [name for name in archive.namelist() if PurePosixPath(name).stem.upper() == "README"]
        readme = archive.read(readme_names[0]).decode(errors="replace") if readme_names else ""
    if match := _LICENSE.search(readme.replace("\r", "")):
        return match[1].strip()
    return "GroupLens sets the terms of use. Read them in the README in the archive."
