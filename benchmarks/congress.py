"""Load the congresstweets posts and each author's party, for the quality benchmarks on text."""

import csv
import json
import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import polars as pl

MIN_POST_COUNT = 20  # for the accounts whose results are reported

type Posts = list[tuple[str, str]]  # (author, text)


@dataclass(frozen=True)
class Corpus:
    description: str
    posts: pl.DataFrame  # columns: user, text
    party_by_user: dict[str, str]

    @property
    def users(self) -> list[str]:
        return self.posts["user"].unique(maintain_order=True).to_list()

    def join_texts_by_user(self) -> pl.Series:
        """Return one document per user, in the order of `users`."""
        return self.posts.group_by("user", maintain_order=True).agg(pl.col("text").str.join(" "))["text"]


class CongressTweets:
    """The posts of Democratic and Republican accounts, from a directory with `days/*.json` and `parties.csv`."""

    def __init__(self, directory: Path) -> None:
        with (directory / "parties.csv").open(encoding="utf-8") as stream:
            rows = csv.DictReader(stream)
            self._party_by_user = {row["screen_name"]: row["party"] for row in rows if row["party"] in ("D", "R")}
        self._original_posts: Posts = []
        self._retweets: Posts = []
        for path in sorted((directory / "days").glob("*.json")):
            for post in json.loads(path.read_bytes()):
                if post["screen_name"] in self._party_by_user:
                    posts = self._retweets if post["text"].startswith("RT @") else self._original_posts
                    posts.append((post["screen_name"], post["text"]))

    def select_active_accounts(self) -> Corpus:
        description = f"accounts with {MIN_POST_COUNT} posts or more"
        return self._filter_by_post_count(description, self._original_posts, MIN_POST_COUNT)

    def select_low_activity_accounts(self) -> Corpus:
        max_count = MIN_POST_COUNT - 1
        return self._filter_by_post_count(f"accounts with 5 to {max_count} posts", self._original_posts, 5, max_count)

    def select_retweeters(self) -> Corpus:
        return self._filter_by_post_count("accounts with 8 retweets or more, by those alone", self._retweets, 8)

    def select_single_posts(self) -> Corpus:
        """Return a corpus in which each post is a user of its own."""
        posts = [(str(index), text) for index, (_, text) in enumerate(self._original_posts)]
        parties = {str(index): self._party_by_user[author] for index, (author, _) in enumerate(self._original_posts)}
        return Corpus("posts, each a user", _to_frame(posts), parties)

    def _filter_by_post_count(
        self, description: str, posts: Posts, min_count: int, max_count: float = math.inf
    ) -> Corpus:
        post_counts = Counter(author for author, _ in posts)
        selected = [(author, text) for author, text in posts if min_count <= post_counts[author] <= max_count]
        return Corpus(description, _to_frame(selected), self._party_by_user)


def _to_frame(posts: Posts) -> pl.DataFrame:
    return pl.DataFrame(posts, schema=["user", "text"], orient="row")
