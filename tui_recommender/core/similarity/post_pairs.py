"""Decomposes the value of `Semantic` for two users into one term per pair of their texts.

A user's embedding is a scaled sum of centred post vectors, and each word's term is divided among the posts in
proportion to their counts of that word. The value is therefore the sum of all pairs' terms.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from ..data.histories import AD_HOC_USER, Histories
from ..linalg.arrays import Array
from ..linalg.sparse import CsrMatrix
from ..linalg.top_k import argsort_descending
from ..messages import Notice, format_count
from .pairs import AlignedRows
from .semantic import Semantic

MAX_CANDIDATES = 1000  # texts per user that are compared pairwise, so that the cost is linear in the number of posts


@dataclass(frozen=True)
class TextPair:
    text: str
    other_text: str
    post: int | None  # the index of the first post with `text`; None for the text of a query
    other_post: int | None
    cosine: float  # of the two embeddings, without centring
    term: float


@dataclass(frozen=True)
class PostComparison:
    pairs: list[TextPair]  # identical texts first, then by descending term; no text occurs twice on one side
    pair_count: int  # of all pairs of distinct texts
    identical_count: int
    total: float | None  # the metric's value; None if either user has no text

    @property
    def summary(self) -> Notice:
        message = "One of them has no text: Semantic is undefined for this pair."
        if self.total is not None:
            verb = "adds" if self.pair_count == 1 else "add"
            message = f"{format_count(self.pair_count, 'pair')} of posts {verb} up to {self.total:z.4g}"
            if 0 < len(self.pairs) < self.pair_count:
                message += f", and the {len(self.pairs):,} listed to {sum(pair.term for pair in self.pairs):z.4g}"
            if self.identical_count:
                message += f". Both users posted {format_count(self.identical_count, 'identical text')}"
            message += "."
        return Notice("comparison_summary", message, total=self.total, identical_count=self.identical_count)


@dataclass(frozen=True, eq=False)
class _UserTexts:
    """One row per distinct text of a user. A row of `embeddings` or `word_shares` includes the text's repetitions."""

    texts: list[str]
    posts: list[int | None]
    vectors: Array  # unit vectors
    embeddings: Array  # the rows sum to the user's embedding
    word_shares: CsrMatrix  # texts × shared words; each column sums to 1


def compare_posts(similarity: Semantic, query: Histories, other: Histories, n: int) -> PostComparison:
    """Return at most `n` pairs: the texts that both users posted, then pairs with large positive terms."""
    contributions = similarity.compute_contributions(query, other)
    assert contributions.by_item is not None and contributions.embedding_term is not None
    rows = AlignedRows.from_rows(query.values, other.values)
    words, word_terms = rows.items[rows.is_shared], contributions.by_item[rows.is_shared]
    first, second = (_collect_texts(similarity, user, words) for user in (query, other))
    if not (first.texts and second.texts):
        return PostComparison([], 0, 0, None)
    embedding_share = 1 - similarity.word_share

    def compute_terms(a: Array, b: Array) -> Array:
        by_words = first.word_shares[a].multiply(word_terms).tocsr() @ second.word_shares[b].T
        terms: Array = embedding_share * (first.embeddings[a] @ second.embeddings[b].T) + by_words.toarray()
        return terms

    def select_candidates(user: _UserTexts, partner: _UserTexts, rows: Array) -> Array:
        """Return those of `rows` that have the largest sums of terms over all texts of `partner`."""
        sums = embedding_share * (user.embeddings @ partner.embeddings.sum(axis=0)) + user.word_shares @ word_terms
        return rows[argsort_descending(sums[rows])[:MAX_CANDIDATES]]

    def make_pair(a: int, b: int, term: float) -> TextPair:
        cosine = float(first.vectors[a] @ second.vectors[b])
        return TextPair(first.texts[a], second.texts[b], first.posts[a], second.posts[b], cosine, term)

    row_by_text = {text: row for row, text in enumerate(second.texts)}
    twin_rows = np.array([row_by_text.get(text, -1) for text in first.texts])
    identical = np.flatnonzero(twin_rows >= 0)
    a = select_candidates(first, second, identical)
    terms = compute_terms(a, twin_rows[a]).diagonal()
    pairs = [make_pair(a[row], twin_rows[a[row]], float(terms[row])) for row in argsort_descending(terms)[:n]]

    a = select_candidates(first, second, np.flatnonzero(twin_rows < 0))
    b = select_candidates(second, first, np.setdiff1d(np.arange(len(second.texts)), twin_rows))
    pairs += [make_pair(a[i], b[j], term) for i, j, term in _match_greedily(compute_terms(a, b), n - len(pairs))]
    total = contributions.embedding_term + float(word_terms.sum())
    return PostComparison(pairs, len(first.texts) * len(second.texts), len(identical), total)


def _match_greedily(terms: Array, count: int) -> list[tuple[int, int, float]]:
    """Return the (row, column, term) of up to `count` positive terms in distinct rows and columns. Modifies `terms`."""
    matches = []
    for _ in range(min(count, *terms.shape)):
        row, column = divmod(int(terms.argmax()), terms.shape[1])
        if terms[row, column] <= 0:
            break
        matches.append((row, column, float(terms[row, column])))
        terms[row] = terms[:, column] = 0
    return matches


def _collect_texts(similarity: Semantic, user: Histories, words: Array) -> _UserTexts:
    """Return the texts of the single `user`, in the order of the data. `words` are indices of the dataset's items."""
    posts, post_vectors = similarity.posts, similarity.context.post_vectors
    own_posts = np.flatnonzero((posts.author == user.users[0]) & (posts.author != AD_HOC_USER))
    _, positions, repeat_counts = np.unique(post_vectors.text_indices[own_posts], return_index=True, return_counts=True)
    order = np.argsort(positions)
    first_posts, repeat_counts = own_posts[positions[order]], repeat_counts[order]
    post_indices: list[int | None] = first_posts.tolist()
    texts = [posts.texts[post] for post in first_posts.tolist()]
    vectors = post_vectors.get_post_vectors(first_posts)
    columns = posts.vocabulary.locate(similarity.dataset.items.take(words))
    word_counts = posts.words[first_posts][:, columns].multiply(repeat_counts[:, None]).tocsr()
    totals = user.values.toarray()[0, words]

    if user.stored_rows[0] == AD_HOC_USER and (text := similarity.get_added_text(user, 0)):
        texts.append(text)
        post_indices.append(None)
        vectors = np.vstack([vectors, similarity.embed_text(text)])
        repeat_counts = np.append(repeat_counts, 1)
        word_counts = vstack([word_counts, csr_array((totals - word_counts.sum(axis=0))[None])], "csr")

    embeddings = (vectors - similarity.user_embeddings.centre) * repeat_counts[:, None].astype(np.float32)
    embeddings /= np.linalg.norm(embeddings.sum(axis=0, dtype=np.float64)) or 1
    return _UserTexts(texts, post_indices, vectors, embeddings, word_counts.multiply(1 / totals).tocsr())
