"""Compares items by their titles and attributes, which is all that an item without users has."""

import numpy as np

from ..data.dataset import Dataset
from ..data.item_content import ItemContent
from ..linalg.arrays import Array
from ..linalg.top_k import select_largest

_COSINE_DECIMALS = 6  # the vectors are float32, so further digits would break ties at random


def compute_content_cosines(content: ItemContent, item: int) -> Array:
    """Return the (items,) float64 cosine of each item's content with that of `item`, and 0 for `item` itself."""
    matrix = content.matrix
    cosines: Array = (matrix @ matrix[[item]].toarray()[0]).astype(np.float64).round(_COSINE_DECIMALS)
    cosines[item] = 0
    return cosines


def rank_by_content(dataset: Dataset, cosines: Array, k: int) -> Array:
    """Return the `k` items with the largest positive `cosines`. The item with more users wins a tie."""
    threshold = cosines[select_largest(cosines, k)[-1]]
    items = np.flatnonzero((cosines >= threshold) & (cosines > 0))
    return items[np.lexsort((-dataset.popularity[items], -cosines[items]))[:k]]


def list_shared_content(content: ItemContent, item: int, other: int) -> list[str]:
    """Return the rarest tags and title words that both items have, the words in the order of `other`'s title."""
    return content.get_names(content.find_shared_features(np.array([other]), np.array([item]))[0])
