"""Access to the cache after its background writes have finished."""

from tests.sources.loaders import load_source
from tui_recommender.sources.cache import directory


def list_entries():
    directory.wait_for_writers()
    return sorted(directory.get_entries_directory().glob("*"))


def load_after_writes(source, **options):
    directory.wait_for_writers()
    return load_source(source, **options)
