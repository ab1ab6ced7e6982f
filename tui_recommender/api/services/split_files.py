"""Writes the training and the test rows of `evaluate` to files, on which another model can be trained."""

import os
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from ...core.data.dataset import PostDataset
from ...core.errors import InputError
from ...core.evaluation.holdout import RelevanceRule
from ...core.evaluation.splits import Split
from ...core.messages import Notice, OptionRef, quote_name
from ...core.split_format import TEST_FILE_NAME, TRAIN_FILE_NAME
from ...output.atomic_write import check_output_path
from ...output.split_export import SPLIT_SUFFIXES, export_split
from ..context import ServiceContext
from .holdouts import HoldoutService, parse_cut


@dataclass(frozen=True)
class SplitFiles:
    """The files that `write_split` wrote. `split` is the split's name, and `description` says what it holds out."""

    train: Path
    test: Path
    train_rows: int
    test_rows: int
    split: str
    description: str
    notices: list[Notice]


@dataclass(frozen=True)
class SplitFileService:
    context: ServiceContext

    def write_split(
        self,
        output: str | os.PathLike[str],
        *,
        split: str | None = None,
        cut: str | float | date | None = None,
        seed: int = 0,
        liked: float | None = None,
        repeats: bool = False,
        force: bool = False,
    ) -> SplitFiles:
        """Write train.csv and test.csv to the directory `output`, with the rows that `evaluate` uses for these options.

        `liked` and `repeats` only affect which split "auto" selects. Existing files are replaced only with `force`.
        """
        dataset = self.context.data.dataset
        if isinstance(dataset, PostDataset):
            raise InputError("Posts have no rows of users and items to split. Only ratings and counts do.")
        test_split = Split(split or "auto", parse_cut(cut), seed)
        directory = Path(os.path.expanduser(output))  # noqa: PTH111 (Path's raises for an unknown user)
        train_path, test_path = directory / TRAIN_FILE_NAME, directory / TEST_FILE_NAME
        protected_paths = self.context.data.report.source_paths
        if os.path.isdir(directory):  # noqa: PTH112 (it returns False for an invalid path)
            for path in (train_path, test_path):
                check_output_path(path, SPLIT_SUFFIXES, force=force, protected_paths=protected_paths)
            self._check_not_source(directory)

        holdout = HoldoutService(self.context).build_holdout(None, test_split, RelevanceRule(liked, repeats))
        train_rows, test_rows = holdout.train.interactions, holdout.test_rows
        export_split(
            {train_path: train_rows, test_path: test_rows}, dataset, force=force, protected_paths=protected_paths
        )
        # The other notices say which test rows `evaluate` ignores, and the file has those too.
        notices = [notice for notice in holdout.notices if notice.code == "undated_rows_excluded"]
        if holdout.has_ratings and holdout.relevance_threshold is None:
            message = (
                t"This split counts every held-out rating as a hit. With {OptionRef('test')}, "
                t"pass {OptionRef('liked', dataset.scale[0])} for the same result."
            )
            notices.append(Notice("any_rating_relevant", message))
        counts = len(train_rows), len(test_rows)
        return SplitFiles(train_path, test_path, *counts, holdout.split, holdout.description, notices)

    def _check_not_source(self, directory: Path) -> None:
        locations = self.context.data.resolver.resolve_source().locations
        files = [file for location in locations if location.is_directory for file in location.files]
        paths = [file.content for file in files if file.member is None and not file.directory_parts]
        if any(isinstance(path, Path) and path.parent.samefile(directory) for path in paths):
            raise InputError(
                t"{quote_name(directory, 200)} is the source directory, which would then have every row twice. "
                t"Pass another {OptionRef('output')}, such as a subdirectory."
            )
