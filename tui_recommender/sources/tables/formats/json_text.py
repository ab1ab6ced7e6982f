"""JSON documents and JSON Lines. Numbers are parsed as text, so that long ids keep every digit."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from ....core import progress
from ...errors import FileError, TruncatedFileError
from ...options import ReadOptions
from .. import limits
from ..decoding import TextFile
from ..table import TableOpeners
from .mappings import list_mapping_tables
from .records import InvalidRecord, RecordReader

_COMMENTS = rb"\s*+(?:(?:#|//|```).*+\s++)*+"  # JSON below a comment is reported as invalid, not parsed as CSV
_ARRAY_START = rb'\[\s*(?:[\[{\]]|"[^"]*"\s*[,\]]|\Z)'
_OBJECT_START = rb'\{\s*(?:["}]|\Z)'
JSON_START = re.compile(_COMMENTS + rb"(?:" + _ARRAY_START + rb"|" + _OBJECT_START + rb")")
_NON_WHITESPACE = re.compile(r"\S")
_MAX_SCANNED_LINES = 20

_create_decoder = partial(json.JSONDecoder, parse_int=str, parse_float=str, parse_constant=str, strict=False)


def list_json_tables(text: TextFile, first_block: bytes, options: ReadOptions) -> TableOpeners:
    if _is_json_lines(first_block):
        reader = RecordReader(text.name, "JSON Lines", options)
        return {"": partial(reader.read_records, partial(_iter_lines, text), "line")}
    reader = RecordReader(text.name, "JSON", options)
    if first_block.lstrip().startswith(b"["):
        # Parsed again for each pass, so that the files of a directory are not all in memory at once.
        return {"": partial(reader.read_records, partial(_iter_elements, text))}
    documents = _parse_documents(text)
    if len(documents) == 1:
        return list_mapping_tables(reader, documents[0])
    return {"": partial(reader.read_records, lambda: documents)}


def _is_json_lines(first_block: bytes) -> bool:
    first_lines = first_block.split(b"\n", _MAX_SCANNED_LINES)[:_MAX_SCANNED_LINES]
    lines = [line.rstrip() for line in first_lines if line.strip()]
    if len(lines) < 2:
        return False
    first_line = lines[0].lstrip()
    if first_line == b"{" or first_line.startswith(b"[") or first_line.endswith(b"["):  # it opens one document
        return False
    return any(line.startswith(b"{") and line.endswith(b"}") for line in lines)


def _iter_lines(text: TextFile) -> Iterator[Any]:
    decoder = _create_decoder()
    for block in text.iter_line_blocks():
        for line in block.decode().removesuffix("\n").split("\n"):
            try:
                yield decoder.decode(line) if line.strip() else None
            except RecursionError:
                raise limits.make_depth_error(text.name) from None
            except json.JSONDecodeError as error:
                if not block.endswith(b"\n"):
                    raise TruncatedFileError(text.name, "its last line is incomplete") from error
                yield InvalidRecord("not JSON")


def _iter_elements(text: TextFile) -> Iterator[Any]:
    for document in _parse_documents(text):
        yield from document if isinstance(document, list) else [document]


def _parse_documents(text: TextFile) -> list[Any]:
    """Return the top-level values. The output of jq and concatenated files have several."""
    content = _read_text(text)
    decoder = _create_decoder(object_pairs_hook=_merge_duplicate_keys)
    documents = []
    end = 0
    try:
        while match := _NON_WHITESPACE.search(content, end):
            document, end = decoder.raw_decode(content, match.start())
            documents.append(document)
    except RecursionError:
        raise limits.make_depth_error(text.name) from None
    except json.JSONDecodeError as error:
        if error.pos and (error.pos >= len(content) or not content.endswith(("]", "}"))):
            raise TruncatedFileError(text.name, "a JSON value is not closed") from error
        position = f"line {error.lineno}, column {error.colno}"
        raise FileError(text.name, f"is not valid JSON at {position} ({error.msg}). Correct it there.") from error
    return documents


def _read_text(text: TextFile) -> str:
    buffer = bytearray()
    for block in text.iter_blocks():
        buffer += block
        if len(buffer) > limits.MAX_JSON_DOCUMENT_BYTES:
            excess = f"it is one JSON document of more than {limits.MAX_JSON_DOCUMENT_BYTES >> 30} GB"
            raise limits.LimitExceededError(text.name, excess, "Save it as JSON Lines or CSV.")
    return buffer.decode().rstrip()


def _merge_duplicate_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build a dict in which a user who occurs twice in {user: {item: rating}} or {user: [items]} keeps both parts."""
    progress.raise_if_cancelled()  # this hook is the parser's only cancellation point
    merged = dict(pairs)
    if len(merged) == len(pairs):
        return merged
    merged = {}
    for key, value in pairs:
        previous = merged.get(key)
        if isinstance(previous, dict) and isinstance(value, dict):
            previous.update(value)
        elif isinstance(previous, list) and isinstance(value, list):
            previous.extend(value)
        else:
            merged[key] = value
    return merged
