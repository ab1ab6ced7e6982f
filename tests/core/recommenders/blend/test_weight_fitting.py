import numpy as np
import pytest
from scipy.sparse import csr_array

from tests.core.recommenders.datasets import fit_blend, generate_dataset
from tui_recommender.core.recommenders.blend.weight_fitting import ExampleBuilder, Examples, Likelihood


def test_gradient_matches_finite_differences():
    rng = np.random.default_rng(0)
    is_candidate = np.ones((6, 9), np.float32)
    is_candidate[0, 5:] = 0
    term_scores = rng.normal(0.3, 0.5, (3, 6, 9)).astype(np.float32) * is_candidate
    item_features = rng.normal(0, 0.5, (2, 6, 9)).astype(np.float32) * is_candidate
    gains = (rng.random((6, 9)) < 0.3).astype(np.float32) * is_candidate
    likelihood = Likelihood(Examples(term_scores, item_features, gains, is_candidate), noise_odds=0.5)
    parameters = np.array([1.0, 0.5, 0.2, -0.3, 0.4, 2.0])
    steps = 0.01 * np.eye(len(parameters))
    finite_differences = [
        (likelihood.compute_loss(parameters + step)[0] - likelihood.compute_loss(parameters - step)[0]) / 0.02
        for step in steps
    ]
    np.testing.assert_allclose(likelihood.compute_loss(parameters)[1], finite_differences, rtol=0.01, atol=1e-3)


@pytest.mark.parametrize("kind", ["ratings", "counts"])
@pytest.mark.parametrize("times", [None, "dates"])
def test_likelihood_scores_equal_compute_blend_scores(kind, times):
    dataset = generate_dataset(0, kind, times, users=200)
    model = fit_blend(dataset, repeats=True)
    users = np.arange(len(dataset.users))
    candidates = np.tile(np.arange(len(dataset.items)), (len(users), 1))
    examples = ExampleBuilder(dataset, users, csr_array(np.ones(candidates.shape)), candidates).build_examples(model)
    weights = model.parameters.weights

    scores, _ = Likelihood(examples, noise_odds=1).compute_scores(
        np.array(list(weights.terms.values())), np.array(list(weights.exponents.values()))
    )

    expected = model.compute_blend_scores(dataset.get_histories(users))
    np.testing.assert_allclose(scores, expected.ravel(), rtol=1e-4, atol=1e-5)
