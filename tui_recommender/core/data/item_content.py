"""The content of a catalogue: each item's title words and attribute tags, as TF-IDF vectors."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count, groupby
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import csr_array, hstack

from ..linalg.arrays import Array, compute_offsets, gather_group_positions, rank_in_group
from ..linalg.sparse import (
    CsrMatrix,
    binarise,
    broadcast_by_row,
    expand_row_indices,
    replace_values,
    sum_by_column,
    sum_row_powers,
)
from ..messages import join_names, quote_name
from .attribute import Attribute
from .id_index import MISSING_INDEX, IdIndex
from .packing import pack_matrix, unpack_matrix
from .stop_words import load_stop_words
from .store import Arrays, ArrayStore
from .string_array import StringArray

MAX_SHARED_FEATURES = 3
_MIN_WORD_LENGTH = 3
_MAX_POSITION = 255  # fits in uint8
_MAX_TAG_WORDS = 8  # a longer tag is a description, whose words are the features
_YEAR_TOKEN = re.compile(r"\((\d{4})\)")
_YEAR_NAME = re.compile(r"(?i)year \d{4}")  # of the year in a title, and of a value in a column `year`
_PLACEHOLDER = re.compile(r"(?i)\W*(|n/?a|nan|none|null|unknown|other|misc|\\N|no \w+ listed|https?://.*)\W*")
_FLAG = re.compile(r"(?i)yes|no|true|false|.")
# The articles and prepositions of titles in other languages, and the words that number a sequel.
_TITLE_STOP_WORDS = frozenset(
    {"aka", "das", "dei", "del", "della", "dem", "den", "der", "des", "det", "die", "ein", "eine", "gli", "het"}
    | {"las", "les", "los", "una", "und", "une", "van", "von", "iii", "vii", "viii", "part", "vol", "volume"}
)

type _Features = tuple[CsrMatrix, list[str]]  # (rows, features), non-zero where a row has a feature; and the names

_CACHE: WeakKeyDictionary[IdIndex, ItemContent] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class ItemContent:
    """Holds only the features that several items have and that not all have. They are ordered rarest first."""

    matrix: CsrMatrix  # float32 (items, features) with sorted indices; the dot product of two rows is their cosine
    title_positions: CsrMatrix  # (items, features); the position of a word in the title, from 1
    norms: Array  # of the items' vectors before they were normalised
    names: StringArray  # by feature

    @classmethod
    def from_items(cls, items: IdIndex) -> ItemContent:
        title_words, words = _extract_title_words(items)
        positions = _find_first_positions(title_words)
        blocks = [(_count_occurrences(title_words), words)]
        blocks += [_extract_attribute_features(name, attribute) for name, attribute in items.attributes.items()]
        occurrences = hstack([matrix for matrix, _ in blocks], format="csr")
        names = [name for _, block_names in blocks for name in block_names]
        item_counts = sum_by_column(occurrences)
        idf = np.log((1 + len(items)) / (1 + item_counts)) + 1
        vectors = replace_values(occurrences, idf[occurrences.indices])
        norms = np.sqrt(sum_row_powers(vectors, 2))
        features = np.flatnonzero((item_counts > 1) & (item_counts < len(items)))
        features = features[np.argsort(item_counts[features], kind="stable")]
        matrix = vectors[:, features].sorted_indices()
        matrix.data = (matrix.data / broadcast_by_row(matrix, norms)).astype(np.float32)
        encoded_names = [names[feature].encode() for feature in features.tolist()]
        name_offsets = compute_offsets(np.fromiter(map(len, encoded_names), np.int64))
        packed_names = StringArray(np.frombuffer(b"".join(encoded_names), np.uint8), name_offsets)
        positions.resize(occurrences.shape)
        return cls(matrix, positions[:, features].sorted_indices(), norms, packed_names)

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> ItemContent:
        names = StringArray(arrays["utf8"], arrays["offsets"])
        return cls(unpack_matrix("matrix", arrays), unpack_matrix("positions", arrays), arrays["norms"], names)

    def to_arrays(self) -> Arrays:
        matrices = pack_matrix("matrix", self.matrix) | pack_matrix("positions", self.title_positions)
        return {**matrices, "norms": self.norms, **vars(self.names)}

    def find_shared_features(self, sources: Array, targets: Array) -> Array:
        """Return the (pairs, MAX_SHARED_FEATURES) rarest features that both items have, padded with MISSING_INDEX.

        Title words come first, in the order of the source's title. Tags follow, rarest first.
        """
        shared = self.matrix[sources].multiply(self.matrix[targets])
        pairs = expand_row_indices(shared)
        ranks = rank_in_group(pairs)
        is_listed = ranks < MAX_SHARED_FEATURES
        features = np.full((len(sources), MAX_SHARED_FEATURES), MISSING_INDEX, np.int32)
        pairs, ranks, listed = pairs[is_listed], ranks[is_listed], shared.indices[is_listed]
        if len(listed) > 0:  # SciPy returns a sparse array for empty indices
            positions = self.title_positions[sources[pairs], listed]
            sort_keys = pairs.astype(np.int64) * (_MAX_POSITION + 1) + np.where(positions, positions - 1, _MAX_POSITION)
            features[pairs, ranks] = listed[np.argsort(sort_keys, kind="stable")]
        return features

    def get_names(self, features: Iterable[int]) -> list[str]:
        """Return the distinct names of a row of `find_shared_features`, years last. A title word may equal a tag."""
        names = [self.names[feature] for feature in features if feature != MISSING_INDEX]
        return sorted({name.casefold(): name for name in names}.values(), key=_is_year)


def format_feature_names(names: Iterable[str]) -> str:
    """Return a phrase such as "“star”, “Sci-Fi” and the year 1977"."""
    return join_names(f"the {name.lower()}" if _is_year(name) else quote_name(name) for name in names)


def load_item_content(items: IdIndex, store: ArrayStore) -> ItemContent:
    """Return `get_item_content(items)` through the dataset's `store`, since a million titles take seconds to parse."""
    arrays = store.load_or_compute(f"content of {len(items)} items", lambda: get_item_content(items).to_arrays())
    return ItemContent.from_arrays(arrays)


def get_item_content(items: IdIndex) -> ItemContent:
    """Return the content of `items`, which is computed once per index. Without a catalogue it has no features."""
    if items not in _CACHE:
        _CACHE[items] = ItemContent.from_items(items)
    return _CACHE[items]


def _is_year(name: str) -> bool:
    return _YEAR_NAME.fullmatch(name) is not None


def _extract_title_words(items: IdIndex) -> _Features:
    """Return a non-canonical matrix, whose rows store one value per word of the title, in the title's order."""
    if items.labels is None:
        return csr_array((len(items), 0), dtype=np.float32), []
    titles = ("" if label == id_text else label for id_text, label in zip(items.ids, items.labels, strict=True))
    occurrences, tokens = _encode_features(titles, str.split)
    token_words, words = _encode_features(tokens, _split_token)  # parses each distinct token once
    positions, offsets = gather_group_positions(token_words.indptr, occurrences.indices)
    arrays = token_words.data[positions], token_words.indices[positions], offsets[occurrences.indptr].astype(np.int32)
    return csr_array(arrays, shape=(len(items), len(words))), words


def _count_occurrences(title_words: CsrMatrix) -> CsrMatrix:
    counts = title_words.copy()
    counts.sum_duplicates()
    return counts


def _find_first_positions(title_words: CsrMatrix) -> CsrMatrix:
    """Return the uint8 position, from 1, of each word's first occurrence in its row of `title_words`."""
    rows, words = expand_row_indices(title_words), title_words.indices
    _, first = np.unique(rows.astype(np.int64) * title_words.shape[1] + words, return_index=True)
    positions = np.minimum(rank_in_group(rows)[first] + 1, _MAX_POSITION).astype(np.uint8)
    return csr_array((positions, (rows[first], words[first])), shape=title_words.shape)


def _extract_attribute_features(name: str, attribute: Attribute) -> _Features:
    def list_features(tag: str) -> list[str]:
        if _PLACEHOLDER.fullmatch(tag):
            return []
        if len(tokens := tag.split()) > _MAX_TAG_WORDS:
            return [word for token in tokens for word in _split_token(token)]
        needs_name = _FLAG.fullmatch(tag) or not any(map(str.isalpha, tag))
        return [f"{name} {tag}" if needs_name else tag]

    tag_features, names = _encode_features(attribute.tags, list_features)
    return binarise(attribute.membership, np.float32) @ tag_features, names


def _encode_features(texts: Iterable[str], list_features: Callable[[str], list[str]]) -> _Features:
    index_by_name: dict[str, int] = defaultdict(count().__next__)
    columns: list[int] = []
    offsets = [0]
    for text in texts:
        columns += map(index_by_name.__getitem__, list_features(text))
        offsets.append(len(columns))
    arrays = (np.ones(len(columns), np.float32), np.array(columns, np.int32), np.array(offsets, np.int32))
    return csr_array(arrays, shape=(len(offsets) - 1, len(index_by_name))), list(index_by_name)


def _split_token(token: str) -> list[str]:
    """Return the meaningful lower-case words of a `token` without spaces, or "year 1995" for "(1995)"."""
    if year := _YEAR_TOKEN.fullmatch(token):
        return [f"year {year[1]}"]
    token = unicodedata.normalize("NFC", token.lower()).replace("’", "'")
    if token.isalnum():
        return [token] if _is_meaningful(token) else []
    runs = ("".join(run) for is_word, run in groupby(token, _is_word_character) if is_word)
    return [word for run in runs if _is_meaningful(word := run.strip("'").removesuffix("'s"))]


def _is_word_character(character: str) -> bool:
    return character == "'" or unicodedata.category(character)[0] in "LMN"


def _is_meaningful(word: str) -> bool:
    if not any(map(str.isalpha, word)) or word in load_stop_words() or word in _TITLE_STOP_WORDS:
        return False
    return len(word) >= _MIN_WORD_LENGTH or unicodedata.east_asian_width(word[0]) == "W"
