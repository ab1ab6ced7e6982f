"""Detection of options that were passed but cannot affect the command's result."""

from argparse import Namespace
from collections.abc import Iterator

from ..api.recommender import Recommender
from ..core.data.dataset import PostDataset
from ..core.messages import Notice, join_names
from ..core.similarity.registry import ITEM_METRICS, SEMANTIC_METRIC, resolve_item_metric
from ..output.flags import format_flag

_METRIC_SETTINGS = ("components", "weighting", "min_overlap", "text_model")


def find_ignored_options(recommender: Recommender, arguments: Namespace) -> Iterator[Notice]:
    for cause, names in _iter_inapplicable_options(recommender, arguments):
        ignored = [name for name in names if getattr(arguments, name) != arguments.get_default(name)]
        if ignored:
            flags = join_names(map(format_flag, ignored))
            yield Notice("options_ignored", f"Ignored {flags}: {cause}.", options=ignored)


def _iter_inapplicable_options(recommender: Recommender, arguments: Namespace) -> Iterator[tuple[str, list[str]]]:
    """Yield each cause with the names of the options that it makes ineffective."""
    if not arguments.output and "output_directory" not in arguments:
        yield "there is no --output", ["force"]
    elif "format" in arguments:
        yield "the suffix of --output sets the format", ["format"]
    if not isinstance(recommender.data.dataset, PostDataset) and not recommender.data.report.transposed:
        yield "the data has no posts", ["vocabulary", "stop_words"]
    if arguments.command == "recommend" and arguments.item is not None:
        yield "--item selects one item", ["n"]
    if method := _resolve_method(recommender, arguments):
        name, used_settings = method
        yield f"not used by {name}", [setting for setting in _METRIC_SETTINGS if setting not in used_settings]


def _resolve_method(recommender: Recommender, arguments: Namespace) -> tuple[str, tuple[str, ...]] | None:
    """Return the name of the command's method and the settings that it uses, or None if the command uses several."""
    dataset = recommender.data.dataset
    match arguments.command:
        case "info" | "show" | "split" | "audit":
            return arguments.command, ()
        case _ if getattr(arguments, "versus", None):
            return None
        case "neighbours" | "explain" | "graph":
            name = recommender.resolve_metric_name(arguments.metric)
        case "recommend" | "audience":
            name = recommender.resolve_recommender_name(arguments.metric, arguments.k)
        case "similar":
            name = resolve_item_metric(arguments.metric, dataset.kind, recommender.data.settings).name
        case "search":
            return "search", ("text_model",) if arguments.metric else ()
        case _:
            return None
    if name == SEMANTIC_METRIC:
        return name, ITEM_METRICS[name].settings  # no pair is thin
    if name in ITEM_METRICS:
        return name, (*ITEM_METRICS[name].settings, "min_overlap")
    if dataset.traits.has_ratings:
        return name, ("min_overlap",)  # predicted ratings come from neighbours
    return name, ()
