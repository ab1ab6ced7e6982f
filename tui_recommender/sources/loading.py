"""The reader's entry point: loads a source from the cache, or through the three stages in `read_source`."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ..core.data.dataset import Dataset
from ..core.data.date_range import DateInput
from ..core.data.id_matcher import IdMatcher
from ..core.data.item_removal import get_source_items, remove_items
from ..core.data.restriction import restrict_dataset
from ..core.data.store import ArrayStore, PrefixedArrayStore
from ..core.data.string_array import StringArray
from ..core.embedding import VectorStore
from ..core.errors import InputError
from ..core.fork_guard import check_not_forked
from ..core.messages import Notice, OptionRef, format_count
from ..core.settings import Settings
from .cache.directory import delete_stale_entries
from .cache.fingerprints import FileFingerprint, fingerprint_files
from .cache.serialization import deserialize_dataset, serialize_dataset
from .cache.store import DiskStore
from .cache.vector_store import DiskVectorStore
from .options import FilePath, ReadOptions
from .report import ReadReport
from .tables.decompression import COMPRESSION_SUFFIXES
from .tables.files import SourceFile, find_copies
from .tables.source import Source, SourceResolver

# The stages import polars, which a cache hit does not need.
lazy from .dataset.builder import build_dataset
lazy from .dataset.label_tables import attach_catalogue
lazy from .id_list_reader import IdListReader, report_unknown_entries
lazy from .schema.exports import is_result_file
lazy from .schema.format_questions import to_question
lazy from .schema.table_selection import infer_source_schemas, list_catalogue_candidates

MIN_CACHED_SOURCE_BYTES = 20 << 20
_TYPICAL_COMPRESSION_RATIO = 10


@dataclass(frozen=True, eq=False, repr=False)
class LoadedData:
    """The result of `load`: a dataset, a report of how it was read, and the state needed to reload it."""

    dataset: Dataset
    report: ReadReport
    read_options: ReadOptions
    settings: Settings
    store: ArrayStore  # for arrays fitted on the dataset; on disk if the source is cached
    resolver: SourceResolver
    data_files: Sequence[SourceFile] = ()  # the files that supplied rows
    unrestricted: LoadedData | None = None  # under a date range: the same source with all its rows
    ignored_names: Sequence[str] = ()  # the ids that `ignore` matched, and its entries that matched none
    vector_store: VectorStore = field(default_factory=VectorStore)  # of all posts, whatever the date range

    def __repr__(self) -> str:
        return f"<{self.report.name}: {self.dataset!r}>"

    @property
    def notices(self) -> list[Notice]:
        return self.report.notices

    def reload(self, **options: Any) -> LoadedData:
        """Return the source under other read options. If only the date range changes, it is not read again."""
        read_options = replace(self.read_options, **options)
        if options and options.keys() <= {"since", "until"}:
            return self.with_date_range(read_options.since, read_options.until)
        return _load_source(self.resolver, read_options, self.settings)

    def with_date_range(self, since: DateInput, until: DateInput, *, persist_fits: bool = False) -> LoadedData:
        """Return the source's rows in this range, which replaces any other. Fits stay in memory by default."""
        source = replace(self.unrestricted or self, settings=self.settings)
        options = replace(source.read_options, since=since, until=until)
        if (date_range := options.date_range) is None:
            return source
        vocabulary_size = self.settings.get_effective("vocabulary")
        dataset = restrict_dataset(source.dataset, date_range, vocabulary_size)
        store = ArrayStore()
        if dataset is source.dataset:
            store = source.store
        elif persist_fits:
            store = PrefixedArrayStore(source.store, f"from {date_range.start!r} to {date_range.stop!r}: ")
        report = source.report.with_notices(*_report_undated_rows(source.dataset))
        return replace(source, dataset=dataset, report=report, read_options=options, store=store, unrestricted=source)

    def ignore_items(self, id_list: object, *, report_unknown: bool = True) -> LoadedData:
        """Return the data without the rows of the source's items in `id_list`: a file, a frame or a collection."""
        report = self.report
        items = row_items = get_source_items(self.dataset, report.transposed)
        if (catalogue := self.dataset.catalogue) is not None:
            items = catalogue.extend_items(row_items, row_items)
        data_column = report.columns.get("user" if report.transposed else "item", "")
        reader = IdListReader(IdMatcher(items, prefers_exact=False), "item", data_column)
        indices, unknown_names = reader.match_list(id_list)
        noun, row_noun = ("item", "row") if self.dataset.post_source is None else ("word", "use")
        dataset, store = self.dataset, self.store
        if indices:
            vocabulary_size = self.settings.get_effective("vocabulary")
            row_indices = [index for index in indices if index < len(row_items)]
            dataset, row_count = remove_items(dataset, row_indices, report.transposed, vocabulary_size)
            if catalogue is not None:
                dataset = replace(dataset, catalogue=catalogue.unlist_items(items.take(np.unique(indices))))
            digest = hashlib.sha256(np.array(indices, np.int64)).hexdigest()
            store = PrefixedArrayStore(store, f"without items {digest}: ")
            counts = f"{format_count(row_count, row_noun)} of {format_count(len(indices), noun)}"
            message = t"{OptionRef('ignore')} dropped {counts}."
            report = report.with_notices(Notice("items_ignored", message, row_count=row_count, item_count=len(indices)))
        if unknown_names and report_unknown:
            report = report.with_notices(report_unknown_entries("ignore", unknown_names, noun))
        if isinstance(id_list, str | PathLike):
            path = Path(os.path.expanduser(id_list)).absolute()  # noqa: PTH111 (Path's raises for an unknown user)
            report = replace(report, source_paths=[*report.source_paths, str(path)])
        ignored_names = [*self.ignored_names, *(items.ids[index] for index in indices), *unknown_names]
        return replace(self, dataset=dataset, report=report, store=store, ignored_names=ignored_names)

    def exclude_paths(self, paths: Sequence[FilePath]) -> LoadedData:
        """Return the source read again without the files at `paths`, or `self` if it is one file or lacks them."""
        resolver = self.resolver.exclude_paths(paths)
        if not any(map(resolver.is_excluded, self.data_files)):
            return self
        if any(map(resolver.is_excluded, resolver.resolve_source().locations[0].files)):
            return self
        return _load_source(resolver, self.read_options, self.settings)

    def exclude_test_data(self, test_data: LoadedData) -> LoadedData:
        """Return the source read again without the files of `test_data`, or `self` if none of them supplied rows."""
        if not find_copies(self.data_files, test_data.data_files):
            return self
        return _load_source(self.resolver, self.read_options, self.settings, test_data.data_files)


def load_dataset(
    source: object,
    options: ReadOptions,
    settings: Settings,
    pipe_cache: dict[str, Any] | None = None,
    test_files: Sequence[SourceFile] = (),
    excluded_paths: Sequence[FilePath] = (),
) -> LoadedData:
    """Load `source`: a path, a list of paths, "-", a sample's name, a frame, a dict or a matrix, without `test_files`.

    Raise `AmbiguousSchemaError` if further options are needed, and another `InputError` for invalid input.
    A pipe can be read only once, so a caller that may retry passes a `pipe_cache` to hold its content.
    `excluded_paths` are other inputs, which are not data even if they lie in a source directory.
    """
    return _load_source(SourceResolver(source, pipe_cache, excluded_paths), options, settings, test_files)


def read_source(
    source: Source, option_files: dict[str, SourceFile], options: ReadOptions, settings: Settings
) -> tuple[Dataset, ReadReport]:
    """Run the reader's three stages. `option_files` maps an option, such as "labels", to the file that it names."""
    selection = infer_source_schemas(source, options)
    dataset, report = build_dataset(source, selection, option_files, options, settings)
    data_files = set(selection.files)
    indices = [index for index, file in enumerate(source.files) if file in data_files]
    inputs = [file for file in dict.fromkeys(source.files) if file in data_files or not is_result_file(file)]
    paths = [str(file.disk_path) for file in (*inputs, *option_files.values()) if file.disk_path is not None]
    return dataset, replace(report, source_paths=paths, data_file_indices=indices)


def _load_source(
    resolver: SourceResolver, options: ReadOptions, settings: Settings, test_files: Sequence[SourceFile] = ()
) -> LoadedData:
    # These options apply after the cache, so that one entry serves all their values.
    all_rows = _load_all_rows(resolver, replace(options, since=None, until=None, ignore=None), settings, test_files)
    if options.ignore is not None:
        read_options = replace(all_rows.read_options, ignore=options.ignore)
        all_rows = replace(all_rows.ignore_items(options.ignore), read_options=read_options)
    return all_rows.with_date_range(options.since, options.until, persist_fits=True)


def _report_undated_rows(dataset: Dataset) -> list[Notice]:
    if not (row_count := int(np.count_nonzero(np.isnan(dataset.require_dates())))):
        return []
    message = f"The date range omits {format_count(row_count, 'row')} without a time."
    return [Notice("undated_rows_omitted", message, row_count=row_count)]


def _load_all_rows(
    resolver: SourceResolver, options: ReadOptions, settings: Settings, test_files: Sequence[SourceFile]
) -> LoadedData:
    source, option_files = resolver.resolve_source(test_files), resolver.resolve_option_files(options)
    files = [*source.files, *option_files.values()]
    fingerprints = fingerprint_files(files)
    delete_stale_entries()
    store = None
    if source.locations and _should_cache(files, fingerprints, options):
        store = DiskStore(_make_cache_key(source, files, options, settings), fingerprints)
    if store and (entry := store.read_entry("data")):
        dataset, report = deserialize_dataset(*entry)
    else:
        check_not_forked("Reading data")
        try:
            dataset, report = read_source(source, option_files, options, settings)
        except InputError as error:
            _check_unchanged(files, fingerprints)
            raise to_question(error) from error.__cause__
        _check_unchanged(files, fingerprints)
        if store:
            store.write_entry("data", *serialize_dataset(dataset, report))

    source_paths = report.source_paths
    array_store = store or ArrayStore()
    # Siblings without a catalogue's name are tried after the cache, so that unrelated files invalidate no entry.
    siblings = [file for location in source.locations for file in location.other_siblings]
    is_from_posts = "text" in report.columns or dataset.kind == "posts"
    if siblings and not is_from_posts and report.catalogue is None and options.labels is None:
        data_paths = {file.disk_path for file in source.files}
        siblings = [file for file in siblings if file.disk_path not in data_paths]
        dataset, report = attach_catalogue(dataset, report, list_catalogue_candidates(siblings, options))
        if store and report.catalogue is not None:  # the blend's fit depends on it
            catalogue_files = [file for file in siblings if str(file.disk_path) in report.source_paths]
            array_store = PrefixedArrayStore(store, f"with {fingerprint_files(catalogue_files)!r}: ")

    report = replace(report, name=source.name, source_paths=list(dict.fromkeys(source_paths + report.source_paths)))
    data_files = [files[index] for index in report.data_file_indices]
    vector_store = _open_vector_store(dataset, data_files, fingerprints, options)
    return LoadedData(dataset, report, options, settings, array_store, resolver, data_files, vector_store=vector_store)


def _open_vector_store(
    dataset: Dataset, data_files: list[SourceFile], fingerprints: dict[str, FileFingerprint], options: ReadOptions
) -> VectorStore:
    """Return a store on disk if all `data_files` are, whatever their size, since embedding even a small one is slow."""
    if options.no_cache or not data_files or not all(isinstance(file.content, Path) for file in data_files):
        return VectorStore()
    paths = [str(file.disk_path) for file in data_files]
    versions = {path: repr([fingerprints.get(path), fingerprints.get(f"{path}-wal")]) for path in paths}
    texts = StringArray.from_empty_strings(0) if dataset.post_source is None else dataset.post_source.posts.texts
    store = DiskVectorStore(versions, texts)
    store.delete_removed_texts()
    return store


def _should_cache(files: list[SourceFile], fingerprints: dict[str, FileFingerprint], options: ReadOptions) -> bool:
    """Return whether all inputs are files on disk, and their estimated uncompressed size justifies caching."""
    label_options = (options.labels, options.user_labels)
    has_label_objects = not all(isinstance(labels, str | PathLike | None) for labels in label_options)
    if options.no_cache or has_label_objects or not all(isinstance(file.content, Path) for file in files):
        return False
    byte_count = 0
    for path, fingerprint in fingerprints.items():
        is_compressed = path.lower().endswith((*COMPRESSION_SUFFIXES, ".zip"))
        byte_count += fingerprint.size * (_TYPICAL_COMPRESSION_RATIO if is_compressed else 1)
    return byte_count >= MIN_CACHED_SOURCE_BYTES


def _make_cache_key(source: Source, files: list[SourceFile], options: ReadOptions, settings: Settings) -> object:
    locations = [(location.name, location.is_directory, len(location.files)) for location in source.locations]
    option_values = {name: repr(value) for name, value in options.get_explicit_values().items()}
    vocabulary_size = int(settings.get_effective("vocabulary")) if options.transpose else None
    return [locations, [(file.name, file.member) for file in files], option_values, vocabulary_size]


def _check_unchanged(files: list[SourceFile], before: dict[str, FileFingerprint]) -> None:
    after = fingerprint_files(files)
    for path in before | after:
        if before.get(path) != after.get(path):
            raise InputError(f"{Path(path).name} changed while it was read. Open it again once it is written.")
