"""The models that score from their own arrays are independent of the dataset."""

import gc
import io
import pickle
import weakref

import numpy as np
import pytest

from tests.core.recommenders.datasets import COMPILED_CONFIG, SMALL_EASE_CONFIG, generate_dataset
from tui_recommender.core.data.dataset import Dataset
from tui_recommender.core.data.histories import Histories
from tui_recommender.core.data.interactions import Interactions
from tui_recommender.core.data.query import UserQuery
from tui_recommender.core.fit_context import FitContext
from tui_recommender.core.recommenders.blend.algorithm import Blend
from tui_recommender.core.recommenders.popularity import Popular, Trending
from tui_recommender.core.recommenders.top_n import Candidates

USER_COUNT = 211  # differs from every other dimension, so that a per-user array is detected by its shape
ALGORITHMS = [Popular(), Trending(), Blend(repeats=True, config=SMALL_EASE_CONFIG), Blend(config=COMPILED_CONFIG)]


def list_reachable_objects(root):
    objects = []

    class Collector(pickle.Pickler):
        def persistent_id(self, value):
            objects.append(value)

    Collector(io.BytesIO()).dump(root)
    return objects


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("kind", ["ratings", "counts"])
def test_used_model_refers_to_no_dataset_and_no_user(algorithm, kind):
    dataset = generate_dataset(0, kind, "dates", users=USER_COUNT)
    model = algorithm.fit(FitContext(dataset))
    histories = dataset.get_histories(np.arange(64))
    model.tabulate_contributions(histories, model.recommend_top_n(histories, Candidates(), 5))
    model.score_item(histories, 0)
    model.describe()

    objects = list_reachable_objects(model)

    assert any(value is dataset.items for value in objects)
    assert not any(isinstance(value, Dataset | FitContext | Histories | Interactions) for value in objects)
    assert not any(value is dataset.users for value in objects)
    dimensions = {size for value in objects if isinstance(value, np.ndarray) for size in value.shape}
    assert dimensions.isdisjoint({len(dataset.users), len(dataset.users) + 1, dataset.matrix.nnz})


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_model_answers_a_query_after_its_dataset_is_freed(algorithm):
    dataset = generate_dataset(0, "counts", "dates", users=USER_COUNT)
    model = algorithm.fit(FitContext(dataset))
    query = UserQuery.from_history([(model.items.find("i4"), 1), (model.items.find("i2"), 3)], "counts")
    expected = model.recommend_top_n(query.to_histories(len(model.items)), Candidates(), 5)
    dataset_reference = weakref.ref(dataset)
    del dataset
    gc.collect()
    assert dataset_reference() is None

    restored = pickle.loads(pickle.dumps(model))
    history = query.to_histories(len(restored.items))
    actual = restored.recommend_top_n(history, Candidates(), 5)
    np.testing.assert_array_equal(actual.item, expected.item)
    totals = [sum(part.part for part in entry.contributions) for entry in restored.explain(history, actual.item)]
    np.testing.assert_allclose(totals, expected.score, rtol=1e-5)
