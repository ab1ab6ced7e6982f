"""Writes tiny sentence models, whose state for a token is its one-hot vector."""

import json

import numpy as np

VOCABULARY = ["[UNK]", "[CLS]", "[SEP]", "a", "b", "c", "d"]
ONE_HOT = np.eye(len(VOCABULARY), dtype=np.float32)
_FLOAT, _INT64 = 1, 7  # ONNX data types


def write_model(directory, configs=None, input_names=("input_ids", "attention_mask"), table=ONE_HOT):
    """Write a model to `directory`, with a JSON file for each entry of `configs`."""
    for name, contents in {"tokenizer.json": _build_tokenizer(), **(configs or {})}.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(json.dumps(contents))
    (directory / "onnx").mkdir(exist_ok=True)
    (directory / "onnx/model.onnx").write_bytes(_build_network(input_names, table))
    return directory


def _build_tokenizer():
    return {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {token: index for index, token in enumerate(VOCABULARY)},
        },
    }


def _build_network(input_names, table):
    """Return a ModelProto with one Gather node. The field numbers are those of onnx.proto."""
    node = _encode((1, "table"), (1, input_names[0]), (2, "states"), (4, "Gather"))
    tensor = _encode(*((1, size) for size in table.shape), (2, _FLOAT), (8, "table"), (9, table.tobytes()))
    inputs = [(11, _encode_value_info(name, _INT64)) for name in input_names]
    graph = _encode((1, node), (5, tensor), *inputs, (12, _encode_value_info("states", _FLOAT)))
    return _encode((1, 8), (7, graph), (8, _encode((2, 13))))


def _encode_value_info(name, data_type):
    return _encode((1, name), (2, _encode((1, _encode((1, data_type))))))


def _encode(*fields):
    """Return the protobuf message with the (number, value) pairs in `fields`."""
    message = b""
    for number, value in fields:
        if isinstance(value, int):
            message += _encode_varint(number << 3) + _encode_varint(value)
        else:
            payload = value.encode() if isinstance(value, str) else value
            message += _encode_varint(number << 3 | 2) + _encode_varint(len(payload)) + payload
    return message


def _encode_varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _encode_varint(value >> 7)
