"""The layout of the user map: a scatter plot of two principal components, with labelled axes."""

from dataclasses import dataclass

import numpy as np

from ..data.histories import Histories
from ..linalg.arrays import Array
from .naming import abbreviate_title
from .partition import Partition
from .profiles import is_personal_title
from .space import UserSpace

_MARGIN_FACTOR = 1.04


@dataclass(frozen=True)
class MapAxis:
    component: int
    variance_ratio: float  # 0 if the data has no such component
    positive_titles: list[str]  # of the items with the largest positive loadings
    negative_titles: list[str]


@dataclass(frozen=True)
class Viewport:
    """A rectangle centred on (x, y), in PCA coordinates."""

    x: float
    y: float
    half_width: float
    half_height: float

    def zoom(self, factor: float, centre: Array) -> Viewport:
        x, y = map(float, centre)
        return Viewport(x, y, self.half_width / factor, self.half_height / factor)

    def to_relative_coordinates(self, points: Array) -> tuple[Array, Array]:
        """Return the offsets of the (2, n) `points` from the left and from the top, from 0 to 1 if visible."""
        from_left = (points[0] - self.x) / (2 * self.half_width) + 0.5
        from_top = (self.y - points[1]) / (2 * self.half_height) + 0.5
        return from_left, from_top


@dataclass(frozen=True, eq=False)
class MapLayout:
    space: UserSpace
    partition: Partition  # determines the colours
    x_axis: MapAxis
    y_axis: MapAxis
    points: Array  # (2, users) float32
    shuffled_users: Array  # a fixed permutation, so that every prefix is a uniform sample
    shuffled_points: Array  # `points` in that order
    full_viewport: Viewport

    @classmethod
    def from_partition(
        cls, space: UserSpace, partition: Partition, components: tuple[int, int] | None = None
    ) -> MapLayout:
        """Lay out all users on `components`, by default the two that best separate `partition`."""
        coordinates = space.components.coordinates
        if components is None:
            components = partition.find_separating_components(coordinates)
        points = _select_components(coordinates, components)
        order = np.random.default_rng(0).permutation(len(coordinates))
        low, high = points.min(axis=1), points.max(axis=1)
        x, y = ((low + high) / 2).tolist()
        half_extents = _MARGIN_FACTOR * (high - low) / 2
        half_width, half_height = np.where(high > low, half_extents, 1).tolist()
        viewport = Viewport(x, y, half_width, half_height)
        x_axis, y_axis = (_build_axis(space, component) for component in components)
        return cls(space, partition, x_axis, y_axis, points, order, points.take(order, axis=1), viewport)

    @property
    def components(self) -> tuple[int, int]:
        return self.x_axis.component, self.y_axis.component

    @property
    def component_count(self) -> int:
        return len(self.space.components.variance_ratios)

    def project_user(self, user: Histories) -> Array:
        """Return the (2,) map coordinates of one stored or ad hoc user."""
        return _select_components(self.space.project_queries(user), self.components)[:, 0]

    def sample_visible_users(self, viewport: Viewport, max_count: int) -> tuple[Array, int]:
        """Return a uniform sample of at most `max_count` users inside `viewport`, and the total number inside it."""
        if viewport == self.full_viewport:
            return self.shuffled_users[:max_count], len(self.shuffled_users)
        x, y = self.shuffled_points
        is_visible = np.abs(x - viewport.x) < viewport.half_width
        is_visible &= np.abs(y - viewport.y) < viewport.half_height
        visible = np.flatnonzero(is_visible)
        return self.shuffled_users[visible[:max_count]], len(visible)


def find_central_point(points: Array) -> int:
    """Return the index of the (n, 2) point nearest to the median, which may itself lie between two clusters."""
    return int(np.abs(points - np.median(points, axis=0)).sum(axis=1).argmin())


def _select_components(coordinates: Array, components: tuple[int, int]) -> Array:
    """Return (2, n) float32 points. A component that the data lacks is 0 for all of them."""
    points = np.zeros((2, len(coordinates)), np.float32)
    for axis, component in enumerate(components):
        if component < coordinates.shape[1]:
            points[axis] = coordinates[:, component]
    return points


def _build_axis(space: UserSpace, component: int) -> MapAxis:
    variance_ratios = space.components.variance_ratios
    if component >= len(variance_ratios):
        return MapAxis(component, 0.0, [], [])
    dataset = space.context.dataset

    def list_titles(sign: int) -> list[str]:
        full_titles = space.list_loading_titles(component, sign)
        titles = (abbreviate_title(title) for title in full_titles if not is_personal_title(dataset, title))
        return list(dict.fromkeys(titles))  # instalments of a series may abbreviate to the same title

    return MapAxis(component, float(variance_ratios[component]), list_titles(1), list_titles(-1))
