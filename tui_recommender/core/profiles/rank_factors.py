"""Attributes a neighbour's change in rank between two metrics to one property in which the metrics differ.

Each metric is a sequence of factors, applied to the mean absolute difference over shared items. A rival is a user who
follows the neighbour under one metric and precedes it under the other. The first metric is transformed into the second
one factor at a time, and the cause is the step at which the most rivals overtake the neighbour.
"""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import numpy as np

from ..data.weighting import ItemMeanFilled, LogIdf, UnitLength
from ..linalg.arrays import Array
from ..linalg.sparse import CsrMatrix, binarise, normalise_rows, sum_by_row, sum_row_powers
from ..similarity.base import TIE_TOLERANCE, Similarity
from ..similarity.correlation import Pearson, Residual
from ..similarity.cosine import Cosine
from ..similarity.damped_cosine import Topical
from ..similarity.jaccard import Jaccard
from ..similarity.minkowski import RatingDistance, VectorDistance
from ..similarity.pairs import Pairs
from ..similarity.pca_distance import PcaDistance
from ..similarity.ranking import Ranking
from ..similarity.regression import Regression
from ..similarity.search import compute_tiers
from ..similarity.semantic import Semantic

_MAX_RIVALS = 64  # the size of the sample that is scored at each step


class Factor(Enum):
    SUM = auto()  # sums the differences instead of averaging them
    SQUARE = auto()
    IMPUTATION = auto()  # also compares unshared items, with the item's mean for a missing rating
    CENTRING = auto()
    BASELINE = auto()
    SHRINKAGE = auto()
    SELECTION = auto()  # compares which items the users have: the cosine of binary rows
    UNION = auto()
    REGRESSION = auto()
    RARITY = auto()
    VALUES = auto()
    ACTIVITY = auto()  # does not normalise the rows
    ABSOLUTE = auto()  # the L1 norm instead of the L2 norm
    COMPONENTS = auto()
    TOPICS = auto()
    MEANING = auto()  # mixes in the cosine of sentence embeddings
    # These determine the order, and not the value.
    UNDEFINED = auto()
    THIN = auto()
    TIE = auto()


type Factors = tuple[Factor, ...]


@dataclass(frozen=True, eq=False)
class RankCause:
    factor: Factor
    is_favourable: bool  # whether the factor belongs to the metric that ranks the neighbour higher
    rival: int  # a user who overtakes the neighbour because of the factor


def list_factors(similarity: Similarity) -> Factors:
    """Return the factors of a metric, in the order in which they apply."""
    context = similarity.context
    is_idf_weighted = isinstance(context.get_weighting(2), LogIdf)
    cosine = (Factor.SELECTION, Factor.RARITY, Factor.VALUES) if is_idf_weighted else (Factor.SELECTION, Factor.VALUES)
    euclidean = cosine if is_idf_weighted else (*cosine, Factor.ACTIVITY)
    match similarity:
        case RatingDistance(power=power, is_averaged=is_averaged):
            summing = () if is_averaged else (Factor.SUM,)
            return summing if power == 1 else (*summing, Factor.SQUARE)
        case VectorDistance(power=power):
            return (*euclidean, Factor.ABSOLUTE) if power == 1 else euclidean
        case PcaDistance() if isinstance(context.pca_weighting, ItemMeanFilled):
            if RatingDistance(context, similarity.info, power=2).is_averaged:
                return Factor.SQUARE, Factor.SUM, Factor.IMPUTATION, Factor.COMPONENTS
            return Factor.SUM, Factor.SQUARE, Factor.IMPUTATION, Factor.COMPONENTS
        case PcaDistance():
            return *(cosine if isinstance(context.pca_weighting, UnitLength) else euclidean), Factor.COMPONENTS
        case Pearson():
            return (Factor.CENTRING,)
        case Residual():
            return Factor.BASELINE, Factor.SHRINKAGE
        case Jaccard():
            return Factor.SELECTION, Factor.UNION
        case Regression():
            return Factor.SELECTION, Factor.REGRESSION
        case Semantic():
            return *cosine, Factor.MEANING
        case Topical():
            return *cosine, Factor.TOPICS
        case Cosine():
            return cosine
    raise TypeError(f"list_factors has no case for the metric {similarity.info.name}")


def find_rank_cause(better: Ranking, worse: Ranking, neighbour: int) -> RankCause:
    """Return the main cause of `neighbour` having a smaller rank in `better` than in `worse`."""
    rivals = np.flatnonzero(worse.find_preceding(neighbour) & ~better.find_preceding(neighbour))
    rivals = rivals[:: -(-len(rivals) // _MAX_RIVALS)]
    users = np.concatenate([[neighbour], worse.search.sort_users(rivals).user])
    start, end = _Sample(better, users), _Sample(worse, users)

    # A tier or an undefined value decides the order whatever the other factors are.
    steps = [(Factor.THIN, False, end.has_other_tier), (Factor.UNDEFINED, True, np.isnan(start.values[1:]))]
    if not any(2 * mask.sum() > len(mask) for _, _, mask in steps):
        steps = _list_steps(start, end)
    factor, is_favourable, gains = max(steps, key=lambda step: step[2].sum())
    rival = int(np.argmax(gains > 0))
    if not is_favourable and not end.has_other_tier[rival] and is_tie(end.values[1 + rival], end.values[0]):
        factor = Factor.TIE  # the factor only levels the rival with the neighbour, and the tie-breaker decides
    return RankCause(factor, is_favourable, int(users[1 + rival]))


def _list_steps(start: _Sample, end: _Sample) -> list[tuple[Factor, bool, Array]]:
    """Return each factor that is removed (True) or added (False), with the (rivals,) changes in precedence."""
    common_count = 0
    for start_factor, end_factor in zip(start.factors, end.factors, strict=False):
        if start_factor != end_factor:
            break
        common_count += 1

    steps = []
    precedence = initial = _compute_precedence(start.values)
    for count in reversed(range(common_count, len(start.factors))):
        previous, precedence = precedence, _compute_precedence(start.compute_distances(count))
        steps.append((start.factors[count], True, precedence - previous))
    for count in range(common_count, len(end.factors)):
        previous, precedence = precedence, _compute_precedence(end.compute_distances(count + 1))
        steps.append((end.factors[count], False, precedence - previous))
    # These come last, so that a factor of the value wins if the gains are equal.
    for sample, gains in ((start, initial), (end, 1 - _compute_precedence(end.values))):
        steps.append((Factor.THIN, sample is start, gains * sample.has_other_tier))
        steps.append((Factor.TIE, sample is start, gains * ~sample.has_other_tier))
    return steps


def _compute_precedence(distances: Array) -> Array:
    """Return, for each of `distances[1:]`, 1 if it is below `distances[0]`, 0.5 if it is equal, and otherwise 0."""
    distances = np.where(np.isnan(distances), np.inf, distances)
    return np.where(is_tie(distances[1:], distances[0]), 0.5, distances[1:] < distances[0])


def is_tie(a: Array, b: Array) -> Array:
    return np.isclose(a, b, rtol=1e-11, atol=TIE_TOLERANCE)


@dataclass(eq=False)
class _Sample:
    """The neighbour, followed by its rivals, under one metric and under each prefix of its factors."""

    ranking: Ranking
    users: Array

    @cached_property
    def factors(self) -> Factors:
        return list_factors(self.ranking.similarity)

    @cached_property
    def pairs(self) -> Pairs:
        return self.ranking.search.score_pairs(np.zeros(len(self.users), int), self.users)

    @cached_property
    def values(self) -> Array:
        """The (users,) values of the metric, negated if higher is closer, or NaN where it is undefined."""
        sign = -1 if self.ranking.similarity.higher_is_closer else 1
        return np.where(np.isnan(self.ranking.keys[self.users]), np.nan, sign * self.pairs.value)

    @property
    def has_other_tier(self) -> Array:
        """The (rivals,) mask of those whose order relative to the neighbour is decided by a thin overlap."""
        tiers = compute_tiers(self.ranking.similarity, self.pairs)
        mask: Array = tiers[1:] != tiers[0]
        return mask

    @np.errstate(divide="ignore", invalid="ignore")
    def compute_distances(self, factor_count: int) -> Array:
        """Return the (users,) distances with only the first `factor_count` factors applied."""
        if factor_count == len(self.factors):
            return self.values
        similarity, factors = self.ranking.similarity, self.factors[:factor_count]
        context, shared = similarity.context, self.pairs.shared
        query, rows = self.ranking.query.values, similarity.dataset.matrix[self.users]
        match factors:
            case (*_, Factor.BASELINE):
                assert isinstance(similarity, Residual)
                unshrunk: Array = self.values * (shared + similarity.shrinkage) / shared
                return unshrunk
            case (*_, Factor.SELECTION):
                return -_compute_cosines(binarise(query), binarise(rows))
            case (*_, Factor.RARITY):
                weighting = context.get_weighting(2)
                return -_compute_cosines(weighting.apply(binarise(query)), weighting.apply(binarise(rows)))
            case (*_, Factor.VALUES):
                weighting = context.get_weighting(2)
                return -_compute_cosines(weighting.apply(query), weighting.apply(rows))
            case (*_, Factor.IMPUTATION | Factor.ACTIVITY):
                query, rows = context.pca_weighting.apply(query), context.pca_weighting.apply(rows)
                distances: Array = sum_row_powers(rows, 2) - 2 * _compute_dots(query, rows)  # without the constant |a|²
                return distances
        is_shared = binarise(query).toarray()[0, rows.indices]
        differences = np.abs(query.toarray()[0, rows.indices] - rows.data) * is_shared
        sums = sum_by_row(rows, differences**2 if Factor.SQUARE in factors else differences)
        return np.where(shared > 0, sums if Factor.SUM in factors else sums / shared, np.nan)


def _compute_dots(query: CsrMatrix, rows: CsrMatrix) -> Array:
    dots: Array = rows @ query.toarray()[0].astype(np.float64)
    return dots


def _compute_cosines(query: CsrMatrix, rows: CsrMatrix) -> Array:
    return _compute_dots(normalise_rows(query, 2), normalise_rows(rows, 2))
