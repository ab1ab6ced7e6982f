"""Creates the `Similarity` for a registered metric. Only the module of the requested metric is imported."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ..fit_context import FitContext
from ..kinds import KindTraits
from .base import MIN_ITEM_OVERLAP, Similarity
from .registry import MetricInfo, resolve_item_metric, resolve_metric
lazy from .correlation import Pearson, Residual
lazy from .cosine import Cosine
lazy from .damped_cosine import Latent, Topical
lazy from .jaccard import Jaccard
lazy from .minkowski import RatingDistance, VectorDistance
lazy from .pca_distance import PcaDistance
lazy from .regression import Regression
lazy from .semantic import Semantic

# Each lambda defers a lazy import until its metric is used.
_CONSTRUCTORS: dict[str, Callable[[KindTraits], Callable[..., Similarity]]] = {
    "manhattan": lambda traits: partial(RatingDistance if traits.has_ratings else VectorDistance, power=1),
    "euclidean": lambda traits: partial(RatingDistance if traits.has_ratings else VectorDistance, power=2),
    "pca": lambda _: PcaDistance,
    "pearson": lambda _: Pearson,
    "residual": lambda _: Residual,
    "cosine": lambda _: Cosine,
    "jaccard": lambda _: Jaccard,
    "regression": lambda _: Regression,
    "topical": lambda _: Topical,
    "semantic": lambda _: Semantic,
    "latent": lambda _: Latent,
}


def get_similarity(context: FitContext, name: str | None = None, **hyperparameters: float) -> Similarity:
    """Return the user similarity for the metric `name`, or for the dataset's default metric."""
    info = resolve_metric(name, context.dataset.kind, context.settings)
    return get_similarity_for_metric(context, info, **hyperparameters)


def get_similarity_for_metric(context: FitContext, info: MetricInfo, **hyperparameters: float) -> Similarity:
    """Return a memoized similarity, so that calls with equal arguments share its fitted state."""
    construct = _CONSTRUCTORS[info.name](context.dataset.traits)
    key = ("similarity", info.name, *sorted(hyperparameters.items()))
    return context.memoize(key, lambda: construct(context, info, **hyperparameters))


def get_item_similarity(context: FitContext, name: str | None = None) -> Similarity:
    """Return the item similarity for the metric `name`. Its dataset is transposed, so its "users" are the items."""
    info = resolve_item_metric(name, context.dataset.kind, context.settings)
    similarity = get_similarity_for_metric(context.item_context, info)
    first_item = similarity.dataset.get_history(0)
    has_default_overlap = similarity.requires_overlap and similarity.get_min_overlap(first_item) is not None
    if has_default_overlap or context.settings.get_effective("min_overlap"):
        return similarity

    settings = replace(context.settings, min_overlap=MIN_ITEM_OVERLAP)
    item_context = context.memoize(("item context", settings), lambda: replace(context.item_context, settings=settings))
    return get_similarity_for_metric(item_context, info)
