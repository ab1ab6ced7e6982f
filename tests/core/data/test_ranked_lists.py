import numpy as np
import polars as pl
import pytest

from tui_recommender.core.data.ranked_lists import match_ids
from tui_recommender.sources.dataset.ids import build_natural_index
from tui_recommender.sources.ranked_lists.reader import read_lists


def make_index(*ids):
    return build_natural_index(pl.Series(ids))[0]


def test_alignment_keeps_the_rank_of_an_unknown_item():
    lists = read_lists({"Ilka": ["new", "tea", "jam"], "Pia": ["jam"], "Stranger": ["tea"]})
    aligned = lists.align(make_index("Ilka", "Oren", "Pia"), make_index("jam", "tea"))
    assert aligned.take_top_n(np.array([2, 1, 0]), 2).tolist() == [[0, -1], [-1, -1], [2, 1]]
    assert aligned.get_list(0).tolist() == [2, 1, 0]
    assert (list(aligned.unknown_items.ids), aligned.unknown_user_count) == (["new"], 1)


@pytest.mark.parametrize(
    ("known", "listed", "expected"),
    [
        (["007", "008"], ["7", "8"], [0, 1]),
        (["17850", "guest"], ["17850.0", "guest"], [0, 1]),
        (["007", "07"], ["7"], [-1]),
        (["007", "7"], ["7"], [1]),
        (["7"], ["007", "7"], [-1, 0]),
        (["a", "ab", "é", "Z"], ["abc", "b", "Z", "é"], [-1, -1, 2, 3]),
        (["a", "x" * 100], ["x" * 100], [1]),
        (["85123A"], ["85123a"], [-1]),
    ],
)
def test_a_reformatted_integer_matches_only_if_it_is_unambiguous(known, listed, expected):
    assert match_ids(make_index(*known), make_index(*listed)).tolist() == expected
