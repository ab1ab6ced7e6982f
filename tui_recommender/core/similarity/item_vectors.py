"""The vectors by which `diversity` compares items."""

import numpy as np

from ..data.item_content import load_item_content
from ..fit_context import FitContext
from ..linalg.arrays import Array
from ..linalg.sparse import CsrMatrix
from .damped_cosine import Latent
from .factory import get_item_similarity
from .registry import LATENT


def get_item_vectors(context: FitContext) -> CsrMatrix | Array:
    """Return float32 (items, features) vectors whose dot products are cosines.

    They are the items' content. Where no items share any, they are the latent factors of the items' users.
    """
    return context.memoize("item vectors", lambda: _build_item_vectors(context))


def _build_item_vectors(context: FitContext) -> CsrMatrix | Array:
    content = load_item_content(context.dataset.items, context.store).matrix
    if content.nnz:
        return content
    similarity = get_item_similarity(context.base_context or context, LATENT.name)
    assert isinstance(similarity, Latent)
    embeddings = similarity.scan_table.T
    catalogue_only_count = len(context.dataset.items) - len(embeddings)
    return np.ascontiguousarray(np.pad(embeddings, ((0, catalogue_only_count), (0, 0))))
