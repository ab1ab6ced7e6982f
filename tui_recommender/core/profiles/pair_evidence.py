"""The facts about two users that a sentence on their ranks can cite, as numbers and as phrases."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data.dataset import Dataset
from ..data.histories import AD_HOC_USER, Histories
from ..data.weighting import ItemMeanFilled
from ..linalg.arrays import Array
from ..messages import format_count, quote_name, truncate_text
from ..similarity.correlation import Pearson, Residual
from ..similarity.pairs import AlignedRows
from ..similarity.pca_distance import project_queries
from ..similarity.post_pairs import compare_posts
from ..similarity.ranking import Ranking
from ..similarity.semantic import Semantic
from .component_names import get_component_names
from .rank_factors import Factor, list_factors
from .sentences import MAX_TITLE_LENGTH, quote_title

_MIN_USERS_FOR_PERCENTILE = 100
_MIN_NOTABLE_PERCENTILE = 75
_MAX_NAME_LENGTH = 20
_MAX_POST_LENGTH = 32
_MAX_LISTED_GAPS = 5


def format_ordinal(number: int) -> str:
    suffix = "th" if 11 <= number % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number:,}{suffix}"


def _format_number(value: float) -> str:
    """Return `value` with at most one decimal, or with two significant digits if it is below 1."""
    if abs(value) >= 1:
        return f"{value:,.1f}".removesuffix(".0")
    return f"{value:z.2g}"


@dataclass(eq=False)
class PairEvidence:
    """The pair of the query of `ranking` and a stored `user`. Of two values, the query's is listed first."""

    ranking: Ranking
    user: int

    @property
    def dataset(self) -> Dataset:
        return self.ranking.similarity.dataset

    @property
    def title(self) -> str:
        return self.ranking.similarity.info.title

    @property
    def noun(self) -> str:
        return self.dataset.traits.item_noun

    @property
    def name(self) -> str:
        user_id = truncate_text(self.dataset.users.ids[self.user], _MAX_NAME_LENGTH)
        return f"user {user_id}" if user_id.isdigit() else user_id

    @property
    def rank_phrase(self) -> str:
        rank = self.ranking.get_rank(self.user)
        assert rank is not None
        return f"{format_ordinal(rank)} by {self.title}"

    @cached_property
    def history(self) -> Histories:
        return self.dataset.get_history(self.user)

    @cached_property
    def rows(self) -> AlignedRows:
        return AlignedRows.from_rows(self.ranking.query.values, self.history.values)

    @cached_property
    def weighted_rows(self) -> AlignedRows:
        """The rows that PCA is applied to. For counts and posts, the cosine has the same weighting."""
        weighting = self.ranking.similarity.context.pca_weighting
        return AlignedRows.from_rows(weighting.apply(self.ranking.query.values), weighting.apply(self.history.values))

    @cached_property
    def value(self) -> Array:
        value: Array = self.ranking.search.score_pairs(np.zeros(1, int), np.array([self.user])).value[0]
        return value

    @cached_property
    def gaps(self) -> Array:
        """The absolute differences, aligned with `rows.items`; 0 where an item is not shared."""
        return np.where(self.rows.is_shared, np.abs(self.rows.a - self.rows.b), 0)

    @cached_property
    def coordinates(self) -> tuple[Array, Array]:
        context = self.ranking.similarity.context
        return project_queries(context, self.ranking.query)[0], project_queries(context, self.history)[0]

    @cached_property
    def embedding_cosine(self) -> float:
        similarity = self.ranking.similarity
        assert isinstance(similarity, Semantic)
        return similarity.compute_embedding_cosine(self.ranking.query, self.history)

    @property
    def is_summed(self) -> bool:
        return Factor.SUM in list_factors(self.ranking.similarity)

    @property
    def shared_count(self) -> int:
        return int(self.rows.is_shared.sum())

    @property
    def unshared_count(self) -> int:
        return len(self.rows.items) - self.shared_count

    @property
    def shared_phrase(self) -> str:
        return format_count(self.shared_count, f"shared {self.noun}")

    @property
    def fraction_phrase(self) -> str:
        return f"{self.shared_count:,} of {len(self.rows.items):,}"

    @property
    def total_phrase(self) -> str:
        """The sum of the values of `user`."""
        return _format_number(self.rows.b.sum())

    def quote_item(self, index: int) -> str:
        """Return the title of the item at `index` of `rows`, with both users' values."""
        return (
            f"{quote_title(self.dataset, self.rows.items[index])} ({self.rows.a[index]:,g} and {self.rows.b[index]:,g})"
        )

    def explain_undefined(self) -> str:
        similarity = self.ranking.similarity
        if similarity.uses_texts:
            return "one of them has no text"
        if not (self.rows.has_a.any() and self.rows.has_b.any()):
            return f"one of them has no {self.noun}s"
        if self.shared_count == 0:
            return f"they have no {self.noun} in common"
        if isinstance(similarity, Pearson) and self.shared_count == 1:
            return "they share only 1 item"
        if isinstance(similarity, Pearson):
            return f"one of them gave each of their {self.shared_phrase} the same rating"
        if isinstance(similarity, Residual):
            return "one of them gave every shared item exactly the expected rating"
        return "one of them has only values of 0"

    def describe_overlap(self) -> str:
        if self.shared_count == 0:
            return f"have no {self.noun} in common"
        overlap = f"share {format_count(self.shared_count, self.noun)}"
        if self.dataset.traits.has_ratings:
            return f"{overlap}, {self.describe_gaps(names_largest=True)}"
        products = self.weighted_rows.a * self.weighted_rows.b
        lead_in = "such as " if self.shared_count > 1 else ""
        return f"{overlap}, {lead_in}{self.quote_item(int(products.argmax()))}"

    def describe_shared_count(self, is_favourable: bool) -> str:
        """Return the number of shared items, with its percentile if that is high, or else the size of the union."""
        counts = self.ranking.search.shared_counts[0]
        other_count = len(counts) - int(self.ranking.query.users[0] != AD_HOC_USER)
        if is_favourable and other_count >= _MIN_USERS_FOR_PERCENTILE:
            percentile = 100 * np.count_nonzero(counts < self.shared_count) // other_count
            if percentile >= _MIN_NOTABLE_PERCENTILE:
                return f"{self.shared_count:,} shared, more than {percentile}% of users"
        return f"{self.fraction_phrase} shared"

    def describe_gaps(self, names_largest: bool) -> str:
        if not self.gaps.any():
            return "rated exactly alike"
        mean_gap = _format_number(self.gaps.sum() / self.shared_count)
        if self.shared_count == 1:
            return f"rated {mean_gap} apart"
        largest = f", most of all {self.quote_item(int(self.gaps.argmax()))}" if names_largest else ""
        return f"rated {mean_gap} apart on average{largest}"

    def describe_manhattan(self) -> str:
        """Return the user's name with the Manhattan distance on ratings: as its terms, if it is a short sum."""
        gaps = np.sort(self.gaps[self.gaps > 0])[::-1]
        if self.is_summed and 0 < len(gaps) <= _MAX_LISTED_GAPS:
            return f"{self.name} ({' + '.join(f'{gap:g}' for gap in gaps)})"
        return f"{self.name} ({self.value:,.4g})"

    def describe_largest_gap(self) -> str:
        return f"{self.name}'s big gap on {self.quote_item(int(self.gaps.argmax()))} costs more"

    def describe_unshared_rating(self) -> str:
        """Return the unshared item whose rating is farthest from the item's mean, which replaces the missing rating."""
        weighting, rows = self.ranking.similarity.context.pca_weighting, self.weighted_rows
        assert isinstance(weighting, ItemMeanFilled)
        index = np.where(rows.is_shared, -1, np.abs(rows.a - rows.b)).argmax()
        item = rows.items[index]
        rating = f"{self.name} gave {self.rows.b[index]:g}"
        if rows.has_a[index]:
            rating = f"a {self.rows.a[index]:g} that {self.name} did not rate"
        return f"{quote_title(self.dataset, item)} ({rating}, average {_format_number(weighting.means[item])})"

    def describe_residual(self, is_favourable: bool) -> str:
        """Return a clause on the item that adds most to the residual correlation, or that adds least."""
        terms = self.ranking.similarity.compute_contributions(self.ranking.query, self.history).by_item
        assert terms is not None
        index = int(np.nanargmax(terms) if is_favourable else np.nanargmin(terms))
        return f", which they {'do' if terms[index] > 0 else 'do not'} on {self.quote_item(index)}"

    def describe_rarity(self, is_favourable: bool) -> str:
        """Return a clause on the rarest shared item, or on the most common one."""
        items = self.rows.items[self.rows.is_shared]
        if len(items) == 0:
            return f", and they have no {self.noun} in common"
        popularity = self.dataset.popularity[items]
        index = popularity.argmin() if is_favourable else popularity.argmax()
        example = f"{quote_title(self.dataset, items[index])} ({format_count(int(popularity[index]), 'user')})"
        return f", and the {'rarest' if is_favourable else 'commonest'} they share is {example}"

    def describe_top_value(self, is_match: bool) -> str:
        """Return a phrase on the item that adds most to the cosine, or to the distance if `is_match` is False."""
        rows = self.weighted_rows
        if is_match and self.shared_count:
            products = np.where(rows.is_shared, rows.a * rows.b, -np.inf)
            return f"their overlap on {self.quote_item(int(products.argmax()))}"
        differences = self.gaps if self.dataset.traits.has_ratings else np.abs(rows.a - rows.b)
        index = int(differences.argmax())
        if not differences.any() or self.rows.a[index] == self.rows.b[index]:
            return f"the {format_count(self.unshared_count, self.noun)} that they do not share"
        return f"their gap on {self.quote_item(index)}"

    def describe_meaning(self, has_example: bool) -> str:
        """Return a clause on the first pair of posts behind `Semantic`, or else the cosine of the embeddings."""
        similarity = self.ranking.similarity
        assert isinstance(similarity, Semantic)
        pairs = compare_posts(similarity, self.ranking.query, self.history, 1).pairs if has_example else []
        if not pairs:
            return f" (cosine {self.embedding_cosine:z.2f})"
        text, other_text = (quote_name(text, _MAX_POST_LENGTH) for text in (pairs[0].text, pairs[0].other_text))
        if pairs[0].text == pairs[0].other_text:
            return f", and both posted {text}"
        return f", such as {text} and {other_text}"

    def describe_discarded_share(self) -> str:
        """Return a clause on the share of the squared distance that lies outside the components."""
        a, b = self.coordinates
        total = np.square(self.weighted_rows.a - self.weighted_rows.b).sum()
        percentage = int(100 * (1 - np.square(a - b).sum() / total)) if total else 0
        return f", ignoring {percentage}% of their difference" if percentage > 0 else ""

    def describe_leaning(self, is_shared: bool) -> str:
        """Return a clause on the component on which the users agree most, or differ most. It may be empty."""
        a, b = self.coordinates
        scores = a * b if is_shared else np.abs(a - b)
        if not (scores > 0).any():
            return ""
        component = int(scores.argmax())
        names = get_component_names(self.ranking.similarity.context)[component]
        if not is_shared:
            poles = " vs ".join(quote_name(name, MAX_TITLE_LENGTH) for name in names if name)
            return f", and they differ most on {poles}"
        near_pole, far_pole = names if b[component] > 0 else reversed(names)
        pole = quote_name(near_pole or far_pole, MAX_TITLE_LENGTH)
        return f", and both lean {'to' if near_pole else 'away from'} {pole}"
