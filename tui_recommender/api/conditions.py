"""Parses the conditions of the option `where`, and evaluates them over the items or the users."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.data.attribute import Attribute
from ..core.data.id_index import IdIndex
from ..core.errors import InputError
from ..core.linalg.arrays import Array
from ..core.messages import Notice, OptionRef, format_count, quote_name, quote_names
from ..core.recommenders.filters import find_attribute, get_attribute, match_tags
lazy from ..sources.attribute_values import OrderedValues, mask_filled_tags, parse_ordered_values

# "genres=Comedy", ["genres=Comedy|Crime", "year>=1990"], or {"genres": "Comedy", "year": [">=1990", "<2000"]}
type Where = Mapping[str, Any] | str | Iterable[str]

_OPERATOR = re.compile(r"[<>!=]=|[<>=]")
_TRAILING_OPERATOR = re.compile(rf"(.+?)({_OPERATOR.pattern})\s*")
_MAX_SUGGESTED_TAGS = 25


@dataclass(frozen=True)
class Condition:
    name: str
    operator: str  # =, !=, <, <=, > or >=
    value: str

    @classmethod
    def from_parts(cls, name: str, operator: str, value: str) -> Condition:
        return cls(name.strip(), "=" if operator == "==" else operator, value.strip())

    @property
    def option(self) -> OptionRef:
        return OptionRef("where", f"{self.name}{self.operator}{self.value}")


def parse_conditions(where: Where, id_index: IdIndex) -> list[Condition]:
    """Return the conditions in `where`, all of which must hold.

    A name or a tag of `id_index` that contains an operator's characters takes precedence over that operator.
    """
    if isinstance(where, Mapping):
        return [
            _parse_mapping_entry(str(name), str(value), id_index)
            for name, values in where.items()
            for value in (values if isinstance(values, list | tuple | set) else [values])
        ]
    entries = where if isinstance(where, Iterable) and not isinstance(where, str) else [where]
    return [_parse_text(str(entry), id_index) for entry in entries]


def build_condition_mask(id_index: IdIndex, conditions: Iterable[Condition], noun: str) -> tuple[Array, list[Notice]]:
    """Return the mask of the ids that meet all `conditions`, and notices. Raise `InputError` if it is empty."""
    mask = np.ones(len(id_index), bool)
    notices: list[Notice] = []
    for condition in conditions:
        try:
            evaluator = _Evaluator(condition, get_attribute(id_index, condition.name, noun), noun)
            mask = evaluator.restrict_mask(mask)
        except InputError as error:
            raise InputError(t"{condition.option}: {error.message}") from None
        notices += evaluator.report_unparsable_tags()
    return mask, list(dict.fromkeys(notices))


def _parse_text(text: str, id_index: IdIndex) -> Condition:
    splits = [Condition.from_parts(text[: m.start()], m[0], text[m.end() :]) for m in _OPERATOR.finditer(text)]
    if not splits:
        expected = "an attribute, an operator (=, !=, <, <=, >, >=) and a value, such as genres=Comedy or year>=1990"
        raise InputError(t"{OptionRef('where')} must be {expected}, got {quote_name(text)}.")
    name, separator, value = text.partition("=")
    attribute = find_attribute(id_index, name) if separator else None
    if attribute and (not value.startswith("=") or match_tags(attribute, value).any()):
        return Condition.from_parts(name, "=", value)
    return next((split for split in splits if find_attribute(id_index, split.name)), splits[0])


def _parse_mapping_entry(name: str, value: str, id_index: IdIndex) -> Condition:
    """The operator may start the value, as in {"year": ">=1990"}, or end the name."""
    attribute = find_attribute(id_index, name)
    if attribute is None and (match := _TRAILING_OPERATOR.fullmatch(name)):
        return Condition.from_parts(match[1], match[2], value)
    value = value.strip()
    if (match := _OPERATOR.match(value)) and not (attribute and match_tags(attribute, value).any()):
        return Condition.from_parts(name, match[0], value[match.end() :])
    return Condition.from_parts(name, "=", value)


@dataclass(frozen=True, eq=False)
class _Evaluator:
    condition: Condition
    attribute: Attribute
    noun: str

    @property
    def is_comparison(self) -> bool:
        return self.condition.operator not in ("=", "!=")

    def restrict_mask(self, mask: Array) -> Array:
        """Return the rows of `mask` that meet the condition. Raise `InputError` if there are none."""
        passes = self._compute_mask()
        if (mask & passes).any():
            return mask & passes
        operator = "" if self.condition.operator == "=" else f"{self.condition.operator} "
        cause = f"No {self.noun} has {self.condition.name} {operator}{quote_name(self.condition.value)}"
        if passes.any():
            choices = self._describe_choices(mask)
            raise InputError(f"{cause} and also meets the other conditions. With those, choose from: {choices}.")
        raise InputError(f"{cause}. Choose from: {self._describe_choices(mask)}.")

    def report_unparsable_tags(self) -> list[Notice]:
        values = self._find_values() if self.is_comparison else None
        if values is None:
            return []
        tags, name = self.attribute.tags, self.condition.name
        is_unparsable = np.isnan(values.first) & mask_filled_tags(tags)
        has_value = self.attribute.mask_tagged_rows(~np.isnan(values.first))
        row_count = int(np.count_nonzero(self.attribute.mask_tagged_rows(is_unparsable) & ~has_value))
        if not row_count:
            return []
        example = f", such as {quote_name(tags[int(is_unparsable.argmax())])}" if self.noun != "user" else ""
        subject = format_count(row_count, self.noun)
        message = t"{OptionRef('where')} leaves out {subject} whose {name} is not a {values.kind}{example}."
        return [Notice("values_not_comparable", message, option="where", attribute=name, count=row_count)]

    def _compute_mask(self) -> Array:
        attribute, condition = self.attribute, self.condition
        if self.is_comparison:
            return attribute.mask_tagged_rows(self._require_values().compare(condition.operator, condition.value))
        is_equal = match_tags(attribute, condition.value)
        if not is_equal.any():
            is_equal = np.any([self._match_value(value.strip()) for value in condition.value.split("|")], axis=0)
        has_tag = attribute.mask_tagged_rows(is_equal)
        if condition.operator == "=":
            return has_tag
        with suppress(InputError):  # only numbers and dates raise it
            if parse_ordered_values(attribute.tags, condition.name) is None:
                return ~has_tag
        return ~has_tag & attribute.mask_tagged_rows(mask_filled_tags(attribute.tags))  # an unknown price may equal any

    def _match_value(self, value: str) -> Array:
        """Return the mask of the tags that are spelled as `value`, or else of those that equal it in value."""
        is_equal = match_tags(self.attribute, value)
        if is_equal.any():
            return is_equal
        if values := self._find_values():
            with suppress(InputError):  # the choices are the better message, since some may be words
                return values.compare("=", value)
        choices = self._describe_choices(np.ones(self.attribute.membership.shape[0], bool))
        raise InputError(f"No {self.noun} has {self.condition.name} {quote_name(value)}. Choose from: {choices}.")

    def _require_values(self) -> OrderedValues:
        name = self.condition.name
        try:
            values = parse_ordered_values(self.attribute.tags, name)
        except InputError as error:
            raise InputError(t"The values of {name} cannot be compared: {error.message}") from None
        if values is None:
            examples = quote_names((self.attribute.tags[tag] for tag in self.attribute.rank_tags_by_frequency()), 5)
            raise InputError(
                f"{self.condition.operator} compares numbers and dates, but {name} has values such as {examples}. "
                "Select among them with =, != or A|B."
            )
        return values

    def _find_values(self) -> OrderedValues | None:
        with suppress(InputError):  # the tags can still be compared as text
            return parse_ordered_values(self.attribute.tags, self.condition.name)
        return None

    def _describe_choices(self, mask: Array) -> str:
        tags = self.attribute.take(np.flatnonzero(mask)).rank_tags_by_frequency()
        values = self._find_values() if self.is_comparison or len(tags) > _MAX_SUGGESTED_TAGS else None
        if values and (value_range := values.format_range(tags)):
            return " to ".join(value_range)
        return quote_names((self.attribute.tags[tag] for tag in tags), _MAX_SUGGESTED_TAGS) or "nothing"
