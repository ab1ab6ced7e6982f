"""A request to load a dataset and create its initial session."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..core.options import check_count
from ..core.settings import DEFAULT_VOTER_COUNT, Settings
from ..core.similarity.registry import METRICS
from ..sources.options import ReadOptions
from .selection import Selection, UserRef
from .session import HoldoutOptions, IdListPaths, RecommendOptions, RuleOptions, Session
lazy from ..api.recommender import Recommender
lazy from ..sources.loading import load_dataset

_MAX_DISPLAYED_SOURCES = 3


@dataclass(frozen=True)
class PromptResponse:
    """The read options that the user entered in a dialog to resolve `error`."""

    error: InputError
    options: Mapping[str, Any]
    is_remembered: bool = False  # entered in an earlier run


@dataclass(frozen=True)
class OpenRequest:
    sources: list[str]
    read_options: ReadOptions = field(default_factory=ReadOptions)
    settings: Settings = field(default_factory=Settings)
    user: str | None = None
    metric: str | None = None
    k: int | None = None
    repeats: bool = False
    ratings: Mapping[str, str] = field(default_factory=dict)  # of the ad hoc user, like `text`
    text: str | None = None
    history: tuple[str, ...] = ()  # ITEM or ITEM=VALUE, oldest first; it follows the history of `user`, if any
    id_lists: IdListPaths = field(default_factory=IdListPaths)
    rules: RuleOptions = field(default_factory=RuleOptions)
    holdout: HoldoutOptions = field(default_factory=HoldoutOptions)
    list_paths: tuple[str, ...] = ()
    responses: tuple[PromptResponse, ...] = ()  # their options override `read_options`
    stdin_cache: dict[str, Any] = field(default_factory=dict)  # for retries: standard input can be read only once

    def __post_init__(self) -> None:
        if self.k is not None:
            check_count("k", self.k)

    @property
    def name(self) -> str:
        names = []
        for source in self.sources[:_MAX_DISPLAYED_SOURCES]:
            names.append("standard input" if source == "-" else Path(source).name or source)
        return ", ".join(names)

    @property
    def response_options(self) -> dict[str, Any]:
        return {name: value for response in self.responses for name, value in response.options.items()}

    def create_session(self) -> tuple[Session, list[InputError]]:
        """Load the dataset, and return its session with the errors of an invalid `metric` or `user`.

        Those two fall back to their defaults instead of raising, so that a typo does not waste a long load.
        """
        read_options = replace(self.read_options, **self.response_options)
        other_inputs = [*self.list_paths, *filter(None, [self.id_lists.exclude_pairs])]
        data = load_dataset(self.sources, read_options, self.settings, self.stdin_cache, excluded_paths=other_inputs)
        recommender = Recommender(data)
        _ = recommender.has_dates  # scans all times and is cached, so it must not first run on the UI thread
        errors = []
        metric = recommender.resolve_metric_name()
        user_id = recommender.dataset.users.ids[0]
        options = RecommendOptions(repeats=self.repeats)
        try:
            method = recommender.resolve_recommender_name(self.metric, self.k)
            if method in METRICS:
                metric = method
                options = replace(options, use_vote=self.metric is not None or self.k is not None)
            elif self.metric is not None:
                options = replace(options, method=method)
        except InputError as error:
            errors.append(error)
        try:
            if self.user is not None:
                user_id = recommender.resolve_user_id(self.user)
        except InputError as error:
            errors.append(error)
        k = self.k or DEFAULT_VOTER_COUNT
        selection = Selection(UserRef(user_id))
        session = Session(
            recommender,
            metric,
            k,
            selection,
            recommend_options=options,
            rules=self.rules,
            id_lists=self.id_lists,
            holdout=self.holdout,
            list_paths=self.list_paths,
        )
        return session, errors
