import pytest

from tui_recommender import InputError
from tui_recommender.core.settings import Settings
from tui_recommender.core.similarity.registry import resolve_item_metric, resolve_metric


@pytest.mark.parametrize(
    ("kind", "default", "classic_default"),
    [("ratings", "manhattan", "manhattan"), ("counts", "cosine", "cosine"), ("posts", "topical", "pca")],
)
def test_default_metric_depends_on_kind_and_classic_setting(kind, default, classic_default):
    assert resolve_metric(None, kind, Settings()).name == default
    assert resolve_metric(None, kind, Settings(classic=True)).name == classic_default
    assert resolve_item_metric(None, kind, Settings()).name == "latent"
    assert resolve_item_metric(None, kind, Settings(classic=True)).name == "cosine"


@pytest.mark.parametrize(
    ("resolve", "name", "message"),
    [
        (resolve_metric, "pearson", "pearson needs ratings, and this data is counts. Choose one of: manhattan"),
        (resolve_metric, "latent", "Unknown metric “latent”. Choose one of: manhattan"),
        (resolve_item_metric, "pearson", "pearson cannot compare the items of counts. Choose one of: latent"),
        (resolve_item_metric, "cosin", "Unknown metric “cosin”. Choose one of: latent"),
    ],
)
def test_unsupported_metric_is_rejected_with_alternatives(resolve, name, message):
    with pytest.raises(InputError, match=message):
        resolve(name, "counts", Settings())
