"""Encodes ids as integers while batches are read in parallel, and builds their index in natural order."""

from collections.abc import Iterable

import numpy as np
import polars as pl
from scipy.sparse import coo_array

from ...core.data.id_index import INVISIBLE_CHARACTERS, IdIndex
from ...core.data.string_array import StringArray
from ...core.linalg.arrays import Array, compute_chunk_bounds, compute_offsets
from ...core.linalg.sparse import CsrMatrix
from ...core.messages import Notice, format_count, quote_names
from ...core.parallel import parallel_map
from ..cell_values import NULL_TOKENS
from ..tables.cells import cast_to_text

BLANK_CODE = -1
_IDENTITY_LIMIT = 1 << 24  # an integer id below this is its own code
_NAMES_PER_CHUNK = 100_000
_BYTES_PER_CHUNK = 1 << 21  # bounds the size of temporary copies
_MAX_TYPED_IDS = 200_000  # more ids than this were not typed by hand
_INTEGER = r"^-?[0-9]+(\.0+)?$"
NULL_IDS = ["", "\\N", "[deleted]", "(not set)"]
_NULL_IDS_AMONG_INTEGERS = [*NULL_TOKENS, "guest", "anonymous", "unknown"]  # among text ids, these may be names


class StringEncoder:
    """A thread-safe dictionary encoder. Codes are int32, and 0 is the code of null and of the empty string."""

    def __init__(self) -> None:
        self._categories = pl.Categories.random()
        self._dtype = pl.Categorical(self._categories)
        self._keep_alive = pl.Series([""]).cast(self._dtype)  # polars frees categories that no series uses

    def encode(self, texts: pl.Series) -> Array:
        return texts.cast(self._dtype).to_physical().fill_null(0).to_numpy().view(np.int32)

    def get_strings(self) -> pl.Series:
        return self._categories.to_series().fill_null("")


class IdEncoder:
    """A small integer id is its own code. Other codes descend from `BLANK_CODE`, and index an array from its end."""

    def __init__(self) -> None:
        self._strings = StringEncoder()
        self._has_integers = False

    def encode(self, column: pl.Series) -> Array:
        if column.dtype.is_integer() and len(column) and not column.has_nulls():
            integers = column.to_numpy()
            if integers.min() >= 0 and integers.max() < _IDENTITY_LIMIT:
                self._has_integers = True
                return integers.astype(np.int32, copy=False)
        return ~self._strings.encode(cast_to_text(column).str.strip_chars())

    def decode_distinct(self, codes: Array) -> list[str]:
        texts = self._strings.get_strings().to_list()
        distinct_codes = np.unique(codes).tolist()
        return [str(code) if code >= 0 else texts[~code] for code in distinct_codes]

    def find_matching_codes(self, pattern: str) -> Array:
        return ~self._strings.get_strings().str.contains(pattern).arg_true().to_numpy().astype(np.int32)

    def find_null_codes(self) -> Array:
        """Return the codes that denote a missing id: blanks, and among integer ids also words such as NULL."""
        texts = self._strings.get_strings().str.strip_chars(INVISIBLE_CHARACTERS)
        is_null = texts.is_in(NULL_IDS)
        can_be_null = is_null | texts.str.to_lowercase().is_in(_NULL_IDS_AMONG_INTEGERS)
        others = texts.filter(~can_be_null)
        if (self._has_integers or len(others)) and others.str.contains(_INTEGER).all():
            is_null = can_be_null
        return ~is_null.arg_true().to_numpy().astype(np.int32)

    def build_index(self, code_batches: Iterable[Array]) -> tuple[IdIndex, Array]:
        """Return the ids in `code_batches`, and an int32 array from code to index, with -1 for unused codes."""
        texts = self._strings.get_strings()
        is_used = np.zeros(_IDENTITY_LIMIT + len(texts), bool)  # untouched pages use no memory
        for codes in code_batches:
            is_used[codes.astype(np.intp)] = True  # twice as fast as NumPy's implicit conversion
        integers = np.flatnonzero(is_used[:_IDENTITY_LIMIT])
        string_codes = np.flatnonzero(is_used[: _IDENTITY_LIMIT - 1 : -1])
        names = pl.Series(integers).cast(pl.String)
        if len(string_codes) == 0:
            id_index, indices = _make_id_index(names), np.arange(len(names))
        else:
            id_index, indices = build_natural_index(normalise_ids(pl.concat([names, texts.gather(string_codes)])))
        index_by_code = np.full(integers.max(initial=0) + 1 + len(texts), -1, np.int32)
        index_by_code[np.concatenate([integers, ~string_codes])] = indices
        return id_index, index_by_code


def normalise_ids(names: pl.Series) -> pl.Series:
    """Return one spelling for ids that look identical. `IdIndex.find` does the same to its argument."""
    if names.str.contains(r"[\x00[:^ascii:]]").any():
        names = names.str.normalize("NFC").str.replace_all(r"\p{Zs}", " ")
        names = names.str.replace_all(f"[{INVISIBLE_CHARACTERS}]", "").str.strip_chars()
    if names.str.contains(_INTEGER).all():
        names = names.str.replace(r"\.0+$", "")
    return names


def build_natural_index(names: pl.Series) -> tuple[IdIndex, Array]:
    """Return the distinct `names` in natural order (2 before 10, ignoring case), and each name's int32 index."""
    chunks = (names.slice(start, _NAMES_PER_CHUNK) for start in range(0, len(names) or 1, _NAMES_PER_CHUNK))
    keys = pl.concat(parallel_map(_compute_natural_keys, chunks))
    order = pl.DataFrame({"key": keys, "name": names}).select(pl.arg_sort_by("key", "name")).to_series()
    sorted_names = names.gather(order)
    is_first = sorted_names.ne_missing(sorted_names.shift(1))
    indices = np.empty(len(names), np.int32)
    indices[order.to_numpy()] = np.cumsum(is_first.to_numpy()) - 1
    return _make_id_index(sorted_names.filter(is_first)), indices


def report_near_duplicates(id_index: IdIndex, role: str) -> list[Notice]:
    """Report ids that may be two spellings of one name. They are not merged, since generated ids are case-sensitive."""
    has_letters = id_index.ids.utf8.max(initial=0) > ord("9")
    if len(id_index) > _MAX_TYPED_IDS or not has_letters:
        return []
    ids = pl.Series(list(id_index.ids))
    keys = ids.str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".")
    duplicated_keys = keys.filter(keys.is_duplicated())
    if duplicated_keys.is_empty():
        return []
    examples = ids.filter(keys == duplicated_keys[0]).to_list()
    message = (
        f"The ids of {format_count(len(duplicated_keys), role)} differ from another only in letter case, letter width "
        f"or a final full stop, such as {quote_names(examples, 3)}. They are not merged."
    )
    return [Notice("near_duplicate_ids", message, role=role, id_count=len(duplicated_keys), examples=examples[:3])]


def count_pairs(row: Array, column: Array, shape: tuple[int, int]) -> CsrMatrix:
    """Return a float32 matrix of how often each pair of indices occurs."""
    coordinates = row.astype(np.int32), column.astype(np.int32)
    return coo_array((np.ones(len(row), np.float32), coordinates), shape).tocsr()


def to_string_array(texts: pl.Series) -> StringArray:
    texts = texts.fill_null("")
    offsets = compute_offsets(texts.str.len_bytes().to_numpy())
    utf8 = np.empty(offsets[-1], np.uint8)
    for start, stop in compute_chunk_bounds(offsets, _BYTES_PER_CHUNK):
        utf8[offsets[start] : offsets[stop]] = _join_bytes(texts[start:stop], "")
    return StringArray(utf8, offsets)


def _join_bytes(texts: pl.Series, separator: str) -> Array:
    return np.frombuffer(texts.str.join(separator).cast(pl.Binary).item(), np.uint8)


def _make_id_index(names: pl.Series) -> IdIndex:
    return IdIndex(to_string_array(names), names.arg_sort().to_numpy().astype(np.int32))


def _compute_natural_keys(names: pl.Series) -> pl.Series:
    """Prefix each run of digits with its length, so that byte order is natural order."""
    unpadded = names.str.to_lowercase().str.replace_all(r"(^|[^0-9])0+([0-9])", "${1}${2}")
    text = _join_bytes(unpadded.str.replace_all("\n", " ", literal=True), "\n")
    is_digit = text - ord("0") < 10
    edges = np.flatnonzero(np.diff(is_digit, prepend=False, append=False))
    starts = edges[::2]
    lengths = np.minimum(edges[1::2] - starts, 90)  # so that a length is one printable character
    zeros = np.full(len(starts), ord("0"))
    prefixes = np.column_stack([zeros, lengths + ord(" ")]).ravel()
    keys = np.insert(text, np.repeat(starts, 2), prefixes).tobytes()
    joined_keys = pl.Series([keys]).cast(pl.String)
    return joined_keys.str.split("\n").explode().head(len(names))
