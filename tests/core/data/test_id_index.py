import pytest

from tests.core.factories import make_id_index


@pytest.mark.parametrize("extra_ids", [[], ["x" * 200]], ids=["short", "long"])
def test_locate_finds_exact_ids_only(extra_ids):
    known = ["10", "2", "é", "ab", "a", *extra_ids]
    queries = ["a", "abc", "", "é", "ü", "1", "10", "2 ", *extra_ids]
    expected = [known.index(query) if query in known else -1 for query in queries]
    assert make_id_index(known).locate(make_id_index(queries)).tolist() == expected


def test_locate_accepts_an_empty_index():
    empty, index = make_id_index([]), make_id_index(["a"])
    assert (empty.locate(index).tolist(), index.locate(empty).tolist()) == ([-1], [])
