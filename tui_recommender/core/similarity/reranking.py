"""Adapts lists of similar items to the re-ranking stage."""

from dataclasses import dataclass, fields

import numpy as np

from ..linalg.arrays import Array, round_significant, take_optional
from ..recommenders.reranking import Ranking, concatenate_rankings, offset_queries
from .base import Similarity
from .pairs import Pairs
from .search import NeighbourSearch, should_rank_thin_last


@dataclass(frozen=True, eq=False)
class SimilarItemRanker:
    """A `Ranker` whose rows are positions in `items`."""

    similarity: Similarity
    items: Array
    allowed: Array | None  # mask of the items that may be listed

    def __call__(self, rows: Array, mask: Array | None, count: int) -> Ranking:
        if self.allowed is not None:
            mask = (
                np.broadcast_to(self.allowed, (len(rows), len(self.allowed))) if mask is None else mask & self.allowed
            )
        rankings = []
        for batch in self.similarity.context.split_into_batches(len(rows)):
            search = NeighbourSearch(self.similarity, self.similarity.dataset.get_histories(self.items[rows[batch]]))
            pairs = search.find_nearest(count, take_optional(mask, batch)).take_first(count)
            rankings.append(offset_queries(to_ranking(self.similarity, pairs), batch.start))
        return concatenate_rankings(rankings)


def to_ranking(similarity: Similarity, pairs: Pairs) -> Ranking:
    """Return `pairs` with rounded values, and with the columns that the stage reads."""
    values = round_significant(pairs.value)
    scores = values if similarity.higher_is_closer else -values
    is_demoted = pairs.thin & should_rank_thin_last(similarity)
    return vars(pairs) | {"value": values, "item": pairs.user, "score": scores, "disliked": is_demoted}


def to_pairs(ranking: Ranking) -> Pairs:
    return Pairs(*(ranking[field.name] for field in fields(Pairs)))
