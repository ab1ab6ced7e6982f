import gzip
import io
import os
import subprocess
import sys
import threading

import pytest

from tests.sources.file_contents import RATINGS, RATINGS_CSV, make_ratings_csv
from tests.sources.loaders import load_source, to_dict


@pytest.mark.skipif(sys.platform == "win32", reason="the system itself protects an open file")
def test_file_redirected_to_standard_input_is_never_overwritten(write_file):
    path = write_file(RATINGS_CSV)
    command = ["neighbours", "-", "--user", "Ilka", "--output", path, "--force"]
    with path.open("rb") as source:
        run = subprocess.run([sys.executable, "-m", "tui_recommender", *command], stdin=source, capture_output=True)
    assert (run.returncode, path.read_text()) == (2, RATINGS_CSV)
    assert b"is a source" in run.stderr


def test_files_of_different_formats_are_combined_without_duplicates(write_file):
    first, second = (
        write_file(make_ratings_csv("Ilka,Fern,4", "Ilka,Moss,2.5")),
        write_file('{"Oren": {"Fern": 3, "Moss": 5}}', "b.json"),
    )
    loaded = load_source([first, second, str(first)])
    assert (to_dict(loaded), loaded.notices, len(loaded.report.file_summaries)) == (RATINGS, [], 2)


def test_file_takes_precedence_over_a_sample_of_the_same_name(write_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load_source("bands").dataset.matrix.nnz == 50
    write_file(RATINGS_CSV, "bands")
    assert to_dict(load_source("bands")) == RATINGS


def test_standard_input_is_buffered_for_reloading(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(RATINGS_CSV.encode()))))
    loaded = load_source("-")
    assert to_dict(loaded) == RATINGS
    assert to_dict(loaded.reload(transpose=True))["Fern"] == {"Ilka": 4, "Oren": 3}


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes")
def test_named_pipe_is_buffered_for_reloading(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=[RATINGS_CSV], daemon=True).start()
    assert to_dict(load_source(pipe).reload(kind="counts")) == RATINGS
