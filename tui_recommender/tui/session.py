"""The immutable state that views render: the dataset, the method and the selection."""

from dataclasses import asdict, astuple, dataclass, field, replace
from datetime import date
from typing import Any

from ..core.settings import Settings
from ..core.similarity.registry import METRICS, SEMANTIC_METRIC
from .date_range import DateRange
from .neighbour_cache import NeighbourCache
from .selection import AdHocUser, EntityRef, ItemRef, Selection, UserRef
lazy from ..api.history import OrderedHistory
lazy from ..api.recommender import Recommender
lazy from ..core.data.dataset import Dataset, PostDataset
lazy from ..sources.report import ReadReport

type _Recommender = Recommender  # @dataclass would resolve the lazy import in a field type, but not in an alias

_MAX_FULL_VECTOR_LENGTH = 40


@dataclass(frozen=True)
class RecommendOptions:
    """The options of the Recommend and What if views."""

    method: str | None = None  # a recommender other than the neighbours' vote; None selects the dataset's default
    use_vote: bool = False  # overrides `method` with the neighbours' vote under `Session.metric`
    split: str | None = None  # the split that `method` fits its weights on, if adopted from the leaderboard
    repeats: bool = False


@dataclass(frozen=True)
class RuleOptions:
    """The rules that keys can change. They apply to recommendations, similar items and the evaluation."""

    where: tuple[str, ...] = ()  # conditions such as "price<10", all of which must hold
    max_per: tuple[str, ...] = ()  # limits such as "genres=2"
    diversity: float = 0.0

    @property
    def has_filter(self) -> bool:
        return bool(self.where or self.max_per)


@dataclass(frozen=True)
class HoldoutOptions:
    """The test rows of the Evaluate and Lists views. None selects the API's default."""

    split: str | None = None
    cut: str | None = None
    test: str | None = None  # the path of a source
    seed: int = 0
    liked: float | None = None


@dataclass(frozen=True)
class IdListPaths:
    """The files that restrict recommended and similar items, and audiences."""

    include: str | None = None
    exclude: str | None = None
    exclude_users: str | None = None
    exclude_pairs: str | None = None


@dataclass(frozen=True)
class Session:
    """Frozen, so that worker threads can read it without a lock."""

    recommender: _Recommender
    metric: str
    k: int
    selection: Selection
    group_count: int | None = None  # None infers the number of groups
    recommend_options: RecommendOptions = RecommendOptions()
    rules: RuleOptions = RuleOptions()
    id_lists: IdListPaths = IdListPaths()
    holdout: HoldoutOptions = HoldoutOptions()
    list_paths: tuple[str, ...] = ()  # the files of other models' lists
    includes_reposts: bool = True  # in searches of posts
    neighbour_cache: NeighbourCache = field(default_factory=NeighbourCache, compare=False)  # shared by all copies

    @property
    def protected_paths(self) -> list[str]:
        """The input files, which no export may overwrite."""
        optional_paths = (*astuple(self.id_lists), self.holdout.test)
        return [*self.read_report.source_paths, *self.list_paths, *filter(None, optional_paths)]

    @property
    def dataset(self) -> Dataset:
        """For ids, labels and counts only. Results come from `recommender`."""
        return self.recommender.dataset

    @property
    def read_report(self) -> ReadReport:
        return self.recommender.data.report

    @property
    def settings(self) -> Settings:
        return self.recommender.data.settings

    @property
    def unrestricted_recommender(self) -> Recommender:
        """The recommender on all rows, whatever the date range."""
        return self.recommender.with_date_range(None, None)

    @property
    def has_dates(self) -> bool:
        return self.date_range is not None or self.recommender.has_dates

    @property
    def date_range(self) -> DateRange | None:
        """The days that the rows are restricted to."""
        bounds = self.recommender.date_range
        return DateRange(bounds.first_day or date.min, bounds.last_day or date.max) if bounds else None

    @property
    def date_range_label(self) -> str:
        """The dates that the rows are restricted to, or "" if there is no restriction."""
        return self.date_range.label if self.date_range else ""

    @property
    def row_noun(self) -> str:
        """What a timeline counts."""
        if self.has_posts:
            return "post"
        return "rating" if self.has_ratings else "row"

    @property
    def has_few_items(self) -> bool:
        """Whether a user's full vector is short enough to display."""
        return len(self.dataset.items) <= _MAX_FULL_VECTOR_LENGTH

    @property
    def is_textbook(self) -> bool:
        """Whether a metric's arithmetic is displayed by default."""
        return self.has_few_items or self.settings.classic

    @property
    def has_posts(self) -> bool:
        return isinstance(self.dataset, PostDataset)

    @property
    def is_semantic(self) -> bool:
        return self.metric == SEMANTIC_METRIC

    @property
    def has_ratings(self) -> bool:
        return self.dataset.traits.has_ratings

    @property
    def item_noun(self) -> str:
        return self.dataset.traits.item_noun

    @property
    def can_filter(self) -> bool:
        """Whether the items have attributes, or the command line set a filter that may need removing."""
        return self.rules.has_filter or bool(self.dataset.items.filter_attributes)

    @property
    def can_toggle_repeats(self) -> bool:
        """Whether the dataset holds counts, such as plays or orders, or repeats are enabled already."""
        return self.recommend_options.repeats or not (self.has_ratings or self.has_posts)

    @property
    def method(self) -> str:
        """The name of the active recommender. The neighbours' vote has the name of its metric."""
        if self.recommend_options.use_vote:
            return self.metric
        name = self.recommender.resolve_recommender_name(self.recommend_options.method)
        return self.metric if name in METRICS else name

    @property
    def is_vote(self) -> bool:
        return self.method in METRICS

    @property
    def non_vote_method(self) -> str:
        """The recommender that the action `vote` toggles with the neighbours' vote."""
        selected_method = self.recommend_options.method
        return selected_method or next(name for name in self.recommender.recommenders() if name not in METRICS)

    @property
    def catalogue_dataset(self) -> Dataset:
        """`dataset` with the catalogue-only items after its own."""
        return self.dataset.with_catalogue_items()

    def has_entity(self, entity: EntityRef) -> bool:
        """Return whether `entity` has rows in the date range, or is in the catalogue. The ad hoc user always exists."""
        if isinstance(entity, AdHocUser):
            return True
        id_index = self.catalogue_dataset.items if isinstance(entity, ItemRef) else self.dataset.users
        return id_index.find(entity.id) is not None

    def with_rows_of(self, recommender: Recommender) -> Session:
        """Return the session on `recommender`, without references to users and items that it lacks."""
        session = replace(self, recommender=recommender)
        first_user = UserRef(recommender.dataset.users.ids[0])
        return replace(session, selection=self.selection.restrict_to(session.has_entity, first_user))

    def get_model_arguments(self) -> dict[str, Any]:
        """Return the API's keyword arguments that select the active recommender."""
        options = self.recommend_options
        if self.is_vote:
            return {"metric": self.metric, "k": self.k, "repeats": options.repeats}
        return {"metric": self.method, "split": options.split, "repeats": options.repeats}

    def get_rule_arguments(self) -> dict[str, Any]:
        """Return the API's keyword arguments for the active filters and rules. Every value is hashable."""
        arguments = asdict(self.rules) | asdict(self.id_lists)
        return {name: value for name, value in arguments.items() if value and name != "exclude_users"}

    def get_evaluation_arguments(self) -> dict[str, Any]:
        """Return the keyword arguments of `evaluate` and `compare_lists`. Every value is hashable."""
        arguments = {"repeats": self.recommend_options.repeats, "lists": self.list_paths or None}
        return asdict(self.holdout) | arguments | self.get_rule_arguments()

    def get_user_arguments(self, user: UserRef | AdHocUser | None = None) -> dict[str, Any]:
        """Return the API's keyword arguments that identify `user`, by default the selected user."""
        user = user or self.selection.user
        if isinstance(user, UserRef):
            return {"user": user.id}
        profile = self.selection.ad_hoc_profile
        if self.has_posts:
            return {"text": profile.text}
        base_user_id = None if profile.base_user is None else profile.base_user.id
        return {"user": OrderedHistory(profile.list_events(), base_user_id)}

    def get_display_name(self, entity: EntityRef | None = None) -> str:
        """Return the name of `entity` for a table cell, by default that of the selected user."""
        entity = entity or self.selection.user
        if isinstance(entity, AdHocUser):
            return "you"
        is_item = isinstance(entity, ItemRef)
        if not is_item and not self.read_report.transposed:  # transposed users are items, which have titles
            return entity.id
        id_index = self.catalogue_dataset.items if is_item else self.dataset.users
        index = id_index.find(entity.id)
        return entity.id if index is None else id_index.get_title(index)

    def get_qualified_name(self, entity: EntityRef | None = None) -> str:
        """Return the display name for use in a sentence, where a numeric name gets a noun: "user 17"."""
        name = self.get_display_name(entity)
        noun = self.item_noun if isinstance(entity, ItemRef) else "user"
        return f"{noun} {name}" if name.isdigit() else name
