"""The built-in list of English words that say nothing about a text's subject."""

from functools import cache
from importlib.resources import files


@cache
def load_stop_words() -> frozenset[str]:
    return frozenset(files(__package__).joinpath("stop_words.txt").read_text(encoding="utf-8").split())
