"""Compare `semantic` with `topical` and scikit-learn, by the share of a user's five nearest that have the same label.

    python -m benchmarks.quality_meaning banking77/train.csv congress-tweets [--validation]

The users of each set are split in two seeded halves. --validation sweeps the mix on queries from the first half, and
the default run reports queries from the second. Every other user can be a neighbour. Embedding takes several minutes.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import NearestNeighbors

from tui_recommender import Recommender
from tui_recommender.core.similarity.factory import get_similarity
from tui_recommender.core.similarity.search import NeighbourSearch

from .congress import CongressTweets, Corpus

K = 5
MAX_VALIDATION_QUERIES = 2500
CENTRINGS = (0, 0.5, 1)
WORD_SHARES = (0, 0.1, 0.2, 0.3, 0.5)


@dataclass
class LabelledUsers:
    corpus: Corpus

    @cached_property
    def recommender(self) -> Recommender:
        return Recommender(self.corpus.posts)

    @cached_property
    def halves(self) -> list[list[str]]:
        """The validation users and the test users."""
        return [half.tolist() for half in np.array_split(np.random.default_rng(0).permutation(self.corpus.users), 2)]

    def score_metric(self, query_users: list[str], metric: str, **hyperparameters: float) -> float:
        context = self.recommender.fit_context
        similarity, ids = get_similarity(context, metric, **hyperparameters), context.dataset.users
        indices = np.array([ids.find(user) for user in query_users])
        labels = np.array([self.corpus.party_by_user[user] for user in ids.ids])
        matches = []
        for batch in context.split_into_batches(len(indices), 128):
            users = indices[batch]
            pairs = NeighbourSearch(similarity, context.dataset.get_histories(users)).find_nearest(K).take_first(K)
            matches.append(labels[users[pairs.query]] == labels[pairs.user])
        return np.concatenate(matches).mean()

    def score_tfidf(self, query_users: list[str], **options: object) -> float:
        users = self.corpus.users
        index_by_user = {user: index for index, user in enumerate(users)}
        indices = np.array([index_by_user[user] for user in query_users])
        labels = np.array([self.corpus.party_by_user[user] for user in users])
        vectors = TfidfVectorizer(sublinear_tf=True, **options).fit_transform(self.corpus.join_texts_by_user())
        search = NearestNeighbors(n_neighbors=K + 1, metric="cosine").fit(vectors)
        nearest = search.kneighbors(vectors[indices], return_distance=False)
        return np.mean(
            [labels[row[row != user][:K]] == labels[user] for user, row in zip(indices, nearest, strict=True)]
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("banking", type=Path, help="a CSV file with the columns text and category")
    parser.add_argument("congress", type=Path, help="contains days/*.json and parties.csv")
    parser.add_argument("--validation", action="store_true")
    arguments = parser.parse_args()
    tweets = CongressTweets(arguments.congress)
    corpora = load_banking(arguments.banking), tweets.select_active_accounts(), tweets.select_single_posts()
    sets = [LabelledUsers(corpus) for corpus in corpora]
    headings = [f"{len(corpus.users):,} {corpus.description}" for corpus in corpora]
    print(f"| Neighbours by | {' | '.join(headings)} |\n{'|---' * (len(sets) + 1)}|")
    for method, scores in sweep_mixes(sets) if arguments.validation else compare_methods(sets):
        print(f"| {method} | {' | '.join(f'{score:.1%}' for score in scores)} |", flush=True)


def load_banking(path: Path) -> Corpus:
    rows = pl.read_csv(path).with_row_index("user").cast({"user": pl.String})
    return Corpus("banking questions", rows.select("user", "text"), dict(rows.select("user", "category").iter_rows()))


def sweep_mixes(sets: list[LabelledUsers]) -> Iterator[tuple[str, list[float]]]:
    for centring, word_share in product(CENTRINGS, WORD_SHARES):
        mix = {"centring": centring, "word_share": word_share}
        scores = [users.score_metric(users.halves[0][:MAX_VALIDATION_QUERIES], "semantic", **mix) for users in sets]
        yield f"centring {centring}, word_share {word_share}", scores


def compare_methods(sets: list[LabelledUsers]) -> Iterator[tuple[str, list[float]]]:
    yield "`semantic`", [users.score_metric(users.halves[1], "semantic") for users in sets]
    for word_share in (0, 0.9):
        scores = [users.score_metric(users.halves[1], "semantic", word_share=word_share) for users in sets]
        yield f"the same with word_share {word_share}", scores
    yield "`topical`", [users.score_metric(users.halves[1], "topical") for users in sets]
    yield "scikit-learn, sublinear TF-IDF", [users.score_tfidf(users.halves[1]) for users in sets]
    yield "the same without stop words", [users.score_tfidf(users.halves[1], stop_words="english") for users in sets]


if __name__ == "__main__":
    main()
