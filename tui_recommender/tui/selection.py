"""The selected user and item, and the back stack of earlier selections."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace

lazy from ..core.linalg.arrays import Array

type _Indices = Array  # @dataclass would resolve the lazy import in a field type, but not in an alias


@dataclass(frozen=True)
class UserRef:
    id: str


@dataclass(frozen=True)
class ItemRef:
    id: str


@dataclass(frozen=True)
class AdHocUser:
    """A reference to the user who is defined in the What if view. The screen labels this user "you"."""


type EntityRef = UserRef | AdHocUser | ItemRef


@dataclass(frozen=True)
class AdHocProfile:
    """The data of the `AdHocUser`: ratings by item id, oldest first, or a text if the dataset holds posts."""

    ratings: Mapping[str, float] = field(default_factory=dict)
    text: str = ""
    base_user: UserRef | None = None  # the stored user whose history precedes `ratings`
    repeated_values: Mapping[str, tuple[float, ...]] = field(default_factory=dict)  # the events that a rating merges
    _item_order: tuple[str, ...] = field(init=False, repr=False)  # for equality, since that of dicts ignores order

    def __post_init__(self) -> None:
        object.__setattr__(self, "_item_order", tuple(self.ratings))

    @property
    def is_empty(self) -> bool:
        return not self.ratings and not self.text.strip() and self.base_user is None

    def list_events(self) -> tuple[tuple[str, float], ...]:
        """Return the (item id, value) events, oldest first. The events of a repeated item are adjacent."""
        return tuple(
            (item_id, value)
            for item_id, rating in self.ratings.items()
            for value in self.repeated_values.get(item_id, (rating,))
        )

    def with_ratings(self, ratings: Mapping[str, float]) -> AdHocProfile:
        """Return the profile with `ratings`. An item whose value changes becomes a single event."""
        repeated_values = {
            item_id: values
            for item_id, values in self.repeated_values.items()
            if ratings.get(item_id) == self.ratings.get(item_id)
        }
        return replace(self, ratings=ratings, repeated_values=repeated_values)


def reorder_ratings(ratings: Mapping[str, float], item_ids: Collection[str]) -> dict[str, float]:
    """Return `ratings` with the items of `item_ids` in that order. Every other item keeps its position."""
    moved_ids = dict.fromkeys(item_id for item_id in item_ids if item_id in ratings)
    replacements = iter(moved_ids)
    ordered_ids = [next(replacements) if item_id in moved_ids else item_id for item_id in ratings]
    return {item_id: ratings[item_id] for item_id in ordered_ids}


@dataclass(frozen=True, eq=False)
class UserFilter:
    """A subset to which the user list is restricted, such as one group."""

    name: str
    user_indices: _Indices  # ascending


@dataclass(frozen=True)
class PanePosition:
    cursor: int
    scroll_top: int = 0


@dataclass(frozen=True)
class NavigationEntry:
    """An entry of the back stack: the state that the action `back` restores."""

    view_name: str
    user: UserRef | AdHocUser
    item: ItemRef | None
    focused_pane_id: str | None
    pane_positions: Mapping[str, PanePosition]  # by pane id
    post_text: str | None = None  # see `Selection`


@dataclass(frozen=True)
class Selection:
    user: UserRef | AdHocUser
    item: ItemRef | None = None
    pinned: UserRef | None = None
    pinned_for: UserRef | None = None  # if set, the pin expires when `user` changes from this one
    ad_hoc_profile: AdHocProfile = field(default_factory=AdHocProfile)
    suspended_user: UserRef | AdHocUser | None = None  # selected until a date range excluded them
    suspended_ratings: Mapping[str, float] = field(default_factory=dict)  # of items outside the date range
    rating_order: tuple[str, ...] = ()  # of all rated items, suspended or not, when the date range last changed
    suspended_base_user: UserRef | None = None  # the profile's, until a date range excluded them
    user_filter: UserFilter | None = None
    back_stack: tuple[NavigationEntry, ...] = ()
    post_text: str | None = None  # of the post whose similar posts the Posts view lists

    def with_entity(self, entity: EntityRef) -> Selection:
        if isinstance(entity, ItemRef):
            return replace(self, item=entity)
        return replace(self, user=entity, suspended_user=self.suspended_user if entity == self.user else None)

    def with_navigation_entry(self, entry: NavigationEntry) -> Selection:
        return replace(self, back_stack=(*self.back_stack, entry))

    def restrict_to(self, exists: Callable[[EntityRef], bool], fallback_user: UserRef) -> Selection:
        """Return the selection for another date range, in which only the entities that pass `exists` have rows.

        The selected user and the ratings of other items are suspended until a later range includes them. The user
        filter is dropped, since it holds indices.
        """

        def keep_existing[T: EntityRef](entity: T | None) -> T | None:
            return entity if entity is not None and exists(entity) else None

        profile = self.ad_hoc_profile
        all_ratings = reorder_ratings({**self.suspended_ratings, **profile.ratings}, self.rating_order)
        all_ratings = reorder_ratings(all_ratings, profile.ratings)
        base_user = profile.base_user or self.suspended_base_user
        ratings = {item_id: value for item_id, value in all_ratings.items() if exists(ItemRef(item_id))}
        preferred_user = self.suspended_user or self.user
        entries = (entry for entry in self.back_stack if exists(entry.user))
        return replace(
            self,
            user=keep_existing(preferred_user) or keep_existing(self.user) or fallback_user,
            suspended_user=None if exists(preferred_user) else preferred_user,
            item=keep_existing(self.item),
            pinned=keep_existing(self.pinned),
            ad_hoc_profile=replace(profile, ratings=ratings, base_user=keep_existing(base_user)),
            rating_order=tuple(all_ratings),
            suspended_base_user=None if keep_existing(base_user) else base_user,
            suspended_ratings={item_id: value for item_id, value in all_ratings.items() if item_id not in ratings},
            user_filter=None,
            back_stack=tuple(replace(entry, item=keep_existing(entry.item)) for entry in entries),
        )

    def drop_expired_pin(self) -> Selection:
        if self.pinned_for in (None, self.user):
            return self
        return replace(self, pinned=None, pinned_for=None)
