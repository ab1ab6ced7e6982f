"""Parses single cells as numbers: 3.5, 3,5, 1 234,5, yes and no, or "strongly agree"."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence

from ..core.errors import InputError
from ..core.messages import OptionRef, quote_name

NULL_TOKENS = frozenset(
    ["", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "nil", "\\n", "-", "–", "—", "?", "."]
    + [sign + word for sign in ("", "+", "-") for word in ("inf", "infinity", "∞")]
)
UNPARSABLE = math.inf  # a blank is NaN
LIST_LITERAL_PATTERN = r"""(?s)^\s*(\[.*\]|\(['"].*\)|\{['"][^:]*\})\s*$"""  # a list, or a tuple or set of strings
_MAX_SAMPLED_CELLS = 200
_BOOLEAN_SCALE = {"true": 1.0, "yes": 1.0, "y": 1.0, "false": 0.0, "no": 0.0, "n": 0.0}
_CHECK_MARKS = {"x", "✓", "✔"}  # a scale only on their own: among ratings, an x may mean unrated
_NEUTRAL_WORDS = ("neutral", "undecided", "neither", "neither agree nor disagree", "neither disagree nor agree")
_MILD_ADVERBS = ("somewhat", "slightly", "tend to", "mostly")
_STRONG_ADVERBS = ("strongly", "completely", "totally")
# A point of a scale: 1 - Never, 4 stars, 4/5
_LABELLED_POINT = re.compile(r"-?[0-9]{1,2}(\.[0-9])?(?=( [-–=] | \()[^\W\d]| stars?$| out of \d+( stars)?$|/(5|10)$)")
_ACCOUNTING_MINUS = re.compile(r"^\(([\d.,]+)\)$|^([\d.,]+)-$")
_SEPARATORS = {"point": (".", ","), "comma": (",", ".")}  # the decimal mark and the thousands separator
_NUMBER_PATTERNS = {  # a number has an exponent or thousands separators, never both
    style: re.compile(
        rf"[+-]?(?=[{mark}]?\d)(\d*([{mark}]\d*)?(e[+-]?\d+)?|[1-9]\d{{0,2}}([{thousands} '’]\d{{3}})+([{mark}]\d*)?)",
        re.ASCII,
    )
    for style, (mark, thousands) in _SEPARATORS.items()
}
_MAX_NUMBER_LENGTH = 400


def normalise_cell(text: str) -> str:
    """Return the form in which cells and scale words are compared."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    return text.strip().lower()


def is_blank(text: str) -> bool:
    return normalise_cell(text) in NULL_TOKENS


def is_number(text: str) -> bool:
    return bool(parse_number_variants(text))


def is_mostly_numeric(cells: list[str]) -> bool:
    """Return whether most non-blank `cells` are numbers or scale words. True if all are blank."""
    non_blank = [text for text in cells[:_MAX_SAMPLED_CELLS] if not is_blank(text)]
    scale = build_word_scale(non_blank)
    numeric_count = sum(is_number(text) or parse_word_value(text, scale) != UNPARSABLE for text in non_blank)
    return 2 * numeric_count > len(non_blank) or not non_blank


def are_sentences(cells: list[str]) -> bool:
    """Return whether `cells` look like posts, which are longer than titles and rarely duplicated."""
    word_count = sum(len(text.split()) for text in cells)
    return word_count > 5 * len(cells) and len(set(cells)) > 0.8 * len(cells)


def parse_number_variants(text: str) -> dict[str, float]:
    """Return the value of `text` under each decimal mark, "point" or "comma", for which it is a valid number."""
    text = _ACCOUNTING_MINUS.sub(r"-\1\2", normalise_cell(text))
    variants = {}
    for style, (mark, thousands) in _SEPARATORS.items():
        if len(text) <= _MAX_NUMBER_LENGTH and _NUMBER_PATTERNS[style].fullmatch(text):
            variants[style] = float(re.sub(f"[{thousands} '’]", "", text).replace(mark, "."))
    return variants


def find_decimal_marks(all_variants: Iterable[dict[str, float]]) -> set[str]:
    """Return the marks of the numbers that are valid under only one."""
    return {mark for variants in all_variants if len(variants) == 1 for mark in variants}


def parse_word_value(text: str, scale: dict[str, float]) -> float:
    """Return the value of a `scale` word, stars or a labelled point; NaN for a blank; otherwise `UNPARSABLE`."""
    text = normalise_cell(text)
    if text in scale:
        return scale[text]
    if text in NULL_TOKENS:
        return math.nan
    if set(text) <= {"★", "☆", "⭐"}:
        return float(len(text) - text.count("☆"))
    point = _LABELLED_POINT.match(text)
    return float(point[0]) if point else UNPARSABLE


def parse_cell(text: str, scale: dict[str, float]) -> float:
    """Return the value of `text` as a number, preferring a decimal point, or else as a word."""
    return next(iter(parse_number_variants(text).values()), parse_word_value(text, scale))


def build_word_scale(cells: Iterable[str], scale_option: str | Sequence[str] | None = None) -> dict[str, float]:
    """Return the value of each word: from `scale_option`, or else the Boolean or Likert scale that `cells` use."""
    if scale_option is not None:
        return _parse_scale_option(scale_option)
    words = {normalise_cell(text) for text in cells}
    if words - NULL_TOKENS <= _CHECK_MARKS:
        return dict.fromkeys(_CHECK_MARKS, 1.0)
    is_agreement_scale = any("agree" in word or word in _NEUTRAL_WORDS for word in words)
    if not is_agreement_scale or words & _BOOLEAN_SCALE.keys():
        return _BOOLEAN_SCALE
    has_mild_steps = any(word.startswith(_MILD_ADVERBS) for word in words)
    has_plain_steps = not words.isdisjoint(["agree", "disagree"])
    midpoint = 4.0 if has_mild_steps and has_plain_steps else 3.0  # seven points, or five
    scale = dict.fromkeys(_NEUTRAL_WORDS, midpoint)
    for verb, direction in (("agree", 1), ("disagree", -1)):
        scale[verb] = midpoint + direction * (midpoint - 2)
        for adverbs, distance in ((_MILD_ADVERBS, 1), (_STRONG_ADVERBS, midpoint - 1)):
            value = midpoint + direction * distance
            for adverb in adverbs:
                scale[f"{adverb} {verb}"] = value
                scale[f"{verb} {adverb}"] = value
    return scale


def _parse_scale_option(scale: str | Sequence[str]) -> dict[str, float]:
    entries = scale.split(",") if isinstance(scale, str) else scale
    words = [normalise_cell(str(entry)) for entry in entries] if isinstance(entries, Iterable) else []
    if len(words) < 2 or "" in words or len(set(words)) < len(words):
        raise InputError(
            t"{OptionRef('scale')} takes two or more distinct words, from worst to best, "
            t"as in {OptionRef('scale', 'bad,fair,good')}, got {quote_name(scale)}."
        )
    return {word: float(point) for point, word in enumerate(words, 1)}
