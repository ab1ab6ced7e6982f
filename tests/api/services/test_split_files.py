import csv
from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest

from tui_recommender import InputError, Recommender
from tui_recommender.api.services.holdouts import HoldoutService
from tui_recommender.core.evaluation.holdout import RelevanceRule
from tui_recommender.core.evaluation.splits import Split

AWKWARD_IDS = ["=SUM(A1)", "'=x", "-5", "a,b", 'say "hi"', "007", "NA", "tea; jam", "Zoë"]
ROW_COUNT = 400
# The columns that a log has besides its user and item, with the values that they draw from.
LOGS = {
    "pairs": {},
    "ratings": {"rating": [0.5, 1, 2, 3.3, 4, 5]},
    "returns": {"quantity": [-2, -1, 1, 1, 2, 3]},
    "weights": {"plays": [0.1, 1, 2.5]},
    "events": {"event": ["view", "view", "cart", "purchase", "purchase", "like", "skip", "dislike", "return"]},
    "statuses": {"quantity": [1, 2, 3], "status": ["paid"] * 8 + ["refunded", "cancelled"]},
    "returned ratings": {"rating": [1, 2, 3, 4, 5], "status": ["paid"] * 8 + ["refunded"]},
}


def generate_log(path, log_name, seed):
    generator = np.random.default_rng(seed)
    users, items = ([*AWKWARD_IDS, *(f"{prefix}{index}" for index in range(12))] for prefix in "ui")
    choices = {"customer": users, "product": items, **LOGS[log_name]}
    columns = {
        name: [values[i] for i in generator.integers(len(values), size=ROW_COUNT)] for name, values in choices.items()
    }
    seconds = 1.7e9 + 3600.25 * generator.integers(200, size=ROW_COUNT)
    columns["date"] = [datetime.fromtimestamp(second, UTC) for second in seconds]
    pl.DataFrame(columns, strict=False).write_parquet(path)
    return path


def describe_holdout(recommender, test, split, relevance):
    holdout, _ = HoldoutService(recommender.context).prepare_holdout(test, split, relevance)
    train = holdout.train
    matrices = [train.matrix, holdout.test_matrix, holdout.select_relevant_items(), holdout.new_user_matrix]
    return {
        "kind": train.kind,
        "ids": [list(index.ids) for index in (train.users, train.items, holdout.new_users, holdout.new_items)],
        "matrices": [matrix.toarray().tolist() for matrix in matrices],
        "excluded": None if train.excluded is None else train.excluded.toarray().tolist(),
        "times": train.times.tolist(),
        "repeat_counts": None if train.repeat_counts is None else train.repeat_counts.tolist(),
    }


@pytest.mark.parametrize("log_name", LOGS)
@pytest.mark.parametrize(("seed", "split"), list(enumerate(["auto", "random", "date", "last"])))
def test_the_files_hold_out_what_evaluate_does(tmp_path, log_name, seed, split):
    source = Recommender(generate_log(tmp_path / "log.parquet", log_name, seed))
    files = source.write_split(tmp_path / "parts", split=split, seed=seed)
    assert files.train_rows + files.test_rows == len(source.dataset.interactions)
    liked = next((notice.options[1].value for notice in files.notices), None)
    repeats = bool(seed % 2)
    expected = describe_holdout(source, None, Split(split, seed=seed), RelevanceRule(None, repeats))
    assert describe_holdout(Recommender(files.train), files.test, Split(), RelevanceRule(liked, repeats)) == expected


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["customer,product", "Ilka,a", "Ilka,b", "Ilka,c"], ["user", "item"]),
        (["customer,product,stars", "Ilka,a,1", "Ilka,b,2", "Ilka,c,3"], ["user", "item", "rating"]),
        (["user,item,qty,ts", "Ilka,a,1,1", "Ilka,b,2,2", "Ilka,c,3,3"], ["user", "item", "count", "time"]),
    ],
)
def test_a_value_and_a_time_are_written_only_if_the_data_has_them(tmp_path, write_lines, lines, expected):
    files = Recommender(write_lines("log.csv", *lines)).write_split(tmp_path / "new" / "parts")
    train, test = (list(csv.reader(path.read_text().splitlines())) for path in (files.train, files.test))
    assert train[0] == test[0] == expected
    assert sorted(",".join(row) for row in train[1:] + test[1:]) == lines[1:]


def test_neither_file_is_written_if_one_exists(tmp_path):
    (tmp_path / "test.csv").write_text("mine")
    with pytest.raises(InputError, match=r"test\.csv” exists"):
        Recommender("bands").write_split(tmp_path)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"test.csv": "mine"}
    assert Recommender("bands").write_split(tmp_path, force=True).test.read_text().startswith("user,item,rating\n")


def test_a_source_is_never_replaced(tmp_path):
    files = Recommender("bands").write_split(tmp_path)
    with pytest.raises(InputError, match="is a source of this data"):
        Recommender(files.train).write_split(tmp_path, force=True)


def test_a_split_does_not_change_the_source_directory(tmp_path, write_lines):
    write_lines("log.csv", "Ilka,a,1", "Ilka,b,2", "Ilka,c,3")
    with pytest.raises(InputError, match="is the source directory"):
        Recommender(tmp_path).write_split(tmp_path)
    Recommender(tmp_path).write_split(tmp_path / "parts")
    assert [file.name for file in Recommender(tmp_path).data.data_files] == ["log.csv"]


def test_opening_both_files_is_reported(tmp_path):
    Recommender("bands").write_split(tmp_path)
    assert [notice.code for notice in Recommender(tmp_path).data.notices] == ["split_merged"]


def test_weighted_rows_are_not_mixed_with_a_plain_log(tmp_path, write_lines):
    files = Recommender(generate_log(tmp_path / "log.parquet", "events", 0)).write_split(tmp_path / "parts")
    with pytest.raises(InputError, match="is part of a split"):
        Recommender([files.train, write_lines("more.csv", "user,item,count", "Ilka,tea,2")])
