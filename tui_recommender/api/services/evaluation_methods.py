"""Configures the built-in methods of an evaluation, with the rules resolved on its training data."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...core.data.dataset import Dataset
from ...core.data.id_index import IdIndex
from ...core.errors import InputError
from ...core.evaluation.runner import Method
from ...core.evaluation.splits import Split
from ...core.fit_context import FitContext
from ...core.messages import Notice
from ...core.recommenders import registry
from ...core.recommenders.top_n import Candidates
from ...core.similarity.registry import METRICS
from ..excluded_pairs import build_excluded_pairs
from ..rules import RuleOptions


def list_method_names(context: FitContext, requested_names: list[str]) -> list[str]:
    """Return the baselines and `requested_names`, or all recommenders."""
    available_names = registry.list_available_recommenders(context.dataset)
    baselines = [name for name in available_names if not registry.RECOMMENDERS[name].is_personal]
    return list(dict.fromkeys(baselines + (requested_names or available_names)))


def list_evaluated_metrics(dataset: Dataset, metric: str | None) -> tuple[str, ...] | None:
    """Return the `metric` of an evaluation that adds an opt-in `metric` to the default ones, or None for any other."""
    info = METRICS.get(str(metric).lower())
    if info is None or not info.is_opt_in:
        return None
    return *registry.list_available_recommenders(dataset), info.name


def configure_methods(
    names: Sequence[str],
    context: FitContext,
    split: Split,
    repeats: bool,
    rules: RuleOptions,
    columns: Mapping[str, str],
    users: IdIndex,
) -> tuple[dict[str, Method], list[Notice]]:
    """Return the methods by name, and the notices of `rules`. Those that tune themselves do so with `split`.

    `users` are the training users followed by the new users, since `exclude_pairs` applies to both.
    """
    pair_source, rules = rules.exclude_pairs, replace(rules, exclude_pairs=None)
    resolved = rules.resolve(context.catalogue_context, columns, repeats)
    pairs, notices = None, resolved.notices
    if pair_source is not None:
        pairs, pair_notices = build_excluded_pairs(pair_source, context.catalogue_context.dataset, columns, users)
        notices = notices + pair_notices
    candidates = {context.catalogue_context: replace(resolved.candidates, excluded_pairs=pairs)}
    methods = {}
    for name in names:
        info = registry.RECOMMENDERS[name]
        algorithm, _ = registry.configure_algorithm(info, split=replace(split, cut=None), repeats=repeats)
        method_context = registry.select_fit_context(algorithm, context)
        if method_context not in candidates:
            train_pairs = None if pairs is None else pairs[:, : len(context.dataset.items)]
            train_candidates = _resolve_without_catalogue(rules, context, columns, repeats)
            candidates[method_context] = replace(train_candidates, excluded_pairs=train_pairs)
        methods[name] = Method(algorithm, method_context, candidates[method_context])
    return methods, notices


def _resolve_without_catalogue(
    rules: RuleOptions, context: FitContext, columns: Mapping[str, str], repeats: bool
) -> Candidates:
    """Return the candidates under `rules`, which are known to be valid with the catalogue-only items."""
    try:
        return rules.resolve(context, columns, repeats).candidates
    except InputError:  # the filters allow only catalogue-only items
        return Candidates(np.zeros(len(context.dataset.items), bool), repeats)
