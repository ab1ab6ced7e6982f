"""The Map view: a scatter plot of all users on two principal components, coloured by group or by label."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np
from textual import on

from ...api.recommender import Recommender
from ...api.services.groups import BY_GROUP, BY_LABEL, get_group_metric
from ..navigator import Navigator
from ..selection import UserRef
from ..session import Session
from ..tables.content import TableContent
from ..tables.neighbours import build_neighbour_table, find_neighbours
from ..tables.user_map import NEIGHBOUR_MARKER, SELECTED_MARKER, MapCanvas, MapOptions, render_map
from ..widgets.map_pane import MapPane
from ..widgets.table_pane import TablePane
from .base import View

_MAX_ZOOM = 4096


@dataclass(frozen=True)
class _MapResult:
    canvas: MapCanvas
    neighbour_table: TableContent
    colouring: str
    available_colourings: list[str]


class MapView(View):
    NAME = "map"
    SHOWS_ANY_USER = True
    ENTER_LABELS: ClassVar = {"plot": "Select user"}

    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator)
        self.map_pane = self.report_pane = MapPane("Map", "plot")
        self.table = TablePane("Neighbours", "map-neighbours")
        self.panes = [self.map_pane, self.table]
        lacks_dots = os.environ.get("TERM") == "linux"  # the font of the Linux console
        self.options = MapOptions(use_symbols=self.app.no_color or lacks_dots)
        self._result: _MapResult | None = None
        self._compute_layout = lru_cache(1)(Recommender.compute_map_layout)  # independent of the selected user

    @property
    def default_focus(self) -> MapPane:
        return self.map_pane

    def get_footer_actions(self, is_typing: bool) -> Sequence[str]:
        if self.focused_pane_id == self.table.id:
            return ["flip", "sort"]
        zoom = "zoom_out+zoom_in:Zoom" if self.options.zoom > 1 else "zoom_in"
        colouring = ["colouring"] if self.is_action_available("colouring") else []
        if not self.map_pane.has_focus:
            return ["find", zoom, *colouring]
        symbols = "symbols:Dots" if self.options.use_symbols else "symbols"
        return [zoom, *colouring, "upward+across:Axes", symbols]

    def is_action_available(self, action_id: str) -> bool:
        return action_id != "colouring" or bool(self._result and len(self._result.available_colourings) > 1)

    def get_cache_key(self, session: Session) -> object:
        return super().get_cache_key(session), session.group_count

    def reset(self) -> None:
        self.options = MapOptions(use_symbols=self.options.use_symbols)

    def deactivate(self) -> None:
        super().deactivate()
        self._result = None
        self._compute_layout.cache_clear()

    def load(self, session: Session) -> None:
        size = self.map_pane.available_size
        options = self.options
        recommender = session.recommender
        metric = get_group_metric(session.metric)

        def build_map() -> _MapResult:
            colourings = recommender.list_map_colourings()
            colouring = options.colouring if options.colouring in colourings else _get_default_colouring(colourings)
            layout = self._compute_layout(
                recommender, colouring, session.group_count, options.components, metric=metric
            )
            if options.components and max(options.components) >= max(layout.component_count, 2):
                # The setting `components` has been lowered since these axes were selected.
                layout = self._compute_layout(recommender, colouring, session.group_count, None, metric=metric)
            neighbours = find_neighbours(session)
            indices = np.array([session.dataset.users.find(row.user) for row in neighbours], int)
            table = build_neighbour_table(session, neighbours, f"Nearest to {session.get_qualified_name()}")
            canvas = render_map(session, layout, replace(options, colouring=colouring), indices, size)
            return _MapResult(canvas, table, colouring, colourings)

        def show_map(result: _MapResult) -> None:
            is_first_result = self._result is None
            self._result = result
            noun = recommender.get_label_noun() if result.colouring == BY_LABEL else result.colouring
            category_count = len(result.canvas.layout.partition.names)
            prefix = f"By {noun}  " if category_count > 1 else ""
            title = f"{prefix}{SELECTED_MARKER} {session.get_qualified_name()}  {NEIGHBOUR_MARKER} nearest"
            self.map_pane.set_content(result.canvas)
            self.map_pane.set_title(title, _format_subtitle(result.canvas, options.zoom))
            self.table.set_table(result.neighbour_table)
            self.navigator.prefetch_next_neighbours()
            if is_first_result:
                self.navigator.refresh_status_bars()

        self.submit(build_map, show_map)

    @on(MapPane.Picked)
    async def _open_user(self, event: MapPane.Picked) -> None:
        if self.is_active:
            await self.navigator.navigate_to(UserRef(self.session.dataset.users.ids[event.user]))

    @on(MapPane.Resized)
    def _reload_map(self) -> None:
        if self.is_active:
            self.load(self.session)

    def _update_options(self, **fields: Any) -> None:
        self.options = replace(self.options, **fields)
        self._reload_map()
        self.navigator.refresh_status_bars()

    def action_zoom_in(self) -> None:
        self._update_options(zoom=min(self.options.zoom * 2, _MAX_ZOOM))

    def action_zoom_out(self) -> None:
        self._update_options(zoom=max(self.options.zoom // 2, 1))

    def action_toggle_symbols(self) -> None:
        self._update_options(use_symbols=not self.options.use_symbols)

    def action_cycle_colouring(self) -> None:
        if self._result is None:
            return
        current = self.options.colouring or self._result.colouring
        colourings = self._result.available_colourings
        if len(colourings) > 1:
            next_index = colourings.index(current) + 1 if current in colourings else 0
            self._update_options(colouring=colourings[next_index % len(colourings)], components=None)
        else:
            self.notify("These users have no shared labels, so the map is coloured by group.")

    def action_cycle_x_axis(self) -> None:
        self._advance_component(axis=0)

    def action_cycle_y_axis(self) -> None:
        self._advance_component(axis=1)

    def _advance_component(self, axis: int) -> None:
        """Put the next principal component on `axis` (0 is x, 1 is y), skipping the one on the other axis."""
        if self._result is None:
            return
        layout = self._result.canvas.layout
        components = list(self.options.components or layout.components)
        if max(components) >= layout.component_count:
            components = list(layout.components)
        if layout.component_count <= 2:
            components.reverse()
        else:
            candidates = [(components[axis] + offset) % layout.component_count for offset in (1, 2)]
            components[axis] = next(candidate for candidate in candidates if candidate != components[1 - axis])
        self._update_options(components=tuple(components))


def _get_default_colouring(colourings: Sequence[str]) -> str:
    return BY_LABEL if BY_LABEL in colourings else BY_GROUP


def _format_subtitle(canvas: MapCanvas, zoom: int) -> str:
    parts = [f"zoom ×{zoom}"] if zoom > 1 else []
    if len(canvas.drawn_users) < canvas.viewport_user_count:
        parts.append(f"{len(canvas.drawn_users):,} of {canvas.viewport_user_count:,} users drawn")
    return " · ".join(parts)
