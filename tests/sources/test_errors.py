import pickle

import pytest

from tui_recommender.sources import errors
from tui_recommender.sources.tables.limits import LimitExceededError


@pytest.mark.parametrize(
    "error",
    [
        errors.EmptyFileError("a.csv"),
        errors.TruncatedFileError("a.csv", "it ends inside quotes"),
        errors.CorruptFileError("a.csv", "Parquet", ValueError("bad magic")),
        errors.RaggedRowsError("a.csv", [["tea", "jam"], ["figs"]]),
        errors.MixedEncodingError("a.csv", "utf-8", "Caf\\xe9"),
        LimitExceededError("a.csv", "it has too many columns"),
    ],
    ids=lambda error: type(error).__name__,
)
def test_file_error_survives_pickling(error):
    restored = pickle.loads(pickle.dumps(error))
    assert (type(restored), str(restored), vars(restored)) == (type(error), str(error), vars(error))
    assert restored.file_name == "a.csv"


def test_translate_corruption_wraps_only_library_errors():
    with pytest.raises(errors.CorruptFileError, match="bad magic"), errors.translate_corruption("a", "xz", ValueError):
        raise ValueError("bad magic")
    with pytest.raises(errors.EmptyFileError), errors.translate_corruption("a", "xz", ValueError):
        raise errors.EmptyFileError("a")
