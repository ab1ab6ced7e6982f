from itertools import permutations

import pytest

from tui_recommender.core.data.inflection import list_word_forms, strip_possessive


@pytest.mark.parametrize(
    "paradigm",
    [
        "dog dogs",
        "city cities",
        "box boxes",
        "match matches matched matching",
        "hero heroes",
        "charge charges charged charging",
        "stop stops stopped stopping",
        "quit quits quitting",
        "cancel cancels canceled cancelled cancelling",
        "try tries tried trying",
        "die dies died dying",
        "agree agrees agreed agreeing",
        "child children",
    ],
)
def test_forms_of_a_word_find_each_other(paradigm):
    for word, other in permutations(paradigm.split(), 2):
        assert other in list_word_forms(word)


@pytest.mark.parametrize(
    "pair",
    ["new news", "car caring", "plan planes", "hop hoping", "fee feed", "rat rated", "will willing", "bring bred"],
)
def test_unrelated_words_do_not_find_each_other(pair):
    for word, other in permutations(pair.split()):
        assert other not in list_word_forms(word)


@pytest.mark.parametrize("term", ["2020", "@dogs", "茶", "the", ""])
def test_other_terms_have_one_form(term):
    assert list_word_forms(term) == [term]


def test_contractions_are_not_possessives():
    assert [*map(strip_possessive, ["dog's", "let's", "it's", "'s"])] == ["dog", "let's", "it's", "'s"]
