"""The fixed split of the quality benchmarks: data rows 5, 10, 15, … of a file are the test set."""

import tempfile
from pathlib import Path

from tui_recommender import LoadedData, load


def load_train_test(path: Path) -> tuple[LoadedData, LoadedData]:
    """Split a file that has one rating per line, each starting with a numeric user id, and an optional header."""
    lines = path.read_bytes().splitlines(keepends=True)
    header = [] if lines[0][:1].isdigit() else [lines.pop(0)]
    with tempfile.TemporaryDirectory() as directory:
        train_path, test_path = Path(directory, "train" + path.suffix), Path(directory, "test" + path.suffix)
        train_path.write_bytes(b"".join(header + [line for row, line in enumerate(lines, 1) if row % 5]))
        test_path.write_bytes(b"".join(header + lines[4::5]))
        return load(train_path, kind="ratings", no_cache=True), load(test_path, kind="ratings", no_cache=True)
