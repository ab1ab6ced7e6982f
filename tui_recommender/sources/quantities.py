"""Parses numbers that may have a currency or a unit, such as £1,299.00, 3,50 € or 90 min."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..core.errors import InputError
from ..core.messages import quote_name
from .cell_values import find_decimal_marks, normalise_cell, parse_number_variants

_CURRENCY_CODES = "usd|eur|gbp|chf|cad|aud|nzd|jpy|cny|inr|sek|nok|dkk|pln|czk|huf|brl|mxn|zar|kr|zł|kč|rs"
_CURRENCY = re.compile(rf"[a-z]{{0,2}}\$|[£¥\u20a0-\u20cf円元]|{_CURRENCY_CODES}")
_CURRENCY_SYMBOLS = {"usd": "$", "us$": "$", "eur": "€", "gbp": "£", "inr": "₹"}
_QUANTITY = re.compile(
    rf"(?P<sign>[+-]?)(?:(?P<prefix>{_CURRENCY.pattern})(?:\.? ?(?=\d)| ?))?"
    rf"(?P<number>[-+(]?[\d.,][\d.,'’ ]*?(?:e[+-]?\d+)?\)?)(?:(?<=[.,])[-–])? ?"
    rf"(?:(?P<suffix>{_CURRENCY.pattern}|[^\W\d]{{1,12}}|%)\.?)?"
)
_PLAIN_DECIMAL = re.compile(r"\d+\.(\d\d?|\d{4,})", re.ASCII)
_MAX_LENGTH = 60
_MIN_LARGE_NUMBER = 100  # beside such numbers, 1.299 may be a thousand and more


class Quantity(NamedTuple):
    variants: dict[str, float]  # the value under each decimal mark that fits; empty if the text is no number
    unit: str  # "" if it has none

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.variants.values())) > 1


@dataclass(frozen=True)
class NumberColumn:
    values: list[float]  # NaN where a text is no number
    unit: str
    decimal_mark: str  # "point" or "comma"


def is_currency(unit: str) -> bool:
    return _CURRENCY.fullmatch(unit) is not None


def parse_quantity(text: str) -> Quantity:
    if _PLAIN_DECIMAL.fullmatch(text):  # most prices; several times as fast
        return Quantity({"point": float(text)}, "")
    match = _QUANTITY.fullmatch(normalise_cell(text)) if len(text) <= _MAX_LENGTH else None
    if match is None or (match["prefix"] and match["suffix"] and not is_currency(match["suffix"])):
        return Quantity({}, "")
    unit = match["suffix"] or match["prefix"] or ""
    return Quantity(parse_number_variants(match["sign"] + match["number"]), _CURRENCY_SYMBOLS.get(unit, unit))


def format_number(value: float) -> str:
    """Return `value` with a decimal point, and with a trailing zero where it could be read as thousands."""
    text = np.format_float_positional(value, trim="-")
    return f"{text}0" if parse_quantity(text).is_ambiguous else text


def resolve_numbers(texts: Sequence[str], quantities: Sequence[Quantity], decimal: str | None = None) -> NumberColumn:
    """Return the values of one column, given the `quantities` of its distinct `texts`, and any known `decimal` mark.

    Raise `InputError` if the units differ, or if the decimal mark is ambiguous.
    """
    numbers = {text: quantity for text, quantity in zip(texts, quantities, strict=True) if quantity.variants}
    units = {quantity.unit for quantity in numbers.values()}
    measure_units = {unit for unit in units if unit and not is_currency(unit)}
    amounts = {text: quantity for text, quantity in numbers.items() if quantity.unit not in measure_units}
    if 2 * len(amounts) > len(numbers):  # "2 pack" among prices is no number, and a price may omit its currency
        numbers = amounts
        examples = {quantity.unit: text for text, quantity in numbers.items() if quantity.unit}
    else:
        examples = {quantity.unit: text for text, quantity in numbers.items()}
    if len(examples) > 1:
        first, second, *_ = map(quote_name, examples.values())
        raise InputError(f"{first} and {second} have different units. Convert the column to one unit.")
    unit = next(iter(examples), "")
    mark = decimal or _infer_decimal_mark(numbers, unit)
    values = {text: variants.get(mark, next(iter(variants.values()))) for text, (variants, _) in numbers.items()}
    return NumberColumn([values.get(text, math.nan) for text in texts], unit, mark)


def _infer_decimal_mark(numbers: dict[str, Quantity], unit: str) -> str:
    marks = find_decimal_marks(quantity.variants for quantity in numbers.values())
    if len(marks) == 1:
        return marks.pop()
    ambiguous = [text for text, quantity in numbers.items() if quantity.is_ambiguous]
    if not ambiguous or (unit == "£" and not marks):
        return "point"
    has_large_numbers = any(min(quantity.variants.values()) >= _MIN_LARGE_NUMBER for quantity in numbers.values())
    if not marks and not has_large_numbers and not is_currency(unit) and all("." in text for text in ambiguous):
        return "point"
    variants = numbers[ambiguous[0]].variants
    raise InputError(
        f"{quote_name(ambiguous[0])} could be {variants['point']:g} or {variants['comma']:g}. "
        "Write the column without thousands separators, or with two decimals."
    )
