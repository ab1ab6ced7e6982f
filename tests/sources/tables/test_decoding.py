import pytest

from tests.sources.file_contents import RATINGS_CSV, make_ratings_csv
from tests.sources.loaders import get_error_message, get_notice, load_source, render_notices, to_dict
from tui_recommender.sources.tables import files


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_encoding_is_detected(write_file, encoding):
    text = make_ratings_csv("Ilka,Mañana,4", "Zoë,Café Noir,2").replace("\n", "\r\n")
    assert to_dict(load_source(write_file(text.encode(encoding)))) == {"Ilka": {"Mañana": 4}, "Zoë": {"Café Noir": 2}}


@pytest.mark.parametrize("name", ["Zoë", "José", "Björk", "Müller", "Beyoncé", "Amélie", "Søren", "François", "It’s"])
def test_single_accent_in_cp1252_is_decoded(write_file, name):
    assert name in to_dict(load_source(write_file(make_ratings_csv(f"{name},Fern,4").encode("cp1252"))))


@pytest.mark.parametrize("name", ["~{ab~}", "+AGE-", "\x1b[31mred\x1b[0m 山田\x07"])
def test_escape_like_names_do_not_select_an_encoding(write_file, name):
    assert name in to_dict(load_source(write_file(make_ratings_csv(f"{name},Café,4"))))


def test_accent_and_decimal_after_the_first_block_are_read(write_file, small_blocks):
    text = make_ratings_csv(*(f"u{n},Fern,3" for n in range(1500)), "Ilka,Café Müller,3.5")
    assert to_dict(load_source(write_file(text.encode("cp1252"))))["Ilka"] == {"Café Müller": 3.5}


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1251", ["Сталкер", "Солярис", "Зеркало"]),
        ("cp932", ["千と千尋の神隠し", "七人の侍"]),
        ("cp1250", ["Łódź Żółć", "Człowiek z żelaza"]),
        ("cp1252", ["François Muñoz"]),
    ],
)
@pytest.mark.parametrize("block_bytes", [1 << 20, 20_000])
def test_code_page_is_detected_after_ascii_rows(write_file, monkeypatch, encoding, names, block_bytes):
    monkeypatch.setattr(files, "BLOCK_BYTES", block_bytes)
    text = make_ratings_csv(*(f"u{n},Fern,3" for n in range(3000)), *(f"Ilka,{name},4" for name in names))
    assert set(to_dict(load_source(write_file(text.encode(encoding))))["Ilka"]) == set(names)


@pytest.mark.parametrize("rows_before", [0, 5, 300])
def test_invalid_byte_does_not_corrupt_other_accents(write_file, rows_before):
    rows = [f"u{n},Léon,3\n".encode() for n in range(300)]
    rows.insert(rows_before, b"Oren,Caf\xe9,2\n")
    path = write_file(make_ratings_csv().encode() + b"".join(rows))
    assert r"Oren,Caf\xe9,2" in get_error_message(path)
    assert "--encoding utf-8" in get_error_message(path)
    loaded = load_source(path, encoding="utf-8")
    assert set(loaded.dataset.items.ids) == {"Léon", r"Caf\xe9"}
    assert get_notice(loaded, "bytes_escaped").parameters == {"file": "data.csv", "encoding": "utf-8"}


def test_detected_encoding_of_a_catalogue_is_reported(write_file):
    write_file("item,title\nFern,Mañana\nMoss,Crème brûlée\n".encode("cp1252"), "items.csv")
    notice = get_notice(load_source(write_file(RATINGS_CSV)), "encoding_detected")
    assert notice.parameters == {"file": "items.csv", "encoding": "cp1252"}


def test_detected_encoding_is_reported(write_file):
    path = write_file(make_ratings_csv("Zoë,Fern,4").encode("cp1252"))
    assert "read as cp1252" in render_notices(load_source(path))
    assert not load_source(path, encoding="cp1252").notices


def test_utf16_characters_may_span_blocks(write_file, small_blocks):
    loaded = load_source(
        write_file(make_ratings_csv(*(f"u{n},😀{n},3" for n in range(200))).replace("\n", "\r\n").encode("utf-16"))
    )
    assert to_dict(loaded) == {f"u{n}": {f"😀{n}": 3} for n in range(200)}


def test_encoding_option_is_applied_and_validated(write_file):
    path = write_file(make_ratings_csv("Яна,Fern,4").encode("koi8-r"))
    assert "Яна" in to_dict(load_source(path, encoding="koi8-r"))
    assert "bytes that are not valid utf-8" in render_notices(load_source(path, encoding="utf-8"))
    assert "not a known text encoding" in get_error_message(path, encoding="rot13")
