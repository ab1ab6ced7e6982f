"""Evaluates metrics on posts: how often the nearest match to one half of a user's posts is their other half."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy.sparse import coo_array

from .. import progress
from ..data.dataset import PostDataset
from ..data.histories import AD_HOC_USER, Histories
from ..embedding import Embedder
from ..errors import InputError
from ..fit_context import FitContext
from ..linalg.arrays import Array
from ..linalg.sparse import CsrMatrix, sum_by_column
from ..parallel import parallel_map
from ..settings import Settings
from ..similarity.base import Similarity
from ..similarity.search import NeighbourSearch
from .holdout_masks import draw_random_ranks
from .scoring import EvaluationResult

SELF_MATCH = "self_match"

_MIN_AUTHORS = 5


@dataclass(frozen=True, eq=False)
class PostSplit:
    """A random split in half of the posts of each user who has at least two."""

    fit_context: FitContext  # the training half
    query_matrix: CsrMatrix  # users × training vocabulary: the word counts of the test half
    query_author: Array  # each post's row in `query_matrix`, or -1 unless it is in the test half

    @cached_property
    def query_embeddings(self) -> Array:
        """The (users, dimensions) mean of the sentence embeddings of each user's test half."""
        sums = self.fit_context.post_vectors.sum_by_author(self.query_author, self.query_matrix.shape[0])
        sums /= np.bincount(self.query_author[self.query_author >= 0])[:, None]
        return sums


def split_posts(dataset: PostDataset, settings: Settings, seed: int, embedder: Embedder | None = None) -> PostSplit:
    """Return the split. Raise `InputError` if too few users have two posts, or the training half has no words."""
    posts = dataset.posts
    post_counts = np.bincount(posts.author, minlength=len(dataset.users))
    authors = np.flatnonzero(post_counts > 1)
    if len(authors) < _MIN_AUTHORS:
        counts = f"{len(authors)} of {len(dataset.users):,}, and the minimum is {_MIN_AUTHORS}"
        raise InputError(f"Too few users have two posts to split: {counts}.")
    author_post_counts = post_counts[posts.author]
    is_test = draw_random_ranks(posts.author, np.random.default_rng(seed)) < author_post_counts // 2
    is_split = author_post_counts > 1
    author_rows = np.searchsorted(authors, posts.author)
    train_author = np.where(is_split & ~is_test, author_rows, -1)
    query_author = np.where(is_test, author_rows, -1)

    def sum_word_counts(author: Array) -> CsrMatrix:
        columns = np.flatnonzero(author >= 0)
        rows = author[columns]
        ones = np.ones(len(rows), np.float32)
        authorship = coo_array((ones, (rows, columns)), shape=(len(authors), len(author)))
        return (authorship.tocsr() @ posts.words).sorted_indices()

    train_counts = sum_word_counts(train_author)
    if train_counts.nnz == 0:
        raise InputError("The users who have two posts have too few words to split.")
    words = np.flatnonzero(sum_by_column(train_counts))
    users = dataset.users.take(authors)
    train_posts = replace(posts, author=train_author)
    train = PostDataset.from_posts(train_counts[:, words], users, posts.vocabulary.take(words), train_posts)
    fit_context = FitContext(train, settings, embedder=embedder)
    train_words = posts.vocabulary.locate(fit_context.dataset.items)
    return PostSplit(fit_context, sum_word_counts(query_author)[:, train_words], query_author)


def evaluate_self_match(
    split: PostSplit, similarities: Sequence[Similarity], users: Array
) -> Iterator[list[EvaluationResult]]:
    """Yield the result of each similarity on `users`."""
    for index, similarity in enumerate(similarities):
        if similarity.uses_texts:
            _ = split.query_embeddings  # before reports are suppressed, since embedding may take minutes
        progress.report(f"Evaluating {similarity.info.name}", index / len(similarities))
        with progress.suppress_reports():
            similarity.prepare()
            batches = split.fit_context.split_into_batches(len(users), similarity.min_batch_size)
            matches = list(parallel_map(partial(_match_halves, split, similarity), [users[rows] for rows in batches]))
        yield [EvaluationResult(similarity.info.name, None, {SELF_MATCH: np.concatenate(matches)})]


def _match_halves(split: PostSplit, similarity: Similarity, users: Array) -> Array:
    """Return 1.0 for each of `users` whose test half is nearest to their own training half, and 0.0 for the rest."""
    embeddings = split.query_embeddings[users] if similarity.uses_texts else None
    queries = Histories(split.query_matrix[users], np.full(len(users), AD_HOC_USER), embeddings=embeddings)
    nearest = NeighbourSearch(similarity, queries).find_nearest(1).take_first(1)
    is_match = np.zeros(len(users))
    is_match[nearest.query] = nearest.user == users[nearest.query]
    return is_match
