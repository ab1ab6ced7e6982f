import numpy as np
import pytest
from scipy.special import rel_entr

from tui_recommender.core.profiles.preferences import compute_kl_terms


@pytest.mark.parametrize("n", [1, 3, 100])
def test_fans_are_sorted_by_rating_and_then_by_id(critics, n):
    expected = [("Ada", 5), ("Bo", 5), *((f"u{index}", 3) for index in range(8))]
    assert [(row.user, row.value) for row in critics.fans("Hit", n)] == expected[:n]


def test_item_profile_counts_users_and_fans(films):
    profile = films.item_profile("Film 1")
    assert (profile.attributes, profile.users, profile.fans) == ({"genres": ["Drama", "Horror"]}, 6, 1)
    assert profile.mean == pytest.approx(10 / 6)


def test_kl_terms_match_scipy():
    rng = np.random.default_rng(0)
    q = rng.uniform(0.01, 1, 1000)
    p = q * np.concatenate([rng.uniform(0.01, 5, 500), 1 + rng.normal(0, 1e-10, 499), [1]])
    np.testing.assert_allclose(compute_kl_terms(p, q), rel_entr(p, q).clip(min=0), rtol=1e-14)
