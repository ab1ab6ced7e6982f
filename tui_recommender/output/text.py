"""Sanitising of user-supplied text, and formatting of numbers, for display."""

import math
import re

_MAX_DECIMALS = 8
# Control characters, bidirectional formatting characters and lone surrogates.
_UNSAFE_CHARACTER = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def sanitize_text(text: str) -> str:
    """Return `text` as one line without control characters. Markup is not escaped, so render it as plain text."""
    return _UNSAFE_CHARACTER.sub(lambda match: " " if match[0] in "\t\n\r" else "�", text)


def format_percent(fraction: float) -> str:
    """Return a whole percentage, which is 0% or 100% only if `fraction` is exactly 0 or 1."""
    if 0 < fraction <= 0.005:
        return "<1%"
    if 0.995 <= fraction < 1:
        return ">99%"
    return f"{fraction:.0%}"


def format_number(value: float | None, digits: int = 4) -> str:
    """Return `value` to about `digits` significant digits, or "" for None and NaN."""
    if value is None or math.isnan(value):
        return ""
    if 10**digits <= abs(value) < 1e10:
        return f"{value:,.0f}"
    if 1e-9 < abs(value) < 1e-4:
        return f"{value:.{digits - 1 - math.floor(math.log10(abs(value)))}f}"
    return f"{value:z.{digits}g}"


def choose_decimal_count(values: list[float], digits: int = 4) -> int:
    """Return the decimals, at least 1, that show the largest value to `digits` digits or else all `values` exactly."""
    magnitudes = [abs(value) for value in values if not math.isnan(value)]
    largest = max(magnitudes, default=0)
    max_count = max(digits - len(f"{largest:.0f}"), 1)
    while max_count < _MAX_DECIMALS and 0 < largest < 10 ** (digits - 2 - max_count):  # skip leading zeros
        max_count += 1
    for count in range(1, max_count):
        if all(abs(round(magnitude, count) - magnitude) < 1e-12 for magnitude in magnitudes):
            return count
    return max_count
