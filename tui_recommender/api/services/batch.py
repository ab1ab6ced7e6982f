"""Computes a ranked list for every user or item, in memory or streamed to a file."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from ...core.batch.capped import recommend_with_cap
from ...core.batch.graph import GraphJob
from ...core.batch.runner import run_job
from ...core.batch.scoring import RecommendationBatch, RecommendJob
from ...core.batch.similar import run_similar_job
from ...core.data.id_index import IdIndex
from ...core.linalg.arrays import Array, rank_in_group
from ...core.messages import Notice, OptionRef, format_count
from ...core.options import check_count
from ...core.recommenders.vote.model import VoteModel
from ...core.settings import DEFAULT_NEIGHBOUR_COUNT, DEFAULT_RECOMMENDATION_COUNT
from ...core.similarity.factory import get_item_similarity, get_similarity
from ...core.similarity.pairs import Pairs
from ...output.atomic_write import check_output_path
from ...output.batch_export import BATCH_SUFFIXES, BatchTable, ColumnBatch, TextColumn, export_batch_table
from ..context import ServiceContext
from ..records import ItemLink, Link, UserRecommendation
from ..results import Results, RowCount
from ..rules import RuleKeywords, RuleOptions, SimilarKeywords
from .batch_sentences import SentenceBuilder
from .neighbours import list_text_notices
from .phrases import PhraseSelector


@dataclass(frozen=True, eq=False)
class _BatchPlan[T]:
    """A validated job, which runs as `table` is read. It computes one list for each of `key_count` users or items."""

    record_type: type[T]
    table: BatchTable
    key_count: int
    key_noun: str
    notices: list[Notice]

    def list_notices(self) -> list[Notice]:
        """Return the notices of the run, after `table` has been read."""
        empty_count = self.key_count - self.table.list_count
        if empty_count == 0:
            return self.notices
        message = f"There is nothing to list for {empty_count:,} of {format_count(self.key_count, self.key_noun)}."
        return [*self.notices, Notice("empty_lists", message, empty_count=empty_count, total=self.key_count)]


@dataclass(frozen=True)
class BatchService:
    context: ServiceContext

    def compute_graph(
        self, metric: str | None = None, k: int = DEFAULT_NEIGHBOUR_COUNT, *, scheduler: str | None = None
    ) -> Results[Link]:
        """Return `neighbours` for every user. `scheduler` is the address of a Dask cluster to run on."""
        return self._collect(self._plan_graph(metric, k, scheduler))

    def write_graph(
        self,
        path: str | PathLike[str],
        metric: str | None = None,
        k: int = DEFAULT_NEIGHBOUR_COUNT,
        *,
        force: bool = False,
        scheduler: str | None = None,
    ) -> RowCount:
        """Stream the rows of `graph` to a CSV or Parquet file, and return their number."""
        return self._make_writer(path, force)(self._plan_graph(metric, k, scheduler))

    def recommend_all(
        self,
        metric: str | None = None,
        k: int | None = None,
        n: int = DEFAULT_RECOMMENDATION_COUNT,
        *,
        repeats: bool = False,
        split: str | None = None,
        scheduler: str | None = None,
        **rule_keywords: Unpack[RuleKeywords],
    ) -> Results[UserRecommendation]:
        """Return `recommend` for every user, with its rules and `max_exposure`.

        `scheduler` is the address of a Dask cluster to run on.
        """
        options = RuleOptions(**rule_keywords)
        return self._collect(self._plan_recommendations(metric, k, n, repeats, options, split, scheduler))

    def write_recommendations(
        self,
        path: str | PathLike[str],
        metric: str | None = None,
        k: int | None = None,
        n: int = DEFAULT_RECOMMENDATION_COUNT,
        *,
        repeats: bool = False,
        split: str | None = None,
        force: bool = False,
        scheduler: str | None = None,
        **rule_keywords: Unpack[RuleKeywords],
    ) -> RowCount:
        """Stream the rows of `recommend_all` to a CSV or Parquet file, and return their number."""
        options = RuleOptions(**rule_keywords)
        write = self._make_writer(path, force, options.input_paths)
        return write(self._plan_recommendations(metric, k, n, repeats, options, split, scheduler))

    def find_all_similar(
        self,
        metric: str | None = None,
        k: int = DEFAULT_NEIGHBOUR_COUNT,
        *,
        scheduler: str | None = None,
        **rule_keywords: Unpack[SimilarKeywords],
    ) -> Results[ItemLink]:
        """Return `similar` for every item. The filters select the listed items, not those that get a list."""
        return self._collect(self._plan_similar(metric, k, RuleOptions(**rule_keywords), scheduler))

    def write_similar(
        self,
        path: str | PathLike[str],
        metric: str | None = None,
        k: int = DEFAULT_NEIGHBOUR_COUNT,
        *,
        force: bool = False,
        scheduler: str | None = None,
        **rule_keywords: Unpack[SimilarKeywords],
    ) -> RowCount:
        """Stream the rows of `similar_all` to a CSV or Parquet file, and return their number."""
        options = RuleOptions(**rule_keywords)
        write = self._make_writer(path, force, options.input_paths)
        return write(self._plan_similar(metric, k, options, scheduler))

    def iter_neighbour_pairs(self, metric: str | None, k: int, scheduler: str | None) -> Iterator[Pairs]:
        """Return an iterator over every user's `k` nearest neighbours, one batch of users at a time."""
        check_count("k", k)
        job = GraphJob(get_similarity(self.context.fit_context, metric), k, is_local=scheduler is None)
        return run_job(job, scheduler)

    def _plan_graph(self, metric: str | None, k: int, scheduler: str | None) -> _BatchPlan[Link]:
        batches = (
            _make_columns(Link, pairs.query, pairs.user, pairs.value, pairs.shared)
            for pairs in self.iter_neighbour_pairs(metric, k, scheduler)
        )
        user_ids = list(self.context.dataset.users.ids)
        labels = {"user": user_ids, "neighbour": user_ids}
        notices = list_text_notices(get_similarity(self.context.fit_context, metric))
        return _BatchPlan(Link, BatchTable(batches, labels), len(user_ids), "user", notices)

    def _plan_recommendations(
        self,
        metric: str | None,
        k: int | None,
        n: int,
        repeats: bool,
        options: RuleOptions,
        split: str | None,
        scheduler: str | None,
    ) -> _BatchPlan[UserRecommendation]:
        check_count("n", n)
        dataset = self.context.dataset
        fit_context = self.context.fit_context
        rules = options.resolve(fit_context, self.context.data.report.columns, repeats)
        selected = self.context.select_model(metric, k, repeats, split)
        notices = selected.notices + rules.notices
        if isinstance(selected.model, VoteModel):
            notices += list_text_notices(selected.model.similarity)
        job = RecommendJob(fit_context, selected.model, rules.candidates, n)
        if rules.candidates.has_exposure_cap:
            users = np.arange(len(dataset.users))
            lists, cap_notices = recommend_with_cap(fit_context, selected.model, rules.candidates, users, n, scheduler)
            job = replace(job, lists=lists)
            notices += cap_notices
        builder = SentenceBuilder(PhraseSelector(self.context, selected.model))

        def convert_batch(top: RecommendationBatch) -> ColumnBatch:
            texts = TextColumn(top.reasons, top.reason[None]), builder.build_sentences(top)
            return _make_columns(UserRecommendation, top.user, top.item, top.item, top.score, top.because, *texts)

        batches = map(convert_batch, run_job(job, scheduler))
        user_ids, item_ids = list(dataset.users.ids), list(dataset.items.ids)
        labels = {"user": user_ids, "item": item_ids, "title": _list_titles(dataset.items), "because": item_ids}
        if dropped_count := len(dataset.interactions.users) - len(user_ids):
            message = f"No list for {format_count(dropped_count, 'user')} whose returns or dislikes cancel all counts."
            notices.append(Notice("users_without_history", message, user_count=dropped_count))
        return _BatchPlan(UserRecommendation, BatchTable(batches, labels), len(user_ids), "user", notices)

    def _plan_similar(
        self, metric: str | None, k: int, options: RuleOptions, scheduler: str | None
    ) -> _BatchPlan[ItemLink]:
        check_count("k", k)
        dataset = self.context.dataset
        noun = dataset.traits.item_noun
        options.check_item_lists()
        rules = options.resolve(self.context.fit_context, self.context.data.report.columns)
        similarity = get_item_similarity(self.context.fit_context, metric)
        label = f"Finding similar {noun}s"
        job = GraphJob(similarity, k, rules.candidates.allowed, is_local=scheduler is None, label=label)
        pair_batches, cap_notices = run_similar_job(job, rules.candidates.rules, scheduler)
        batches = (
            _make_columns(ItemLink, pairs.query, pairs.user, pairs.user, pairs.value, pairs.shared)
            for pairs in pair_batches
        )
        item_ids = list(dataset.items.ids)
        labels = {"item": item_ids, "similar": item_ids, "title": _list_titles(dataset.items)}
        notices = rules.notices + cap_notices
        if catalogue_count := dataset.with_catalogue_items().catalogue_only_count:
            omitted = format_count(catalogue_count, "catalogue-only item")
            message = t"No list for {omitted}. To compare one by its content, pass {OptionRef('item')}."
            notices.append(Notice("catalogue_items_omitted", message, item_count=catalogue_count))
        return _BatchPlan(ItemLink, BatchTable(batches, labels), len(item_ids), noun, notices)

    def _collect[T](self, plan: _BatchPlan[T]) -> Results[T]:
        # MISSING_INDEX is −1, so it selects the trailing None.
        labels = {name: [*values, None] for name, values in plan.table.labels.items()}
        rows = self.context.make_results(plan.record_type)
        for batch in plan.table:
            columns = []
            for name, values in batch.items():
                cells: list[Any] = values.tolist()
                if name in labels:
                    cells = [labels[name][index] for index in cells]
                columns.append(cells)
            rows += map(plan.record_type, *columns, strict=True)
        rows.notices += plan.list_notices()
        return rows

    def _make_writer(
        self, path: str | PathLike[str], force: bool, rule_paths: Sequence[str] = ()
    ) -> Callable[[_BatchPlan[Any]], RowCount]:
        """Validate `path` before any fit, and return a function that writes to it. Input files are never replaced."""
        input_paths = [*self.context.data.report.source_paths, *rule_paths]
        check_output_path(Path(path), BATCH_SUFFIXES, force=force, protected_paths=input_paths)

        def write_plan(plan: _BatchPlan[Any]) -> RowCount:
            export_batch_table(plan.table, Path(path), force=force, protected_paths=input_paths)
            return RowCount(plan.table.row_count, plan.list_notices())

        return write_plan


def _make_columns(record_type: type, keys: Array, *columns: Array | TextColumn) -> ColumnBatch:
    """Return the sorted `keys`, each row's 1-based rank within its key, and `columns`, by field of `record_type`."""
    ranks = rank_in_group(keys - keys[:1]) + 1
    names = [field.name for field in fields(record_type)]
    return dict(zip(names, (keys, ranks, *columns), strict=True))


def _list_titles(items: IdIndex) -> list[str]:
    if items.labels is None:
        return list(items.ids)
    return [label or item_id for label, item_id in zip(items.labels, items.ids, strict=True)]
