import pickle

import numpy as np
import pytest

from tests.core.fake_encoder import FakeEncoder
from tests.core.similarity.semantic_data import generate_posts, make_similarity
from tui_recommender.api.resolver import QueryResolver
from tui_recommender.core.batch import payload
from tui_recommender.core.batch.graph import GraphConfig, GraphJob
from tui_recommender.core.batch.scoring import RecommendJob
from tui_recommender.core.data.histories import AD_HOC_USER, Histories
from tui_recommender.core.recommenders.top_n import Candidates
from tui_recommender.core.recommenders.vote.model import NeighbourVote
from tui_recommender.core.similarity.factory import get_similarity
from tui_recommender.core.similarity.ranking import get_ranking
from tui_recommender.core.similarity.search import NeighbourSearch


def compute_values(similarity, queries):
    with np.errstate(invalid="ignore"):
        return -similarity.compute_distances(queries).values


def get_all_users(similarity):
    return similarity.dataset.get_histories(np.arange(len(similarity.dataset.users)))


def test_mixed_vectors_give_the_values():
    similarity = make_similarity(generate_posts())
    dense, sparse = similarity.get_mixed_vectors()
    vectors = np.hstack([dense, sparse.toarray()])
    np.testing.assert_allclose(vectors @ vectors.T, compute_values(similarity, get_all_users(similarity)), atol=1e-6)


def test_value_follows_the_formula():
    rows = generate_posts()
    similarity = make_similarity(rows)
    users = get_all_users(similarity)
    texts_by_user = [[text for user, text in rows if user == name] for name in similarity.dataset.users.ids]
    means = np.array([FakeEncoder().compute_vectors(texts).mean(axis=0) for texts in texts_by_user])
    means -= similarity.centring * means.sum(axis=0) / (len(means) + similarity.centre_prior)
    means /= np.linalg.norm(means, axis=1, keepdims=True)
    words = np.nan_to_num(compute_values(get_similarity(similarity.context, "cosine"), users))
    expected = (1 - similarity.word_share) * means @ means.T + similarity.word_share * words
    np.testing.assert_allclose(compute_values(similarity, users), expected, atol=0.01)  # the vectors are int8


@pytest.mark.parametrize("settings", [{}, {"min_overlap": 50}, {"classic": True}, {"vocabulary": 1}])
def test_all_users_are_neighbours_and_none_is_thin(settings):
    similarity = make_similarity(generate_posts(), **settings)
    user_count = len(similarity.dataset.users)
    pairs = NeighbourSearch(similarity, get_all_users(similarity)).find_nearest(user_count)
    assert len(pairs) == user_count * (user_count - 1) and not pairs.thin.any()
    assert (np.diff(pairs.value.reshape(user_count, -1)) <= 0).all()


def test_query_with_a_users_mean_embedding_equals_that_user():
    similarity = make_similarity(generate_posts())
    users, author = get_all_users(similarity), similarity.posts.author
    means = similarity.context.post_vectors.sum_by_author(author, len(users)) / np.bincount(author)[:, None]
    queries = Histories(users.values, np.full(len(users), AD_HOC_USER), embeddings=means)
    expected = compute_values(similarity, users)
    np.testing.assert_allclose(compute_values(similarity, queries.slice_rows(2, 5)), expected[2:5], atol=1e-6)
    rows = np.array([1, 7])
    np.testing.assert_allclose(compute_values(similarity, queries.take_rows(rows)), expected[rows], atol=1e-6)


def test_texts_with_equal_word_counts_have_their_own_rankings():
    similarity = make_similarity([("a", "it is"), ("b", "was it"), ("c", "tea")])
    for user, text in enumerate(["it is", "was it"]):
        query, _ = QueryResolver(similarity.dataset).resolve_history(None, text)
        assert get_ranking(similarity, query).get_rank(user) == 1


def test_graph_distinguishes_users_with_identical_words():
    similarity = make_similarity([(f"u{count:02}", "tea" + " the" * count) for count in range(20)])
    job = GraphJob(similarity, 3, config=GraphConfig(min_duplicate_rows=2, min_work_to_compile=0))
    job.plan_batches()
    expected = NeighbourSearch(similarity, get_all_users(similarity)).find_nearest(3).take_first(3)
    np.testing.assert_array_equal(job.run((0, 20)).user, expected.user)


def test_cluster_jobs_run_without_posts_or_model():
    similarity = make_similarity(generate_posts())
    model = NeighbourVote("semantic").fit(similarity.context)
    graph_job = GraphJob(similarity, 5, is_local=False)
    for job, field in ((graph_job, "value"), (RecommendJob(similarity.context, model, Candidates(), 3), "score")):
        job.plan_batches()
        serialised = payload.serialize_payload(job, job.uses_times)
        assert b"what it is" not in serialised and b"wordless" not in serialised
        expected = getattr(job.run((0, 13)), field)
        assert len(expected) > 0
        np.testing.assert_array_equal(getattr(pickle.loads(serialised).run((0, 13)), field), expected)
