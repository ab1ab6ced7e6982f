"""The facade of the API. Each of its methods forwards to a service in `services/`."""

from collections.abc import Callable, Mapping
from datetime import date
from functools import wraps
from inspect import signature
from operator import attrgetter
from os import PathLike
from pathlib import Path
from types import FunctionType
from typing import Any, Concatenate

from ..core.data.dataset import Dataset
from ..core.data.date_range import DateInput, DateRange
from ..core.fit_context import FitContext
from ..core.memoization import locked_cached_property
from ..sources.loading import LoadedData
from .context import ServiceContext
from .lists import exclude_list_files, load_lists
from .loading import load
from .resolver import QueryResolver, UserInput
from .services.audience import AudienceService
from .services.audit import AuditService
from .services.batch import BatchService
from .services.conditions import ConditionService
from .services.evaluation import EvaluationService
from .services.groups import GroupService
from .services.holdouts import HoldoutService
from .services.items import ItemService
from .services.list_comparison import ListComparisonService
from .services.neighbours import NeighbourService
from .services.overview import OverviewService
from .services.predictions import PredictionService
from .services.profiles import ProfileService
from .services.recommendations import RecommendationService
from .services.search import SearchService
from .services.split_files import SplitFileService
from .services.timeline import TimelineService
from .services.user_profile import UserProfileService
lazy from .report import ReportBuilder


def _select_context(recommender: Recommender, keywords: Mapping[str, Any]) -> ServiceContext:
    """Return the context for a call with `keywords`. A file of excluded pairs is never training data."""
    pairs = keywords.get("exclude_pairs")
    return recommender.context.exclude_paths([pairs]) if isinstance(pairs, str | PathLike) else recommender.context


def _delegate[S, **P, R](
    make_service: Callable[[ServiceContext], S], method: Callable[Concatenate[S, P], R]
) -> Callable[Concatenate[Recommender, P], R]:
    """Return a method of `Recommender` that calls the service's `method`, and has its signature and docstring."""

    @wraps(method)
    def call_service(self: Recommender, /, *args: P.args, **kwargs: P.kwargs) -> R:
        return method(make_service(_select_context(self, kwargs)), *args, **kwargs)

    return call_service


def _delegate_to_recommender[S, **P, R](
    make_service: Callable[[ServiceContext], S], method: Callable[Concatenate[S, P], R]
) -> Callable[Concatenate[Recommender, P], R]:
    """Like `_delegate`, for a `method` whose `metric` and `k` select a recommender, and with it the candidates."""
    method_signature = signature(method)

    @wraps(method)
    def call_service(self: Recommender, /, *args: P.args, **kwargs: P.kwargs) -> R:
        arguments = method_signature.bind(self, *args, **kwargs).arguments
        context = _select_context(self, kwargs).for_recommender(arguments.get("metric"), arguments.get("k"))
        return method(make_service(context), *args, **kwargs)

    return call_service


def _make_catalogue_profile_service(context: ServiceContext) -> ProfileService:
    return ProfileService(context.with_catalogue_items())


def _set_method_names[C: type](cls: C) -> C:
    """Name each method after its attribute of `cls`, as `help` and the pickling of bound methods require."""
    for name, member in vars(cls).items():
        if isinstance(member, FunctionType) and hasattr(member, "__wrapped__"):
            member.__module__, member.__name__, member.__qualname__ = cls.__module__, name, f"{cls.__name__}.{name}"
    return cls


@_set_method_names
class Recommender:
    """Queries a source that `load` reads, or its `LoadedData`. `options` are those of `load`.

    A `user` is an id, or an ad hoc user's `{item: value}` or basket. On posts, `text=` is an ad hoc user's text.
    A `metric` of None selects the default for the data. Invalid input raises `InputError`.
    Models are fitted on first use and cached. `single_query=True` skips indexes that pay off only over many queries.
    """

    def __init__(self, data: Any, *, single_query: bool = False, **options: Any) -> None:
        self.context = ServiceContext.from_data(load(data, **options), single_query)

    def __repr__(self) -> str:
        return f"Recommender({self.data!r})"

    @property
    def data(self) -> LoadedData:
        return self.context.data

    @property
    def fit_context(self) -> FitContext:
        return self.context.fit_context

    @property
    def dataset(self) -> Dataset:
        """The dataset under the settings. For posts, its items are the words in the vocabulary."""
        return self.context.dataset

    @property
    def has_dates(self) -> bool:
        """Whether the rows have dates, which a date range, a timeline and trends require."""
        return self.data.dataset.has_calendar_dates

    @property
    def date_range(self) -> DateRange | None:
        return self.context.date_range

    def with_date_range(self, since: DateInput = None, until: DateInput = None) -> Recommender:
        """Return a `Recommender` on the source's rows from `since` to `until`, inclusive, without reading it again.

        The range replaces the current one, and None is an open end. A year, a month or a day is included whole.
        """
        source = self if self.date_range is None else self._unrestricted
        if since is None and until is None:
            return source
        restricted = Recommender(source.data.with_date_range(since, until), single_query=self.fit_context.single_query)
        vars(restricted)["_unrestricted"] = source
        return restricted

    @locked_cached_property
    def _unrestricted(self) -> Recommender:
        """The one `Recommender` on all rows, so that its fits and indexes outlive each range."""
        return Recommender(self.data.with_date_range(None, None), single_query=self.fit_context.single_query)

    resolve_user_id = _delegate(attrgetter("resolver"), QueryResolver.resolve_user_id)
    resolve_item_id = _delegate(attrgetter("catalogue_resolver"), QueryResolver.resolve_item_id)
    validate_value = _delegate(attrgetter("catalogue_resolver"), QueryResolver.validate_value)

    info = _delegate(OverviewService, OverviewService.get_info)
    show = _delegate(OverviewService, OverviewService.list_user_values)
    own_ratings = _delegate(OverviewService, OverviewService.get_own_ratings)
    describe_rating_scale = _delegate(OverviewService, OverviewService.describe_rating_scale)
    describe_time_span = _delegate(OverviewService, OverviewService.describe_time_span)

    get_timeline = _delegate(TimelineService, TimelineService.get_timeline)
    choose_interval = _delegate(TimelineService, TimelineService.choose_interval)
    find_trends = _delegate(TimelineService, TimelineService.find_trends)

    neighbours = _delegate(NeighbourService, NeighbourService.find_neighbours)
    neighbors = _delegate(NeighbourService, NeighbourService.find_neighbours)
    explain = _delegate(NeighbourService, NeighbourService.explain_metric)
    post_pairs = _delegate(NeighbourService, NeighbourService.find_post_pairs)
    compare_metrics = _delegate(NeighbourService, NeighbourService.compare_metrics)
    rank_users = _delegate(NeighbourService, NeighbourService.rank_users)
    explain_ranks = _delegate(NeighbourService, NeighbourService.explain_ranks)
    metrics = _delegate(NeighbourService, NeighbourService.list_metrics)
    variance_shares = _delegate(NeighbourService, NeighbourService.get_variance_shares)
    compare_users = _delegate(NeighbourService, NeighbourService.compare_users)
    describe_metric = _delegate(NeighbourService, NeighbourService.describe_metric)
    prepare_metric = _delegate(NeighbourService, NeighbourService.prepare_metric)
    resolve_metric_name = _delegate(NeighbourService, NeighbourService.resolve_metric_name)

    recommend = _delegate_to_recommender(RecommendationService, RecommendationService.recommend)
    people_to_follow = _delegate(RecommendationService, RecommendationService.recommend_people)
    recommenders = _delegate(RecommendationService, RecommendationService.list_recommenders)
    describe_recommender = _delegate_to_recommender(RecommendationService, RecommendationService.describe_recommender)
    resolve_recommender_name = _delegate(RecommendationService, RecommendationService.resolve_recommender_name)

    predict = _delegate_to_recommender(PredictionService, PredictionService.predict)
    predict_many = _delegate_to_recommender(PredictionService, PredictionService.predict_many)

    similar = _delegate(ItemService, ItemService.find_similar)
    explain_similar = _delegate(ItemService, ItemService.explain_similar)
    audience = _delegate_to_recommender(AudienceService, AudienceService.find_audience)
    item_tags = _delegate(ItemService, ItemService.list_item_tags)
    item_ranges = _delegate(ConditionService, ConditionService.list_item_ranges)
    count_items = _delegate(ConditionService, ConditionService.count_items)
    describe_item_metric = _delegate(ItemService, ItemService.describe_item_metric)

    describe_user = _delegate(UserProfileService, UserProfileService.describe_user)
    likeness = _delegate(ProfileService, ProfileService.describe_likeness)
    signature = _delegate(ProfileService, ProfileService.build_signature)
    item_profile = _delegate(_make_catalogue_profile_service, ProfileService.describe_item)
    fans = _delegate(_make_catalogue_profile_service, ProfileService.find_fans)
    posts = _delegate(ProfileService, ProfileService.list_posts)
    find_posts = _delegate(ProfileService, ProfileService.find_posts)
    search_posts = _delegate(SearchService, SearchService.search_posts)
    rank_posts = _delegate(SearchService, SearchService.rank_posts)
    describe_item_similarity = _delegate(_make_catalogue_profile_service, ProfileService.describe_item_similarity)

    graph = _delegate(BatchService, BatchService.compute_graph)
    write_graph = _delegate(BatchService, BatchService.write_graph)
    recommend_all = _delegate_to_recommender(BatchService, BatchService.recommend_all)
    write_recommendations = _delegate_to_recommender(BatchService, BatchService.write_recommendations)
    similar_all = _delegate(BatchService, BatchService.find_all_similar)
    write_similar = _delegate(BatchService, BatchService.write_similar)

    groups = _delegate(GroupService, GroupService.list_groups)
    group_of = _delegate(GroupService, GroupService.find_user_group)
    group_items = _delegate(GroupService, GroupService.list_group_items)
    group_numbers = _delegate(GroupService, GroupService.get_group_numbers)
    write_groups = _delegate(GroupService, GroupService.write_groups)
    crossovers = _delegate(GroupService, GroupService.find_crossovers)
    closest_pairs = _delegate(GroupService, GroupService.find_closest_pairs)
    get_shared_labels = _delegate(GroupService, GroupService.get_shared_labels)
    get_shared_label = _delegate(GroupService, GroupService.get_shared_label)
    get_shared_tags = _delegate(GroupService, GroupService.get_shared_tags)
    get_label_noun = _delegate(GroupService, GroupService.get_label_noun)
    list_map_colourings = _delegate(GroupService, GroupService.list_map_colourings)
    compute_map_layout = _delegate(GroupService, GroupService.compute_map_layout)
    project_onto_map = _delegate(GroupService, GroupService.project_onto_map)

    evaluate = _delegate(EvaluationService, EvaluationService.evaluate)
    compare_lists = _delegate(ListComparisonService, ListComparisonService.compare_lists)
    splits = _delegate(HoldoutService, HoldoutService.list_splits)
    evaluate_incrementally = _delegate(EvaluationService, EvaluationService.evaluate_incrementally)
    load_test_data = _delegate(HoldoutService, HoldoutService.load_test_data)
    write_split = _delegate(SplitFileService, SplitFileService.write_split)
    audit_lists = _delegate(AuditService, AuditService.audit_lists)

    def report(
        self,
        output: str | PathLike[str],
        user: UserInput | None = None,
        *,
        text: str | None = None,
        metric: str | None = None,
        groups: int | None = None,
        force: bool = False,
        title: str | None = None,
        lists: Any = None,
        split: str | None = None,
        cut: str | float | date | None = None,
        seed: int = 0,
        liked: float | None = None,
        repeats: bool = False,
    ) -> None:
        """Write a self-contained HTML file with the groups, the map, the leaderboard, an audit and a data summary.

        With `user` or `text`, it adds that user's neighbours under `metric` and recommendations, with reasons.
        `title` replaces the default heading. Other models' `lists` join the leaderboard and the audit.
        The remaining options select the held-out rows, as in `evaluate`.
        """
        models = load_lists(self.context, lists)
        holdout = {"split": split, "cut": cut, "seed": seed or None, "liked": liked, "repeats": repeats or None}
        holdout_options = {name: value for name, value in holdout.items() if value is not None}
        context = exclude_list_files(self.context, models)
        ReportBuilder(context, user, text, metric, groups, title, models, holdout_options).write(
            Path(output), force=force
        )
