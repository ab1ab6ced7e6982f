import numpy as np
import pandas as pd
import polars as pl
import pytest

from tui_recommender import InputError
from tui_recommender.sources.ranked_lists.reader import read_lists

EXPECTED = {"2": ["tea", "jam"], "10": ["figs"]}


def to_dict(lists):
    items = [lists.items.ids[item] for item in lists.item_indices]
    return {user: items[lists.offsets[row] : lists.offsets[row + 1]] for row, user in enumerate(lists.users.ids)}


@pytest.fixture
def read_text(tmp_path):
    def read(text, name="mine.csv", **options):
        (tmp_path / name).write_text(text.replace(" / ", "\n") + "\n", encoding="utf-8")
        return read_lists(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "user,item / 10,figs / 2,tea / 2,jam",
        "2,tea / 10,figs / 2,jam",
        "2,jam,0.25 / 10,figs,0.5 / 2,tea,0.75",
        "user,item,rank / 2,jam,1 / 10,figs,0 / 2,tea,0",
        "user_id,item_id,score,rank / 2,jam,0.9,10 / 2,tea,0.1,9 / 10,figs,1,1",
        "user_id,item_id,score,rank / 2,jam,0.1,1 / 2,tea,0.9,1 / 10,figs,1,1",
        "user,rank,item,title,score,because / 2,1,tea,Tea,3,x / 2,2,jam,Jam,2,y / 10,1,figs,Figs,1,z",
        ",userId,movieId,prediction / 0,2.0,jam,-2 / 1,2.0,tea,-1e-3 / 2,10.0,figs,4",
        "user_idx,user_id,item_idx,item_id,als_score / 0,2,0,jam,1 / 0,2,1,tea,2 / 1,10,2,figs,1",
        "customer,recommended_item,position / 2,jam,2 / 2,tea,1 / 10,figs,1",
        "user;item;score / 2;jam;0,125 / 2;tea;0,5 / 10;figs;1",
        "user,recommendations / 2,\"['tea', 'jam']\" / 10,['figs']",
        "user,item_ids,scores / 2,[tea jam],[0.9 0.1] / 10,[figs],[0.5]",
        "user,item,score / 2,tea,1 / 2,jam,1 / 10,figs,1",
        "user,item,rank / 2,jam,2 / 2,tea,1 / user,item,rank / 10,figs,1",
    ],
)
def test_lists_are_ordered_by_rank_then_score_then_row(read_text, text):
    lists = read_text(text)
    assert (lists.name, to_dict(lists), list(lists.notices)) == ("mine", EXPECTED, [])


ROWS = {"user": [2, 10, 2], "item": ["jam", "figs", "tea"], "score": [0.1, 0.5, 0.9]}


@pytest.mark.parametrize(
    "source",
    [
        pl.DataFrame(ROWS),
        pl.LazyFrame(ROWS),
        pl.DataFrame({"user": [2, 10, 11], "item": [["tea", "jam"], ["figs"], []]}),
        pd.DataFrame(ROWS).astype({"user": float}),
        pd.DataFrame(ROWS).set_index("user"),
        pl.DataFrame(ROWS).to_dicts(),
        {2: ["tea", "jam"], 10: ["figs"]},
        {2: {"jam": 0.1, "tea": 0.9}, 10: {"figs": 1}},
    ],
)
def test_python_objects_are_read(source):
    assert to_dict(read_lists(source)) == EXPECTED


def test_a_directory_of_parts_is_one_model(tmp_path):
    for index, part in enumerate(pl.DataFrame(ROWS).iter_slices(2)):
        part.write_parquet(tmp_path / f"part-{index}.parquet")
    assert to_dict(read_lists(tmp_path)) == EXPECTED


def test_the_column_names_of_the_data_are_known(read_text):
    lists = read_text("plant,gardener,rank / tea,2,1", data_columns={"user": "Gardener", "item": "Plant"})
    assert to_dict(lists) == {"2": ["tea"]}


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("user,item,rank / 2,tea,3 / 2,jam,2 / 2,tea,1 / 10,figs,1", "duplicate_list_rows"),
        ("user,item / 2,tea / 2,jam / 7, / 10,figs", "blank_list_rows"),
        ("user,item,score / 2,jam,NaN / 2,tea,-5 / 10,figs,", "unranked_list_rows"),
        ("user,item,als / 2,tea,0.1 / 2,jam,0.2 / 10,figs,0.3", "list_columns_ignored"),
    ],
)
def test_skipped_input_is_reported(read_text, text, code):
    lists = read_text(text)
    assert (to_dict(lists), [notice.code for notice in lists.notices]) == (EXPECTED, [code])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("user,item,rank", "is empty"),
        ("user,item,rank / 2,,1", "no row with both a user and an item"),
        ("user,rank / 2,1", "no item column among “user”, “rank”. Name the columns user, item"),
        ("2,tea,1 / 2,jam,2", "no header"),
        ("user,item,rank / 2,tea,1 / 2,jam,second", "line 3: the rank must be a number .* got “second”"),
        ("user,item,als_score,bpr_score / 2,tea,1,2", "several score columns: “als_score”, “bpr_score”"),
        ("algorithm,user,item / als,2,tea / bpr,2,jam", "several models: “als”, “bpr”"),
    ],
)
def test_an_error_names_the_option_and_the_file(read_text, text, message):
    with pytest.raises(InputError, match=f"`previous=`: mine.csv.*{message}"):
        read_text(text, option="previous")


@pytest.mark.parametrize("seed", range(5))
def test_any_row_order_matches_a_plain_sort(seed):
    generator = np.random.default_rng(seed)
    rows = generator.integers(0, [6, 9, 4], (60, 3)).tolist()
    if seed % 2:
        rows.sort(key=lambda row: (-row[0], -row[2]))
    expected = {}
    for user, item, _ in sorted(rows, key=lambda row: -row[2]):
        expected.setdefault(str(user), {})[str(item)] = None
    lists = read_lists(pl.DataFrame(rows, ["user", "item", "score"], orient="row"))
    assert to_dict(lists) == {user: list(items) for user, items in expected.items()}
