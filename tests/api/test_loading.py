import pandas as pd

from tui_recommender import Recommender, load

RATINGS = {"Ilka": {"Fern": 4, "Moss": 2.5}, "Oren": {"Fern": 3, "Moss": 5, "Reed": 4}}


def test_options_of_the_recommender_override_those_of_load():
    data = load("bands", components=2, weighting="raw")
    assert len(Recommender(data).explain("Hailey", "Chan", "pca")) == 2
    actual = Recommender(data, components=3).explain("Hailey", "Chan", "pca")
    assert actual == Recommender("bands", components=3, weighting="raw").explain("Hailey", "Chan", "pca")
    assert data.settings.components == 2


def test_read_options_reload_the_source_and_preserve_the_settings():
    data = load(load(RATINGS), components=1)
    model = Recommender(data, transpose=True)
    assert [row.user for row in model.neighbours("Fern")] == ["Reed", "Moss"]
    assert model.data.settings.components == 1
    assert Recommender(data, kind="counts").info().kind == "counts"


def test_test_data_is_read_with_the_options_of_the_source():
    columns = {"user_column": "p", "item_column": "q", "value_column": "r"}
    train = pd.DataFrame([(i, u, r) for u, row in RATINGS.items() for i, r in row.items()], columns=["q", "p", "r"])
    test = pd.DataFrame({"q": ["Reed"], "p": ["Ilka"], "r": [5]})
    rows = Recommender(load(train, **columns), components=1).evaluate(test, metric="cosine", k=5)
    assert [(row.metric, row.k, row.ndcg) for row in rows] == [("popular", None, 1), ("cosine", 5, 1)]
