"""A `TextEncoder` that needs no model."""

import numpy as np
import xxhash

from tui_recommender.core.progress import CancelledError


class FakeEncoder:
    """Maps each text to a pseudo-random unit vector. Raises `CancelledError` after `max_call_count` calls."""

    dimension = 16

    def __init__(self, identity="fake", max_call_count=None):
        self.identity = identity
        self.max_call_count = max_call_count
        self.call_count = 0
        self.encoded_texts = []

    def encode(self, texts):
        if self.call_count == self.max_call_count:
            raise CancelledError
        self.call_count += 1
        self.encoded_texts += texts
        return self.compute_vectors(texts)

    def compute_vectors(self, texts):
        seeds = [xxhash.xxh3_64_intdigest(f"{self.identity} {text}".encode()) for text in texts]
        vectors = np.array([np.random.default_rng(seed).normal(size=self.dimension) for seed in seeds], np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def list_notices(self, texts):
        return []
