"""The dialogs that select the metric and the recommender."""

from collections.abc import Collection, Sequence

from ...core.recommenders.registry import RECOMMENDERS
from ...core.similarity.registry import METRICS
from ..config import Config
from ..session import Session
from ..tables.content import TableContent, TextColumn
from ..worker import Callback
from .dialogs import ChoiceDialog


def create_metric_dialog(config: Config, session: Session, on_select: Callback[str]) -> ChoiceDialog:
    summaries = {name: metric.summary for name, metric in METRICS.items()}
    available_names = session.recommender.metrics(include_opt_in=True)
    columns = _build_method_columns(config, list(summaries), available_names, session.metric)
    table = TableContent("Metrics", len(summaries), columns, has_header=False)
    return ChoiceDialog(table, summaries, session.metric, on_select)


def create_recommender_dialog(config: Config, session: Session, on_select: Callback[str]) -> ChoiceDialog:
    """List the metrics first, so that a digit selects the same metric as it does outside the dialog."""
    summaries = {name: metric.summary for name, metric in METRICS.items()}
    summaries |= {name: method.summary for name, method in RECOMMENDERS.items() if name not in METRICS}
    available_names = session.recommender.recommenders(include_opt_in=True)
    columns = _build_method_columns(config, list(summaries), available_names, session.method)
    sections = {0: "The neighbours' vote, by", len(METRICS): "Other methods"}
    table = TableContent("Recommend with", len(summaries), columns, sections=sections, has_header=False)
    return ChoiceDialog(table, summaries, session.method, on_select)


def _build_method_columns(
    config: Config, names: Sequence[str], available_names: Collection[str], current_name: str
) -> list[TextColumn]:
    def format_title(row: int) -> str:
        keys = config.get_key_labels(names[row]) if names[row] in METRICS else []
        return f"{keys[0] if keys else ' '}  {RECOMMENDERS[names[row]].title}"

    def format_status(row: int) -> str:
        if names[row] == current_name:
            return "in use"
        return "" if names[row] in available_names else "not for this data"

    return [
        TextColumn("", format_title, colour=lambda row: "plain" if names[row] in available_names else "muted"),
        TextColumn("", format_status, colour="muted"),
    ]
