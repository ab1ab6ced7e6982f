"""Partitions two users' items into agreements, disagreements and unshared items, independently of any metric."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..data.dataset import Dataset
from ..data.histories import Histories
from ..linalg.arrays import Array
from ..similarity.pairs import AlignedRows
from .preferences import PreferenceConfig, compute_idf, compute_preference, is_favourite

type SectionName = Literal["both", "agree", "differ", "only_other", "only_user"]


@dataclass(frozen=True, eq=False)
class UserOverlap:
    """`items`, `a` and `b` cover the union of both users' items. An absent rating is NaN, and an absent count is 0."""

    items: Array
    a: Array
    b: Array
    sections: dict[SectionName, Array]  # indices into those arrays, most informative first


def compute_overlap(dataset: Dataset, user: Histories, other: Histories, config: PreferenceConfig) -> UserOverlap:
    """Return the sections for two single users. "both" holds their shared favourites, rare items first."""
    rows = AlignedRows.from_rows(user.values, other.values)
    preference_a, preference_b = np.zeros((2, len(rows.items)))
    preference_a[rows.has_a] = compute_preference(dataset, rows.a[rows.has_a])
    preference_b[rows.has_b] = compute_preference(dataset, rows.b[rows.has_b])
    idf = compute_idf(dataset, rows.items)

    both_favour = rows.is_shared & is_favourite(dataset, rows.a, config) & is_favourite(dataset, rows.b, config)
    sections: dict[SectionName, Array] = {"both": _rank(both_favour, idf * np.minimum(preference_a, preference_b))}
    if dataset.traits.has_ratings:
        difference = np.abs(dataset.to_unit_scale(rows.a) - dataset.to_unit_scale(rows.b))
        differs = rows.is_shared & ~both_favour & (difference >= config.disagreement_threshold)
        sections["agree"] = _rank(rows.is_shared & ~both_favour & ~differs, -difference, idf)
        sections["differ"] = _rank(differs, difference, idf)
        # Among equal ratings, popular items come first, since the reader is more likely to know them.
        sections["only_other"] = _rank(~rows.has_a, preference_b, -idf)
        sections["only_user"] = _rank(~rows.has_b, preference_a, -idf)
    else:
        sections["only_other"] = _rank(~rows.has_a, preference_b * idf)
        sections["only_user"] = _rank(~rows.has_b, preference_a * idf)

    a, b = rows.get_display_values(dataset.traits)
    return UserOverlap(rows.items, a, b, sections)


def _rank(mask: Array, *keys: Array) -> Array:
    """Return the indices that `mask` selects, in descending order of `keys`. The first key is the primary one."""
    indices = np.flatnonzero(mask)
    return indices[np.lexsort([-key[indices] for key in reversed(keys)])]
