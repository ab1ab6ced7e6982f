"""The settings that affect how models are fitted."""

from dataclasses import dataclass
from os import PathLike, fspath
from typing import Any

from .errors import InputError
from .messages import OptionRef, quote_name
from .options import Options, declare_option

DEFAULT_TEXT_MODEL = "Xenova/all-MiniLM-L6-v2"
DEFAULTS = {
    "components": 20,
    "min_overlap": None,
    "weighting": "auto",
    "vocabulary": 10_000,
    "text_model": DEFAULT_TEXT_MODEL,
}
CLASSIC = DEFAULTS | {"components": 5, "min_overlap": 1, "weighting": "raw", "vocabulary": 25}
DEFAULT_NEIGHBOUR_COUNT = 10
DEFAULT_VOTER_COUNT = 50
DEFAULT_RECOMMENDATION_COUNT = 10


@dataclass(frozen=True)
class Settings(Options):
    components: int | None = declare_option(
        "principal components for pca (default 20)", type=int, metavar="N", max_value=1000
    )
    min_overlap: int | None = declare_option(
        "shared items below which a neighbour is thin (default: half of the user's, at most 20)",
        type=int,
        metavar="N",
        max_value=1_000_000,
    )
    weighting: str | None = declare_option(
        "auto normalises for each user's activity; raw does not", choices=("auto", "raw")
    )
    vocabulary: int | None = declare_option(
        "number of most frequent words to use (default 10,000)", type=int, metavar="N"
    )
    text_model: str | PathLike[str] | None = declare_option(
        f"the ONNX sentence model for semantic (default {DEFAULT_TEXT_MODEL})", metavar="NAME|DIRECTORY"
    )
    classic: bool = declare_option("the textbook setting: 25 words, raw, 5 components, overlap 1", False, type=bool)

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.text_model, PathLike):
            object.__setattr__(self, "text_model", fspath(self.text_model))
        if self.text_model is not None and not (isinstance(self.text_model, str) and self.text_model):
            raise InputError(
                t"{OptionRef('text_model')} must be a model's name or a directory, got {quote_name(self.text_model)}."
            )

    def get_effective(self, name: str) -> Any:
        """Return the option's explicit value, or else its classic or regular default."""
        return self.get_explicit_values().get(name, (CLASSIC if self.classic else DEFAULTS)[name])
