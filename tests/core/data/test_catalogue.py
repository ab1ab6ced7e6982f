from tui_recommender import load


def test_a_sample_keeps_the_items_of_the_rows():
    dataset = load({"Ann": ["5", "50"], "Bo": ["5"]}, labels={n: f"Title {n}" for n in range(100)}).dataset
    sample = dataset.catalogue.sample_items(dataset.items, 10, seed=0)
    items = sample.extend_items(dataset.items, dataset.items)
    assert (len(sample.items), len(items), list(items.ids)[:2]) == (12, 12, ["5", "50"])
    assert list(items.labels) == [f"Title {id_text}" for id_text in items.ids]
    assert dataset.catalogue.sample_items(dataset.items, 98, seed=0) is dataset.catalogue
