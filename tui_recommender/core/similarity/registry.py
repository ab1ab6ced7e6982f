"""The registry of metrics, which drives key bindings, help, commands, evaluation and the contract tests.

It imports no NumPy, so the first frame can use it. `factory` maps each entry to its class.
"""

from dataclasses import dataclass

from ..errors import InputError
from ..kinds import KIND_TRAITS, KindName
from ..messages import quote_name
from ..settings import Settings

_NO_OVERLAP = "no other user has any {item} in common with them"
_NO_OTHER_USERS = "no other user has any values"


@dataclass(frozen=True)
class MetricInfo:
    name: str
    title: str
    summary: str
    kinds: tuple[KindName, ...] = tuple(KIND_TRAITS)  # the kinds of data that it supports
    settings: tuple[str, ...] = ()  # the names of the settings that affect its values
    no_neighbours_reason: str = _NO_OVERLAP
    supports_graph: bool = True
    uses_components: bool = False  # whether it compares users by their principal components
    is_opt_in: bool = False  # whether it runs only on request, since it needs a model and minutes of computation


_USER_METRICS = (
    MetricInfo(
        "manhattan", "Manhattan", "Adds up the gaps between two users' values. Low is near.", settings=("weighting",)
    ),
    MetricInfo(
        "pca",
        "PCA-Euclidean",
        "Squared distance along the main directions in which users differ. Low is near.",
        settings=("components", "weighting"),
        no_neighbours_reason=_NO_OTHER_USERS,
        uses_components=True,
    ),
    MetricInfo(
        "euclidean", "Euclidean", "Straight-line distance: large gaps weigh more. Low is near.", settings=("weighting",)
    ),
    MetricInfo(
        "pearson",
        "Pearson",
        "Whether two users' ratings rise and fall together, however generous each is. High is near.",
        kinds=("ratings",),
        no_neighbours_reason="Pearson needs at least 2 shared items, on which neither user's ratings are constant",
    ),
    MetricInfo(
        "residual",
        "Residual",
        "Whether two users stray from the expected rating in the same way. High is near.",
        kinds=("ratings",),
        no_neighbours_reason=f"{_NO_OVERLAP}, or all their ratings equal the baseline prediction",
    ),
    MetricInfo(
        "cosine",
        "Cosine",
        "How closely two users' whole vectors align. High is near.",
        settings=("weighting",),
        no_neighbours_reason=f"{_NO_OVERLAP}, or all their values are 0",
    ),
    MetricInfo("jaccard", "Jaccard", "Items in common, as a share of either's items. High is near."),
    MetricInfo(
        "regression",
        "Regression",
        "Each user's weight in the mix of everybody that best rebuilds this user. High is near.",
        no_neighbours_reason=_NO_OTHER_USERS,
        supports_graph=False,
    ),
    MetricInfo(
        "topical",
        "Topical",
        "Shared words, which count for more between users who write about the same topics. High is near.",
        kinds=("posts",),
        settings=("components", "weighting"),
    ),
    MetricInfo(
        "semantic",
        "Semantic",
        "What two users' posts mean, by a sentence model, mixed with their shared words. High is near.",
        kinds=("posts",),
        settings=("weighting", "text_model"),
        no_neighbours_reason="no other user has any posts",
        is_opt_in=True,
    ),
)
LATENT = MetricInfo(  # the default for items; not available for users
    "latent",
    "Latent",
    "The cosine of two items' users, damped where the items appeal to different kinds of user. High is near.",
    kinds=("ratings", "counts"),
    settings=("weighting",),
)
METRICS = {info.name: info for info in _USER_METRICS}
ITEM_METRICS = {LATENT.name: LATENT} | METRICS
COMPONENT_METRIC = next(info.name for info in _USER_METRICS if info.uses_components)
SEMANTIC_METRIC = "semantic"
DEFAULT_METRICS: dict[KindName, str] = {"ratings": "manhattan", "counts": "cosine", "posts": "topical"}
CLASSIC_METRICS: dict[KindName, str] = {"ratings": "manhattan", "counts": "cosine", "posts": "pca"}


def list_metrics(kind: KindName, include_opt_in: bool = False) -> list[str]:
    return [info.name for info in _USER_METRICS if kind in info.kinds and (include_opt_in or not info.is_opt_in)]


def list_item_metrics(kind: KindName) -> list[str]:
    return [LATENT.name, *list_metrics(KIND_TRAITS[kind].transposed_kind)]


def resolve_metric(name: str | None, kind: KindName, settings: Settings) -> MetricInfo:
    """Return the user metric `name`, or the default for None. Raise `InputError` if `kind` does not support it."""
    if name is None:
        defaults = CLASSIC_METRICS if settings.classic else DEFAULT_METRICS
        return METRICS[defaults[kind]]
    name = str(name).lower()
    available_names = list_metrics(kind, include_opt_in=True)
    if name in available_names:
        return METRICS[name]
    cause = f"Unknown metric {quote_name(name)}"
    if name in METRICS:
        cause = f"{name} needs {' or '.join(METRICS[name].kinds)}, and this data is {kind}"
    raise InputError(f"{cause}. Choose one of: {', '.join(available_names)}.")


def resolve_item_metric(name: str | None, kind: KindName, settings: Settings) -> MetricInfo:
    """Return the item metric `name`, or the default for None. Raise `InputError` if `kind` does not support it."""
    if name is None:
        return METRICS["cosine"] if settings.classic else LATENT
    name = str(name).lower()
    if name in list_item_metrics(kind):
        return ITEM_METRICS[name]
    cause = f"Unknown metric {quote_name(name)}"
    if name in METRICS:
        cause = f"{name} cannot compare the {KIND_TRAITS[kind].item_noun}s of {kind}"
    raise InputError(f"{cause}. Choose one of: {', '.join(list_item_metrics(kind))}.")
