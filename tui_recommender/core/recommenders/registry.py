"""The registry of recommenders, and the resolution of a name and options to an `Algorithm`.

The first frame of the browser reads the registry, so this module must not import NumPy eagerly.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

from ..errors import InputError
from ..messages import quote_name
from ..similarity.registry import METRICS, list_metrics, resolve_metric
lazy from ..data.dataset import Dataset, PostDataset
lazy from ..fit_context import FitContext
lazy from .base import Algorithm
lazy from .blend.algorithm import Blend
lazy from .popularity import Popular, Trending
lazy from .vote.model import NeighbourVote

type _ClassGetter = Callable[[], type[Algorithm]]  # @dataclass would resolve the lazy import in a field type


@dataclass(frozen=True)
class RecommenderInfo:
    name: str
    title: str
    get_class: _ClassGetter  # a lambda, which defers the lazy import until the recommender is used
    summary: str
    is_personal: bool = True  # if False, it needs no user and is a baseline on every leaderboard
    needs_dates: bool = False
    reads_catalogue: bool = False  # whether it can score catalogue-only items, and is fitted with them


_MODEL_RECOMMENDERS = (
    RecommenderInfo(
        "blend",
        "Blend",
        lambda: Blend,
        "Taste, what comes next and what is trending, with weights learned from the data.",
        reads_catalogue=True,
    ),
    RecommenderInfo(
        "trending",
        "Trending",
        lambda: Trending,
        "What many people have taken lately.",
        is_personal=False,
        needs_dates=True,
    ),
    RecommenderInfo("popular", "Most popular", lambda: Popular, "What most people have.", is_personal=False),
)
# The neighbour vote is registered once per metric, under the metric's name.
_VOTE_RECOMMENDERS = tuple(
    RecommenderInfo(name, metric.title, lambda: NeighbourVote, f"The vote of the nearest by {metric.title}.")
    for name, metric in METRICS.items()
)
RECOMMENDERS = {info.name: info for info in (*_MODEL_RECOMMENDERS, *_VOTE_RECOMMENDERS)}
DEFAULT_RECOMMENDER = "blend"


def list_available_recommenders(dataset: Dataset, include_opt_in: bool = False) -> list[str]:
    """Return the names of the recommenders that support `dataset`. Posts support only the neighbour vote."""
    metrics = list_metrics(dataset.kind, include_opt_in)
    if isinstance(dataset, PostDataset):
        return metrics
    models = [info for name, info in RECOMMENDERS.items() if name not in METRICS]
    return [info.name for info in models if dataset.has_dates or not info.needs_dates] + metrics


def resolve_recommender(name: str | None, context: FitContext, k: int | None = None) -> RecommenderInfo:
    """Return the recommender called `name`. Raise `InputError` if it is unknown or does not support the dataset.

    The default is the blend, or the neighbour vote on posts and whenever a neighbour option is set.
    """
    dataset, settings = context.dataset, context.settings
    has_neighbour_option = k is not None or settings.classic or settings.min_overlap is not None
    if name is None and not (has_neighbour_option or isinstance(dataset, PostDataset)):
        name = DEFAULT_RECOMMENDER
    if name is None or str(name).lower() in METRICS:
        return RECOMMENDERS[resolve_metric(name, dataset.kind, settings).name]

    name = str(name).lower()
    available_names = list_available_recommenders(dataset, include_opt_in=True)
    if name in available_names:
        return RECOMMENDERS[name]
    if name not in RECOMMENDERS:
        cause = f"No metric or recommender is called {quote_name(name)}"
    elif isinstance(dataset, PostDataset):
        cause = f"{name} needs ratings or counts, and this data is posts"
    else:
        cause = f"{name} needs dates or times, and this data has none"
    raise InputError(f"{cause}. Choose one of: {', '.join(available_names)}.")


def select_fit_context(algorithm: Algorithm, context: FitContext) -> FitContext:
    """Return the context to fit `algorithm` in, which has the catalogue-only items if it can score them."""
    classes = tuple(info.get_class() for info in RECOMMENDERS.values() if info.reads_catalogue)
    return context.catalogue_context if isinstance(algorithm, classes) else context


def configure_algorithm(info: RecommenderInfo, **options: Any) -> tuple[Algorithm, list[str]]:
    """Return the algorithm with its fields set from `options`, and the names of the options that it lacks.

    An option of None counts as unset. A field `metric` is set to `info.name`.
    """
    algorithm_class = info.get_class()
    field_names = {field.name for field in fields(algorithm_class)}
    set_options = {name: value for name, value in options.items() if value is not None}
    unsupported_names = [name for name in set_options if name not in field_names]
    set_options["metric"] = info.name
    arguments = {name: value for name, value in set_options.items() if name in field_names}
    return algorithm_class(**arguments), unsupported_names
