import pytest

from tests.core.factories import make_post_dataset, make_recommender
from tui_recommender import InputError
from tui_recommender.api.services.neighbours import NeighbourService

POSTS = [("Ilka", "tea jam figs plums rye"), ("Oren", "tea jam figs plums oats"), ("Pia", "tea"), ("Uma", "salt")]


def make_service(**settings):
    return NeighbourService(make_recommender(make_post_dataset(POSTS), **settings).context)


def test_user_with_many_words_can_be_nearest():
    assert make_service().find_neighbours("Ilka", "manhattan")[0].user == "Oren"


def test_user_without_vocabulary_words_gets_a_notice():
    service = make_service(vocabulary=4)
    assert list(service.context.dataset.items.ids) == ["figs", "jam", "plums", "tea"]
    assert "no words in the vocabulary of 4" in service.find_neighbours("Uma").notices[0]
    assert [row.user for row in service.find_neighbours("Ilka")] == ["Oren", "Pia"]


def test_components_are_named_by_their_largest_loadings():
    component = make_service().compare_users("Ilka", "Uma", "pca").components[0]
    assert component.number == 1
    assert component.name.startswith("salt vs tea")


def test_truncated_tie_is_reported(bands):
    (notice,) = bands.neighbours("Hailey", k=2).notices
    assert (notice.code, notice.parameters) == ("tie_truncated", {"value": 4.0, "omitted_count": 1})


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"metric": "pearson"}, r"pearson needs ratings.*Choose one of: manhattan"),
        ({"metric": "hamming"}, "Unknown metric"),
        ({"k": 0}, "whole number"),
    ],
)
def test_invalid_option_is_rejected(options, expected_message):
    with pytest.raises(InputError, match=expected_message):
        make_service().find_neighbours("Ilka", **options)
