import numpy as np
import pytest

from tests.core.fake_encoder import FakeEncoder
from tests.semantic_posts import TOPICS, USER_COUNT, TopicEncoder, inject_encoder, make_text, write_posts
from tui_recommender import Recommender
from tui_recommender.core.errors import InputError
from tui_recommender.core.evaluation.self_match import split_posts
from tui_recommender.core.groups import semantic_space
from tui_recommender.core.settings import Settings
from tui_recommender.core.similarity.factory import get_similarity


@pytest.fixture
def encoder(monkeypatch):
    return inject_encoder(monkeypatch, TopicEncoder())


@pytest.fixture
def recommender(encoder, tmp_path):
    return Recommender(write_posts(tmp_path / "posts.csv"))


@pytest.mark.parametrize("max_fit_users", [10, USER_COUNT])
def test_groups_follow_topics_that_share_no_word(recommender, monkeypatch, max_fit_users):
    monkeypatch.setattr(semantic_space, "_MAX_FIT_USERS", max_fit_users)
    groups = recommender.groups(metric="semantic")
    assert sorted(group.name[:3] for group in groups) == sorted(TOPICS)
    numbers = recommender.group_numbers(metric="semantic")
    for user, number in zip(recommender.dataset.users.ids, numbers, strict=True):
        assert groups[number - 1].name.startswith(TOPICS[int(user[1:]) % 2])
    for topic in TOPICS:
        assert recommender.group_of(text=f"{topic}unseen", metric="semantic")[0].name.startswith(topic)


def test_other_metrics_use_the_words_and_embed_nothing(recommender, encoder):
    assert len(recommender.groups()) == 1
    assert recommender.groups(3, metric="jaccard") == recommender.groups(3)
    assert "semantic" not in [row.metric for row in recommender.evaluate()]
    assert encoder.encoded_texts == []


def test_random_embeddings_have_no_groups(monkeypatch, tmp_path):
    inject_encoder(monkeypatch, FakeEncoder())
    groups = Recommender(write_posts(tmp_path / "posts.csv")).groups(metric="semantic")
    assert len(groups) == 1
    assert [notice.code for notice in groups.notices] == ["no_group_structure"]


def test_semantic_groups_require_posts():
    with pytest.raises(InputError, match="semantic needs posts"):
        Recommender("bands").groups(metric="semantic")


def test_map_distances_are_those_of_the_metric(encoder, tmp_path):
    recommender = Recommender(write_posts(tmp_path / "posts.csv"), components=USER_COUNT)
    coordinates = recommender.compute_map_layout(metric="semantic").space.components.coordinates
    find_user = recommender.dataset.users.find
    for row in recommender.neighbours("u0", "semantic"):
        squared_distance = ((coordinates[find_user("u0")] - coordinates[find_user(row.user)]) ** 2).sum()
        assert 1 - squared_distance / 2 == pytest.approx(row.value, abs=1e-4)


def test_text_is_projected_onto_the_user_who_posted_it(encoder, tmp_path):
    recommender = Recommender(write_posts(tmp_path / "posts.csv", posts_per_user=1))
    layout = recommender.compute_map_layout(metric="semantic")
    expected = layout.points[:, recommender.dataset.users.find("u3")]
    assert recommender.project_onto_map(layout, text=make_text(3, 0)) == pytest.approx(expected, abs=1e-5)


def test_closest_pairs_without_shared_words_are_not_thin(recommender):
    pairs = recommender.closest_pairs("semantic")
    assert {(pair.shared, pair.thin) for pair in pairs} == {(0, False)}
    assert all(int(pair.user[1:]) % 2 == int(pair.other[1:]) % 2 for pair in pairs)
    assert [pair.value for pair in pairs] == sorted((pair.value for pair in pairs), reverse=True)


def test_crossover_is_found_by_meaning(encoder, tmp_path):
    labels = {f"u{user}": TOPICS[user % 2] for user in range(USER_COUNT)} | {"u0": TOPICS[1]}
    recommender = Recommender(write_posts(tmp_path / "posts.csv"), user_labels=labels)
    assert [row.user for row in recommender.crossovers("semantic")] == ["u0"]


def test_each_half_is_embedded_from_its_own_posts(recommender, encoder):
    posts = recommender.dataset.posts
    split = split_posts(recommender.dataset, Settings(), 0, recommender.context.fit_context.embedder)
    train_vectors = get_similarity(split.fit_context, "semantic", centring=0).user_embeddings.vectors
    vectors = encoder.compute_vectors(list(posts.texts))
    is_test = split.query_author >= 0
    for user in range(USER_COUNT):
        train_sum = vectors[(posts.author == user) & ~is_test].sum(axis=0)
        assert train_vectors[user] == pytest.approx(train_sum / np.linalg.norm(train_sum), abs=0.01)
        test_mean = vectors[(posts.author == user) & is_test].mean(axis=0)
        assert split.query_embeddings[user] == pytest.approx(test_mean, abs=0.01)


def test_leaderboard_matches_halves_by_meaning(monkeypatch, tmp_path):
    class AuthorEncoder(FakeEncoder):
        def compute_vectors(self, texts):
            return super().compute_vectors([text[:4] for text in texts])

    inject_encoder(monkeypatch, AuthorEncoder())
    path = write_posts(tmp_path / "posts.csv")
    path.write_text(path.read_text().replace("user,text", "user,text\nsingle,only one post"))
    rows = Recommender(path).evaluate(metric=["cosine", "semantic"])
    assert {row.metric: row.self_match for row in rows} == {"semantic": 1, "cosine": 0}


def test_report_embeds_each_text_once_and_quotes_no_post(recommender, encoder, tmp_path):
    recommender.report(tmp_path / "report.html", "u0", metric="semantic")
    page = (tmp_path / "report.html").read_text()
    assert "The users fall into 2 groups" in page
    assert "Semantic" in page.partition("The leaderboard")[2]
    assert "No word in common" in page
    texts = list(recommender.dataset.posts.texts)
    assert sorted(encoder.encoded_texts) == sorted(texts)
    assert not any(text in page for text in texts)
