"""The record that explains the metric `semantic`. Its field names are the keys of the JSON output."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class PostPair:
    text: str  # of the user, or the query's own text
    other_text: str
    time: datetime | None  # of the first post with `text`
    other_time: datetime | None
    similarity: float  # the cosine of the two texts' embeddings
    part: float  # this pair's term of the metric's value
    identical: bool  # whether both users posted this very text
