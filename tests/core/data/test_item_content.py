import numpy as np
import pytest

from tui_recommender import Recommender, load
from tui_recommender.core.data.item_content import format_feature_names, get_item_content, load_item_content
from tui_recommender.core.data.store import ArrayStore

CATALOGUE = """item,title,genres,stock
a,The Toy Story (1995),Comedy|Animation,yes
b,"Toy's Return, The (1995)",Comedy|Animation,no
c,The Heat of 42 (1980),Comedy,no
d,Die Hard 42 (1981),(no genres listed),
e,Die Welle (1982),(no genres listed),
toy f,toy f,Drama,
toy g,,Horror,
"""


@pytest.fixture
def items(tmp_path):
    ids = [line.split(",")[0] for line in CATALOGUE.splitlines()[1:]]
    (tmp_path / "rows.csv").write_text("user,item\n" + "".join(f"u,{item}\n" for item in ids))
    (tmp_path / "labels.csv").write_text(CATALOGUE)
    return load(tmp_path / "rows.csv", labels=tmp_path / "labels.csv").dataset.items


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("a", "b", ["toy", "Animation", "year 1995"]),
        ("a", "c", ["Comedy"]),
        ("b", "c", ["stock no", "Comedy"]),
        ("c", "d", []),
        ("d", "e", []),
        ("a", "toy f", []),
        ("a", "toy g", []),
    ],
)
def test_shared_features_are_meaningful_and_rarest_first(items, first, second, expected):
    content = load_item_content(items, ArrayStore())
    source, target = items.find(first), items.find(second)
    (features,) = content.find_shared_features(np.array([source]), np.array([target]))
    assert content.get_names(features) == expected
    cosine = (content.matrix @ content.matrix.T)[source, target]
    assert (0 < cosine < 1) if expected else cosine == 0


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("a", "b", "“star”, “wars” and the year 1977"),
        ("b", "a", "“wars”, “star” and the year 1977"),
        ("c", "a", "“star” and “Sci-Fi”"),
        ("d", "e", "the year 1999"),
        ("a", "e", ""),
    ],
)
def test_words_follow_the_source_title_and_the_year_is_last(source, target, expected):
    titles = ["Star Wars (1977)", "Wars/Star, The Wars (1977)", "Dark Star", "Go (1999)", "Heat (1999)", "Dune"]
    labels = {item: {"title": title, "genre": item} for item, title in zip("abcdef", titles, strict=True)}
    for item in "acf":
        labels[item]["genre"] = "Sci-Fi"
    items = Recommender({"u": list(labels)}, labels=labels).dataset.items
    content = load_item_content(items, ArrayStore())
    (features,) = content.find_shared_features(np.array([items.find(source)]), np.array([items.find(target)]))
    assert format_feature_names(content.get_names(features)) == expected


def test_ids_alone_have_no_features(tmp_path):
    (tmp_path / "rows.csv").write_text("user,item\nu,green tea\nu,black tea\nv,jam\n")
    assert get_item_content(load(tmp_path / "rows.csv").dataset.items).matrix.shape == (3, 0)
