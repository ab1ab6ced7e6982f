import pytest

from tui_recommender import InputError


def test_predict_agrees_with_recommend(bands):
    for row in bands.recommend("Hailey", metric="residual"):
        assert bands.predict("Hailey", row.item, metric="residual") == row.predicted


@pytest.mark.parametrize("metric", [None, "pearson"])
def test_predict_many_agrees_with_predict(bands, metric):
    pairs = [("Sam", "Phoenix"), ("Hailey", "Phoenix"), ("Nobody", "Phoenix"), ("Sam", "Deadmau5"), ("Sam", "Nothing")]
    rows = bands.predict_many(*zip(*pairs, strict=True), metric)
    expected = [None if {"Nobody", "Nothing"} & {*pair} else bands.predict(*pair, metric) for pair in pairs]
    assert [(row.user, row.item) for row in rows] == pairs
    assert [row.predicted for row in rows] == pytest.approx(expected)
    assert (rows.notices[0].code, rows.notices[0].parameters) == ("unknown_pairs", {"pair_count": 2})


def test_invalid_requests_are_rejected(bands, shop):
    with pytest.raises(InputError, match="as many users as items"):
        bands.predict_many(["Sam"], [])
    with pytest.raises(InputError, match="popular predicts no ratings"):
        bands.predict("Sam", "Phoenix", "popular")
    with pytest.raises(InputError, match="Only ratings can be predicted"):
        shop.predict("Ilka", "saw")
