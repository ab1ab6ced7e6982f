"""Converts a dataset and its report to arrays plus JSON and back, by walking their dataclass fields."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np
from scipy.sparse import issparse

from ...core.data.attribute import Attribute
from ...core.data.catalogue import Catalogue
from ...core.data.dataset import Dataset, PostDataset, Posts
from ...core.data.id_index import IdIndex
from ...core.data.interactions import Interactions
from ...core.data.store import Arrays
from ...core.data.string_array import StringArray
from ...core.linalg.sparse import make_csr_view
from ...core.messages import Notice
from ..report import ReadReport

_CLASSES = (Attribute, Catalogue, IdIndex, Dataset, Interactions, PostDataset, Posts, ReadReport, StringArray)
_CLASSES_BY_NAME = {cls.__name__: cls for cls in _CLASSES}


def serialize_dataset(dataset: Dataset, report: ReadReport) -> tuple[Arrays, Any]:
    """Return the arrays by name, and JSON metadata that refers to them. A shared array is stored once."""
    arrays: Arrays = {}
    names_by_identity: dict[int, str] = {}

    def encode_value(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            name = names_by_identity.setdefault(id(value), str(len(arrays)))
            arrays[name] = value
            return {"array": name}
        if issparse(value):
            return {"sparse": encode_value([value.data, value.indices, value.indptr, int(value.shape[1])])}
        if isinstance(value, Notice):
            return {"notice": value.to_json()}
        if isinstance(value, list | tuple):
            return [encode_value(element) for element in value]
        if isinstance(value, Mapping):
            return {"mapping": {key: encode_value(element) for key, element in value.items()}}
        if type(value) in _CLASSES:
            field_values = {field.name: getattr(value, field.name) for field in fields(value)}
            return {"class": type(value).__name__, "fields": encode_value(field_values)}
        return value

    return arrays, encode_value([dataset, report])


def deserialize_dataset(arrays: Arrays, metadata: Any) -> tuple[Dataset, ReadReport]:
    def decode_value(node: Any) -> Any:
        match node:
            case {"array": name}:
                return arrays[name]
            case {"sparse": components}:
                return make_csr_view(*decode_value(components))
            case {"notice": notice_json}:
                return Notice.from_json(notice_json)
            case list():
                return [decode_value(element) for element in node]
            case {"mapping": mapping}:
                return {key: decode_value(element) for key, element in mapping.items()}
            case {"class": class_name, "fields": field_values}:
                return _CLASSES_BY_NAME[class_name](**decode_value(field_values))
        return node

    dataset, report = decode_value(metadata)
    return dataset, report
