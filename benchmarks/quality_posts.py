"""Compare with scikit-learn how often an account's five nearest neighbours on congresstweets are of its own party.

    python -m benchmarks.quality_posts congress-tweets [--validation]

--validation sweeps the `topic_weight` of the `topical` metric, on queries that are never reported: the accounts with
fewer posts, the retweets, and a disjoint sample of single posts.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import NearestNeighbors

from tui_recommender import Recommender
from tui_recommender.core.similarity.factory import get_similarity
from tui_recommender.core.similarity.search import NeighbourSearch

from .congress import CongressTweets, Corpus

type NeighboursByUser = dict[str, list[str]]

K = 5
TEST_SLICE = slice(1000)  # of the users, in a seeded order
VALIDATION_SLICE = slice(1000, 4000)
TOPIC_WEIGHTS = (0, 0.5, 1, 2, 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("directory", type=Path, help="contains days/*.json and parties.csv")
    parser.add_argument("--validation", action="store_true")
    arguments = parser.parse_args()
    tweets = CongressTweets(arguments.directory)
    if not arguments.validation:
        print_comparison(tweets.select_active_accounts())
        print_comparison(tweets.select_single_posts())
        return
    print(f"| topic_weight | {' | '.join(map(str, TOPIC_WEIGHTS))} |\n{'|---' * (len(TOPIC_WEIGHTS) + 1)}|")
    print_topic_weight_sweep(tweets.select_low_activity_accounts(), slice(None))
    print_topic_weight_sweep(tweets.select_retweeters(), slice(None))
    print_topic_weight_sweep(tweets.select_single_posts(), VALIDATION_SLICE)


def print_comparison(corpus: Corpus) -> None:
    query_users = _shuffle_users(corpus)[TEST_SLICE]
    print(f"\n{len(corpus.users):,} {corpus.description}; {len(query_users):,} asked")
    print("\n| Neighbours by | Same party | Share no word |\n|---|---|---|")
    for method, neighbours, no_overlap_rate in _iter_method_results(corpus, query_users):
        print(f"| {method} | {_compute_same_party_rate(corpus, neighbours):.1%} | {no_overlap_rate:.1%} |", flush=True)


def print_topic_weight_sweep(corpus: Corpus, user_slice: slice) -> None:
    context = Recommender(corpus.posts).fit_context
    users = context.dataset.users
    cells = []
    for weight in TOPIC_WEIGHTS:
        similarity = get_similarity(context, "topical", topic_weight=weight)
        neighbours = {}
        for user in _shuffle_users(corpus)[user_slice]:
            search = NeighbourSearch(similarity, context.dataset.get_history(users.find(user)))
            neighbours[user] = [users.ids[other] for other in search.find_nearest(K).take_first(K).user]
        cells.append(f"{_compute_same_party_rate(corpus, neighbours):.1%}")
    print(f"| {corpus.description} | {' | '.join(cells)} |", flush=True)


def _shuffle_users(corpus: Corpus) -> list[str]:
    return np.random.default_rng(0).permutation(corpus.users).tolist()


def _compute_same_party_rate(corpus: Corpus, neighbours: NeighboursByUser) -> float:
    party = corpus.party_by_user
    return np.mean([party[user] == party[other] for user, others in neighbours.items() for other in others])


def _iter_method_results(corpus: Corpus, query_users: list[str]) -> Iterator[tuple[str, NeighboursByUser, float]]:
    """Yield each method's name, its neighbours, and the fraction of them that share no word with the query."""
    default_recommender = Recommender(corpus.posts)
    methods = [(f"`{metric}`", default_recommender, metric) for metric in default_recommender.metrics()]
    methods.append(("`pca --classic`", Recommender(corpus.posts, classic=True), "pca"))
    for method, recommender, metric in methods:
        results = {user: recommender.neighbours(user, metric, K) for user in query_users}
        no_overlap_rate = np.mean([row.shared == 0 for rows in results.values() for row in rows])
        yield method, {user: [row.user for row in rows] for user, rows in results.items()}, no_overlap_rate

    users = corpus.users
    index_by_user = {user: index for index, user in enumerate(users)}
    for stop_words in (None, "english"):
        vectors = TfidfVectorizer(sublinear_tf=True, stop_words=stop_words).fit_transform(corpus.join_texts_by_user())
        search = NearestNeighbors(n_neighbors=K + 1, metric="cosine").fit(vectors)
        distances, indices = search.kneighbors(vectors[[index_by_user[user] for user in query_users]])
        neighbours = {}
        for user, others in zip(query_users, indices, strict=True):
            neighbours[user] = [users[other] for other in others if users[other] != user][:K]
        method = "scikit-learn, sublinear TF-IDF cosine" + (", no stop words" if stop_words else "")
        yield method, neighbours, np.mean(distances[:, 1:] == 1)


if __name__ == "__main__":
    main()
