"""Builds the holdout that the options `test`, `liked`, `split`, `cut`, `seed` and `repeats` describe."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from numbers import Real
from typing import Any

import numpy as np

from ...core import progress
from ...core.data.dataset import Dataset, PostDataset
from ...core.data.restriction import exclude_earlier_rows, select_earlier_rows
from ...core.errors import InputError
from ...core.evaluation.holdout import Holdout, RelevanceRule, build_holdout
from ...core.evaluation.split_names import SPLIT_DESCRIPTIONS
from ...core.evaluation.splits import Split
from ...core.fit_context import FitContext
from ...core.messages import Notice, OptionRef, join_messages, quote_name
from ...sources.loading import LoadedData
from ..context import ServiceContext
from ..loading import load

_MAX_UNDATED_SHARE = 0.05  # more rows without a timestamp could decide the outcome of a temporal split


@dataclass(frozen=True)
class HoldoutService:
    context: ServiceContext

    def list_splits(self) -> list[str]:
        """Return the values of `split` that `evaluate` supports on this data. Posts have none."""
        if isinstance(self.context.dataset, PostDataset):
            return []
        names = []
        for name in SPLIT_DESCRIPTIONS:
            with suppress(InputError):
                Split(name).validate(self.context.dataset)
                names.append(name)
        return names

    def prepare_holdout(
        self, test: Any, split: Split, relevance: RelevanceRule, *, with_new_users: bool = False
    ) -> tuple[Holdout, FitContext]:
        """Return the holdout and the context of its training data. Raise `InputError` if no item is relevant."""
        liked = relevance.min_rating
        if liked is not None and not (isinstance(liked, Real) and math.isfinite(liked)):
            raise InputError(t"{OptionRef('liked')} must be a number, got {quote_name(liked)}.")
        progress.report("Holding out test data")
        service, test_data = self._separate_test_data(test)
        holdout = service.build_holdout(test_data, split, relevance)
        if with_new_users:
            holdout = holdout.with_new_users()
        _check_has_relevant_items(holdout, relevance)
        context = service.context.fit_context
        return holdout, context if holdout.train is context.dataset else FitContext(holdout.train, context.settings)

    def load_test_data(self, test: Any) -> LoadedData:
        """Read the source `test` with the read options of the data. For ratings, it may also lack values.

        The date range restricts only the training data, so `test` may be later, or have no dates.
        """
        test_data = self._read_test_data(test)
        # The matched ids stand for the list of `ignore`, since the test data may lack the titles that it names.
        ignored_names = self.context.data.ignored_names
        return test_data.ignore_items(ignored_names, report_unknown=False) if ignored_names else test_data

    def _read_test_data(self, test: Any) -> LoadedData:
        if isinstance(test, LoadedData):
            return test
        dataset = self.context.dataset
        options = self.context.data.read_options.get_explicit_values()
        for name in ("labels", "user_labels", "kind", "since", "until", "ignore"):
            options.pop(name, None)
        if not dataset.traits.has_ratings:
            return load(test, **options, kind=dataset.kind)
        test_data = load(test, **options)
        if "value" in test_data.report.columns and not test_data.dataset.traits.has_ratings:
            return test_data.reload(kind=dataset.kind)
        return test_data

    def _separate_test_data(self, test: Any) -> tuple[HoldoutService, LoadedData | None]:
        """Return a service over the source without the files of `test`, and the test data."""
        if test is None:
            return self, None
        test_data = self.load_test_data(test)
        train_data = self.context.data.exclude_test_data(test_data)
        if train_data is self.context.data:
            return self, test_data
        service = HoldoutService(ServiceContext.from_data(train_data))
        if train_data.dataset.kind != self.context.dataset.kind:  # the test rows had decided the kind
            test_data = service.load_test_data(test)
        return service, test_data

    def build_holdout(self, test_data: LoadedData | None, split: Split, relevance: RelevanceRule) -> Holdout:
        dataset = self.context.dataset
        source = (self.context.data.unrestricted or self.context.data).dataset
        if (date_range := self.context.date_range) is not None:
            relevance = replace(relevance, earlier_rows=select_earlier_rows(source, date_range))
        notices = []
        if test_data is None:
            check_undated_share(dataset, split)
            holdout = split.apply(dataset, relevance)
            if relevance.earlier_rows is not None:
                holdout = replace(holdout, train=exclude_earlier_rows(holdout.train, relevance.earlier_rows, source))
        else:
            if split.cut is not None:
                raise InputError(t"Pass either {OptionRef('test')} or {OptionRef('cut')}, not both.")
            split.validate(dataset)
            holdout = build_holdout("test", test_data.report.name, dataset, test_data.dataset, relevance)
            for notice in test_data.notices:
                notices.append(Notice("test_source", t"Test data: {notice}", source_code=notice.code))
            if date_range is not None:
                message = t"The date range ({date_range}) restricts the training data, and not {OptionRef('test')}."
                notices.append(Notice("test_source_unrestricted", message))
        return replace(holdout, notices=notices + holdout.notices)


def check_undated_share(dataset: Dataset, split: Split) -> None:
    times = dataset.interactions.time
    if times is None or times.dtype.kind != "f" or not split.is_temporal(dataset):
        return
    if (undated_share := float(np.isnan(times).mean())) > _MAX_UNDATED_SHARE:
        raise InputError(
            t"{undated_share:.0%} of the rows have no readable time, so a split by time could be biased. "
            t"Name another column with {OptionRef('time_column')}, or pass {OptionRef('split', 'random')}."
        )


def _check_has_relevant_items(holdout: Holdout, relevance: RelevanceRule) -> None:
    if holdout.is_relevant.any():
        return
    if holdout.test_matrix.nnz:
        threshold = holdout.relevance_threshold
        raise InputError(t"No held-out value reaches {threshold:g}, so none is relevant. Lower {OptionRef('liked')}.")
    advice = t"Use another split, or other test data."
    if not relevance.repeats:
        advice += t" If users repeat items, pass {OptionRef('repeats', True)}."
    cause = f"Nothing is left to test in {holdout.description}."
    raise InputError(join_messages(" ", [cause, *holdout.notices, advice]))


def parse_cut(cut: str | float | date | None) -> float | None:
    """Return a date as Unix time, in UTC unless it has an offset. A number is already in the data's unit."""
    if cut is None:
        return None
    text = str(cut).strip()
    try:
        if text.replace(".", "", 1).isdecimal():
            return float(text)
        timestamp = datetime.fromisoformat(text)
        return timestamp.replace(tzinfo=timestamp.tzinfo or UTC).timestamp()
    except ValueError:
        raise InputError(t"{OptionRef('cut')} must be a date such as 2024-01-31, got {quote_name(cut)}.") from None
