import numpy as np
import pandas as pd
import polars as pl
import pytest

from tui_recommender import InputError, Recommender
from tui_recommender.api.excluded_pairs import build_excluded_pairs

PAIRS = {("Ilka", "pot"), ("Oren", "saw")}


@pytest.fixture(scope="module")
def store():
    rows = {"customer": ["Ilka", "Oren", "Oren", "Sefa", "Sefa"], "sku": ["tea", "tea", "pot", "saw", "tea"]}
    return Recommender(pl.DataFrame(rows), labels={"tea": "Green tea", "pot": "Teapot, blue", "saw": "Handsaw"})


@pytest.fixture(scope="module")
def numbered_store():
    return Recommender(pl.DataFrame({"user": [1, 1, 2, 2, 3, 3], "item": [1, 2, 2, 3, 40, 50]}))


def match_pairs(recommender, source):
    dataset = recommender.dataset
    matrix, notices = build_excluded_pairs(source, dataset, recommender.data.report.columns)
    assert (matrix.shape, matrix.dtype, matrix.has_canonical_format) == (dataset.matrix.shape, np.int8, True)
    pairs = {(dataset.users.ids[user], dataset.items.ids[item]) for user, item in zip(*matrix.nonzero(), strict=True)}
    return pairs, notices


def write_list(directory, text):
    path = directory / "sent.csv"
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize(
    "text",
    [
        "user,item\nIlka,pot\nOren,saw\n",
        "Ilka,pot\nOren,saw",
        "sku;customer\npot;Ilka\nsaw;Oren\n",
        '\ufeff"ILKA" , "Pot",\r\n\r\n \'oren\',SAW ,\r\nIlka,pot\r\n',
        "Ilka\tpot\nOren\tsaw\n",
        "Ilka pot\nOren   saw\n",
        "Ilka|pot|\nOren|saw|\n",
        'Ilka,"Teapot, blue"\nOren,handsaw\n',
        'Ilka,pot,"Teapot, blue"\nOren,saw,Handsaw\n',
        "Sent in May\n\nwho,what,when\nIlka,pot,2024-05-01\nOren,saw,2024-05-02\n",
        ",user,item\n0,Ilka,pot\n1,Oren,saw\n",
        'user,item,note\nIlka,pot,5" wide\nOren,saw,"two\nlines"\n',
        "user_id,name,item\n17,Ilka,pot\n18,Oren,saw\n",
        '[{"user": "Ilka", "item": "pot"}, {"user": "Oren", "item": "saw"}]',
        '[["Ilka", "pot"], ["Oren", "saw"]]',
    ],
)
def test_file_formats_yield_the_same_pairs(store, tmp_path, text):
    assert match_pairs(store, write_list(tmp_path, text)) == (PAIRS, [])


@pytest.mark.parametrize(
    "source",
    [
        sorted(PAIRS),
        PAIRS,
        np.array(sorted(PAIRS)),
        zip(["Ilka", "Oren"], ["pot", "saw"], strict=True),
        {"Ilka": ["pot"], "Oren": "saw"},
        {"item": ["pot", "saw"], "user": ["Ilka", "Oren"]},
        [{"user": user, "item": item} for user, item in PAIRS],
        pd.DataFrame(sorted(PAIRS)),
        pd.DataFrame({"sku": ["pot", "saw", None], "customer": ["Ilka", "Oren", None]}),
        pl.LazyFrame({"user": ["Ilka", "Oren"], "item": ["pot", "saw"]}),
    ],
)
def test_python_objects_yield_the_same_pairs(store, source):
    assert match_pairs(store, source) == (PAIRS, [])


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_export_of_all_lists_is_a_pair_list(numbered_store, tmp_path, suffix):
    path = tmp_path / f"lists.{suffix}"
    numbered_store.write_recommendations(path, n=2)
    expected = {(user, row.item) for user in "123" for row in numbered_store.recommend(user, n=2)}
    assert match_pairs(numbered_store, path) == (expected, [])


@pytest.mark.parametrize(
    ("text", "expected_pairs", "expected_codes"),
    [
        ("1,2\n3,1\n", {("1", "2"), ("3", "1")}, []),
        ("item,user\n1,2\n3,1\n", {("2", "1"), ("1", "3")}, []),
        ("40,2\n3,1\n", {("2", "40"), ("1", "3")}, ["pair_columns_swapped"]),
        ("user,item\n1.0,0040\n", {("1", "40")}, []),
        ("user,rank,item\n1,2,99\n", set(), ["unknown_pairs"]),
    ],
)
def test_columns_of_numeric_ids(numbered_store, tmp_path, text, expected_pairs, expected_codes):
    pairs, notices = match_pairs(numbered_store, write_list(tmp_path, text))
    assert (pairs, [notice.code for notice in notices]) == (expected_pairs, expected_codes)


def test_ambiguous_columns_are_rejected(numbered_store, tmp_path):
    with pytest.raises(InputError, match=r"columns 1, 2, 3 of sent\.csv .* “user” and “item” in a header"):
        match_pairs(numbered_store, write_list(tmp_path, "1,40,3\n2,50,1\n"))


@pytest.mark.parametrize("text", ["", "\n", "user,item\n"])
def test_empty_file_excludes_nothing(store, tmp_path, text):
    assert match_pairs(store, write_list(tmp_path, text)) == (set(), [])


def test_notice_counts_unknown_rows_without_ids(store):
    pairs, (notice,) = match_pairs(store, [("Ilka", "pot"), ("zoe@example.org", "pot"), ("Oren", "spoon")])
    assert pairs == {("Ilka", "pot")}
    assert notice == "`exclude_pairs=` matches 1 of 3 rows. Skipped 1 with an unknown user and 1 with an unknown item."
    assert "zoe" not in str(notice.parameters)


@pytest.mark.parametrize(
    ("source", "expected_message"),
    [
        ([("Zoe", "pot")], "No row of the list matches a user"),
        (("Ilka", "pot"), r"must be a \(user, item\) pair, got str"),
        (pl.DataFrame({"item": ["pot"]}), "has only one"),
        (7, "must be a file, a frame or"),
        ("absent.csv", r"absent\.csv does not exist\. Expected a table with a user and an item"),
    ],
)
def test_invalid_source_is_rejected(store, source, expected_message):
    with pytest.raises(InputError, match=expected_message):
        match_pairs(store, source)
