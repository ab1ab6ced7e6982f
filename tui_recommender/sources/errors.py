"""The errors for a file that is unreadable, empty, truncated, corrupt or ambiguous."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..core.errors import InputError
from ..core.messages import quote_name, quote_names
from .samples import SAMPLES


class FileError(InputError):
    """The file or table `file_name` cannot be read. `predicate` continues the sentence that starts with that name."""

    def __init__(self, file_name: str, predicate: str) -> None:
        self.file_name = file_name
        super().__init__(f"{file_name} {predicate}")

    def __reduce__(self) -> tuple[object, ...]:
        return InputError.__new__, (type(self), *self.args), vars(self)  # subclasses differ in their parameters


class EmptyFileError(FileError):
    def __init__(self, file_name: str) -> None:
        super().__init__(file_name, "is empty. Expected rows such as user, item, rating.")


class TruncatedFileError(FileError):
    def __init__(self, file_name: str, evidence: str, remedy: str = "Download or save it again.") -> None:
        super().__init__(file_name, f"appears to be truncated: {evidence}. {remedy}")


class CorruptFileError(FileError):
    def __init__(self, file_name: str, format: str, cause: BaseException) -> None:
        first_line = str(cause).strip().partition("\n")[0]
        reason = first_line[:120] or type(cause).__name__
        predicate = f"cannot be read as {format}: it is truncated or corrupt ({reason}). Download or save it again."
        super().__init__(file_name, predicate)


class RaggedRowsError(FileError):
    """The first `rows` may be variable-length lists, so the option `layout` is required."""

    def __init__(self, file_name: str, rows: list[list[str]]) -> None:
        self.rows = rows
        super().__init__(file_name, "has lines that seem to be lists of different lengths.")


class MixedEncodingError(FileError):
    """The detected `encoding` fails at `excerpt`, so the option `encoding` is required."""

    def __init__(self, file_name: str, encoding: str, excerpt: str) -> None:
        self.encoding = encoding
        super().__init__(file_name, f"is not valid {encoding} at {quote_name(excerpt)}.")


@contextmanager
def translate_corruption(file_name: str, format: str, *error_types: type[BaseException]) -> Iterator[None]:
    """Raise `CorruptFileError` in place of a library's `error_types`."""
    try:
        yield
    except InputError:  # a subclass of ValueError, which may be among `error_types`
        raise
    except error_types as error:
        raise CorruptFileError(file_name, format, error) from error


def make_access_error(path: str, cause: OSError | ValueError) -> FileError:
    path = replace_surrogates(path)
    if isinstance(cause, FileNotFoundError):
        return FileError(path, f"does not exist. Check the path, or try the samples {quote_names(SAMPLES)}.")
    reason = getattr(cause, "strerror", None) or cause
    return FileError(path, f"cannot be read: {reason}. Check the path and its permissions.")


def replace_surrogates(text: str) -> str:
    """Replace lone surrogates with "?". They come from truncated emoji and from undecodable file names."""
    return text.encode(errors="replace").decode()
