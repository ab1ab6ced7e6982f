"""Fits a segmentation: tests for structure, clusters the users, and profiles and names the groups."""

from dataclasses import dataclass

from ..data.histories import AD_HOC_USER, Histories
from ..errors import InputError
from ..messages import Notice, OptionRef, format_count
from .config import MAX_GROUP_COUNT, GroupingConfig
from .grouping import Grouping, fit_grouping
from .naming import generate_group_names
from .partition import NO_CATEGORY, Partition
from .profiles import GroupProfile, build_group_profiles
from .space import UserSpace

_SMALL_USER_COUNT = 30  # below this, a negative structure test is attributed to the sample size


@dataclass(frozen=True, eq=False)
class Segmentation:
    space: UserSpace
    grouping: Grouping
    profiles: list[GroupProfile]
    partition: Partition  # the groups' names, and each user's group
    notices: list[Notice]

    def assign_group(self, user: Histories) -> int:
        """Return the group of one stored or ad hoc user, or NO_CATEGORY if they have no values."""
        if user.stored_rows[0] != AD_HOC_USER:
            return int(self.grouping.group[user.users[0]])
        if not self.space.has_query_values(user):
            return NO_CATEGORY
        return int(self.grouping.predict(self.space.project_queries(user))[0])


def fit_segmentation(space: UserSpace, group_count: int | None, config: GroupingConfig) -> Segmentation:
    """Fit `group_count` groups. With None, the count is chosen from the data, and is 1 if it has no structure.

    Raise `InputError` if no user has values, or if `group_count` is too large.
    """
    dataset = space.context.dataset
    item_noun = dataset.traits.item_noun
    has_values = space.has_values
    user_count = int(has_values.sum())
    if user_count == 0:
        raise InputError(f"Cannot form groups: no user has any {item_noun}s.")
    if group_count is not None:
        _check_group_count(group_count, user_count)

    is_significant = group_count == 1 or space.has_structure(config)
    target_count = group_count if group_count or is_significant else 1
    grouping = fit_grouping(space.components.coordinates, has_values, target_count, config)
    profiles = build_group_profiles(dataset, grouping, config)
    if group_count is None and profiles[0].is_diffuse and 2 * len(grouping.get_members(0)) >= user_count:
        # The silhouette rewards a dense cluster of leftover users. More centroids draw the smaller tastes out of it.
        max_count = max(min(config.max_auto_group_count, user_count // config.min_mean_group_size), len(grouping))
        grouping = fit_grouping(space.components.coordinates, has_values, max_count, config)
        profiles = build_group_profiles(dataset, grouping, config)
    # A diffuse group says the least, so it comes last whatever its size.
    order = sorted(range(len(profiles)), key=lambda group: profiles[group].is_diffuse)
    grouping = grouping.reorder(order)
    profiles = [profiles[group] for group in order]
    names = generate_group_names(dataset, profiles)
    partition = Partition([name.full for name in names], grouping.group, [name.short for name in names])

    notices = [] if is_significant else [_make_no_structure_notice(user_count, len(grouping))]
    if group_count and len(grouping) < group_count:
        text = f"Found only {format_count(len(grouping), 'group')} of {group_count}: too many users are identical."
        notices.append(Notice("too_few_groups", text, group_count=len(grouping), requested_count=group_count))
    if empty_count := len(dataset.users) - user_count:
        text = f"Excluded {format_count(empty_count, 'user')} without any {item_noun}s."
        notices.append(Notice("empty_users_excluded", text, user_count=empty_count))
    return Segmentation(space, grouping, profiles, partition, notices)


def _check_group_count(group_count: int, user_count: int) -> None:
    option = OptionRef("groups")
    if group_count > user_count:
        raise InputError(
            t"{option} must be at most {user_count}, the number of users with values, got {group_count}. "
            t"Omit it to choose the number automatically."
        )
    if group_count > MAX_GROUP_COUNT:
        raise InputError(t"{option} must be at most {MAX_GROUP_COUNT}, got {group_count}.")


def _make_no_structure_notice(user_count: int, group_count: int) -> Notice:
    cause = "its users cluster no more strongly than in shuffled copies of it"
    if user_count < _SMALL_USER_COUNT:
        cause = f"with only {format_count(user_count, 'user')}, no pattern stands out from chance"
    text = f"This data has no real groups: {cause}."
    if group_count > 1:
        text += f" The {group_count} shown here may be chance."
    return Notice("no_group_structure", text, user_count=user_count, group_count=group_count)
