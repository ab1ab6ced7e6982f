import numpy as np

from tui_recommender.core.groups.partition import Partition


def test_group_counts_labels_and_categorical_attributes(club):
    group = club.groups()[0]
    assert (group.size, group.labels) == (61, {"indoors": 60, "outdoors": 1})
    assert sum(group.attributes["town"].values()) == 61
    assert "email" not in group.attributes


def test_separating_components_are_informative_and_not_redundant():
    rng = np.random.default_rng(0)
    categories = rng.integers(4, size=500)
    coordinates = rng.normal(0, [9, 8, 1, 7, 1, 1], (500, 6))
    coordinates[:, 2] += 6 * (categories % 2)
    coordinates[:, 5] += 6 * (categories % 2)  # as informative as component 2, but redundant with it
    coordinates[:, 4] += 4 * (categories // 2)
    assert Partition(list("abcd"), categories).find_separating_components(coordinates) in [(2, 4), (4, 5)]
