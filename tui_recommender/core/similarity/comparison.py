"""Explains a metric's value for two users as a table of their values and each item's or component's term."""

from dataclasses import dataclass

import numpy as np

from ..data.histories import Histories
from ..fit_context import FitContext
from ..linalg.arrays import Array, round_significant
from ..messages import Notice, format_count
from ..profiles.component_names import get_component_names
from .base import ComponentContributions, Contributions, Similarity
from .pairs import AlignedRows
from .pca_distance import list_loading_titles


@dataclass(frozen=True)
class ComponentRow:
    number: int  # 1-based, in descending order of variance
    name: str  # the items with the largest positive and negative loadings
    a: float
    b: float
    part: float
    positive: str  # a short name of the positive end; empty if no item loads on it
    negative: str
    variance_share: float


@dataclass(frozen=True, eq=False)
class Comparison:
    """The arrays cover the union of both users' items, in descending order of |part|. NaN marks an absent entry."""

    items: Array
    a: Array
    b: Array
    part: Array  # each item's term of the metric's value
    shared: int
    term_count: int  # the number of leading items that form the explanation
    components: list[ComponentRow] | None  # largest part first; if present, these are the explanation instead
    total: float | None  # the sum of the terms; None if the value is undefined or not a sum
    summary: Notice


def compare_rows(similarity: Similarity, query: Histories, other: Histories) -> Comparison:
    rows = AlignedRows.from_rows(query.values, other.values)
    contributions = similarity.compute_contributions(query, other)
    shared = int(rows.is_shared.sum())
    components = None
    if contributions.by_component is not None:
        components = _build_component_rows(similarity.context, contributions.by_component)

    if contributions.by_item is None:
        terms = rows.expand_shared(np.nan)
        term_count = shared if components is None else 0
    else:
        terms = round_significant(contributions.by_item)
        term_count = int(np.count_nonzero(~np.isnan(terms)))
    total = _sum_terms(contributions)
    text = _summarise(similarity, contributions, total, shared, term_count)
    summary = Notice("comparison_summary", text, shared_count=shared, total=total)

    # The last key is the primary one: the term, then shared items, then the first user's items, then high values.
    value_sums = rows.a + rows.b
    order = np.lexsort((-value_sums, ~rows.has_a, ~rows.is_shared, -np.abs(terms)))
    a, b = rows.get_display_values(similarity.dataset.traits)
    return Comparison(
        rows.items[order], a[order], b[order], terms[order], shared, term_count, components, total, summary
    )


def _build_component_rows(context: FitContext, contributions: ComponentContributions) -> list[ComponentRow]:
    components = range(len(contributions.terms))
    names = context.memoize("component names", lambda: [_format_component_name(context, index) for index in components])
    a = round_significant(contributions.a).tolist()
    b = round_significant(contributions.b).tolist()
    terms = round_significant(contributions.terms).tolist()
    shares = context.components.variance_ratios.tolist()
    rows = [
        ComponentRow(index + 1, names[index], a[index], b[index], terms[index], *poles, shares[index])
        for index, poles in enumerate(get_component_names(context))
    ]
    return sorted(rows, key=lambda row: -row.part)


def _format_component_name(context: FitContext, component: int) -> str:
    poles = [list_loading_titles(context, component, sign) for sign in (1, -1)]
    return " vs ".join(" · ".join(titles) for titles in poles if titles)


def _sum_terms(contributions: Contributions) -> float | None:
    terms = contributions.by_item if contributions.by_component is None else contributions.by_component.terms
    if terms is not None and contributions.embedding_term is not None:
        terms = np.append(terms, contributions.embedding_term)
    if terms is None or (len(terms) > 0 and np.isnan(terms).all()):
        return None
    return float(round_significant(np.nansum(terms)))


def _summarise(
    similarity: Similarity, contributions: Contributions, total: float | None, shared: int, term_count: int
) -> str:
    noun = similarity.dataset.traits.item_noun
    shared_phrase = format_count(shared, f"shared {noun}")
    if contributions.by_item is None and contributions.by_component is None:
        return f"{shared_phrase}. A {similarity.info.name} weight is not a sum over {noun}s."
    if total is None:
        return f"{shared_phrase}: {similarity.info.title} is undefined for this pair."

    subject = shared_phrase if term_count == shared else format_count(term_count, noun)
    if contributions.by_component is not None:
        term_count = len(contributions.by_component.terms)
        subject = format_count(term_count, "component")
    verb = "adds" if term_count == 1 else "add"
    if contributions.embedding_term is not None:
        subject, verb = f"{subject} and {_format_total(contributions.embedding_term)} for meaning", "add"
    summary = f"{subject} {verb} up to {_format_total(total)}"
    if contributions.is_squared:
        summary += f" = {total**0.5:.4g}²"
    return summary


def _format_total(total: float) -> str:
    if abs(total) >= 1:
        return f"{total:,.6g}"
    return np.format_float_positional(total, 4, fractional=False, trim="-")  # never in scientific notation
