from tui_recommender.output.groups import describe_distributions

PARTIES = {"D": 24, "R": 1}


def test_labels_are_omitted_if_they_duplicate_an_attribute():
    assert describe_distributions(PARTIES, {"party": PARTIES, "state": {}}, 25) == {"party": "D 96%, R 4%"}


def test_labels_come_first_and_only_three_values_are_listed():
    descriptions = describe_distributions(PARTIES, {"state": {"CA": 10, "NY": 5, "TX": 5, "VT": 5}}, 25)
    assert list(descriptions.items()) == [("Labels", "D 96%, R 4%"), ("state", "CA 40%, NY 20%, TX 20%")]
