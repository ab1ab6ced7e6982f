"""Ranks posts against a query or another post, by words or by meaning."""

from dataclasses import dataclass

import numpy as np

from ...core.errors import InputError
from ...core.linalg.arrays import Array, round_significant
from ...core.messages import Notice, OptionRef, quote_name
from ...core.options import check_count
from ...core.profiles.post_index import PostIndex, parse_search_terms
from ...core.profiles.post_ranking import compute_bm25_scores, select_best_posts
from ...core.similarity.registry import SEMANTIC_METRIC
from ...sources.errors import replace_surrogates
from ..context import ServiceContext
from ..results import LazyRows, Results
from ..search_records import RankedPosts, ScoredPost
from .profiles import ProfileService, list_authors, make_post
lazy from ...sources.dataset.tokenizer import split_query  # imports polars, which a cached load does not need

DEFAULT_POST_COUNT = 10
_DEFAULT_FEED_LENGTH = 1000


@dataclass(frozen=True)
class SearchService:
    context: ServiceContext

    def search_posts(
        self, query: str, n: int = DEFAULT_POST_COUNT, metric: str | None = None, *, reposts: bool = True
    ) -> Results[ScoredPost]:
        """Return the `n` posts that best match the words of `query`, or with `metric="semantic"` its meaning.

        `reposts=False` omits posts that start with `RT @`, and every repeat of an earlier post's text.
        """
        ranked = self.rank_posts(query, n, metric, reposts=reposts)
        return self.context.make_results(ScoredPost, ranked.posts[:], ranked.notices)

    def rank_posts(
        self,
        query: str,
        n: int = _DEFAULT_FEED_LENGTH,
        metric: str | None = None,
        *,
        reposts: bool = True,
        exclude_identical: bool = False,
    ) -> RankedPosts:
        """Return the rows of `search_posts` as a lazy sequence, with their authors.

        With a post's text as `query`, `exclude_identical` gives the other posts that are most like it.
        """
        index = ProfileService(self.context).get_post_index()
        _check_arguments(query, n, metric)
        query = replace_surrogates(query)
        if metric is None:
            ranks, scores, terms = _score_by_words(index, query)
            notices = []
        else:
            ranks, scores = self._score_by_meaning(index, query)
            terms = []
            notices = self._list_encoder_notices(index, query)
        if not reposts:
            scores[index.is_repost[ranks]] = np.nan
        if exclude_identical:
            scores[np.isin(ranks, index.find_identical(query))] = np.nan
        ranks, scores = select_best_posts(ranks, scores, n)
        if not len(ranks):
            notices.append(Notice("no_posts", f"No post matches {quote_name(query)}.", search=query))
        dataset, best_scores = self.context.fit_context.source_dataset, round_significant(scores.astype(np.float64))

        def make_scored_post(row: int) -> ScoredPost:
            post = make_post(dataset, index, ranks[row])
            return ScoredPost(post.user, post.time, post.text, float(best_scores[row]))

        return RankedPosts(LazyRows(len(ranks), make_scored_post), terms, list_authors(dataset, index, ranks), notices)

    def _score_by_meaning(self, index: PostIndex, query: str) -> tuple[Array, Array]:
        """Return the ranks of all posts, and their cosines with `query`."""
        context = self.context.fit_context
        vectors = context.post_vectors

        def sort_by_text() -> tuple[Array, Array]:  # so that each query gathers its scores without cache misses
            text_indices = vectors.text_indices[index.post_order]
            ranks = np.argsort(text_indices)
            return ranks, text_indices[ranks].astype(np.intp)

        ranks, text_indices = context.memoize("post ranks by text", sort_by_text)
        cosines = vectors.texts.dot(context.text_encoder.encode([query])[0])
        return ranks, np.clip(cosines, -1, 1, out=cosines).take(text_indices)  # rounding can exceed 1

    def _list_encoder_notices(self, index: PostIndex, query: str) -> list[Notice]:
        context = self.context.fit_context
        encoder = context.text_encoder
        post_notices = context.memoize("text notices", lambda: encoder.list_notices(index.posts.texts))
        return list(post_notices or encoder.list_notices([query]))


def _check_arguments(query: object, n: int, metric: object) -> None:
    if not isinstance(query, str):
        raise InputError(t"{OptionRef('query')} must be a string, got {type(query).__name__}.")
    if not query.strip():
        raise InputError(t"{OptionRef('query')} is empty. Pass the words or the sentence to search for.")
    check_count("n", n)
    if metric is not None and str(metric).lower() != SEMANTIC_METRIC:
        raise InputError(
            t"A search cannot use {OptionRef('metric', str(metric))}. "
            t"Omit it to match words, or pass {OptionRef('metric', SEMANTIC_METRIC)} to match meaning."
        )


def _score_by_words(index: PostIndex, query: str) -> tuple[Array, Array, list[str]]:
    """Return the ranks of the matching posts, their BM25 scores, and the terms that these count."""
    words, non_words = split_query(query)
    # Keyed by the set of forms, so that "dog dogs" is one term.
    forms_by_key = {frozenset(forms): forms for word in words if (forms := index.find_word_forms(word))}
    # Stop words are not indexed. They count only in a query without an indexed word.
    literals = parse_search_terms(" ".join(non_words if forms_by_key else [*non_words, *words]))
    postings = [index.count_occurrences(forms) for forms in forms_by_key.values()]
    postings += [(ranks, np.ones(len(ranks))) for ranks in map(index.scan_for_word, literals)]
    terms = [form for forms in forms_by_key.values() for form in forms]
    return *compute_bm25_scores(index, postings), [*terms, *literals]
