"""The preselection of an audience."""

from dataclasses import replace

import numpy as np
import pytest

from tests.core.batch.factories import make_shop_recommender
from tui_recommender import Recommender
from tui_recommender.core.recommenders.vote.model import NeighbourVote


def test_preselection_keeps_the_users_with_the_highest_scores():
    recommender = make_shop_recommender()
    vote = NeighbourVote("cosine").fit(recommender.fit_context)
    item = recommender.dataset.items.find("sku-4")
    all_users = np.arange(len(recommender.dataset.users))
    limited_vote = replace(vote, max_audience_work=0, min_users_per_audience_row=10)
    assert vote.preselect_audience(item, 3, False, all_users) is None
    preselected_odd = limited_vote.preselect_audience(item, 2, False, all_users[1::2])
    assert (preselected_odd % 2).tolist() == [1] * 20
    preselected = limited_vote.preselect_audience(item, 3, False, all_users)
    assert len(preselected) == 30
    assert {recommender.dataset.users.find(row.user) for row in recommender.audience("sku-4", "cosine", n=3)} <= set(
        preselected
    )


def test_large_audience_is_preselected():
    recommender = Recommender("posts")
    audience = recommender.audience("garlic", n=2)
    assert "of 25,000 users" in audience.notices[0]
    assert len(audience) == 2
    for row in audience:
        assert row.score == pytest.approx(recommender.recommend(row.user, item="garlic")[0].score)
