"""A terminal workbench for recommenders that can explain themselves.

All imports are lazy, so that the browser can draw before NumPy is loaded.
"""

lazy from ._version import __version__ as __version__
lazy from .api.leaderboard import Leaderboard
lazy from .api.loading import load
lazy from .api.post_pair_records import PostPair
lazy from .api.rank_records import ComparedNeighbour, RankExplanation
lazy from .api.recommender import Recommender
lazy from .api.records import (
    Author,
    ClosePair,
    ComparedItem,
    Crossover,
    Entry,
    Fan,
    FoundPosts,
    Group,
    GroupItem,
    Info,
    ItemLink,
    ItemProfile,
    Likeness,
    Link,
    Neighbour,
    Part,
    Person,
    Post,
    Prediction,
    Prospect,
    Quality,
    Reason,
    Recommendation,
    SelfMatch,
    SharedUser,
    SimilarItem,
    UserRecommendation,
    Voter,
)
lazy from .api.results import Results
lazy from .api.search_records import RankedPosts, ScoredPost
lazy from .api.services.audit import Audit, ExposedItem
lazy from .api.services.split_files import SplitFiles
lazy from .api.services.user_profile import HistoryRow, UserProfile, Visit
lazy from .api.time_records import TimelineInterval, Trend
lazy from .core.errors import InputError
lazy from .sources.loading import LoadedData

__all__ = [
    "Audit",
    "Author",
    "ClosePair",
    "ComparedItem",
    "ComparedNeighbour",
    "Crossover",
    "Entry",
    "ExposedItem",
    "Fan",
    "FoundPosts",
    "Group",
    "GroupItem",
    "HistoryRow",
    "Info",
    "InputError",
    "ItemLink",
    "ItemProfile",
    "Leaderboard",
    "Likeness",
    "Link",
    "LoadedData",
    "Neighbour",
    "Part",
    "Person",
    "Post",
    "PostPair",
    "Prediction",
    "Prospect",
    "Quality",
    "RankExplanation",
    "RankedPosts",
    "Reason",
    "Recommendation",
    "Recommender",
    "Results",
    "ScoredPost",
    "SelfMatch",
    "SharedUser",
    "SimilarItem",
    "SplitFiles",
    "TimelineInterval",
    "Trend",
    "UserProfile",
    "UserRecommendation",
    "Visit",
    "Voter",
    "load",
]
