import numpy as np
import pytest

from tests.core.recommenders.datasets import generate_dataset
from tui_recommender.core.fit_context import FitContext
from tui_recommender.core.recommenders.popularity import Popular, Trending
from tui_recommender.core.recommenders.top_n import Candidates, select_top_n, shortlist_scores


@pytest.mark.parametrize("algorithm", [Popular(), Trending()])
@pytest.mark.parametrize("n", [1, 7, 10**30])
@pytest.mark.parametrize("repeats", [False, True])
@pytest.mark.parametrize("allowed_share", [None, 0.3, 0])
def test_top_n_equals_the_ranking_of_all_scores(algorithm, n, repeats, allowed_share):
    dataset = generate_dataset(0, "counts", "dates")
    model = algorithm.fit(FitContext(dataset))
    allowed = None if allowed_share is None else np.random.default_rng(0).random(len(dataset.items)) < allowed_share
    candidates = Candidates(allowed, repeats)
    histories = dataset.get_histories(np.arange(len(dataset.users)))

    actual = model.recommend_top_n(histories, candidates, n)
    expected = select_top_n(shortlist_scores(model.score(histories), histories, candidates, n), n)

    np.testing.assert_array_equal(actual.query, expected.query)
    np.testing.assert_array_equal(actual.item, expected.item)
    np.testing.assert_allclose(actual.score, expected.score)
