"""Clusters the users, projects them onto a map, and finds outliers in the neighbour graph."""

from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path

import numpy as np

from ...core.data.attribute import Attribute
from ...core.data.histories import Histories
from ...core.data.id_index import IdIndex
from ...core.data.string_array import StringArray
from ...core.errors import InputError
from ...core.groups.config import GroupingConfig
from ...core.groups.partition import NO_CATEGORY, Partition
from ...core.linalg.arrays import Array
from ...core.linalg.sparse import count_per_row, sum_by_column
from ...core.linalg.top_k import rank_positive
from ...core.messages import Notice, OptionRef, quote_name
from ...core.options import check_count
from ...core.personal_data import find_shared_labels, is_personal_column, is_personal_id
from ...core.settings import DEFAULT_NEIGHBOUR_COUNT
from ...core.similarity.factory import get_similarity
from ...core.similarity.registry import SEMANTIC_METRIC, resolve_metric
from ...output.palette import COLOUR_COUNT, Palette
from ..context import ServiceContext
from ..records import ClosePair, Crossover, Group, GroupItem
from ..resolver import UserInput
from ..results import Results
from .batch import BatchService
from .neighbours import list_text_notices
lazy from ...core.groups.graph_analysis import UserEvidence, find_closest_pairs, find_crossovers
lazy from ...core.groups.layout import MapLayout
lazy from ...core.groups.profiles import GroupProfile
lazy from ...core.groups.segmentation import Segmentation, fit_segmentation  # SciPy's clustering takes 0.1 s to import
lazy from ...core.groups.semantic_space import SemanticSpace
lazy from ...core.groups.space import ItemSpace, UserSpace
lazy from ...core.similarity.semantic import Semantic
lazy from ...output.export import export_rows

DEFAULT_PAIR_COUNT = 100
DEFAULT_PAIR_METRIC = "cosine"  # it covers all items of both users, so it is 1 only for duplicates
BY_GROUP = "group"
BY_LABEL = "label"

_MAX_COUNTED_VALUES = 200  # distinct labels, or tags of one attribute, per group
_MAX_COLOURED_LABELS = 12


def get_group_metric(metric: str | None) -> str | None:
    """Return `metric` if the groups and the map depend on it, and otherwise None."""
    return SEMANTIC_METRIC if str(metric).lower() == SEMANTIC_METRIC else None


@dataclass(frozen=True)
class GroupService:
    """In every method, `groups` is the number of groups. None selects it from the data.

    The groups and the map are the same under every `metric` except `semantic`, whose vectors they then use.
    """

    context: ServiceContext

    def list_groups(self, groups: int | None = None, *, metric: str | None = None, seed: int = 0) -> Results[Group]:
        """Return the groups of users, largest first and diffuse ones last. Data without structure has one."""
        segmentation = self._get_segmentation(groups, metric, seed)
        rows = [self._get_group(segmentation, index) for index in range(len(segmentation.grouping))]
        return self.context.make_results(Group, rows, [*segmentation.notices, *self._list_text_notices(metric)])

    def find_user_group(
        self,
        user: UserInput | None = None,
        groups: int | None = None,
        *,
        text: str | None = None,
        metric: str | None = None,
        seed: int = 0,
    ) -> Results[Group]:
        """Return a list with the group of a stored or ad hoc user. It is empty for a user without values."""
        history, notices = self.context.resolver.resolve_history(user, text)
        segmentation = self._get_segmentation(groups, metric, seed)
        notices = [*notices, *segmentation.notices, *self._list_text_notices(metric, history)]
        rows = self.context.make_results(Group, notices=notices)
        index = segmentation.assign_group(history)
        if index < 0:
            noun = self.context.dataset.traits.item_noun
            rows.notices.append(Notice("no_group", f"A user without any {noun}s of this data has no group."))
        else:
            rows.append(self._get_group(segmentation, index))
        return rows

    def get_group_numbers(self, groups: int | None = None, *, metric: str | None = None, seed: int = 0) -> Array:
        """Return each user's 1-based group, in the order of `dataset.users.ids`, or 0 for a user without values."""
        return self._get_segmentation(groups, metric, seed).grouping.group + 1

    def list_group_items(
        self, group: int, groups: int | None = None, *, metric: str | None = None, seed: int = 0
    ) -> Results[GroupItem]:
        """Return the distinctive items of the group with the 1-based number `group`, most distinctive first."""
        profiles = self._get_segmentation(groups, metric, seed).profiles
        check_count("group", group, max_value=len(profiles))
        profile = profiles[group - 1]
        dataset = self.context.dataset
        item_ids = [dataset.items.ids[item] for item in profile.items]
        titles = [dataset.items.get_title(item) for item in profile.items]
        shares = profile.share_inside.tolist(), profile.share_outside.tolist()
        return self.context.zip_results(GroupItem, item_ids, titles, *shares)

    def write_groups(
        self,
        path: str | PathLike[str],
        groups: int | None = None,
        *,
        force: bool = False,
        metric: str | None = None,
        seed: int = 0,
    ) -> int:
        """Write `user, group` for every user as CSV, JSON or Parquet, and return the number of rows."""
        numbers = self.get_group_numbers(groups, metric=metric, seed=seed).tolist()
        assignments = zip(self.context.dataset.users.ids, numbers, strict=True)
        rows = ({"user": user, "group": number or None} for user, number in assignments)
        source_paths = self.context.data.report.source_paths
        export_rows(rows, ["user", "group"], Path(path), force=force, protected_paths=source_paths)
        return len(numbers)

    def get_shared_labels(self) -> Partition | None:
        """Return the users by label if several labels are shared, as parties are and personal names are not."""
        labels = self._partition_by_label()
        return labels if labels is not None and len(labels.names) > 1 else None

    def get_palette(self) -> Palette:
        """Return the palette of the source's most frequent shared labels, which no date range changes."""
        source = self.context.data.unrestricted
        if source is None or source.dataset.users.labels is None:
            labels = self._partition_by_label()
        else:
            build = partial(_partition_shared_labels, source.dataset.users.labels)
            labels = self.context.fit_context.memoize("unrestricted users by label", build)
        return Palette() if labels is None or len(labels.names) < 2 else Palette(labels.names[:COLOUR_COUNT])

    def get_shared_label(self, user: object) -> str:
        """Return the label of `user`, or an empty string if it is personal."""
        labels = self._partition_by_label()
        if labels is None:
            return ""
        category = labels.category[self.context.resolver.resolve_user_index(user)]
        return "" if category == NO_CATEGORY else labels.names[category]

    def get_shared_tags(self) -> dict[str, Array]:
        """Return the indices of the tags that are not personal, most frequent first, by user attribute."""
        return self.context.fit_context.memoize("shared tags", partial(_find_shared_tags, self.context.dataset.users))

    def has_personal_id(self, user_id: str) -> bool:
        """Return whether `user_id` is an e-mail address or a telephone number."""
        return is_personal_id(user_id, self.context.data.report.columns.get("user", ""))

    def get_label_noun(self) -> str:
        """Return the name of the attribute that holds the categorical labels, such as "party", or else "label"."""
        labels = self.get_shared_labels()
        if labels is None:
            return "label"
        for name, tags in self.get_shared_tags().items():
            attribute = self.context.dataset.users.attributes[name]
            is_unnamed = name.removeprefix("column ").isdigit()  # its file had no header
            if not is_unnamed and {attribute.tags[tag] for tag in tags} == set(labels.names):
                return name
        return "label"

    def find_crossovers(
        self, metric: str | None = None, k: int = DEFAULT_NEIGHBOUR_COUNT, *, scheduler: str | None = None
    ) -> Results[Crossover]:
        """Return the users most of whose `k` neighbours share another label, by evidence. Computes `graph`."""
        labels = self.get_shared_labels()
        if labels is None:
            raise InputError(t"Crossovers need categorical labels, such as parties. Pass {OptionRef('user_labels')}.")
        evidence = UserEvidence.from_dataset(
            self.context.dataset, get_similarity(self.context.fit_context, metric).uses_texts
        )
        graph = BatchService(self.context).iter_neighbour_pairs(metric, k, scheduler)
        crossovers = find_crossovers(graph, labels, evidence)
        users = self.context.dataset.users
        user_ids = [users.ids[user] for user in crossovers.user]
        user_labels = [users.get_label(user) for user in crossovers.user]
        other_labels = [labels.names[label] for label in crossovers.other_label]
        counts = crossovers.votes.tolist(), crossovers.labelled_neighbours.tolist()
        activities = evidence.activity[crossovers.user].tolist()
        rows = self.context.zip_results(Crossover, user_ids, user_labels, other_labels, *counts, activities)
        if not rows:
            rows.notices.append(Notice("no_crossovers", "No user has a majority of neighbours with another label."))
        rows.notices += self._list_text_notices(metric)
        return rows

    def find_closest_pairs(
        self, metric: str | None = None, n: int = DEFAULT_PAIR_COUNT, *, scheduler: str | None = None
    ) -> Results[ClosePair]:
        """Return the `n` closest pairs of nearest neighbours, ranked by evidence. `metric` defaults to cosine."""
        check_count("n", n)
        similarity = get_similarity(self.context.fit_context, metric or DEFAULT_PAIR_METRIC)
        name = similarity.info.name
        graph = BatchService(self.context).iter_neighbour_pairs(name, 1, scheduler)
        evidence = UserEvidence.from_dataset(self.context.dataset, similarity.uses_texts)
        pairs = find_closest_pairs(graph, similarity.higher_is_closer, n, evidence)
        ids = self.context.dataset.users.ids
        user_ids = [ids[user] for user in pairs.query]
        other_ids = [ids[user] for user in pairs.user]
        columns = pairs.value.tolist(), pairs.shared.astype(int).tolist(), pairs.thin.tolist()
        rows = self.context.zip_results(ClosePair, user_ids, other_ids, *columns)
        if not rows:
            rows.notices.append(Notice("no_pairs", f"No two users are neighbours under {quote_name(name)}."))
        rows.notices += self._list_text_notices(metric)
        return rows

    def list_map_colourings(self) -> list[str]:
        """Return the values of `colouring` that `compute_map_layout` supports: group, user attributes, then label."""
        labels = [] if self.get_shared_labels() is None else [BY_LABEL]
        reserved_names = (BY_GROUP, BY_LABEL, self.get_label_noun())
        attributes = self.context.dataset.users.attributes
        names = [
            name
            for name, tags in self.get_shared_tags().items()
            if len(tags) > 1 and name not in reserved_names and count_per_row(attributes[name].membership).max() == 1
        ]
        return [BY_GROUP, *names, *labels]

    def compute_map_layout(
        self,
        colouring: str = BY_GROUP,
        groups: int | None = None,
        components: tuple[int, int] | None = None,
        *,
        metric: str | None = None,
    ) -> MapLayout:
        """Return all users on two 0-based principal `components`, by default those that best separate the colours."""
        for component in components or ():
            check_count("components", component, min_value=0)
        if colouring == BY_GROUP:
            partition = self._get_segmentation(groups, metric).partition
        elif colouring == BY_LABEL and (labels := self.get_shared_labels()) is not None:
            partition = labels.limit_categories(_MAX_COLOURED_LABELS)
        elif colouring in self.list_map_colourings():
            tags = self.get_shared_tags()[colouring][:_MAX_COLOURED_LABELS]
            partition = Partition.from_attribute(self.context.dataset.users.attributes[colouring], tags)
        else:
            choices = " or ".join(self.list_map_colourings())
            raise InputError(f"This map cannot be coloured by {quote_name(colouring)}. Choose {choices}.")
        return MapLayout.from_partition(self._get_space(metric), partition, components)

    def project_onto_map(self, layout: MapLayout, user: UserInput | None = None, *, text: str | None = None) -> Array:
        """Return the (x, y) coordinates of a stored or ad hoc user in `layout`."""
        history, _ = self.context.resolver.resolve_history(user, text)
        return layout.project_user(history)

    def _get_space(self, metric: str | None) -> UserSpace:
        context = self.context.fit_context
        if resolve_metric(metric, context.dataset.kind, context.settings).name != SEMANTIC_METRIC:
            return ItemSpace(context)
        similarity = get_similarity(context, metric)
        assert isinstance(similarity, Semantic)
        similarity.prepare()  # outside the lock of `memoize`, so that a waiting thread shows the embedding's progress
        return context.memoize("semantic space", partial(SemanticSpace.from_similarity, similarity))

    def _list_text_notices(self, metric: str | None, query: Histories | None = None) -> list[Notice]:
        if get_group_metric(metric) is None:
            return []
        return list_text_notices(get_similarity(self.context.fit_context, metric), query)

    def _get_segmentation(self, groups: int | None, metric: str | None, seed: int = 0) -> Segmentation:
        if groups is not None:
            check_count("groups", groups)
        check_count("seed", seed, min_value=0)
        config = GroupingConfig(seed=seed)
        space = self._get_space(metric)
        fit = partial(fit_segmentation, space, groups, config)
        return self.context.fit_context.memoize(("segmentation", space, groups, config), fit)

    def _partition_by_label(self) -> Partition | None:
        labels = self.context.dataset.users.labels
        if labels is None:
            return None
        return self.context.fit_context.memoize("users by label", partial(_partition_shared_labels, labels))

    def _get_group(self, segmentation: Segmentation, index: int) -> Group:
        build = partial(self._build_group, segmentation, index)
        return self.context.fit_context.memoize(("group", segmentation, index), build)

    def _build_group(self, segmentation: Segmentation, index: int) -> Group:
        dataset = self.context.dataset
        profile = segmentation.profiles[index]
        members = segmentation.grouping.get_members(index)
        labels = self._partition_by_label()
        attributes = dataset.users.attributes
        typical_ids = [dataset.users.ids[user] for user in profile.typical_members]
        return Group(
            group=index + 1,
            name=segmentation.partition.names[index],
            size=len(members),
            items=[dataset.items.get_title(item) for item in profile.items],
            members=[user_id for user_id in typical_ids if not self.has_personal_id(user_id)],
            labels={} if labels is None else labels.count_categories(members, _MAX_COUNTED_VALUES),
            activity=int(np.median(dataset.activity[members])),
            tags=profile.tags,
            attributes={
                name: _count_tags(attributes[name], tags, members) for name, tags in self.get_shared_tags().items()
            },
            description=_describe_diffuse_group(profile, dataset.traits.item_noun) if profile.is_diffuse else "",
        )


def _partition_shared_labels(labels: StringArray) -> Partition:
    return Partition.from_labels(labels).drop_personal_categories()


def _describe_diffuse_group(profile: GroupProfile, item_noun: str) -> str:
    return " ".join([f"No {item_noun} sets these users far apart.", *(habit.sentence for habit in profile.habits)])


def _find_shared_tags(users: IdIndex) -> dict[str, Array]:
    tags_by_attribute = {}
    for name, attribute in users.attributes.items():
        counts = attribute.count_tags()
        is_shared = find_shared_labels(attribute.tags.__getitem__, counts, len(users))
        if is_shared.any() and not is_personal_column(name):
            tags_by_attribute[name] = rank_positive(counts * is_shared)
    return tags_by_attribute


def _count_tags(attribute: Attribute, tags: Array, users: Array) -> dict[str, int]:
    """Return how many of `users` have each of `tags`, most frequent first."""
    counts = sum_by_column(attribute.membership[users]) * np.isin(np.arange(len(attribute.tags)), tags)
    return {attribute.tags[tag]: int(counts[tag]) for tag in rank_positive(counts)[:_MAX_COUNTED_VALUES]}
