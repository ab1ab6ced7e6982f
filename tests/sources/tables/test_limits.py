import io
import subprocess
import sys
import zipfile
from compression import gzip, zstd

import openpyxl
import pytest

from tests.sources.file_contents import HEADER, RATINGS_CSV, ROWS, make_workbook, make_zip
from tests.sources.loaders import get_error_message, load_source
from tui_recommender.sources.tables import limits


def make_sparse_workbook():
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(buffer)
    return buffer.getvalue()


def make_inflating_workbook():
    with zipfile.ZipFile(io.BytesIO(make_workbook(Sheet=[HEADER, *ROWS]))) as book:
        return make_zip(
            {name: book.read(name) for name in book.namelist()} | {"xl/sharedStrings.xml": " " * (40 << 20)}
        )


def make_short_rows():
    """Return a table whose sample is wide, and whose other rows have two fields."""
    header = ",".join(["name", *(f"c{n}" for n in range(5000))])
    full_rows = [",".join([f"user{row}", *(str(1 + (row + n) % 5) for n in range(5000))]) for row in range(5)]
    return "\n".join([header, *full_rows]).encode() + b"\nu,1" * 900_000


OVERSIZED_INPUTS = {
    "line": lambda: b"a" * (limits.MAX_LINE_BYTES + (5 << 20)),
    "columns": lambda: b"a," * 3_000_000 + b"\n",
    "short rows": make_short_rows,
    "arrays": lambda: b"[" * 200_000,
    "objects": lambda: b'[{"user": "a", "text": "tea", "b": ' + b'{"c":' * 150 + b"1" + b"}" * 151 + b"]",
    "gzip": lambda: gzip.compress(RATINGS_CSV.encode() + b"\n" * (40 << 20)),
    "Zstandard": lambda: zstd.compress(RATINGS_CSV.encode() + b"\n" * (40 << 20)),
    "gzip in a zip": lambda: make_zip({"a.csv.gz": gzip.compress(b" \n" * (8 << 20)) * 500}),
    "workbook": make_inflating_workbook,
    "far cell": make_sparse_workbook,
}
# The child reports its own peak RSS, since an address-space limit would also count what thread pools only reserve.
SCRIPT = """
import resource, sys
from tui_recommender import load
from tui_recommender.core.errors import InputError
for path in sys.argv[1:]:
    try:
        print(load(path))
    except InputError as error:
        print(error)
if sys.platform == "darwin":
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 20)
else:  # on Linux, ru_maxrss is inherited from the parent process
    print(next(int(line.split()[1]) for line in open("/proc/self/status") if line.startswith("VmHWM")) >> 10)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="no resource module")
def test_oversized_input_is_rejected_in_bounded_memory(write_file):
    paths = [write_file(make(), name) for name, make in OVERSIZED_INPUTS.items()]
    *messages, megabytes = subprocess.check_output([sys.executable, "-c", SCRIPT, *paths], text=True).splitlines()
    assert [message for message in messages if "exceeds a limit" not in message] == []
    assert len(messages) == len(paths)
    assert int(megabytes) < 1000


@pytest.mark.parametrize(
    ("limit", "content"), [("MAX_CELLS", RATINGS_CSV), ("MAX_JSON_DOCUMENT_BYTES", '{"Ilka": {"Fern": 4}}')]
)
def test_lowered_limit_is_enforced(write_file, monkeypatch, limit, content):
    assert load_source(path := write_file(content)).dataset.matrix.nnz
    monkeypatch.setattr(limits, limit, 3)
    assert "exceeds a limit" in get_error_message(path)
