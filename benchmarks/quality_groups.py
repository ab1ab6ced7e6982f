"""Compare the groups of congress accounts with scikit-learn's k-means: purity by party, and stability across seeds.

    python -m benchmarks.quality_groups congress-tweets [SOURCE...]

Purity is the fraction of accounts in their group's majority party. For accounts with at least 20 posts, the targets are
92% purity and an adjusted Rand index of 0.8. Each additional SOURCE gets only the adjusted Rand index.
"""

import argparse
from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score

from tui_recommender import Recommender

from .congress import CongressTweets, Corpus

SEEDS = range(10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("directory", type=Path, help="contains days/*.json and parties.csv")
    parser.add_argument("sources", nargs="*", metavar="SOURCE")
    arguments = parser.parse_args()
    tweets = CongressTweets(arguments.directory)
    print("| Users | Grouped by | Groups | Purity, mean (least) | Adjusted Rand, mean (least) |\n" + "|---" * 5 + "|")
    compare_clusterings(tweets.select_active_accounts())
    compare_clusterings(tweets.select_low_activity_accounts())
    for source in arguments.sources:
        recommender = Recommender(source)
        print_row(recommender.data.report.name, "`groups`", [recommender.group_numbers(seed=seed) for seed in SEEDS])


def compare_clusterings(corpus: Corpus) -> None:
    description = f"{len(corpus.users)} {corpus.description}"
    recommender = Recommender(corpus.posts)
    clusterings = [recommender.group_numbers(seed=seed) for seed in SEEDS]
    parties = [corpus.party_by_user[user] for user in recommender.dataset.users.ids]
    print_row(description, "`groups`", clusterings, parties)

    vectors = TfidfVectorizer(sublinear_tf=True, stop_words="english").fit_transform(corpus.join_texts_by_user())
    peer_clusterings = []
    for seed, labels in zip(SEEDS, clusterings, strict=True):
        peer_clusterings.append(KMeans(labels.max(), n_init=10, random_state=seed).fit_predict(vectors) + 1)
    parties = [corpus.party_by_user[user] for user in corpus.users]
    print_row(description, "scikit-learn, k-means on TF-IDF", peer_clusterings, parties)


def print_row(description: str, method: str, clusterings: list[np.ndarray], parties: list[str] | None = None) -> None:
    """Print the statistics of `clusterings`, each an array of 1-based group numbers that is aligned with `parties`."""
    group_counts = ", ".join(map(str, sorted({int(labels.max()) for labels in clusterings})))
    rand_indices = [adjusted_rand_score(first, second) for first, second in combinations(clusterings, 2)]
    stability = f"{np.mean(rand_indices):.2f} ({min(rand_indices):.2f})"
    purity = ""
    if parties:
        purities = [compute_purity(labels, parties) for labels in clusterings]
        purity = f"{np.mean(purities):.1%} ({min(purities):.1%})"
    print(f"| {description} | {method} | {group_counts} | {purity} | {stability} |", flush=True)


def compute_purity(labels: np.ndarray, parties: list[str]) -> float:
    majority_counts: dict[int, int] = {}
    for (label, _), count in Counter(zip(labels.tolist(), parties, strict=True)).items():
        majority_counts[label] = max(majority_counts.get(label, 0), count)
    return sum(majority_counts.values()) / len(parties)


if __name__ == "__main__":
    main()
