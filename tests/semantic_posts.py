"""Posts on two topics that only their embeddings reveal: no two posts share a word."""

import numpy as np

from tests.core.fake_encoder import FakeEncoder

TOPICS = ("cat", "bus")
USER_COUNT = 24


class TopicEncoder(FakeEncoder):
    """Adds a direction for the topic that a text starts with."""

    def compute_vectors(self, texts):
        vectors = super().compute_vectors(texts) + 2 * super().compute_vectors([text[:3] for text in texts])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def make_text(user, post):
    return " ".join(f"{TOPICS[user % 2]}{chr(97 + user)}{chr(97 + post)}{suffix}" for suffix in "xyz")


def write_posts(path, posts_per_user=4):
    """Write the posts of the users u0, u1, ..., whose topics alternate, and return `path`."""
    rows = [f"u{user},{make_text(user, post)}" for user in range(USER_COUNT) for post in range(posts_per_user)]
    path.write_text("\n".join(["user,text", *rows]))
    return path


def inject_encoder(monkeypatch, encoder):
    monkeypatch.setattr("tui_recommender.api.context.get_encoder", lambda name: encoder)
    return encoder
