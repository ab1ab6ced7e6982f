import pytest

from tui_recommender import Recommender
from tui_recommender.core.profiles.sentences import shorten_title


@pytest.mark.parametrize(
    ("user", "expected"),
    [
        ("Ada", "Both love “Gem” and “Hit”, and they agree on 3 of 5 shared items."),
        ("Cy", "They have rated no item in common."),
        ({}, "They have rated no item in common."),
        ({"Gem": 5}, "Both love “Gem”, the only item that both rated."),
        ({"Gem": 1}, "They differ on “Gem”, the only item that both rated."),
        ({"Gem": 1, "Hit": 1}, "They differ on every item that both rated, most of all on “Hit”."),
        ({"Dull": 2, "Feud": 2}, "They agree on both shared items, such as “Dull”."),
    ],
)
def test_user_sentence_reflects_shared_ratings(critics, user, expected):
    assert critics.likeness(user, "Bo").sentence == expected


def test_verb_is_inferred_from_column_names(write_lines):
    rows = ["Ada,tea,2", "Bo,tea,3", "Cy,tea,1", "Ada,jam,2", "Bo,jam,3"]
    recommender = Recommender(write_lines("log.csv", "customer,product,quantity", *rows))
    assert recommender.likeness("Ada", "Bo").sentence == "Both buy “jam” and “tea”."
    assert recommender.likeness({}, "Bo").sentence == "They have no item in common."


def test_item_sentence_states_fan_rates_and_shared_tags(films):
    expected = "100% of its 5 fans also love “Film 6”, against 83% of all users. Both are Comedy and Drama."
    assert films.describe_item_similarity(5, 6) == expected


@pytest.mark.parametrize(
    ("title", "expected"),
    [("Matrix, The (1999)", "The Matrix"), ("Seven (a.k.a. Se7en) (1995)", "Seven"), ("(500) Days", "(500) Days")],
)
def test_short_title_drops_trailing_parentheses_and_moves_the_article(title, expected):
    assert shorten_title(title) == expected
