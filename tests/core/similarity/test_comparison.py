from tests.core.factories import load_bands, make_recommender


def test_bands_comparison_matches_the_textbook():
    recommender = make_recommender(load_bands())
    comparison = recommender.compare_users("Hailey", "Chan")
    item_ids = [recommender.dataset.items.ids[item] for item in comparison.items[:3]]
    assert item_ids == ["Broken Bells", "Norah Jones", "Deadmau5"]
    assert comparison.part[: comparison.term_count].tolist() == [3, 1, 0]
    assert comparison.summary == "3 shared items add up to 4"
    assert comparison.summary.parameters == {"shared_count": 3, "total": 4}
