"""RecTools' side of `measures_check` and `list_scoring`: print its measures and their time as JSON.

    PYTHON benchmarks/rectools_measures.py DIRECTORY CUTOFF

DIRECTORY has train.csv, test.csv and lists.csv. RecTools requires an older NumPy than the product, so this script
runs under the interpreter of a separate environment, and imports nothing from the project.
"""

import json
import sys
import time

import pandas as pd
from rectools.metrics import MAP, MRR, NDCG, CatalogCoverage, MeanInvUserFreq, Precision, Recall, calc_metrics


def main() -> None:
    directory, cutoff = sys.argv[1], int(sys.argv[2])
    measures = {
        "ndcg": NDCG(cutoff, divide_by_achievable=True),
        "precision": Precision(cutoff),
        "recall": Recall(cutoff),
        "map": MAP(cutoff),
        "mrr": MRR(cutoff),
        "novelty": MeanInvUserFreq(cutoff),
        "coverage": CatalogCoverage(cutoff, normalize=True),
    }
    read_start = time.perf_counter()
    train, test, lists = [pd.read_csv(f"{directory}/{name}.csv") for name in ("train", "test", "lists")]
    start, cpu_start = time.perf_counter(), time.process_time()
    values = calc_metrics(measures, lists, test, train, catalog=train["item_id"].unique())
    end, cpu_seconds = time.perf_counter(), time.process_time() - cpu_start
    times = {"seconds": end - start, "cpu_seconds": cpu_seconds, "file_seconds": end - read_start}
    json.dump({"measures": values, **times}, sys.stdout)


if __name__ == "__main__":
    main()
