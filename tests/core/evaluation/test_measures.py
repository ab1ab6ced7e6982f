import numpy as np
import pytest
from scipy import stats

from tui_recommender.core.evaluation.measures import compute_margin_of_error, is_significantly_lower


def test_margin_and_paired_test_agree_with_scipy():
    rng = np.random.default_rng(0)
    leader = rng.random(40)
    interval = stats.ttest_1samp(leader, 0).confidence_interval()
    assert compute_margin_of_error(leader) == pytest.approx(np.ptp(interval) / 2)
    outcomes = []
    for difference in np.linspace(0, 0.1, 30):
        other = leader - difference + rng.normal(0, 0.1, 40)
        outcomes.append(is_significantly_lower(other, leader))
        assert outcomes[-1] == (stats.ttest_rel(leader, other, alternative="greater").pvalue < 0.025)
    assert set(outcomes) == {False, True}
