"""Posts with generated embeddings, for the tests of `Semantic`."""

from dataclasses import replace

import numpy as np
import polars as pl

from tests.core.fake_encoder import FakeEncoder
from tui_recommender import Recommender
from tui_recommender.core.embedding import Embedder, VectorStore
from tui_recommender.core.similarity.factory import get_similarity

WORDS = ["tea", "jam", "figs", "rye", "plum", "kale", "leek", "oats", "the", "and"]


def generate_posts(user_count=12, post_count=60, seed=0):
    """Return (user, text) rows. The last user has only stop words."""
    rng = np.random.default_rng(seed)
    rows = [(f"u{post % user_count:02}", " ".join(rng.choice(WORDS, 4))) for post in range(post_count)]
    return [*rows, rows[0], ("wordless", "it is what it is")]


def make_recommender(rows, **settings):
    return Recommender(pl.DataFrame(rows, schema=["user", "text"], orient="row"), **settings)


def make_similarity(rows, **settings):
    context = make_recommender(rows, **settings).fit_context
    return get_similarity(replace(context, embedder=Embedder(FakeEncoder(), VectorStore())), "semantic")
