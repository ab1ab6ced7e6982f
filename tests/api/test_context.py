from tui_recommender import Recommender


def test_neighbour_options_select_the_neighbour_vote(shop):
    assert shop.describe_recommender().name == "blend"
    assert shop.describe_recommender(k=5).name == "cosine"
    assert Recommender(shop.data, min_overlap=2).describe_recommender().name == "cosine"
    assert Recommender(shop.data, classic=True).describe_recommender().name == "cosine"


def test_unused_options_are_reported_in_a_notice(shop):
    assert shop.recommend("Ilka", "blend", k=5).notices == ["Ignored `k=`: not used by blend."]
    (notice,) = shop.context.select_model("popular", 5, repeats=True, split="random").notices
    assert notice.parameters == {"options": ["k", "split"], "recommender": "popular"}


def test_model_is_fitted_once_per_configuration(shop):
    first, second, other = (shop.context.select_model("cosine", k).model for k in (5, 5, 6))
    assert first is second is not other
