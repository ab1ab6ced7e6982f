import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.core.fake_encoder import FakeEncoder
from tui_recommender.core import embedding, progress
from tui_recommender.core.data.string_array import StringArray
from tui_recommender.core.embedding import VectorStore, hash_texts

TEXTS = [f"café {index}" for index in range(600)]


@pytest.fixture(autouse=True)
def single_core(monkeypatch):
    monkeypatch.setattr(embedding, "get_core_count", lambda: 1)


def embed_texts(store, texts, encoder, monitor=None):
    array = StringArray.from_strings(texts)
    with progress.attach_monitor(monitor or progress.ProgressMonitor()), progress.mark_reusable():
        return store.embed_texts(array, hash_texts(array), encoder)


def test_each_distinct_text_is_encoded_once():
    texts, encoder = [*TEXTS, "", "long " * 10_000, *TEXTS[::-1]], FakeEncoder()
    vectors = embed_texts(VectorStore(), texts, encoder)
    assert sorted(encoder.encoded_texts) == sorted(set(texts))
    assert len(vectors.texts) == len(set(texts))
    np.testing.assert_allclose(vectors.get_post_vectors(slice(None)), encoder.compute_vectors(texts), atol=0.01)


def test_a_newer_request_cancels_a_fit_that_embeds_and_the_next_call_resumes():
    store, monitor, fractions = VectorStore(), progress.ProgressMonitor(), []

    class SupersededEncoder(FakeEncoder):
        def encode(self, texts):
            fractions.append(monitor.fraction)
            monitor.superseded = self.call_count == 1
            return super().encode(texts)

    encoder = SupersededEncoder()
    with pytest.raises(progress.CancelledError):
        embed_texts(store, TEXTS, encoder, monitor)
    monitor.superseded = False
    embed_texts(store, TEXTS, encoder, monitor)
    assert sorted(encoder.encoded_texts) == sorted(TEXTS)
    assert fractions == pytest.approx([start / len(TEXTS) for start in range(0, len(TEXTS), 128)])


def test_a_thread_that_waits_for_another_can_be_cancelled():
    store, started, released = VectorStore(), threading.Event(), threading.Event()

    class BlockingEncoder(FakeEncoder):
        def encode(self, texts):
            started.set()
            released.wait()
            return super().encode(texts)

    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(embed_texts, store, TEXTS, BlockingEncoder())
        started.wait()
        try:
            with pytest.raises(progress.CancelledError):
                embed_texts(store, TEXTS, FakeEncoder(), progress.ProgressMonitor(superseded=True))
        finally:
            released.set()
        assert len(future.result().texts) == len(TEXTS)


def test_a_pickled_store_keeps_its_vectors():
    store, encoder = VectorStore(), FakeEncoder()
    embed_texts(store, TEXTS, FakeEncoder())
    embed_texts(pickle.loads(pickle.dumps(store)), TEXTS, encoder)
    assert encoder.encoded_texts == []
