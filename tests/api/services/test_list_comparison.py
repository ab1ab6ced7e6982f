import pandas as pd
import pytest

from tests.api.shop_data import PRODUCTS, list_item_ids, make_purchases
from tui_recommender import InputError, Recommender
from tui_recommender.api.list_comparison import ListedItem, RankedList

TEST = pd.DataFrame({"user": ["Ilka", "Ilka", "a0", "Zoe"], "item": ["pot", "vase", "saw", "nail"], "quantity": 1})
LISTS = {"mine": {"Ilka": ["tea", "mystery", "vase", "pot"], "Zoe": ["nail"]}}


@pytest.fixture(scope="module")
def comparison():
    return Recommender(make_purchases(), labels=PRODUCTS).compare_lists(LISTS, TEST, at=3)


def test_items_are_marked_as_hits_repeats_or_unknown(comparison):
    result = comparison.get_user_lists("Ilka")
    assert (list_item_ids(result.history), list_item_ids(result.relevant)) == (["tea"], ["pot", "vase"])
    assert result.lists["blend"].items[0] == ListedItem(1, "pot", "Teapot, blue", True, False, False)
    assert result.lists["mine"].items == [
        ListedItem(1, "tea", "Tea", hit=False, already_had=True, unknown=False),
        ListedItem(2, "mystery", "mystery", hit=False, already_had=False, unknown=True),
        ListedItem(3, "vase", "vase", hit=True, already_had=False, unknown=False),
    ]


def test_new_user_has_no_history_and_untested_user_has_no_score(comparison):
    newcomer = comparison.get_user_lists("Zoe")
    assert (newcomer.history, newcomer.lists["mine"].ndcg, len(newcomer.lists["blend"].items)) == ([], 1, 3)
    assert comparison.get_user_lists("b3").lists["mine"] == RankedList([], None)
    with pytest.raises(InputError, match="Nobody"):
        comparison.get_user_lists("Nobody")


def test_users_are_ranked_by_the_difference_in_hits(comparison):
    assert set(comparison.users) == {"a0", "Ilka", "Zoe"}
    assert comparison.rank_users_by_disagreement() == ["a0", "Ilka", "Zoe"]
