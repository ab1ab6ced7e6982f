"""The state that all services share, and the selection of the recommender that their options name."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from os.path import abspath
from typing import Any

from ..core.data.dataset import Dataset
from ..core.data.date_range import DateRange
from ..core.data.item_content import ItemContent, load_item_content
from ..core.embedding import Embedder
from ..core.evaluation.splits import Split
from ..core.fit_context import FitContext
from ..core.messages import Notice, OptionRef, join_messages
from ..core.options import check_count
from ..core.recommenders.base import Algorithm, Model, get_fitted_model
from ..core.recommenders.registry import RecommenderInfo, configure_algorithm, resolve_recommender
from ..sources.loading import LoadedData
from ..sources.options import FilePath
from .resolver import QueryResolver
from .results import Results
lazy from ..sources.embedding.encoder import get_encoder


@dataclass(frozen=True, eq=False)
class SelectedModel:
    info: RecommenderInfo
    algorithm: Algorithm
    model: Model
    notices: list[Notice]  # about options that this recommender ignores


@dataclass(frozen=True, eq=False)
class ServiceContext:
    data: LoadedData
    fit_context: FitContext  # caches every fit on `data`

    @classmethod
    def from_data(cls, data: LoadedData, single_query: bool = False) -> ServiceContext:
        embedder = None
        if data.dataset.posts is not None:
            embedder = Embedder(get_encoder(data.settings.get_effective("text_model")), data.vector_store)
        return cls(data, FitContext(data.dataset, data.settings, data.store, single_query, embedder=embedder))

    @property
    def dataset(self) -> Dataset:
        return self.fit_context.dataset

    @property
    def resolver(self) -> QueryResolver:
        return QueryResolver(self.dataset, self.date_range)

    @property
    def catalogue_resolver(self) -> QueryResolver:
        """The resolver that also knows the catalogue-only items."""
        return self.with_catalogue_items().resolver

    @property
    def date_range(self) -> DateRange | None:
        return self.data.read_options.date_range

    def load_content(self) -> ItemContent:
        return load_item_content(self.dataset.items, self.fit_context.store)

    def with_catalogue_items(self) -> ServiceContext:
        """Return the context whose dataset also has the catalogue-only items."""
        return replace(self, fit_context=self.fit_context.catalogue_context)

    def exclude_paths(self, paths: Sequence[FilePath]) -> ServiceContext:
        """Return `self`, or the context without the files at `paths` if a source directory supplied them as data."""
        if not paths or not any(map(self.data.resolver.exclude_paths(paths).is_excluded, self.data.data_files)):
            return self

        def reload_context() -> ServiceContext:
            data = self.data.exclude_paths(paths)
            return self if data is self.data else ServiceContext.from_data(data)

        return self.fit_context.memoize(("without", *map(abspath, paths)), reload_context)

    def for_recommender(self, metric: str | None, k: int | None) -> ServiceContext:
        """Return the context whose items are those that the recommender `metric` can score."""
        if self.dataset.catalogue is not None and resolve_recommender(metric, self.fit_context, k).reads_catalogue:
            return self.with_catalogue_items()
        return self

    def make_results[T](
        self, record_type: type[T], rows: Iterable[T] = (), notices: Iterable[Notice] = ()
    ) -> Results[T]:
        """Return `rows` as `Results` whose frames have the columns of `record_type` and the source's id types."""
        return Results(rows, notices, record_type, self.data.report.id_types)

    def zip_results[T](self, record_type: type[T], *columns: Iterable[Any]) -> Results[T]:
        """Return `Results` from one column of equal length per field of `record_type`."""
        return self.make_results(record_type, map(record_type, *columns, strict=True))

    def select_model(
        self, metric: str | None, k: int | None, repeats: bool = False, split: str | None = None
    ) -> SelectedModel:
        """Return the recommender `metric`, fitted once per configuration. Raises `InputError` for an invalid option."""
        if k is not None:
            check_count("k", k)
        tuning_split = None
        if split is not None:
            tuning_split = Split(split)
            tuning_split.validate(self.dataset)
        info = resolve_recommender(metric, self.fit_context, k)
        algorithm, unused_options = configure_algorithm(info, k=k, split=tuning_split, repeats=repeats)
        model = get_fitted_model(algorithm, self.fit_context)
        if k is not None and "k" not in unused_options and not model.has_k:
            unused_options.append("k")
        ignored = [name for name in unused_options if name != "repeats"]  # `Candidates` applies it to any model
        notices = []
        if ignored:
            message = t"Ignored {join_messages(' and ', map(OptionRef, ignored))}: not used by {info.name}."
            notices.append(Notice("options_ignored", message, options=ignored, recommender=info.name))
        return SelectedModel(info, algorithm, model, notices)
