import random

import pytest

from tui_recommender import Recommender


def get_section_titles(likeness):
    return {name: [row.title for row in rows] for name, rows in likeness.sections.items()}


def test_sections_rank_rare_shared_favourites_first(critics):
    likeness = critics.likeness("Ada", "Bo")
    assert get_section_titles(likeness) == {
        "both": ["Gem", "Hit"],
        "agree": ["Dull"],
        "differ": ["Feud", "Tiff"],
        "only_other": ["His best", "His"],
        "only_user": ["Hers"],
    }
    row = likeness.sections["only_other"][0]
    assert (row.a, row.b, row.users) == (None, 5, 1)


@pytest.mark.parametrize("kind", ["ratings", "counts"])
def test_sections_partition_the_union_of_items(kind):
    rng = random.Random(0)
    values = {f"u{user}": {f"i{item}": rng.randint(1, 5) for item in rng.sample(range(30), 12)} for user in range(12)}
    recommender = Recommender(values, kind=kind)
    for other in values:
        sections = get_section_titles(recommender.likeness("u0", other)).values()
        assert sorted(title for section in sections for title in section) == sorted(values["u0"] | values[other])
