import numpy as np
import pytest

from tui_recommender.core.linalg import quantization
from tui_recommender.core.linalg.quantization import QuantizedVectors


@pytest.fixture
def vectors():
    values = np.random.default_rng(0).normal(size=(200, 384)).astype(np.float32)
    return values / np.linalg.norm(values, axis=1, keepdims=True)


def test_quantized_vectors_have_unit_length_and_keep_their_dot_products(vectors):
    quantized = QuantizedVectors.from_vectors(vectors)
    np.testing.assert_allclose(np.linalg.norm(quantized.take(slice(None)), axis=1), 1, atol=1e-6)
    np.testing.assert_allclose(quantized.dot(3 * vectors[0]), vectors @ (3 * vectors[0]), atol=6e-3)


def test_dot_does_not_depend_on_the_kernel_the_batches_or_the_row_order(vectors, monkeypatch):
    expected = QuantizedVectors.from_vectors(vectors).dot(vectors[0])
    monkeypatch.setattr(quantization, "_MIN_KERNEL_VALUES", 0)
    monkeypatch.setattr(quantization, "_VALUES_PER_TASK", 384 * 7)
    np.testing.assert_array_equal(QuantizedVectors.from_vectors(vectors[::-1]).dot(vectors[0])[::-1], expected)


def test_dot_does_not_overflow_on_the_largest_codes():
    vector = np.ones(4096, np.float32) / 64
    assert QuantizedVectors.from_vectors(vector[None]).dot(vector)[0] == pytest.approx(1, abs=1e-3)


def test_a_zero_vector_or_query_has_zero_products():
    quantized = QuantizedVectors.from_vectors(np.array([[0, 0], [1, 0]], np.float32))
    assert quantized.dot(np.array([1.0, 0.0])).tolist() == pytest.approx([0, 1])
    assert quantized.dot(np.zeros(2)).tolist() == [0, 0]
