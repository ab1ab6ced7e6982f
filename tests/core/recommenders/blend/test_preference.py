import pytest

from tests.core.recommenders.datasets import build_dataset
from tui_recommender.core.recommenders.blend.preference import PreferenceScale


@pytest.mark.parametrize(
    ("ratings", "dislikes"),
    [
        ([1, 2, 3, 4, 5, 5], [1, 2]),
        ([4, 5, 5], []),
        ([0, 1, 1], [0]),
        ([-1, 0, 1, 1], [-1]),
        ([1, 2, 2, 2, 2, 2, 2, 2, 2, 3], [1]),
        ([1, 3, 3, 3, 3, 4, 4, 10], [1, 3]),
        ([0.7, 0.7], []),
    ],
)
def test_dislikes_are_the_ratings_below_neutral(ratings, dislikes):
    dataset = build_dataset([(user, 0, rating) for user, rating in enumerate(ratings)], "ratings")
    scale = PreferenceScale.from_dataset(dataset)
    values = dataset.matrix.data
    assert sorted(set(values[scale.compute_dislike(values) > 0])) == dislikes
    assert ((scale.compute_preference(values) > 0) != (scale.compute_dislike(values) > 0)).all()
