"""Limits on input size. Each is far above real data, and keeps a malformed file from exhausting memory."""

from ..errors import FileError

MAX_LINE_BYTES = 64 << 20
MAX_COLUMNS = 100_000
MAX_JSON_DEPTH = 100
MAX_JSON_DOCUMENT_BYTES = 2 << 30  # JSON Lines is streamed, and has no such limit
MAX_DECOMPRESSED_BYTES = 64 << 30
MAX_BUFFERED_BYTES = 8 << 30  # for input that must be held in memory: a pipe, or a compressed database
MAX_COMPRESSION_RATIO = 500  # real tables compress by a factor of 3 to 30, and deflate's maximum is about 1,000
RATIO_EXEMPT_BYTES = 32 << 20
MAX_WORKBOOK_BYTES = 2 << 30
MAX_SHEET_CELLS = 100_000_000
MAX_PADDING_CELLS = 20_000_000  # per chunk of a file whose rows are far shorter than its header
MAX_CELLS = 1_000_000_000


class LimitExceededError(FileError):
    def __init__(self, file_name: str, excess: str, remedy: str = "Check that it is the intended file.") -> None:
        super().__init__(file_name, f"exceeds a limit: {excess}. {remedy}")


def check_decompressed_size(name: str, byte_count: int, max_bytes: int) -> None:
    if byte_count > max_bytes:
        excess = f"it decompresses to more than {max_bytes >> 30} GB"
        raise LimitExceededError(name, excess, "Decompress it, or save it as CSV.")


def check_compression_ratio(name: str, byte_count: int, compressed_byte_count: int) -> None:
    if byte_count > max(MAX_COMPRESSION_RATIO * compressed_byte_count, RATIO_EXEMPT_BYTES):
        excess = f"its compression ratio is above {MAX_COMPRESSION_RATIO}"
        raise LimitExceededError(name, excess, "If that is expected, decompress it first.")


def check_column_count(name: str, column_count: int) -> None:
    if column_count > MAX_COLUMNS:
        excess = f"it has more than {MAX_COLUMNS:,} columns"
        raise LimitExceededError(name, excess, "Save it as rows of user, item, value.")


def check_cell_count(name: str, cell_count: int) -> None:
    if cell_count > MAX_CELLS:
        raise LimitExceededError(name, f"it has more than {MAX_CELLS:,} values", "Open a subset of it.")


def make_depth_error(name: str) -> LimitExceededError:
    return LimitExceededError(name, f"its nesting depth is above {MAX_JSON_DEPTH}")
