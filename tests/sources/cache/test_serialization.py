import pytest

from tests.sources.cache.entries import load_after_writes
from tests.sources.file_contents import RATINGS_CSV
from tests.sources.loaders import get_labels, get_notice, load_source, to_dict
from tui_recommender.core.messages import OptionRef


@pytest.mark.parametrize("text", [RATINGS_CSV + "broken\n", "user,text\nIlka,tea and jam\nOren,\n"])
@pytest.mark.parametrize("transpose", [False, True])
def test_cached_dataset_equals_the_parsed_one(write_file, parse_spy, text, transpose):
    def summarise_result(loaded):
        posts = loaded.dataset.posts and (
            list(loaded.dataset.posts.texts),
            loaded.dataset.posts.author.tolist(),
            loaded.dataset.posts.words.toarray().tolist(),
        )
        metadata = loaded.dataset.kind, loaded.report
        return (
            to_dict(loaded),
            get_labels(loaded.dataset.users),
            get_labels(loaded.dataset.items),
            loaded.dataset.users.find("Oren"),
            posts,
            metadata,
        )

    options = {"user_labels": write_file("Ilka,Green\n", "who.csv"), "transpose": transpose}
    path = write_file(text)
    assert summarise_result(load_source(path, **options)) == summarise_result(load_after_writes(path, **options))
    assert parse_spy.call_count == 1


def test_cached_notices_keep_their_code_parameters_and_option_references(write_file, parse_spy):
    path = write_file(f"Title\n{RATINGS_CSV}Zoë,Fern,4\n".encode("cp1252"))
    parsed, cached = load_source(path), load_after_writes(path)
    assert parse_spy.call_count == 1
    assert [notice.to_json() for notice in cached.notices] == [notice.to_json() for notice in parsed.notices]
    assert get_notice(cached, "encoding_detected").options == [OptionRef("encoding")]
