import pytest

from tui_recommender import Recommender


@pytest.fixture
def critics():
    """A recommender in which Ada and Bo have items in every section of their overlap."""
    others = {f"u{index}": {"Hit": 3, "Dull": 1} for index in range(8)}
    ada = {"Hit": 5, "Gem": 4, "Dull": 2, "Feud": 5, "Tiff": 2, "Hers": 3}
    bo = {"Hit": 5, "Gem": 4, "Dull": 2, "Feud": 1, "Tiff": 4, "His": 2, "His best": 5}
    return Recommender({"Ada": ada, "Bo": bo, "Cy": {"Else": 3}, **others}, kind="ratings")


@pytest.fixture
def films(write_lines):
    """A recommender in which user 0 rates only the 4 horror films highly, and the other 5 users only the comedies."""
    movies = [f"{item},Film {item},Drama|{'Horror' if item < 4 else 'Comedy'}" for item in range(12)]
    write_lines("movies.csv", "movieId,title,genres", *movies)
    ratings = [f"{user},{item},{5 if (item < 4) == (user == 0) else 1}" for user in range(6) for item in range(12)]
    return Recommender(write_lines("ratings.csv", "userId,movieId,rating", *ratings))
