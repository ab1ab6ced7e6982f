import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import numpy as np
import pytest

from tests.core.fake_encoder import FakeEncoder
from tui_recommender import Recommender, load
from tui_recommender.api import context
from tui_recommender.cli.commands import cache as cache_command
from tui_recommender.core import embedding
from tui_recommender.core.batch.payload import serialize_payload
from tui_recommender.core.progress import CancelledError
from tui_recommender.sources import loading
from tui_recommender.sources.cache import directory, vector_files, vector_store

TEXTS = [f"the parcel numbered {index} never arrived" for index in range(300)]
NEW_TEXT = "my suitcase is lost"


@pytest.fixture(autouse=True, params=["parsed and mapped", "small"])
def configure_source_size(request, parse_spy, monkeypatch):
    monkeypatch.setattr(embedding, "get_core_count", lambda: 1)
    if request.param == "small":
        monkeypatch.setattr(loading, "MIN_CACHED_SOURCE_BYTES", 1 << 30)
    else:
        monkeypatch.setattr(vector_files, "_MIN_MAPPED_BYTES", 1)


@pytest.fixture
def write_posts(write_lines):
    def write_posts(texts, name="posts.csv"):
        rows = [f"u{index % 7},{2020 + index % 2}-05-01,{text}" for index, text in enumerate(texts)]
        return write_lines(name, "user,time,text", *rows)

    return write_posts


@pytest.fixture
def embed_source(monkeypatch):
    def embed_source(source, encoder=None, **options):
        """Check the vectors of `source`, and return the texts that had to be encoded, in sorted order."""
        encoder = encoder or FakeEncoder()
        monkeypatch.setattr(context, "get_encoder", lambda name: encoder)
        recommender = Recommender(source, kind="posts", **options)
        vectors = recommender.fit_context.post_vectors.get_post_vectors(slice(None))
        np.testing.assert_allclose(vectors, encoder.compute_vectors(recommender.dataset.posts.texts), atol=0.01)
        directory.wait_for_writers()
        return sorted(encoder.encoded_texts)

    return embed_source


def list_part_files():
    return list(directory.get_entries_directory().glob("*/*.part"))


def count_stored_vectors():
    return sum(len(vector_files.read_part(path).vectors) for path in list_part_files())


def test_a_second_load_encodes_nothing_whatever_its_word_options(write_posts, embed_source):
    path = write_posts(TEXTS * 2)
    assert embed_source(path) == sorted(TEXTS)
    assert embed_source(path, stop_words="none", vocabulary=2) == []
    assert len(list_part_files()) == 1


def test_each_model_has_its_own_vectors(write_posts, embed_source):
    path = write_posts(TEXTS)
    embed_source(path)
    assert embed_source(path, FakeEncoder("other")) == sorted(TEXTS)
    assert embed_source(path) == []


def test_an_interrupted_run_resumes_with_the_same_results(write_posts, embed_source):
    path, first_encoder = write_posts(TEXTS), FakeEncoder(max_call_count=2)
    with pytest.raises(CancelledError):
        embed_source(path, first_encoder)
    assert sorted(embed_source(path) + first_encoder.encoded_texts) == sorted(TEXTS)
    cached, uncached = (Recommender(path, no_cache=flag).fit_context.post_vectors for flag in (False, True))
    np.testing.assert_array_equal(cached.get_post_vectors(slice(None)), uncached.get_post_vectors(slice(None)))


def test_a_changed_file_keeps_only_the_vectors_of_its_remaining_texts(write_posts, embed_source):
    embed_source(write_posts(TEXTS))
    path = write_posts([NEW_TEXT, *TEXTS[100:]])
    load(path)
    assert count_stored_vectors() == 200
    assert embed_source(path) == [NEW_TEXT]


def test_a_file_that_has_no_posts_any_more_loses_its_vectors(write_posts, write_lines, embed_source):
    embed_source(write_posts(TEXTS))
    load(write_lines("posts.csv", "user,item,rating", "Ilka,Fern,4", "Pia,Fern,2"))
    assert list_part_files() == []


def test_vectors_that_an_outdated_process_saves_are_pruned(write_posts, embed_source):
    outdated_data = load(write_posts(TEXTS), kind="posts")
    path = write_posts(TEXTS[:10])
    embed_source(path)
    assert len(Recommender(outdated_data).fit_context.post_vectors.texts) == len(TEXTS)
    load(path)
    assert count_stored_vectors() == 10


def test_an_added_file_needs_only_its_own_vectors(write_posts, embed_source, tmp_path):
    write_posts(TEXTS, "posts-1.csv")
    embed_source(tmp_path)
    write_posts([NEW_TEXT], "posts-0.csv")
    assert embed_source(tmp_path) == [NEW_TEXT]
    assert count_stored_vectors() == len(TEXTS) + 1


def test_deleting_a_file_deletes_its_vectors_even_if_they_shared_an_entry(write_posts, embed_source):
    kept_path, deleted_path = write_posts(TEXTS[:10], "a.csv"), write_posts(TEXTS[10:], "b.csv")
    embed_source([kept_path, deleted_path])
    assert embed_source(kept_path) == []
    deleted_path.unlink()
    directory.delete_stale_entries()
    assert count_stored_vectors() == 10
    kept_path.unlink()
    directory.delete_stale_entries()
    assert list(directory.get_entries_directory().iterdir()) == []


def test_a_date_range_embeds_only_its_posts_and_keeps_the_others(write_posts, embed_source):
    path = write_posts(TEXTS)
    assert embed_source(path, until="2020") == sorted(TEXTS[::2])
    write_posts([*TEXTS, NEW_TEXT])
    assert embed_source(path, since="2021") == sorted(TEXTS[1::2])
    assert embed_source(path) == [NEW_TEXT]


def test_no_cache_neither_writes_nor_reads(write_posts, embed_source):
    path = write_posts(TEXTS)
    embed_source(path, no_cache=True)
    assert not directory.get_cache_directory().exists()
    embed_source(path)
    assert embed_source(path, no_cache=True) == sorted(TEXTS)


def test_python_data_stays_in_memory(embed_source):
    assert embed_source([{"user": "Ilka", "text": NEW_TEXT}]) == [NEW_TEXT]
    assert not directory.get_cache_directory().exists()


@pytest.mark.skipif(os.name == "nt", reason="needs /dev/fd")
def test_piped_data_stays_in_memory(write_posts, embed_source):
    read_descriptor, write_descriptor = os.pipe()
    with os.fdopen(read_descriptor):
        with os.fdopen(write_descriptor, "wb") as pipe:
            pipe.write(write_posts(TEXTS[:10]).read_bytes())
        assert embed_source(f"/dev/fd/{read_descriptor}") == sorted(TEXTS[:10])
    assert not directory.get_cache_directory().exists()


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions")
def test_only_the_owner_can_read_the_entry(write_posts, embed_source):
    embed_source(write_posts(TEXTS))
    assert list_part_files()[0].parent.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("corrupt", [lambda content: content[:-1] + bytes([content[-1] ^ 1]), lambda content: b""])
def test_a_corrupt_file_is_replaced(write_posts, embed_source, corrupt):
    path = write_posts(TEXTS)
    embed_source(path)
    [part_file] = list_part_files()
    part_file.write_bytes(corrupt(part_file.read_bytes()))
    assert embed_source(path) == sorted(TEXTS)
    assert embed_source(path) == []


def test_the_size_limit_holds(write_posts, embed_source, monkeypatch):
    monkeypatch.setattr(directory, "MAX_CACHE_BYTES", 20_000)
    for index in range(4):
        embed_source(write_posts(TEXTS, f"{index}.csv"))
        assert directory.get_entry_size(directory.get_entries_directory()) < 20_000 + 2_000  # manifests are extra


def test_a_full_disk_leaves_the_vectors_in_memory(write_posts, embed_source, monkeypatch):
    monkeypatch.setattr(vector_store, "write_part", Mock(side_effect=OSError))
    assert embed_source(write_posts(TEXTS)) == sorted(TEXTS)


def test_clearing_the_cache_deletes_the_vectors(write_posts, embed_source):
    embed_source(write_posts(TEXTS))
    cache_command.run(Mock(clear=True))
    assert list_part_files() == []


def test_concurrent_writers_leave_one_copy(write_posts, embed_source, monkeypatch):
    path = write_posts(TEXTS)
    monkeypatch.setattr(context, "get_encoder", lambda name: FakeEncoder())
    recommenders = [Recommender(path, until=until) for until in ("2020", "2021", "2021", "2020")]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda recommender: recommender.fit_context.post_vectors, recommenders))
    assert embed_source(path) == []
    assert count_stored_vectors() == len(TEXTS)


def test_a_pickle_has_the_vectors_and_a_cluster_payload_has_no_encoder(write_posts, embed_source):
    path = write_posts(TEXTS)
    embed_source(path)
    recommender = Recommender(path)
    expected = recommender.fit_context.post_vectors.get_post_vectors(slice(None))
    restored = pickle.loads(pickle.dumps(recommender))
    np.testing.assert_array_equal(restored.fit_context.post_vectors.get_post_vectors(slice(None)), expected)
    assert pickle.loads(serialize_payload(recommender.fit_context, False)).embedder is None
