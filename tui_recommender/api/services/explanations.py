"""Converts a model's explanations to records, each with its support and a phrase that is true of the data."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ...core.data.histories import Histories
from ...core.data.id_index import MISSING_INDEX
from ...core.linalg.arrays import Array, round_significant
from ...core.linalg.sparse import get_values
from ...core.recommenders.base import Contribution, Explanation, Model, tabulate_explanations
from ...core.recommenders.contributions import ContributionTable
from ...core.recommenders.evidence import PAIR_REASONS
from ..context import ServiceContext
from ..records import Reason
from .phrases import Contributions, PhraseSelector

MAX_REASONS = 5


@dataclass(frozen=True)
class ReasonBuilder:
    """Builds the reasons for the scores that `model` gives the one user in `history`."""

    context: ServiceContext
    model: Model
    history: Histories

    def build_reasons(
        self, items: Array, explanations: Sequence[Explanation], scores: Sequence[float]
    ) -> list[tuple[list[Reason], dict[str, float]]]:
        """Return the fields `because` and `totals` for each of `items`."""
        table = tabulate_explanations(explanations).match_scores(np.array(scores))
        term_lists = select_contributions(explanations, table)
        terms = [term for item_terms in term_lists for term in item_terms]
        records = iter(self._build_records(terms, items.repeat(list(map(len, term_lists)))))
        results = []
        for item_terms, totals, score in zip(term_lists, round_significant(table.totals.T), scores, strict=True):
            reasons = list(islice(records, len(item_terms)))
            remainder = score - sum(reason.part for reason in reasons)
            if abs(remainder) <= 1e-10 * sum(abs(reason.part) for reason in reasons):  # a rounding error
                remainder = 0.0
            reasons.append(Reason("rest", None, None, float(round_significant(np.array(remainder)))))
            results.append((reasons, dict(zip(table.reasons, totals.tolist(), strict=True))))
        return results

    def _build_records(self, terms: list[Contribution], items: Array) -> list[Reason]:
        """Return a record for each of `terms`, which contribute to the corresponding `items`."""
        names = list(dict.fromkeys(term.reason for term in terms))
        reasons = np.array([names.index(term.reason) for term in terms], int)
        sources = np.array([MISSING_INDEX if term.item is None else term.item for term in terms], int)
        parts = round_significant(np.array([term.part for term in terms]))
        rows = np.zeros(len(terms), int)
        users, values = self.history.users[rows], get_values(self.history.values, rows, sources)

        selector = PhraseSelector(self.context, self.model)
        contributions = Contributions(users, items, sources, values, parts < 0)
        phrase_indices, phrases = selector.select_phrases(names, reasons, contributions)
        supports = np.full(len(terms), None)
        for index, name in enumerate(names):
            if name in PAIR_REASONS and (mask := (reasons == index) & (sources != MISSING_INDEX)).any():
                supports[mask] = selector.pair_counter.count_support(name, sources[mask], items[mask], users[mask])

        catalogue = self.context.dataset.items
        records = []
        for term, part, support, index in zip(terms, parts.tolist(), supports, phrase_indices.tolist(), strict=True):
            item_id = None if term.item is None else catalogue.ids[term.item]
            title = None if term.item is None else catalogue.get_title(term.item)
            records.append(Reason(term.reason, item_id, title, part, support, phrases[index]))
        return records


def select_contributions(explanations: Sequence[Explanation], table: ContributionTable) -> list[list[Contribution]]:
    """Return `MAX_REASONS` of each explanation's contributions, in descending order.

    They are those that its sentence cites and the highest one, and then those of the largest magnitude.
    """
    citations = table.select_citations()
    reasons = [table.reasons[reason] for reason in citations.reason.tolist()]
    sources = [None if source == MISSING_INDEX else source for source in citations.source.tolist()]
    cited = set(zip(citations.entry.tolist(), reasons, sources, strict=True))
    selections = []
    for entry, explanation in enumerate(explanations):
        terms = sorted(explanation.contributions, key=lambda term: -term.part)
        is_required = [(entry, term.reason, term.item) in cited for term in terms]
        is_required[:1] = [term.part > 0 for term in terms[:1]]
        by_priority = sorted(range(len(terms)), key=lambda index: (not is_required[index], -abs(terms[index].part)))
        selections.append([terms[index] for index in sorted(by_priority[:MAX_REASONS])])
    return selections
