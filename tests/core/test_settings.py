from pathlib import Path

import pytest

from tui_recommender.core.errors import InputError
from tui_recommender.core.settings import Settings


def test_text_model_path_becomes_a_string():
    assert Settings(text_model=Path("model")).get_effective("text_model") == "model"


@pytest.mark.parametrize("value", ["", 3, True])
def test_invalid_text_model_is_rejected(value):
    with pytest.raises(InputError, match="must be a model's name or a directory"):
        Settings(text_model=value)
