"""Searches posts by author and by text, newest first."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np

from .. import progress
from ..data.dataset import Posts
from ..data.inflection import list_word_forms, strip_possessive
from ..data.string_array import StringArray
from ..embedding import hash_texts
from ..linalg.arrays import Array, compute_chunk_bounds, compute_offsets
from ..linalg.sparse import CsrMatrix, slice_rows
from ..linalg.top_k import argsort_descending
from ..memoization import locked_cached_property
from ..parallel import parallel_map

_PUNCTUATION = ".,;:!?\"'“”()"
_APOSTROPHES = str.maketrans(dict.fromkeys("’‘ʼ´", "'"))
_REPOST_PREFIX = b"RT @"
_CHUNK_BYTES = 1 << 21
_TO_LOWER_CASE = np.frombuffer(bytes(range(256)).lower(), np.uint8)  # indexed by byte; changes only ASCII letters
_IS_ALPHANUMERIC = np.array([bytes([byte]).isalnum() for byte in range(256)])
_ASCII_CASE_BIT = 0x20
_STARTS_LETTER = _IS_ALPHANUMERIC | np.isin(np.arange(256), range(0xC3, 0xE0))  # with UTF-8's two-byte alphabets


@dataclass(frozen=True, eq=False)
class PostIndex:
    """Posts are identified by rank: 0 is the newest, or the first if there are no timestamps. Rank arrays ascend."""

    posts: Posts
    user_count: int

    @locked_cached_property
    def post_order(self) -> Array:
        """The index in `posts` for each rank."""
        if self.posts.time is None:
            return np.arange(len(self.posts.author))
        return argsort_descending(self.posts.time.astype(np.float64))

    @locked_cached_property
    def _authors(self) -> Array:
        """The user index for each rank."""
        return self.posts.author[self.post_order]

    @locked_cached_property
    def _author_postings(self) -> tuple[Array, Array]:
        """All ranks grouped by author, and the (users + 1,) offsets of the groups."""
        counts = np.bincount(self._authors, minlength=self.user_count)
        return np.argsort(self._authors, kind="stable"), compute_offsets(counts)

    @locked_cached_property
    def _word_postings(self) -> CsrMatrix:
        """The (vocabulary, ranks) inverted index."""
        progress.report("Indexing the posts")
        return self.posts.words[self.post_order].tocsc().T

    @locked_cached_property
    def relative_lengths(self) -> Array:
        """For each rank, the post's word count divided by the mean."""
        lengths = self.posts.words.sum(axis=1)[self.post_order].astype(np.float64)
        return np.asarray(lengths / (lengths.mean() or 1))

    @locked_cached_property
    def _text_hashes(self) -> Array:
        return hash_texts(self.posts.texts)[self.post_order]

    @locked_cached_property
    def is_repost(self) -> Array:
        """For each rank, whether the post starts with `RT @` or repeats the text of an earlier post."""
        oldest_first = np.arange(len(self.post_order))
        if self.posts.time is not None:
            oldest_first = np.argsort(self.posts.time[self.post_order], kind="stable")
        is_repeat = np.ones(len(oldest_first), bool)
        is_repeat[oldest_first[np.unique(self._text_hashes[oldest_first], return_index=True)[1]]] = False
        return np.asarray(is_repeat | _match_text_prefix(self.posts.texts, _REPOST_PREFIX)[self.post_order])

    def find_by_author(self, user: int) -> Array:
        ranks, offsets = self._author_postings
        return ranks[offsets[user] : offsets[user + 1]]

    def count_by_author(self, ranks: Array) -> tuple[Array, Array]:
        """Return the authors of the posts at `ranks` and their post counts, in descending order of count."""
        users, counts = np.unique(self._authors[ranks], return_counts=True)
        order = argsort_descending(counts)
        return users[order], counts[order]

    def find_identical(self, text: str) -> Array:
        """Return the ranks of the posts whose text is `text`."""
        return np.flatnonzero(self._text_hashes == hash_texts(StringArray.from_strings([text]))[0])

    def find_word_forms(self, word: str, inflect: bool = True) -> dict[str, int]:
        """Return the vocabulary index of `word` and, with `inflect`, of its other forms, for those that have one."""
        forms = list_word_forms(word) if inflect else [word]
        return {form: index for form in forms if (index := self.posts.vocabulary.find(form)) is not None}

    def count_occurrences(self, forms: Mapping[str, int]) -> tuple[Array, Array]:
        """Return the ranks of the posts with any of `forms`, which is not empty, and each post's total count."""
        postings = reduce(add, (slice_rows(self._word_postings, word, word + 1) for word in forms.values()))
        return postings.indices, postings.data

    def search(self, text: str, ranks: Array | None = None, inflect: bool = True) -> Array:
        """Return the ranks of the posts that match every term of `text`, among `ranks` or among all posts.

        A vocabulary word matches only as a whole word. Any other term, such as a partial word, a number or an
        @mention, matches as a prefix of a word. With `inflect`, either also matches its inflected forms.
        """
        forms_by_term = {term: self.find_word_forms(term, inflect) for term in parse_search_terms(text)}
        for term, forms in forms_by_term.items():
            if term in forms:
                ranks = _intersect_sorted(ranks, self.count_occurrences(forms)[0])
        for term, forms in forms_by_term.items():
            if term not in forms:
                matches = self._scan_for_prefix(term, ranks)
                if forms:
                    matches = np.union1d(matches, _intersect_sorted(ranks, self.count_occurrences(forms)[0]))
                ranks = matches
        return np.arange(len(self.post_order)) if ranks is None else ranks

    def scan_for_word(self, term: str) -> Array:
        """Return the ranks of the posts with `term` as a whole word. It need not be in the vocabulary."""
        return np.flatnonzero(_match_word_prefix(self.posts.texts, term, is_whole_word=True)[self.post_order])

    def _scan_for_prefix(self, prefix: str, ranks: Array | None) -> Array:
        # Copying a large subset of the texts would cost more than scanning all of them.
        if ranks is None or len(ranks) > len(self.post_order) // 16:
            is_match = _match_word_prefix(self.posts.texts, prefix)[self.post_order]
            return np.flatnonzero(is_match) if ranks is None else ranks[is_match[ranks]]
        return ranks[_match_word_prefix(self.posts.texts.take(self.post_order[ranks]), prefix)]


def parse_search_terms(text: str) -> list[str]:
    """Return the distinct terms of `text`, normalised in the same way as the vocabulary."""
    folded = unicodedata.normalize("NFKC", text.encode(errors="replace").decode().translate(_APOSTROPHES).casefold())
    terms = (strip_possessive(term.strip(_PUNCTUATION)) or term for term in folded.split())
    return list(dict.fromkeys(terms))


def _intersect_sorted(first: Array | None, second: Array) -> Array:
    if first is None or len(second) == 0:
        return second
    positions = np.minimum(np.searchsorted(second, first), len(second) - 1)
    is_shared: Array = second[positions] == first
    return first[is_shared]


def _match_text_prefix(texts: StringArray, prefix: bytes) -> Array:
    is_match: Array = np.diff(texts.offsets) >= len(prefix)
    for offset, byte in enumerate(prefix):
        is_match &= texts.utf8.take(texts.offsets[:-1] + offset, mode="clip") == byte
    return is_match


def _match_word_prefix(texts: StringArray, prefix: str, is_whole_word: bool = False) -> Array:
    """Return a mask of the `texts` in which a word starts with `prefix`, as given, capitalised or in upper case."""
    patterns = {variant.encode().lower() for variant in (prefix, prefix.capitalize(), prefix.upper())}
    if "'" in prefix:
        patterns |= {pattern.replace(b"'", "’".encode()) for pattern in patterns}

    def scan_chunk(bounds: tuple[int, int]) -> Array:
        start, stop = bounds
        offsets = texts.offsets[start : stop + 1] - texts.offsets[start]
        utf8 = texts.utf8[texts.offsets[start] : texts.offsets[stop]]
        indices = [_find_matching_texts(utf8, offsets, pattern, is_whole_word) for pattern in patterns]
        return np.asarray(start + np.concatenate(indices))

    is_match = np.zeros(len(texts), bool)
    for indices in parallel_map(scan_chunk, compute_chunk_bounds(texts.offsets, _CHUNK_BYTES)):
        is_match[indices] = True
    return is_match


def _find_matching_texts(utf8: Array, offsets: Array, pattern: bytes, is_whole_word: bool) -> Array:
    """Return the text index of each occurrence of `pattern` at the start of a word, ignoring ASCII case."""
    first_bytes = utf8[: max(len(utf8) - len(pattern) + 1, 0)]
    starts = np.flatnonzero((first_bytes | _ASCII_CASE_BIT) == (pattern[0] | _ASCII_CASE_BIT))
    for offset, byte in reversed(list(enumerate(pattern))):
        starts = starts[_TO_LOWER_CASE[utf8[starts + offset]] == byte]
    text_indices = np.searchsorted(offsets, starts, "right") - 1
    is_within_text = starts + len(pattern) <= offsets[text_indices + 1]
    is_text_start = starts == offsets[text_indices]
    follows_separator = ~_IS_ALPHANUMERIC[utf8[starts - 1]]
    is_word_start: Array = is_text_start | follows_separator | ~_IS_ALPHANUMERIC[pattern[0]]
    is_match: Array = is_within_text & is_word_start
    if is_whole_word:
        stops = starts + len(pattern)
        is_match &= (stops == offsets[text_indices + 1]) | ~_STARTS_LETTER[utf8.take(stops, mode="clip")]
    return text_indices[is_match]
