"""The ids, labels and attributes of a dataset's users or items, with lookup by id or label."""

import difflib
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import zip_longest

import numpy as np

from ..errors import InputError
from ..linalg.arrays import Array
from ..linalg.top_k import argsort_descending
from ..memoization import locked_cached_property
from ..messages import quote_name, quote_names
from .attribute import Attribute
from .string_array import StringArray

MISSING_INDEX = -1  # the index of an id that is not in an `IdIndex`

# Byte-order marks and zero-width characters, which are stripped from ids.
INVISIBLE_CHARACTERS = "\0\ufeff\u200b\u200e\u200f\u2060"

_INTEGER = re.compile(r"(-?[0-9]+)(\.0+)?")
_YEAR = re.compile(r" \(\d{4}\)$")
_TITLE_YEAR = re.compile(r"\((1[5-9]\d\d|20\d\d)([-–](\d{4})? ?)?\)\s*$", re.ASCII)  # a series has a range
_ACCENTS = re.compile("[\u0300-\u036f]")
_BINARY_SEARCH_COST = 20  # relative to adding one id to a dict
_MAX_PADDED_WIDTH = 64  # bytes; one longer id would make the padded arrays larger than a dict
_MAX_SUGGESTIONS = 5
_MAX_FUZZY_CANDIDATES = 20_000


def fold_text(text: str) -> str:
    """Return `text` without case or accents, for comparison in searches."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))


def list_id_spellings(id_text: str) -> list[str]:
    """Return the forms in which the reader may have stored an id: NFC with plain spaces, and 17.0 as 17."""
    composed = unicodedata.normalize("NFC", id_text)
    visible = [char for char in composed if char not in INVISIBLE_CHARACTERS]
    normalised = "".join(" " if unicodedata.category(char) == "Zs" else char for char in visible).strip()
    number = _INTEGER.fullmatch(normalised)
    if number is None:
        return [normalised]
    return [number[1], f"{number[1]}.0"]


@dataclass(frozen=True, eq=False)
class IdIndex:
    """Ids are in natural order (2 before 10), so breaking a tie by index breaks it by id.

    `Catalogue.extend_items` appends a second such run, so catalogue-only items lose a tie.
    """

    ids: StringArray
    byte_order: Array  # the indices sorted by the ids' UTF-8 bytes, for binary search
    labels: StringArray | None = None  # a title or a name for each id; empty where it has none
    attributes: Mapping[str, Attribute] = field(default_factory=dict)
    leading: IdIndex | None = None  # the ids before the catalogue-only ones; their labels are matched first
    derived_attributes: Mapping[str, Attribute] = field(default_factory=dict)  # from the rows, such as a median price

    def __len__(self) -> int:
        return len(self.ids)

    def get_label(self, index: int) -> str:
        if self.labels is None:
            return ""
        return self.labels[index]

    def get_title(self, index: int) -> str:
        return self.get_label(index) or self.ids[index]

    def take(self, indices: Array) -> IdIndex:
        """Return the subset at `indices`, which must be ascending."""
        return self if len(indices) == len(self) else self.reorder(indices)

    def reorder(self, indices: Array) -> IdIndex:
        """Return the ids at the distinct `indices`, in that order."""
        new_index = np.full(len(self), MISSING_INDEX, np.int32)
        new_index[indices] = np.arange(len(indices))
        byte_order = new_index[self.byte_order]
        labels = None if self.labels is None else self.labels.take(indices)
        attributes, derived_attributes = (
            {name: attribute.take(indices) for name, attribute in mapping.items()}
            for mapping in (self.attributes, self.derived_attributes)
        )
        byte_order = byte_order[byte_order != MISSING_INDEX]
        return IdIndex(self.ids.take(indices), byte_order, labels, attributes, derived_attributes=derived_attributes)

    @locked_cached_property
    def filter_attributes(self) -> Mapping[str, Attribute]:
        """The attributes that a rule can name: `attributes`, and under other names the derived ones and `year`.

        Models, group names and lists of tags read only `attributes`.
        """
        stored_names = set(map(fold_text, self.attributes))
        derived = {
            name: value for name, value in self.derived_attributes.items() if fold_text(name) not in stored_names
        }
        if "year" not in stored_names and (years := self._extract_title_years()):
            derived["year"] = years
        return {**self.attributes, **derived}

    def _extract_title_years(self) -> Attribute | None:
        if not any(ord(")") in names.utf8 for names in (self.ids, self.labels) if names):
            return None
        titles = (label or id_text for id_text, label in zip_longest(self.ids, self.labels or ()))
        years = np.array([float(match[1]) if match else np.nan for match in map(_TITLE_YEAR.search, titles)])
        return None if np.isnan(years).all() else Attribute.from_numbers(years, "{:.0f}".format)

    def find(self, id_text: str) -> int | None:
        """Return the index of `id_text`, or else of its normalised form, or else None."""
        index = self._find_exact(id_text)
        if index is not None:
            return index
        indices = (self._find_exact(spelling) for spelling in list_id_spellings(id_text))
        return next((index for index in indices if index is not None), None)

    def _find_exact(self, id_text: str) -> int | None:
        # Indexing a memoryview is several times as fast as indexing an array, above all a memory-mapped one.
        utf8, offsets, byte_order = self.ids.utf8.data, self.ids.offsets.data, self.byte_order.data

        def get_bytes(index: int) -> bytes:
            return utf8[offsets[index] : offsets[index + 1]].tobytes()

        encoded_id = id_text.encode(errors="replace")
        position = bisect_left(byte_order, encoded_id, key=get_bytes)
        if position == len(self):
            return None
        return byte_order[position] if get_bytes(byte_order[position]) == encoded_id else None

    def locate(self, other: IdIndex) -> Array:
        """Return the int32 index here of each id in `other`, or `MISSING_INDEX`."""
        if other.ids is self.ids:
            return np.arange(len(self), dtype=np.int32)
        if len(other) * _BINARY_SEARCH_COST < len(self):
            indices = map(self._find_exact, other.ids)
            return np.array([MISSING_INDEX if index is None else index for index in indices], np.int32)
        width = max(self.ids.max_byte_length, other.ids.max_byte_length, 1)
        if len(self) and width <= _MAX_PADDED_WIDTH:
            return self._locate_padded(other, width)
        index_by_id = {id_text: index for index, id_text in enumerate(self.ids)}
        return np.array([index_by_id.get(id_text, MISSING_INDEX) for id_text in other.ids], np.int32)

    def _locate_padded(self, other: IdIndex, width: int) -> Array:
        """Search in byte order on both sides, for locality. No id contains NUL, so the padding is unambiguous."""
        known, queries = (index.ids.to_fixed_width(width)[index.byte_order] for index in (self, other))
        positions = np.minimum(np.searchsorted(known, queries), len(self) - 1)
        indices = np.empty(len(other), np.int32)
        indices[other.byte_order] = np.where(known[positions] == queries, self.byte_order[positions], MISSING_INDEX)
        return indices

    def match_all(self, name: object) -> list[int]:
        """Return the index of the id `name`, or else of all ids with that label, whose trailing year is optional."""
        text = str(name).strip()
        index = self.find(text)
        return self.match_label(text) if index is None else [index]

    def match_label(self, text: str) -> list[int]:
        if self.leading is not None and (indices := self.leading.match_label(text)):
            return indices
        with_year, without_year = self._label_lookups
        key = fold_text(text)
        return with_year.get(key) or without_year.get(key, [])

    def match(self, name: object, noun: str) -> int | None:
        """Return the index for `name`, or None. Raise `InputError` if it is the label of several ids."""
        matches = self.match_all(name)
        if len(matches) > 1:
            ids = quote_names(self.ids[index] for index in matches)
            raise InputError(f"{quote_name(name)} matches {len(matches)} {noun}s. Pass one of their ids: {ids}.")
        return matches[0] if matches else None

    def resolve(self, name: object, noun: str, scope: str = "this data") -> int:
        """Return the index for `name`. Raise `InputError`, with suggestions, if it is unknown or ambiguous."""
        index = self.match(name, noun)
        if index is None:
            text = str(name).strip()
            suggestion = self.suggest_names(text, noun)
            raise InputError(f"There is no {noun} {quote_name(text)} in {scope}. {suggestion}".strip())
        return index

    def suggest_names(self, text: str, noun: str) -> str:
        """Return a sentence that lists the names closest to the unknown `text`, or an empty string."""
        closest = self.search(text)[:_MAX_SUGGESTIONS].tolist() or self._find_fuzzy_matches(text)
        if not closest:
            return ""
        get_name = self.ids.__getitem__ if noun == "user" else self.get_title
        return f"Closest: {quote_names(map(get_name, closest))}."

    def search(self, text: str, weight: Array | None = None) -> Array:
        """Return the indices whose id or label has every word of `text`: an exact id, then by descending `weight`."""
        matches = np.arange(len(self))
        for word in fold_text(text.encode(errors="replace").decode()).split():
            names = self._folded_names if len(matches) == len(self) else self._folded_names[matches]
            matches = matches[np.strings.find(names, word) >= 0]
        if weight is not None:
            matches = matches[argsort_descending(weight[matches])]
        exact = self.find(text.strip())
        if exact is None:
            return matches
        return np.concatenate([[exact], matches[matches != exact]])

    @locked_cached_property
    def _folded_names(self) -> Array:
        names = list(self.ids)
        if self.labels is not None:
            names = [f"{id_text} {label}" for id_text, label in zip(names, self.labels, strict=True)]
        return np.array([fold_text(name) for name in names], np.dtypes.StringDType())

    @locked_cached_property
    def _label_lookups(self) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
        """The indices for each folded label, with and without its trailing year."""
        with_year: dict[str, list[int]] = {}
        without_year: dict[str, list[int]] = {}
        for index, label in enumerate(self.labels or ()):
            if label:
                with_year.setdefault(fold_text(label), []).append(index)
                without_year.setdefault(_YEAR.sub("", fold_text(label)), []).append(index)
        return with_year, without_year

    def _find_fuzzy_matches(self, text: str) -> list[int]:
        if text.isdecimal():  # edit distance is meaningless for numeric ids
            return []
        candidates = np.arange(len(self))
        if len(candidates) > _MAX_FUZZY_CANDIDATES:  # a typo rarely affects both ends of a name
            same_start = self.search(text[:3])[: _MAX_FUZZY_CANDIDATES // 2]
            same_end = self.search(text[-3:])[: _MAX_FUZZY_CANDIDATES // 2]
            candidates = np.concatenate([same_start, same_end])
        index_by_name = {}
        for index in candidates.tolist():
            short_title = self.get_title(index).split(" (")[0]
            index_by_name[fold_text(self.ids[index])] = index
            index_by_name[fold_text(short_title)] = index
        close_names = difflib.get_close_matches(fold_text(text[:200]), index_by_name, _MAX_SUGGESTIONS, 0.55)
        return list(dict.fromkeys(index_by_name[name] for name in close_names))
