import numpy as np


def test_zoomed_sample_contains_only_visible_users(club):
    layout = club.compute_map_layout("label")
    assert layout.partition.names == ["indoors", "outdoors"]
    viewport = layout.full_viewport.zoom(3, club.project_onto_map(layout, "tea1"))
    x, y = viewport.to_relative_coordinates(layout.points)
    visible_users = np.flatnonzero((abs(x - 0.5) < 0.5) & (abs(y - 0.5) < 0.5))
    assert sorted(layout.sample_visible_users(viewport, 1000)[0]) == visible_users.tolist()
    sample, visible_count = layout.sample_visible_users(viewport, 5)
    assert (len(sample), visible_count) == (5, len(visible_users))
