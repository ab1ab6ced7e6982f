"""Matches the entries of an inclusion or exclusion list to ids, in the spellings that other systems export."""

import re
import unicodedata
from weakref import WeakKeyDictionary

from ..personal_data import EMAIL_ADDRESS
from .id_index import INVISIBLE_CHARACTERS, IdIndex

_PADDING = " \"'`‘’‚“”„«»<>[],;|="  # quotes, trailing separators, the brackets of a list, and Excel's ="007"
_WITHOUT_INVISIBLE = str.maketrans("", "", INVISIBLE_CHARACTERS)
_WHOLE_FLOAT = re.compile(r"(-?\d+)\.0+")
_FORMATTED_NUMBER = re.compile(r"[+(]?\d[\d ()./-]{6,}")

type _Lookup = dict[str, list[int]]

_LOOKUP_CACHE: WeakKeyDictionary[IdIndex, tuple[_Lookup, _Lookup]] = WeakKeyDictionary()


def normalise_entry(text: str) -> str:
    """Return `text` without case, enclosing quotes, trailing separators and surplus spaces, and 17.0 as 17."""
    if text.isascii() and text.isalnum():
        return text.lower()
    is_plain = text.isascii() and "\0" not in text
    visible = text if is_plain else unicodedata.normalize("NFKC", text.translate(_WITHOUT_INVISIBLE))
    key = " ".join(visible.split()).strip(_PADDING).casefold()
    number = _WHOLE_FLOAT.fullmatch(key)
    return key if number is None else number[1]


class IdMatcher:
    """With `prefers_exact`, an entry that is an id matches only that id, and not its variants in case."""

    def __init__(self, id_index: IdIndex, *, prefers_exact: bool) -> None:
        self.id_index = id_index
        self._prefers_exact = prefers_exact
        if id_index not in _LOOKUP_CACHE:
            _LOOKUP_CACHE[id_index] = _build_lookups(id_index)
        self._indices_by_key, self._indices_by_alias = _LOOKUP_CACHE[id_index]

    def match_name(self, entry: str) -> list[int]:
        """Return the indices whose id, or else whose label, is the whole of `entry`."""
        key = normalise_entry(entry)
        indices = self._indices_by_key.get(key or entry.strip(), [])
        if self._prefers_exact and len(indices) > 1:
            spellings = (entry, entry.strip(_PADDING))
            return [index for index in indices if self.id_index.ids[index] in spellings] or indices
        if indices or self.id_index.labels is None:
            return indices
        return self.id_index.match_label(entry.strip()) or self.id_index.match_label(key)

    def match_entry(self, entry: str) -> list[int]:
        """Return the result of `match_name`, or else the indices that share an address or a number with `entry`."""
        if indices := self.match_name(entry):
            return indices
        aliases = _list_aliases(normalise_entry(entry))
        lookups = (self._indices_by_key, self._indices_by_alias)
        return [index for alias in aliases for lookup in lookups for index in lookup.get(alias, [])]

    def match_entries(self, entries: list[str]) -> list[list[int]]:
        """Return the result of `match_entry` for each of `entries`. Most are spelled as ids, and need one lookup."""
        matches = map(self._indices_by_key.get, entries)
        return [
            indices if indices and len(indices) == 1 else self.match_entry(entry)
            for entry, indices in zip(entries, matches, strict=True)
        ]


def _list_aliases(key: str) -> list[str]:
    """Return the e-mail addresses in `key`, or the digits of a number without punctuation and leading zeros."""
    if "@" in key:
        return EMAIL_ADDRESS.findall(key)
    if key.isdecimal():
        return [key.lstrip("0") or "0"]
    if _FORMATTED_NUMBER.fullmatch(key):
        return [re.sub(r"\D", "", key).lstrip("0") or "0"]
    return []


def _build_lookups(id_index: IdIndex) -> tuple[_Lookup, _Lookup]:
    """Return the indices by id and normalised id, and by aliases and the e-mail addresses among attributes."""
    by_key: _Lookup = {}
    by_alias: _Lookup = {}
    for index, id_text in enumerate(id_index.ids):
        key = normalise_entry(id_text) or id_text
        by_key[id_text] = by_key.setdefault(key, [])
        by_key[key].append(index)
        for alias in _list_aliases(key):
            if alias != key:
                by_alias.setdefault(alias, []).append(index)
    for attribute in id_index.attributes.values():
        if ord("@") not in attribute.tags.utf8:
            continue
        addresses = [EMAIL_ADDRESS.findall(tag.casefold()) for tag in attribute.tags]
        rows, tags = attribute.membership.nonzero()
        for index, tag in zip(rows.tolist(), tags.tolist(), strict=True):
            for address in addresses[tag]:
                by_alias.setdefault(address, []).append(index)
    return by_key, by_alias
