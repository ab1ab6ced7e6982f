"""Looks up the attribute that a condition or a rule names, and its tags."""

from weakref import WeakKeyDictionary

import numpy as np

from ..data.attribute import Attribute
from ..data.id_index import IdIndex, fold_text
from ..data.string_array import StringArray
from ..errors import InputError
from ..linalg.arrays import Array
from ..messages import quote_name, quote_names

_FOLDED_TAGS: WeakKeyDictionary[StringArray, dict[str, list[int]]] = WeakKeyDictionary()


def match_tags(attribute: Attribute, text: str) -> Array:
    """Return the mask of the tags that equal `text`, ignoring case and accents."""
    if attribute.tags not in _FOLDED_TAGS:
        indices_by_key: dict[str, list[int]] = {}
        for index, tag in enumerate(attribute.tags):
            indices_by_key.setdefault(fold_text(tag), []).append(index)
        _FOLDED_TAGS[attribute.tags] = indices_by_key
    mask = np.zeros(len(attribute.tags), bool)
    mask[_FOLDED_TAGS[attribute.tags].get(fold_text(text.strip()), [])] = True
    return mask


def find_attribute(id_index: IdIndex, name: str) -> Attribute | None:
    """Return the stored or derived attribute called `name`, ignoring case and accents."""
    key = fold_text(name.strip())
    matches = (attribute for known, attribute in id_index.filter_attributes.items() if fold_text(known) == key)
    return next(matches, None)


def get_attribute(id_index: IdIndex, name: str, noun: str) -> Attribute:
    """Return the result of `find_attribute`. Raise `InputError` if there is none."""
    if attribute := find_attribute(id_index, name):
        return attribute
    attributes = id_index.filter_attributes
    if not attributes:
        raise InputError(
            f"The {noun}s have no attributes, so there is no {quote_name(name)} to filter by. "
            f"Attributes come from the additional columns of a file of {noun} labels."
        )
    raise InputError(f"The {noun}s have no attribute {quote_name(name)}. Choose from: {quote_names(attributes)}.")
