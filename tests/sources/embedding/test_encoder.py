import pickle

import numpy as np
import pytest

from tests.sources.embedding.onnx_models import ONE_HOT, VOCABULARY, write_model
from tui_recommender.core import progress
from tui_recommender.core.data.string_array import StringArray
from tui_recommender.core.errors import InputError
from tui_recommender.core.settings import DEFAULT_TEXT_MODEL
from tui_recommender.sources.embedding import encoder as encoder_module
from tui_recommender.sources.embedding.encoder import OnnxEncoder, get_encoder
from tui_recommender.sources.embedding.tokenization import MAX_TEXT_LENGTH


def create_encoder(directory, configs=None, **options):
    return OnnxEncoder(str(write_model(directory, configs, **options)))


def compute_unit_sum(tokens):
    total = ONE_HOT[[VOCABULARY.index(token) for token in tokens.split()]].sum(axis=0)
    return total / np.linalg.norm(total)


def test_default_model_relates_texts_without_shared_words():
    vectors = get_encoder(DEFAULT_TEXT_MODEL).encode(["lost my suitcase", "luggage never arrived", "soccer"])
    assert (vectors.shape, vectors.dtype) == ((3, 384), np.float32)
    assert vectors @ vectors[1] == pytest.approx([0.5330, 1, 0.0480], abs=1e-4)


def test_vector_is_independent_of_its_batch():
    encoder = get_encoder(DEFAULT_TEXT_MODEL)
    texts = [f"{noun} " * count for count in (1, 2, 5, 19) for noun in ("dog", "train", "rain")]
    assert np.array_equal(encoder.encode(texts), np.vstack([encoder.encode([text]) for text in texts]))


def test_end_of_a_long_post_affects_its_vector():
    start = "The train was late again this morning. " * 32
    texts = [start, start + "I baked a chocolate cake for her birthday. " * 24, "chocolate cake"]
    vectors = get_encoder(DEFAULT_TEXT_MODEL).encode(texts)
    assert vectors[1] @ vectors[2] > vectors[0] @ vectors[2] + 0.2


def test_unusual_texts_get_unit_vectors():
    vectors = get_encoder(DEFAULT_TEXT_MODEL).encode(["", " \n", "\0", "\ud800", "🙂", "[SEP]", "x" * 5000])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize(
    "input_names",
    [("input_ids",), ("input_ids", "attention_mask"), ("input_ids", "token_type_ids", "attention_mask")],
)
def test_rows_are_the_mean_states_in_input_order(tmp_path, monkeypatch, input_names):
    monkeypatch.setattr(encoder_module, "_CHUNK_TEXT_COUNT", 3)
    texts = ["a b c", "d", "", "b b", "c"]
    vectors = create_encoder(tmp_path, input_names=input_names).encode(texts)
    np.testing.assert_allclose(vectors, [compute_unit_sum(f"[CLS] {text} [SEP]") for text in texts], atol=1e-6)


def test_no_texts_give_no_rows(tmp_path):
    encoder = create_encoder(tmp_path)
    assert encoder.encode([]).shape == (0, len(VOCABULARY))
    assert encoder.list_notices([]) == []


@pytest.mark.parametrize(
    "configs",
    [
        {"sentence_bert_config.json": {"max_seq_length": 5}, "config.json": {"max_position_embeddings": 512}},
        {"tokenizer_config.json": {"model_max_length": 5}},
        {"tokenizer_config.json": {"model_max_length": 10**30}, "config.json": {"max_position_embeddings": 5}},
    ],
)
def test_long_text_is_the_mean_of_equal_windows(tmp_path, configs):
    expected = compute_unit_sum("[CLS] a a [SEP]") + compute_unit_sum("[CLS] b c [SEP]")
    [vector] = create_encoder(tmp_path, configs).encode(["a a b c"])
    assert vector == pytest.approx(expected / np.linalg.norm(expected))


@pytest.mark.parametrize(
    ("config", "tokens"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, "[CLS]"),
        ({"pooling_mode_max_tokens": True}, "[CLS] a b [SEP]"),
        ({"pooling_mode_mean_tokens": True}, "[CLS] a a b [SEP]"),
        ({"pooling_mode": "lasttoken"}, "[SEP]"),
    ],
)
def test_pooling_follows_the_model(tmp_path, config, tokens):
    [vector] = create_encoder(tmp_path, {"1_Pooling/config.json": config}).encode(["a a b"])
    assert vector == pytest.approx(compute_unit_sum(tokens))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"configs": {"1_Pooling/config.json": {"pooling_mode": "weightedmean"}}}, "got weightedmean"),
        ({"configs": {"modules.json": [{"type": "sentence_transformers.models.Dense"}]}}, "Dense module"),
        ({"configs": {"sentence_bert_config.json": {"max_seq_length": 2}}}, "2 tokens is too small"),
        (
            {"configs": {"sentence_bert_config.json": {"max_seq_length": "long"}}},
            "sentence_bert_config.json could not be",
        ),
        ({"configs": {"config.json": []}}, "config.json could not be loaded"),
        ({"input_names": ("pixel_values",)}, "its inputs must be"),
        ({"table": ONE_HOT * np.nan}, "not a finite vector"),
        ({"table": ONE_HOT[:3], "configs": {"config.json": {"vocab_size": 3}}}, "more tokens than vocab_size"),
    ],
)
def test_unsupported_model_is_an_input_error(tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        create_encoder(tmp_path, **options).encode(["d"])


def test_text_beyond_the_limit_is_ignored_with_a_notice(tmp_path):
    encoder = create_encoder(tmp_path)
    longest_text = "a " * (MAX_TEXT_LENGTH // 2)
    texts = [longest_text, longest_text + "b"]
    assert np.array_equal(*encoder.encode(texts))
    [notice] = encoder.list_notices(texts)
    assert (notice.code, notice.parameters["count"]) == ("text_truncated", 1)
    assert encoder.list_notices(StringArray.from_strings(texts)) == [notice]


def test_identity_depends_on_contents_and_not_on_the_path(tmp_path):
    identity = create_encoder(tmp_path / "first").identity
    assert create_encoder(tmp_path / "copy").identity == identity
    assert create_encoder(tmp_path / "weights", table=ONE_HOT + 1).identity != identity
    assert create_encoder(tmp_path / "pooling", {"1_Pooling/config.json": {"pooling_mode": "cls"}}).identity != identity


def test_encoding_reports_progress_and_can_be_cancelled(tmp_path):
    encoder = create_encoder(tmp_path)
    monitor = progress.ProgressMonitor()
    with progress.attach_monitor(monitor):
        encoder.encode(["a", "a b", "a b c"])
        assert (monitor.label, monitor.fraction) == ("Embedding posts", 1)
        monitor.cancelled = True
        with pytest.raises(progress.CancelledError):
            encoder.encode(["a"])


def test_loaded_encoder_can_be_pickled(tmp_path):
    encoder = create_encoder(tmp_path)
    vectors = encoder.encode(["a b"])
    assert np.array_equal(pickle.loads(pickle.dumps(encoder)).encode(["a b"]), vectors)
