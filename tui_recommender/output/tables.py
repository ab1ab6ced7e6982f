"""The columns of each result table, defined once for the commands, the report and the browser.

A builder returns the columns that apply to a dataset, by key and in display order. An interface selects among them and
adds its own presentation, such as widths, bars and colour. The records are those of `api.records`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from ..core.messages import join_truncated
lazy from ..core.data.dataset import Dataset
lazy from .reasons import Ratings, summarise_reasons

_MAX_VOTER_NAMES = 3


@dataclass(frozen=True)
class Column:
    """A column of a result table. If `key` is a field of the record, it is also the column's name in exports.

    Text is aligned left and numbers right. A "count" column has no decimals if all its values are whole.
    """

    key: str
    heading: str
    kind: Literal["text", "count", "float"] = "text"
    getter: Callable[[Any], Any] | None = None  # computes the cell from a record; by default it is the field `key`
    digits: int = 4  # significant digits of the largest value
    decimals: int | None = None  # a fixed number of decimals, which overrides `digits`
    description: str = ""

    def get_value(self, record: Any) -> Any:
        """Return the cell of `record`: a string in a text column, otherwise a number or None."""
        return getattr(record, self.key) if self.getter is None else self.getter(record)


type Columns = dict[str, Column]

SCORE = Column("score", "Score", "float")
WEIGHT = Column("weight", "Weight", "float")
PART = Column("part", "Adds", "float")


def index_columns(*columns: Column) -> Columns:
    return {column.key: column for column in columns}


def build_user_columns(dataset: Dataset, heading: str = "User", key: str = "user") -> Columns:
    """Return the user id in the field `key`, and the user's label as `{key}_label` if the dataset has labels."""
    users = dataset.users

    def get_label(record: Any) -> str:
        return users.get_label(users.resolve(getattr(record, key), "user"))

    if not users.labels:
        return index_columns(Column(key, heading))
    return index_columns(Column(key, heading), Column(f"{key}_label", "Label", getter=get_label))


def build_item_columns(dataset: Dataset) -> Columns:
    """Return the item's title, and its id where that differs from the title."""
    return index_columns(
        Column("title", dataset.traits.item_noun.capitalize()),
        Column("item", "Id", getter=lambda row: "" if row.item == row.title else row.item),
    )


def build_value_column(dataset: Dataset, key: str = "value", heading: str | None = None) -> Column:
    """Return a column of ratings or counts."""
    if heading is None:
        heading = dataset.traits.value_noun.capitalize()
    return Column(key, heading, "float" if dataset.traits.has_ratings else "count")


def _build_similarity_columns(metric_heading: str) -> Columns:
    return index_columns(
        Column("value", metric_heading, "float"),
        Column("shared", "Shared", "count"),
        Column("thin", "Evidence", getter=lambda row: "thin" if row.thin else ""),
    )


def build_entry_columns(dataset: Dataset) -> Columns:
    return build_item_columns(dataset) | index_columns(build_value_column(dataset))


def build_neighbour_columns(dataset: Dataset, metric_heading: str) -> Columns:
    return build_user_columns(dataset) | _build_similarity_columns(metric_heading)


def build_similar_item_columns(dataset: Dataset, metric_heading: str) -> Columns:
    return build_item_columns(dataset) | _build_similarity_columns(metric_heading)


def build_close_pair_columns(dataset: Dataset, metric_heading: str) -> Columns:
    users = build_user_columns(dataset) | build_user_columns(dataset, "Other", "other")
    return users | _build_similarity_columns(metric_heading)


def build_crossover_columns(dataset: Dataset) -> Columns:
    def describe_votes(row: Any) -> str:
        return f"{row.votes} of {row.neighbours} are {row.neighbours_label}"

    return build_user_columns(dataset) | index_columns(Column("neighbours", "Neighbours", getter=describe_votes))


def build_comparison_columns(dataset: Dataset, user_name: str, other_name: str) -> Columns:
    """Return two users' values of each item, and the item's part of their similarity."""
    values = build_value_column(dataset, "a", user_name), build_value_column(dataset, "b", other_name)
    return build_item_columns(dataset) | index_columns(*values, PART)


def build_component_columns(user_name: str, other_name: str) -> Columns:
    """Return two users' coordinates on each principal component, and its part of their similarity."""
    coordinates = Column("a", user_name, "float"), Column("b", other_name, "float")
    return index_columns(Column("item", "Component"), Column("title", "Strongest"), *coordinates, PART)


def build_recommendation_columns(dataset: Dataset, ratings: Ratings = None) -> Columns:
    """Return the columns of a user's recommendations. The reasons cite the user's `ratings`."""

    def list_voters(row: Any) -> str:
        return join_truncated([voter.user for voter in row.voters[:_MAX_VOTER_NAMES]], len(row.voters))

    predictions = [Column("predicted", "Predicted", "float", digits=3)] if dataset.traits.has_ratings else []
    return index_columns(
        Column("rank", "Rank", "count"),
        *build_item_columns(dataset).values(),
        SCORE,
        *predictions,
        Column("voters", "Voters", getter=list_voters),
        Column("because", "Because", getter=lambda row: summarise_reasons(row, ratings)),
    )


def build_breakdown_columns() -> Columns:
    """Return the columns of the records of `reasons.list_breakdown_lines`."""
    return index_columns(
        Column("description", "Reason"),
        Column("total", "Adds", "float"),
        Column("part", "Of which", "float"),
        Column("support", "Support", "count"),
    )


def build_voter_columns(dataset: Dataset) -> Columns:
    value = Column("value", dataset.traits.value_noun.capitalize(), "float")
    return build_user_columns(dataset, "Voter") | index_columns(value, WEIGHT, PART)


def build_person_columns(dataset: Dataset, user_heading: str = "User") -> Columns:
    words = Column("words", "Also says", getter=lambda person: ", ".join(person.words))
    return build_user_columns(dataset, user_heading) | index_columns(WEIGHT, words)


def build_audience_columns(dataset: Dataset, get_ratings: Callable[[str], Ratings]) -> Columns:
    """Return the columns of an item's audience. `get_ratings` maps a user id to the ratings that the reasons cite."""

    def explain_score(row: Any) -> str:
        return summarise_reasons(row, get_ratings(row.user))

    because = Column("because", "What to tell them", getter=explain_score)
    activity = Column("activity", "Activity", "float", digits=3)
    return build_user_columns(dataset) | index_columns(
        SCORE, activity, Column("priority", "Priority", "float"), because
    )
