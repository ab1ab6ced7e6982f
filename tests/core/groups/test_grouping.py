import numpy as np
from sklearn.metrics import adjusted_rand_score

from tui_recommender.core.groups.config import GroupingConfig
from tui_recommender.core.groups.grouping import fit_grouping


def test_users_outside_the_samples_are_assigned_correctly():
    rng = np.random.default_rng(0)
    true_groups = rng.integers(4, size=40_000)
    coordinates = np.eye(4)[true_groups] - 0.25 + rng.normal(0, 0.08, (len(true_groups), 4))
    config = GroupingConfig(consensus_sample_size=200, refinement_sample_size=1000)
    grouping = fit_grouping(coordinates, np.ones(len(true_groups), bool), None, config)
    assert adjusted_rand_score(true_groups, grouping.group) == 1
