import struct
from compression import bz2, gzip, lzma, zstd

import pytest

from tests.sources.file_contents import RATINGS, RATINGS_CSV, make_zip
from tests.sources.loaders import get_error_message, get_labels, load_source, to_dict


@pytest.mark.parametrize("codec", [bz2, lzma, gzip, zstd])
def test_concatenated_streams_are_all_read(write_file, codec):
    first, second = codec.compress(RATINGS_CSV[:40].encode()), codec.compress(RATINGS_CSV[40:].encode())
    for padding in (b"", bytes(4), bytes(1 << 17)):
        assert to_dict(load_source(write_file(first + padding + second + padding))) == RATINGS
    assert "corrupt" in get_error_message(write_file(first + b"?" + second[1:]))
    assert "corrupt" in get_error_message(write_file(first + second[:-9]))


def test_zstandard_skippable_frames_are_ignored(write_file):
    skippable_frame = struct.pack("<II", 0x184D2A50, 4) + b"meta"
    content = skippable_frame + zstd.compress(RATINGS_CSV.encode()) + skippable_frame
    assert to_dict(load_source(write_file(content))) == RATINGS


def test_zstandard_checksum_mismatch_is_rejected(write_file):
    content = zstd.compress(RATINGS_CSV.encode(), options={zstd.CompressionParameter.checksum_flag: 1})
    assert "corrupt" in get_error_message(write_file(content[:-4] + bytes(4)))


def test_zstandard_frame_may_span_many_blocks(write_file, small_blocks):
    rows = "".join(f"u{n},Fern,{n % 5 + 1}\n" for n in range(500))
    loaded = load_source(write_file(zstd.compress(f"user,item,rating\n{rows}".encode())))
    assert to_dict(loaded) == {f"u{n}": {"Fern": n % 5 + 1} for n in range(500)}


def test_zst_files_are_found_in_directories_archives_and_as_siblings(write_file):
    texts = {"set/ratings.csv.zst": RATINGS_CSV, "set/items.csv.zst": "id,title\nFern,Owl\nMoss,Elk\n"}
    contents = {name: zstd.compress(text.encode()) for name, text in texts.items()}
    ratings_path, _ = [write_file(content, name) for name, content in contents.items()]
    for source in (ratings_path, ratings_path.parent, write_file(make_zip(contents), "set.zip")):
        loaded = load_source(source)
        assert (to_dict(loaded), get_labels(loaded.dataset.items)) == (RATINGS, {"Fern": "Owl", "Moss": "Elk"})
