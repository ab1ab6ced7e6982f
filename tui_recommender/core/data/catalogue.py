"""The items that a label file lists, whether or not the data has a row for them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..linalg.arrays import Array
from ..linalg.sparse import CsrMatrix, make_csr_view
from .attribute import Attribute
from .id_index import IdIndex
from .string_array import StringArray


@dataclass(frozen=True, eq=False)
class Catalogue:
    """Its text comes from the label file alone, so it reveals nothing about the rows that a split holds out."""

    items: IdIndex  # the listed items and all items of the source's rows, with the file's labels and attributes
    is_listed: Array  # mask over `items`

    def unlist_items(self, items: IdIndex) -> Catalogue:
        is_listed = self.is_listed.copy()
        is_listed[self.items.locate(items)] = False
        return replace(self, is_listed=is_listed)

    def sample_items(self, row_items: IdIndex, max_count: int, seed: int) -> Catalogue:
        """Return the catalogue with at most `max_count` random listed items besides those in `row_items`."""
        is_other = self.is_listed.copy()
        is_other[self.items.locate(row_items)] = False
        others = np.flatnonzero(is_other)
        if len(others) <= max_count:
            return self
        keep_mask = ~is_other
        keep_mask[np.random.default_rng(seed).choice(others, max_count, replace=False)] = True
        return Catalogue(self.items.take(np.flatnonzero(keep_mask)), self.is_listed[keep_mask])

    def extend_items(self, items: IdIndex, row_items: IdIndex) -> IdIndex:
        """Return `items`, followed by the listed items that are not in `row_items`, which is a superset of `items`."""
        row_indices = self.items.locate(row_items)
        is_appended = self.is_listed.copy()
        is_appended[row_indices] = False
        appended = np.flatnonzero(is_appended)
        if len(appended) == 0:
            return items
        indices = row_indices if len(items) == len(row_items) else row_indices[row_items.locate(items)]
        extended = self.items.reorder(np.concatenate([indices, appended]))

        labels = extended.labels
        if items.labels is not None:  # these may come from the rows, and then take precedence
            labels = items.labels.concat(
                StringArray.from_empty_strings(len(appended))
                if extended.labels is None
                else extended.labels.get_tail(len(items))
            )
        attributes = {**_pad_attributes(items.attributes, len(extended)), **extended.attributes}
        derived = _pad_attributes(items.derived_attributes, len(extended))
        return replace(extended, labels=labels, attributes=attributes, leading=items, derived_attributes=derived)


def _pad_attributes(attributes: Mapping[str, Attribute], row_count: int) -> dict[str, Attribute]:
    return {
        name: Attribute(attribute.tags, pad_matrix(attribute.membership, (row_count, len(attribute.tags))))
        for name, attribute in attributes.items()
    }


def pad_matrix(matrix: CsrMatrix, shape: tuple[int, int]) -> CsrMatrix:
    """Return a view of `matrix` with empty rows and columns appended, up to `shape`."""
    offsets = np.pad(matrix.indptr, (0, shape[0] - matrix.shape[0]), "edge")
    return make_csr_view(matrix.data, matrix.indices, offsets, shape[1])
