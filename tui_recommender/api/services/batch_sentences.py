"""Builds the sentences of a batch of recommendations from integer codes, with no Python code per row."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import product
from string import Formatter

import numpy as np

from ...core.batch.scoring import RecommendationBatch
from ...core.data.id_index import MISSING_INDEX
from ...core.linalg.arrays import Array, rank_in_group
from ...core.recommenders.contributions import MAX_CITED_PARTS, REPEAT_REASON
from ...output.batch_export import TextColumn
from ...output.reasons import SentencePart, compose_sentence, format_rating, format_title
from .phrases import Contributions, PhraseSelector, map_distinct

_PATTERN_SHAPE = (MAX_CITED_PARTS + 1,) * (2 * MAX_CITED_PARTS) + (2,)


@dataclass(frozen=True)
class SentenceBuilder:
    """A sentence's pattern says which of its parts have equal phrases or items. It determines all but their texts."""

    selector: PhraseSelector

    def build_sentences(self, batch: RecommendationBatch) -> TextColumn:
        self._prepare_supports(batch)
        citations, entry_count = batch.citations, len(batch.item)
        users, items = batch.user[citations.entry], batch.item[citations.entry]
        parts = Contributions(users, items, citations.source, batch.source_value, np.zeros(len(items), bool))
        phrase_indices, phrases = self.selector.select_phrases(batch.reasons, citations.reason, parts)
        has_phrase = np.array([phrase is not None for phrase in phrases], bool)[phrase_indices]
        is_repeat = np.array([reason == REPEAT_REASON for reason in batch.reasons], bool)[citations.reason]
        sources = np.where(is_repeat, MISSING_INDEX, citations.source)
        title_indices, titles = map_distinct(sources, self._format_title)
        has_ratings = self.selector.context.dataset.traits.has_ratings
        rating_indices, ratings = map_distinct(parts.value, lambda value: format_rating(value if has_ratings else None))

        kept = np.flatnonzero(has_phrase)
        positions = rank_in_group(citations.entry[kept]) * entry_count + citations.entry[kept]

        def scatter_by_slot(values: Array) -> Array:
            by_slot = np.full((MAX_CITED_PARTS, entry_count), MISSING_INDEX, np.int32)
            by_slot.ravel()[positions] = values.astype(np.int32).take(kept)
            return by_slot

        phrase_fields = scatter_by_slot(phrase_indices)
        title_fields = scatter_by_slot(title_indices + len(phrases))
        rating_fields = scatter_by_slot(rating_indices + len(phrases) + len(titles))
        first_slots = [*_find_first_equal(phrase_fields), *_find_first_equal(scatter_by_slot(sources))]
        patterns = np.ravel_multi_index((*first_slots, batch.reason != MISSING_INDEX), _PATTERN_SHAPE)
        texts = [*(phrase or "" for phrase in phrases), *titles, *ratings]
        return _fill_templates(patterns, np.concatenate([phrase_fields, title_fields, rating_fields]), texts)

    def _prepare_supports(self, batch: RecommendationBatch) -> None:
        """Extrapolate to all users how many "next" supports their phrases need."""
        if "next" in batch.reasons and len(batch.user):
            pair_count = np.count_nonzero(batch.citations.reason == batch.reasons.index("next"))
            user_share = (batch.user[-1] - batch.user[0] + 1) / len(self.selector.context.dataset.users)
            self.selector.pair_counter.prepare_requests("next", pair_count / user_share)

    @cached_property
    def _format_title(self) -> Callable[[int], str]:
        dataset = self.selector.context.dataset
        format_item = partial(format_title, is_rated=dataset.traits.has_ratings)
        return cache(lambda item: "" if item == MISSING_INDEX else format_item(dataset.items.get_title(item)))


def _find_first_equal(values: Array) -> Array:
    """Return, for (slots, entries) `values`, the first slot with an equal value; MAX_CITED_PARTS for MISSING_INDEX."""
    first_slots = np.empty(values.shape, np.int8)
    for slot, other in product(range(MAX_CITED_PARTS), reversed(range(MAX_CITED_PARTS))):
        if other <= slot:
            np.copyto(first_slots[slot], other, where=values[slot] == values[other])
    return np.where(values == MISSING_INDEX, MAX_CITED_PARTS, first_slots)


@cache
def _build_template(pattern: int) -> list[int | str]:
    """Return the pieces of a sentence with `pattern`: literal texts, and the rows of the fields between them."""
    *first_slots, has_reason = map(int, np.unravel_index(pattern, _PATTERN_SHAPE))
    parts = []
    for phrase_slot, item_slot in zip(first_slots[:MAX_CITED_PARTS], first_slots[MAX_CITED_PARTS:], strict=True):
        if phrase_slot < MAX_CITED_PARTS:
            name = f"{{{MAX_CITED_PARTS + item_slot}}}{{{2 * MAX_CITED_PARTS + item_slot}}}"
            item, name = (str(item_slot), name) if item_slot < MAX_CITED_PARTS else (None, "")
            parts.append(SentencePart(f"{{{phrase_slot}}}", item, name))
    pieces: list[int | str] = []
    for literal, field, _, _ in Formatter().parse(compose_sentence(parts, bool(has_reason))):
        pieces += [literal] if literal else []
        pieces += [int(field)] if field else []
    return pieces


def _fill_templates(patterns: Array, fields: Array, texts: list[str]) -> TextColumn:
    """Return each entry's template, filled from its column of `fields`, which holds indices into `texts`."""
    template_indices, templates = map_distinct(patterns, _build_template)
    literals = list(dict.fromkeys(["", *(piece for pieces in templates for piece in pieces if isinstance(piece, str))]))
    literal_rows = {literal: len(fields) + index for index, literal in enumerate(literals)}
    piece_rows = np.full((max(map(len, templates), default=1), len(templates)), literal_rows[""])
    for index, pieces in enumerate(templates):
        piece_rows[: len(pieces), index] = [
            literal_rows[piece] if isinstance(piece, str) else piece for piece in pieces
        ]
    literal_fields = np.arange(len(texts), len(texts) + len(literals), dtype=np.int32).repeat(len(patterns))
    all_fields = np.concatenate([fields.ravel(), literal_fields])
    positions = (piece_rows * len(patterns)).take(template_indices, axis=1) + np.arange(len(patterns))
    return TextColumn([*texts, *literals], all_fields.take(positions))
