"""A `TextEncoder` whose vectors count a text's words on three topics."""

import threading

import numpy as np

from tui_recommender.core import progress

TOPICS = (("suitcase", "luggage", "bag"), ("delayed", "late", "waiting"), ("meal", "coffee", "sandwich"))


class TopicEncoder:
    """Raises `error` if that is set. After `open_call_count` calls, it blocks, cancellably, until `gate` is set."""

    identity = "topics"
    dimension = len(TOPICS) + 1

    def __init__(self):
        self.encoded_texts = []
        self.call_count = 0
        self.open_call_count = None
        self.gate = threading.Event()
        self.error = None

    def encode(self, texts):
        self.call_count += 1
        if self.error:
            raise self.error
        while self.open_call_count is not None and self.call_count > self.open_call_count and not self.gate.wait(0.01):
            progress.raise_if_cancelled()
        self.encoded_texts += texts
        rows = [[*(sum(map(text.count, topic)) for topic in TOPICS), len(text) / 100 + 0.01] for text in texts]
        vectors = np.array(rows, np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def list_notices(self, texts):
        return []
