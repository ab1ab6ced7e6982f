"""A generated lending library: sparse loans, and a catalogue with authors, subjects and series."""

from pathlib import Path

import numpy as np
import polars as pl

from .inputs import CACHE_DIRECTORY, write_atomically

_BOOKS_PER_AUTHOR = 6
_BOOKS_PER_SERIES = 3
_SUBJECT_COUNT = 300
_GENRE_SHARES = {"Fiction": 0.4, "Crime": 0.2, "History": 0.15, "Science": 0.1, "Travel": 0.1, "Poetry": 0.05}
_MEAN_LOAN_COUNT = 6
# What a loan has in common with a random earlier loan of its reader. "library" is a choice by popularity alone.
_MOTIVE_SHARES = {"series": 0.1, "author": 0.15, "subject": 0.25, "genre": 0.2, "library": 0.3}


def get_library_path(book_count: int, reader_count: int) -> Path:
    """Return a directory with loans.csv and books.csv, which is generated once."""
    directory = CACHE_DIRECTORY / f"library-{book_count}-{reader_count}"
    if not (directory / "loans.csv").exists():
        rng = np.random.default_rng(3)
        groups = _assign_groups(rng, book_count)
        write_atomically(_generate_books(rng, groups), directory / "books.csv")
        write_atomically(_generate_loans(rng, groups, reader_count), directory / "loans.csv")
    return directory


def _assign_groups(rng: np.random.Generator, book_count: int) -> dict[str, np.ndarray]:
    """Return each book's group, by motive. An author keeps to one genre, and a series to one subject."""
    authors = rng.integers(book_count // _BOOKS_PER_AUTHOR, size=book_count)
    series = 2 * authors + rng.integers(_BOOKS_PER_AUTHOR // _BOOKS_PER_SERIES, size=book_count)
    subjects = (_SUBJECT_COUNT * rng.random(book_count) ** 2).astype(int)[series]
    genres = rng.choice(len(_GENRE_SHARES), book_count, p=list(_GENRE_SHARES.values()))[authors]
    library = np.zeros(book_count, int)
    return {"series": series, "author": authors, "subject": subjects, "genre": genres, "library": library}


def _generate_books(rng: np.random.Generator, groups: dict[str, np.ndarray]) -> pl.DataFrame:
    """The words of the titles are random, so they are noise to a recommender."""
    book_count = len(groups["author"])
    syllables = pl.Series([consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"])
    first, second, third = (syllables.gather(rng.integers(len(syllables), size=30_000)) for _ in range(3))
    vocabulary = (first + second + third).str.to_titlecase()
    adjectives, nouns = (vocabulary.gather((30_000 * rng.random(book_count) ** 3).astype(int)) for _ in range(2))
    columns = {"book_id": np.arange(book_count), "title": "The " + adjectives + " of " + nouns}
    for name in ("author", "series", "subject"):
        columns[name] = f"{name.title()} " + pl.Series(groups[name]).cast(pl.String)
    return pl.DataFrame(columns | {"genre": pl.Series(list(_GENRE_SHARES)).gather(groups["genre"])})


def _generate_loans(rng: np.random.Generator, groups: dict[str, np.ndarray], reader_count: int) -> pl.DataFrame:
    popularity = rng.lognormal(0, 1.5, len(groups["author"]))
    loan_counts = 1 + rng.geometric(1 / (_MEAN_LOAN_COUNT - 1), reader_count)
    books = np.zeros((reader_count, loan_counts.max()), int)
    is_loan = np.arange(books.shape[1]) < loan_counts[:, None]
    motives = rng.choice(list(_MOTIVE_SHARES), books.shape, p=list(_MOTIVE_SHARES.values()))
    motives[:, 0] = "library"
    samplers = {motive: _GroupSampler(groups[motive], popularity) for motive in _MOTIVE_SHARES}
    for step in range(books.shape[1]):
        for motive, sampler in samplers.items():
            readers = np.flatnonzero(is_loan[:, step] & (motives[:, step] == motive))
            earlier_books = books[readers, rng.integers(max(step, 1), size=len(readers))]
            books[readers, step] = sampler.sample_books(rng, groups[motive][earlier_books])
    times = 1_600_000_000 + rng.integers(30_000_000, size=(reader_count, 1))
    times = times + np.cumsum(rng.integers(86_400, 2_000_000, size=books.shape), axis=1)
    loans = pl.DataFrame({"user_id": np.nonzero(is_loan)[0], "book_id": books[is_loan], "timestamp": times[is_loan]})
    return loans.unique(["user_id", "book_id"], keep="first", maintain_order=True)


class _GroupSampler:
    """Samples one book of each given group, by popularity."""

    def __init__(self, groups: np.ndarray, popularity: np.ndarray) -> None:
        self._books = np.argsort(groups, kind="stable")
        self._cumulative = np.cumsum(popularity[self._books])
        self._totals = np.bincount(groups, popularity)
        self._ends = np.cumsum(self._totals)

    def sample_books(self, rng: np.random.Generator, groups: np.ndarray) -> np.ndarray:
        points = self._ends[groups] - rng.random(len(groups)) * self._totals[groups]
        return self._books[np.searchsorted(self._cumulative, points)]
