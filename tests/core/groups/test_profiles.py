import numpy as np
import pytest

from tests.core.factories import make_table_recommender
from tui_recommender import Recommender


def test_groups_that_rate_the_same_items_are_profiled_by_high_ratings():
    rng = np.random.default_rng(0)
    is_high = np.arange(60)[:, None] % 2 == np.arange(10) % 2
    groups = make_table_recommender(np.where(is_high, 4, 1) + rng.integers(2, size=is_high.shape)).groups()
    assert [group.size for group in groups] == [30, 30]
    assert all(int(item[1:]) % 2 == int(group.members[0][1:]) % 2 for group in groups for item in group.items)


def test_item_shares_match_the_data(club):
    row = club.group_items(2)[0]
    has_item = club.dataset.matrix.toarray()[:, club.dataset.items.find(row.item)] > 0
    is_member = club.group_numbers() == 2
    assert row.share_inside == pytest.approx(has_item[is_member].mean())
    assert row.share_outside == pytest.approx(has_item[~is_member].mean())


def test_distinctive_words_are_more_frequent_inside_the_group(real_data):
    recommender = Recommender(real_data / "congress-tweets" / "days")
    rows = [row for group in recommender.groups() for row in recommender.group_items(group.group)]
    assert len(rows) > 50
    assert all(row.share_inside > row.share_outside for row in rows)
