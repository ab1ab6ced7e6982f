"""The pages of the Evaluate view. Each names the panes that are displayed below the leaderboard's table."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual.geometry import Size

from ..config import Config
from ..widgets.chip_bar import Chip

_MIN_OVERVIEW_SIZE = Size(130, 32)  # of the view


@dataclass(frozen=True)
class Page:
    title: str
    action_id: str  # the action that opens it
    pane_ids: tuple[str, ...]
    has_intervals: bool = True  # if False, the table gives their width to the other measures
    shortens_table: bool = False  # whether the table scrolls, to leave height to the panes


_INTERVALS = Page("Intervals", "intervals", ("verdict",))
_OVERVIEW = Page("Overview", "intervals", ("verdict", "segments", "exposure"))
_SEGMENTS = Page("Segments", "segments", ("segments",), shortens_table=True)
_EXPOSURE = Page("Exposure", "exposure", ("exposure",), shortens_table=True)
_MEASURES = Page("Measures", "measures", ("legend",), has_intervals=False, shortens_table=True)
POST_PAGE = Page("Intervals", "intervals", ("verdict", "legend"))


def list_pages(size: Size) -> Sequence[Page]:
    """Return the pages of a view of `size`. A large one has the verdict and both charts on one page."""
    if size.width >= _MIN_OVERVIEW_SIZE.width and size.height >= _MIN_OVERVIEW_SIZE.height:
        return (_OVERVIEW, _MEASURES)
    return (_INTERVALS, _SEGMENTS, _EXPOSURE, _MEASURES)


def build_page_chips(config: Config, pages: Sequence[Page], current_page: Page) -> list[Chip]:
    keys = "".join(key for action_id in ("previous_page", "next_page") for key in config.get_key_labels(action_id)[:1])
    chips = [Chip([(keys, "key")], "invoke('next_page')", drop_order=1)]
    for page in pages:
        span = (f"[{page.title}]", "active") if page is current_page else (f" {page.title} ", "muted")
        chips.append(Chip([span], f"invoke('{page.action_id}')"))
    return chips
