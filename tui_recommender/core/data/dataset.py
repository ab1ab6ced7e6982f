"""The result of reading any source: a sparse users × items matrix, with ids and timestamps."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.sparse import coo_array, vstack

from ..errors import InputError
from ..kinds import KIND_TRAITS, KindName, KindTraits
from ..linalg.arrays import Array, gather_group_positions, take_optional
from ..linalg.chunked import find_value_range
from ..linalg.sparse import (
    CHUNK_SIZE,
    CsrMatrix,
    count_per_row,
    filter_values,
    make_csr_view,
    split_rows,
    sum_by_column,
)
from ..linalg.top_k import argsort_descending
from ..memoization import locked_cached_property
from ..messages import OptionRef
from ..parallel import parallel_map
from .catalogue import Catalogue, pad_matrix
from .exclusions import Exclusion, add_self_exclusions
from .histories import Histories
from .id_index import IdIndex
from .interactions import UNIX_TIME_RANGE, Interactions, to_datetime
from .string_array import StringArray

_POSTS_PER_TASK = 50_000


@dataclass(frozen=True, eq=False)
class Posts:
    texts: StringArray
    author: Array  # the user index of each post
    words: CsrMatrix  # posts × vocabulary, word counts
    vocabulary: IdIndex  # all words, including those that `limit_vocabulary` drops from the items
    time: Array | None = None  # the time of each post, as in `Interactions`


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Column indices are sorted within each row of `matrix`, and an explicit 0 is a rating.

    `merge_interactions` builds one. If no rows need merging, it shares its arrays with `interactions`.
    """

    kind: KindName
    matrix: CsrMatrix
    users: IdIndex
    items: IdIndex
    interactions: Interactions  # its id indexes also hold the ids whose amounts were all returned
    times: Array | None = None  # aligned with `matrix.data`: the time of the latest row
    repeat_counts: Array | None = None  # aligned with `matrix.data`: the number of rows summed; None if always 1
    excluded: CsrMatrix | None = None  # users × items, the `Exclusion` of each pair that `matrix` does not imply
    posts: Posts | None = None
    is_network: bool = False  # whether the items are users
    # Under a date range: the `Exclusion`s that also count the earlier rows. They replace `excluded`, except in a fit.
    history_exclusions: CsrMatrix | None = None
    transposed_posts: PostDataset | None = None  # the posts, if the users are their words and the items their authors
    catalogue: Catalogue | None = None
    catalogue_only_count: int = 0  # the trailing `items` that `with_catalogue_items` appended
    catalogue_history_exclusions: CsrMatrix | None = None  # `history_exclusions` of `with_catalogue_items()`

    @classmethod
    def from_matrix(cls, kind: KindName, matrix: CsrMatrix, users: IdIndex, items: IdIndex) -> Dataset:
        """Return a dataset with one interaction per stored value, and no timestamps."""
        interactions = Interactions(users, items, matrix.indptr, matrix.indices, matrix.data)
        return cls(kind, matrix, users, items, interactions)

    def __repr__(self) -> str:
        user_count, item_count = self.matrix.shape
        return f"<Dataset of {self.kind}: {user_count:,} users, {item_count:,} {self.traits.item_noun}s>"

    @property
    def traits(self) -> KindTraits:
        return KIND_TRAITS[self.kind]

    @property
    def has_dates(self) -> bool:
        return self.interactions.has_dates

    @property
    def post_source(self) -> PostDataset | None:
        """The posts that the values were counted in, if any."""
        return self.transposed_posts

    @property
    def row_times(self) -> Array | None:
        """The time of each post, or else of each of `interactions`."""
        return self.interactions.time if self.post_source is None else self.post_source.posts.time

    @locked_cached_property
    def has_calendar_dates(self) -> bool:
        """Whether `row_times` are dates, as opposed to absent or sequence numbers."""
        times = self.row_times
        if times is None or (self.post_source is None and not self.has_dates):
            return False
        first, last = float(np.fmin.reduce(times)), float(np.fmax.reduce(times))
        if first < UNIX_TIME_RANGE[0] or last >= UNIX_TIME_RANGE[1]:  # such as 9999-12-31 for an unknown date
            times = times[(times >= np.float64(UNIX_TIME_RANGE[0])) & (times < np.float64(UNIX_TIME_RANGE[1]))]
            first, last = (float(times.min()), float(times.max())) if len(times) else (np.nan, np.nan)
        return to_datetime(first) is not None or to_datetime(last) is not None

    def require_dates(self) -> Array:
        """Return `row_times`. Raise `InputError` unless they are dates."""
        if self.row_times is None or not self.has_calendar_dates:
            cause = "the data has none" if self.row_times is None else "its times are not dates"
            advice = t"Name a column of dates with {OptionRef('time_column')}."
            raise InputError(t"A date range or a timeline needs a date for each row, and {cause}. {advice}")
        return self.row_times

    def get_labelled_rows(self) -> Interactions:
        """Return `interactions` with the labels and attributes that were attached to `users` and `items`."""
        rows = self.interactions
        users = self.users if len(self.users) == len(rows.users) else rows.users
        has_same_items = len(self.items) == len(rows.items) and not self.catalogue_only_count
        items = self.items if has_same_items else rows.items
        return replace(rows, users=users, items=items)

    def with_labels(self, users: IdIndex, items: IdIndex) -> Dataset:
        """Return the dataset with the labels and attributes of `users` and `items`, which have all ids of the rows.

        An id that returns cancel keeps its label in `interactions`, since a date range can omit those returns.
        """
        rows = replace(self.interactions, users=users, items=items)
        if (len(users), len(items)) == self.matrix.shape:
            return replace(self, users=users, items=items, interactions=rows)
        users, items = users.take(users.locate(self.users)), items.take(items.locate(self.items))
        return replace(self, users=users, items=items, interactions=rows)

    def with_catalogue_items(self) -> Dataset:
        """Return the dataset with an empty column appended for each item that only the catalogue has.

        The other items keep their indices, and `interactions` is unchanged. Without such items, return `self`.
        """
        return self._extended_dataset or self

    def is_catalogue_only(self, item: int) -> bool:
        return item >= len(self.items) - self.catalogue_only_count

    @locked_cached_property
    def _extended_dataset(self) -> Dataset | None:
        if self.catalogue is None or self.catalogue_only_count:
            return None
        items = self.catalogue.extend_items(self.items, self.interactions.items)
        if items is self.items:
            return None
        shape = len(self.users), len(items)
        excluded = None if self.excluded is None else pad_matrix(self.excluded, shape)
        return replace(
            self,
            matrix=pad_matrix(self.matrix, shape),
            items=items,
            excluded=add_self_exclusions(excluded, self.users, items) if self.is_network else excluded,
            history_exclusions=self.catalogue_history_exclusions,
            catalogue_only_count=len(items) - len(self.items),
        )

    @property
    def effective_exclusions(self) -> CsrMatrix | None:
        """The exclusions that apply to recommendations, in addition to those that `matrix` implies."""
        return self.excluded if self.history_exclusions is None else self.history_exclusions

    @locked_cached_property
    def activity(self) -> Array:
        """The number of items of each user."""
        return count_per_row(self.matrix)

    @locked_cached_property
    def popularity(self) -> Array:
        """The number of users of each item."""
        return sum_by_column(self.matrix)

    @locked_cached_property
    def scale(self) -> tuple[float, float]:
        """The minimum and maximum value."""
        values = self.matrix.data
        if len(values) == 0:
            return 0.0, 0.0
        return find_value_range(np.array_split(values, len(values) // CHUNK_SIZE + 1))

    @locked_cached_property
    def neutral_rating(self) -> float:
        """The middle of the scale, or the mean rating if that is lower."""
        return compute_neutral_rating(self.matrix.data, *self.scale)

    def is_dislike(self, values: Array) -> Array:
        """Return a mask of the `values` that are ratings below `neutral_rating`."""
        if not self.traits.has_ratings:
            return np.zeros(len(values), bool)
        return values < np.float64(self.neutral_rating)

    def find_rejections(self) -> CsrMatrix | None:
        """Return the entries of `excluded` that are returns or dislikes."""
        if self.excluded is None:
            return None
        return filter_values(self.excluded, np.isin(self.excluded.data, (Exclusion.RETURNED, Exclusion.DISLIKED)))

    def to_unit_scale(self, ratings: Array) -> Array:
        """Return `ratings` min-max scaled to the range 0 to 1 as float64, or ones if the scale has only one value."""
        lowest, highest = self.scale
        if lowest == highest:
            return np.ones(len(ratings))
        scaled: Array = (ratings.astype(np.float64) - lowest) / (highest - lowest)
        return scaled

    def rank_items_by_total(self) -> Array:
        """Return the item indices in descending order of their summed values."""
        totals = sum_by_column(self.matrix, self.matrix.data)
        return argsort_descending(totals)

    def get_histories(self, users: Array) -> Histories:
        positions, offsets = gather_group_positions(self.matrix.indptr, users)
        values = make_csr_view(self.matrix.data[positions], self.matrix.indices[positions], offsets, len(self.items))
        excluded = self.effective_exclusions
        return Histories(
            values,
            users,
            times=take_optional(self.times, positions),
            repeats=take_optional(self.repeat_counts, positions),
            excluded=None if excluded is None else excluded[users],
            is_dislike=self.is_dislike,
        )

    def get_history(self, user: int) -> Histories:
        return self.get_histories(np.array([user]))

    def limit_vocabulary(self, size: int) -> Dataset:
        """Return the dataset with at most `size` words as items. Only a `PostDataset` has words."""
        return self


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PostDataset(Dataset):
    """Word counts per user, with the posts that they were counted in."""

    posts: Posts = field()

    @classmethod
    def from_posts(cls, word_counts: CsrMatrix, users: IdIndex, words: IdIndex, posts: Posts) -> PostDataset:
        """Return the dataset of `posts`, given their users × words matrix `word_counts`."""
        interactions = Interactions(users, words, word_counts.indptr, word_counts.indices, word_counts.data)
        return cls("posts", word_counts, users, words, interactions, posts=posts)

    @property
    def post_source(self) -> PostDataset:
        return self

    def limit_vocabulary(self, size: int) -> PostDataset:
        if len(self.items) <= size:
            return self
        words = np.sort(self.rank_items_by_total()[:size])
        limited = PostDataset.from_posts(self.matrix[:, words], self.users, self.items.take(words), self.posts)
        if self.history_exclusions is None:
            return limited
        return replace(limited, history_exclusions=self.history_exclusions[:, words])


def compute_neutral_rating(ratings: Array, lowest: float, highest: float) -> float:
    """Return the middle of the scale from `lowest` to `highest`, or the mean of `ratings` if that is lower."""
    lowest = min(lowest, 1.0)  # if all ratings are 4 or 5, 4 is not the bottom of the scale
    return min((lowest + highest) / 2, float(ratings.mean(dtype=np.float64)))


def sum_by_author(post_words: CsrMatrix, author: Array, user_count: int) -> CsrMatrix:
    """Return the users × words sums of the posts × words counts `post_words`."""
    coordinates = author, np.arange(len(author), dtype=np.int32)
    user_posts = coo_array((np.ones(len(author), bool), coordinates), (user_count, len(author))).tocsr()

    def sum_chunk(chunk: CsrMatrix) -> CsrMatrix:
        counts = post_words[chunk.indices]
        sums = make_csr_view(counts.data, counts.indices, counts.indptr[chunk.indptr], post_words.shape[1])
        sums.sum_duplicates()
        return sums

    return vstack(list(parallel_map(sum_chunk, split_rows(user_posts, _POSTS_PER_TASK))), "csr")
