import subprocess
import sys

import pytest

from tests.core.factories import load_bands
from tui_recommender.core.fit_context import FitContext
from tui_recommender.core.similarity.factory import get_similarity, get_similarity_for_metric
from tui_recommender.core.similarity.registry import ITEM_METRICS


@pytest.mark.parametrize("name", ITEM_METRICS)
def test_every_registered_metric_has_a_class(name):
    assert get_similarity_for_metric(FitContext(load_bands()), ITEM_METRICS[name]).info.name == name


def test_similarities_are_memoized_by_metric_and_hyperparameters():
    context = FitContext(load_bands())
    default = get_similarity(context, "residual")
    assert get_similarity(context, "Residual") is default
    assert get_similarity(context, "residual", shrinkage=5) is not default


@pytest.mark.parametrize(
    ("module", "deferred_modules"),
    [
        ("registry", {"numpy", "scipy"}),
        ("factory", {"tui_recommender.core.similarity.cosine", "scipy.sparse.linalg", "threadpoolctl"}),
        ("damped_cosine", {"scipy.spatial", "numba"}),
    ],
)
def test_expensive_imports_are_deferred(module, deferred_modules):
    script = f"import sys, tui_recommender.core.similarity.{module}; print(*sys.modules)"
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert deferred_modules.isdisjoint(process.stdout.split())
