import pytest

from tests.sources.file_contents import RATINGS_CSV, make_ratings_csv
from tests.sources.loaders import get_error_message, load_source
from tui_recommender.core import progress
from tui_recommender.sources.tables import files


def test_reading_reports_progress_and_can_be_cancelled(write_file, small_blocks):
    class CancellingMonitor(progress.ProgressMonitor):
        def __setattr__(self, name, value):
            super().__setattr__(name, value)
            if name == "fraction" and value and value > 0.5:
                self.cancelled = True

    with progress.attach_monitor(monitor := CancellingMonitor()), pytest.raises(progress.CancelledError):
        load_source(write_file(make_ratings_csv(*(f"u{n},Fern,3" for n in range(1000)))))
    assert (monitor.label, round(monitor.fraction, 1)) == ("Reading data.csv", 0.5)


@pytest.mark.parametrize("new", [RATINGS_CSV + "Pia,Reed,1\n", "", None])
def test_file_modified_during_reading_is_rejected(write_file, monkeypatch, new):
    path, blocks = write_file(RATINGS_CSV), files.SourceFile.iter_blocks

    def read_and_modify(file):
        content = list(blocks(file))
        path.unlink() if new is None else write_file(new)
        yield from content

    monkeypatch.setattr(files.SourceFile, "iter_blocks", read_and_modify)
    assert "changed while it was read" in get_error_message(path)
