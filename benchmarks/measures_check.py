"""Check the leaderboard's measures against RecTools, for the same lists on the same split.

    python -m benchmarks.measures_check ml-latest-small --rectools-python PATH

Each built-in method's lists come from `recommend`, and are also scored as a list file, whole and with gaps.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import polars as pl

from tui_recommender import Recommender
from tui_recommender.api.records import Quality
from tui_recommender.core.data.id_index import IdIndex
from tui_recommender.core.data.store import ArrayStore
from tui_recommender.core.evaluation.holdout import RelevanceRule
from tui_recommender.core.evaluation.splits import Split
from tui_recommender.core.linalg.sparse import CsrMatrix

MEASURES = ("ndcg", "precision", "recall", "map", "mrr", "novelty", "coverage")


def run_rectools(python: str, directory: Path, cutoff: int) -> dict:
    command = [python, str(Path(__file__).with_name("rectools_measures.py")), str(directory), str(cutoff)]
    return json.loads(subprocess.check_output(command))


def list_differences(actual: dict[str, float], expected: dict[str, float]) -> list[str]:
    return [name for name in MEASURES if not math.isclose(actual[name], expected[name], rel_tol=1e-9)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source")
    parser.add_argument("--split", default="latest")
    parser.add_argument("--at", type=int, default=10)
    parser.add_argument("--rectools-python", required=True, metavar="PATH")
    arguments = parser.parse_args()

    differences = []
    print(f"| Lists | Scored by | {' | '.join(MEASURES)} |\n{'|---' * (len(MEASURES) + 2)}|")
    with tempfile.TemporaryDirectory() as directory:
        for rows, lists in _iter_cases(arguments.source, arguments.split, arguments.at, Path(directory)):
            expected = run_rectools(arguments.rectools_python, Path(directory), arguments.at)["measures"]
            # RecTools' coverage also counts the listed items that training lacks, and so can exceed 1.
            train_items = pl.read_csv(Path(directory, "train.csv"), infer_schema=False)["item_id"].implode()
            expected["coverage"] *= lists["item_id"].unique().is_in(train_items).mean()
            _print_row(rows[0].metric, "RecTools", expected)
            for row in rows:
                actual = {name: getattr(row, name) for name in MEASURES}
                differences += list_differences(actual, expected)
                _print_row(rows[0].metric, "--lists" if row.metric == "file" else "evaluate", actual)
    print(f"They DIFFER in {', '.join(sorted(set(differences)))}." if differences else "They agree.")
    return 1 if differences else 0


def _print_row(name: str, scorer: str, values: dict[str, float]) -> None:
    print(f"| {name} | {scorer} | {' | '.join(f'{values[measure]:.9f}' for measure in MEASURES)} |")


def _iter_cases(source: str, split: str, cutoff: int, directory: Path) -> Iterator[tuple[list[Quality], pl.DataFrame]]:
    """Write the input files of RecTools to `directory`, and yield our rows for those lists, with the lists."""
    full_recommender = Recommender(source)
    holdout = Split(split).apply(full_recommender.dataset, RelevanceRule())
    train = holdout.train
    train_recommender = Recommender(replace(full_recommender.data, dataset=train, store=ArrayStore()))
    _to_pairs(train.matrix, train.users, train.items).write_csv(directory / "train.csv")
    relevant = _to_pairs(holdout.select_relevant_items(), holdout.users, holdout.items)
    relevant.write_csv(directory / "test.csv")

    def score_file(lists: pl.DataFrame) -> Quality:
        lists.write_csv(directory / "lists.csv")
        files = {"file": directory / "lists.csv"}
        return full_recommender.evaluate(split=split, at=cutoff, lists=files, lists_only=True)[0]

    metrics = ["blend", "cosine"]
    for row in full_recommender.evaluate(split=split, metric=metrics, k=50, at=cutoff, sample=len(train.users)):
        options = {"n": cutoff, "split": split, "predict": False}
        entries = [
            (user, record.item, record.rank)
            for user in relevant["user_id"].unique(maintain_order=True)
            for record in train_recommender.recommend(user, row.metric, row.k, **options)
        ]
        lists = pl.DataFrame(entries, ["user_id", "item_id", "rank"], orient="row")
        yield [row, score_file(lists)], lists

    # Missing users, short lists and an unknown item.
    user_key = pl.col("user_id").rle_id()
    is_replaced = (user_key % 5 == 1) & (pl.col("rank") == 1)
    lists = lists.with_columns(item_id=pl.when(is_replaced).then(pl.lit("999999999")).otherwise("item_id"))
    lists = lists.filter(pl.col("rank") <= user_key % (cutoff + 1))
    yield [score_file(lists)], lists


def _to_pairs(matrix: CsrMatrix, users: IdIndex, items: IdIndex) -> pl.DataFrame:
    pairs = matrix.tocoo()
    return pl.DataFrame({"user_id": list(users.ids.take(pairs.row)), "item_id": list(items.ids.take(pairs.col))})


if __name__ == "__main__":
    sys.exit(main())
