"""Decides what the distinct texts of a value column mean: their decimal mark, and the scale of their words."""

import math

from ...core.messages import Notice, quote_name, quote_names
from ..cell_values import (
    UNPARSABLE,
    build_word_scale,
    find_decimal_marks,
    normalise_cell,
    parse_number_variants,
    parse_word_value,
)
from ..options import ReadOptions
from ..questions import MissingOption, SuggestedAnswer, TablePreview, make_choice_question, make_question
from ..tables.table import Table
from .column_questions import SCALE_CONDITION
from .column_sample import SHORT_SCALE_MAX
from .event_weights import MAX_DRAFT_WORDS


def parse_value_texts(
    texts: list[str], table: Table, options: ReadOptions, kind: str | None
) -> tuple[list[float], list[Notice]]:
    """Return the value of each of `texts`, with NaN for a blank and `UNPARSABLE` for a non-value, and notices.

    Raise a question if the decimal mark is ambiguous, or if a word is not on the scale that the others use.
    """
    all_variants = [parse_number_variants(text) for text in texts]
    scale = build_word_scale(texts, options.scale)
    decimal = options.decimal or _infer_decimal_mark(texts, all_variants, table, kind)
    missing = normalise_cell(str(options.missing))
    values = []
    for text, variants in zip(texts, all_variants, strict=True):
        if not variants or normalise_cell(text) in scale:
            is_missing = normalise_cell(text) == missing != "none"
            values.append(math.nan if is_missing else parse_word_value(text, scale))
        elif len(variants) == 1 and options.decimal is None:
            values.extend(variants.values())
        else:
            values.append(variants.get(decimal, UNPARSABLE))

    scale_words = {normalise_cell(text) for text in texts} & scale.keys()
    words = sorted(scale_words, key=lambda word: (scale[word], word))
    has_only_words = options.scale is not None or (bool(words) and not any(all_variants))
    unknown = sorted(text for text, value in zip(texts, values, strict=True) if value == UNPARSABLE)
    if has_only_words and unknown and options.missing is None:
        known = words if options.scale is None else list(scale)
        draft = ",".join(known + unknown[:MAX_DRAFT_WORDS])
        missing_options = [
            MissingOption("scale", "Worst to best", [draft], editable=True),
            MissingOption("missing", "Unrated", ["none", unknown[0]]),
        ]
        answers = [
            SuggestedAnswer({"scale": draft}, SCALE_CONDITION),
            SuggestedAnswer({"missing": unknown[0]}, "to skip such values"),
        ]
        problem = f"some values are not on the scale: {quote_names(unknown)}."
        raise make_question(table, problem, missing_options, answers)
    if not words or options.scale is not None:
        return values, []
    points = ", ".join(f"{word} = {scale[word]:g}" for word in words)
    return values, [Notice("words_as_numbers", f"Words were read as numbers: {points}.", words=words)]


def _infer_decimal_mark(texts: list[str], all_variants: list[dict[str, float]], table: Table, kind: str | None) -> str:
    """Return "point" or "comma". The texts that are valid under only one mark decide for the others."""
    ambiguous = [index for index, variants in enumerate(all_variants) if len(set(variants.values())) > 1]
    observed_marks = find_decimal_marks(all_variants)
    if len(observed_marks) == 1:
        return observed_marks.pop()
    if not ambiguous:
        return "point"

    has_large_values = any(min(map(abs, variants.values()), default=0) > SHORT_SCALE_MAX for variants in all_variants)
    can_be_thousands = kind == "counts" or (kind is None and has_large_values) or table.prefers_decimal_comma
    if not observed_marks and not can_be_thousands and all("." in texts[index] for index in ambiguous):
        return "point"
    example, variants = quote_name(texts[ambiguous[0]]), all_variants[ambiguous[0]]
    conditions = {mark: f"if {example} is {value:g}" for mark, value in variants.items()}
    problem = f"{table.name}: the value {example} could be {variants['point']:g} or {variants['comma']:g}."
    raise make_choice_question(problem, TablePreview.from_table(table), "decimal", "Decimal mark", conditions)
