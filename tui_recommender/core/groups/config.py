"""The hyperparameters of segmentation, importable without SciPy's clustering modules."""

from dataclasses import dataclass

MAX_GROUP_COUNT = 100  # the upper limit of the `groups` option


@dataclass(frozen=True)
class GroupingConfig:
    seed: int = 0

    max_auto_group_count: int = 12  # when the count is chosen from the data
    min_mean_group_size: int = 5  # limits that count on small data
    ensemble_size: int = 228  # k-means runs: 12 for each cluster count from 2 to `max_cluster_count`
    max_cluster_count: int = 20
    consensus_sample_size: int = 2_000  # users that the ensemble clusters
    refinement_sample_size: int = 50_000  # users for the final k-means run

    test_sample_nnz: int = 100_000  # stored values that parallel analysis compares with shuffled copies
    max_shuffle_count: int = 19
    min_eigenvalue_ratio: float = 1.1  # a significant eigenvalue exceeds those of all shuffled copies by this factor

    profile_sample_size: int = 5_000  # users per group
    distinctive_item_count: int = 10
    typical_member_count: int = 5
