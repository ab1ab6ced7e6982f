"""The exposure curve: the share of all list slots that the most exposed items take, drawn in Braille dots."""

import math
from collections.abc import Sequence

import numpy as np
from textual.geometry import Size

from ...core.linalg.arrays import Array
from ..styled_text import Line, fit_text, measure_text, wrap_and_truncate
from ..tables.axis import render_tick_labels
from ..tables.exposure import ExposurePlot, ExposureSeries
from .pane import Pane

_BRAILLE_BLANK = 0x2800
_DOT_BITS = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]])  # by a dot's row and column in a cell
_DOT_ROWS, _DOT_COLUMNS = _DOT_BITS.shape
_SERIES_STYLES = (("primary", 1, "⠤⠤"), ("accent", 2, "⠄⠄"))  # colour, stride between dots, legend swatch
_OVERLAP_PERIOD = 3  # where two curves share cells, the second shows in one column of this many
_Y_LABEL_WIDTH = 5
_AXIS_HEIGHT = 2
_MIN_PLOT_HEIGHT = 3
_MAX_SENTENCE_LINES = 3
_MIN_HEIGHT_FOR_QUARTERS = 9
_MIN_LEGEND_WIDTH = 8


class ExposureChart(Pane[ExposurePlot], can_focus=True):
    """The x axis is logarithmic, since a few dozen of many thousand items often take most of the slots."""

    def set_plot(self, plot: ExposurePlot) -> None:
        self.set_title(self.default_title, "slots taken by the top items (log scale)")
        self.set_content(plot)

    def compute_layout(self, content: ExposurePlot, size: Size) -> int:
        width = size.width - 1
        max_sentence_lines = min(size.height - _AXIS_HEIGHT - _MIN_PLOT_HEIGHT, _MAX_SENTENCE_LINES)
        sentence_lines = wrap_and_truncate(content.sentence, width, max(max_sentence_lines, 1))
        plot_height = size.height - len(sentence_lines) - _AXIS_HEIGHT
        if plot_height % 2 == 0 and plot_height > _MIN_PLOT_HEIGHT + 1:  # an odd height has a line at exactly 50%
            sentence_lines.append("")
            plot_height -= 1
        plot_size = Size(width - _Y_LABEL_WIDTH, plot_height)
        self._lines: list[Line] = [[(line, "strong")] for line in sentence_lines]
        if min(plot_size) >= _MIN_PLOT_HEIGHT:
            self._lines += render_plot(content, plot_size)
        return 0

    def render_content_line(self, content: ExposurePlot, y: int) -> Line:
        return [(" ", "plain"), *self._lines[y]] if y < len(self._lines) else []


def render_plot(plot: ExposurePlot, size: Size) -> list[Line]:
    """Return the curves in `size` cells, with the y axis to their left and two lines of the x axis below."""
    cells: list[Line] = [[(" ", "plain")] * size.width for _ in range(size.height)]
    for series, (colour, stride, _) in reversed(list(zip(plot.series, _SERIES_STYLES, strict=False))):
        dot_masks = _rasterise_curve(series.cumulative_shares, plot.item_count, size, stride)
        for row, column in np.argwhere(dot_masks).tolist():
            if cells[row][column][0] == " " or column % _OVERLAP_PERIOD:
                cells[row][column] = (chr(_BRAILLE_BLANK + dot_masks[row, column]), colour)
    _write_legend(cells, plot.series)

    last_row = size.height - 1
    row_stride = last_row // math.gcd(last_row, 4 if size.height >= _MIN_HEIGHT_FOR_QUARTERS else 2)
    y_labels = {row: f"{1 - row / last_row:.0%}┤" for row in range(0, size.height, row_stride)}
    lines = [[(y_labels.get(row, "│").rjust(_Y_LABEL_WIDTH), "muted"), *line] for row, line in enumerate(cells)]
    return [*lines, *_render_x_axis(plot.item_count, size.width)]


def _get_dot_rows(shares: Array, height: int) -> Array:
    """Map 100% and 0% to the middle of the first and the last line, where their ticks are."""
    return np.asarray(np.rint((1 - shares) * (height - 1) * _DOT_ROWS) + _DOT_ROWS // 2, np.intp)


def _rasterise_curve(cumulative_shares: Array, item_count: int, size: Size, stride: int) -> Array:
    """Return a height × width array of Braille bit masks. A `stride` of 1 joins the dots, and a larger one skips."""
    dot_masks = np.zeros((size.height, size.width), np.intp)
    if not len(cumulative_shares):
        return dot_masks
    ranks = np.geomspace(1, item_count, size.width * _DOT_COLUMNS)
    shares = np.interp(ranks, np.arange(1, len(cumulative_shares) + 1), cumulative_shares)
    rows = _get_dot_rows(shares, size.height).tolist()
    for x in range(0, len(rows), stride):
        previous_row = rows[x - 1] if x and stride == 1 else rows[x]
        for y in range(rows[x], max(previous_row, rows[x] + 1)):
            dot_masks[y // _DOT_ROWS, x // _DOT_COLUMNS] |= _DOT_BITS[y % _DOT_ROWS, x % _DOT_COLUMNS]
    return dot_masks


def _write_legend(cells: list[Line], all_series: Sequence[ExposureSeries]) -> None:
    """Write the legend into the corner that has more blank cells: top left, or bottom right."""
    styles = _SERIES_STYLES[: len(all_series)]
    top_lines, bottom_lines = cells[: len(styles)], cells[-len(styles) :]
    top_width = min(map(_count_leading_blanks, top_lines))
    bottom_width = min(_count_leading_blanks(line[::-1]) for line in bottom_lines)
    labels = [f" {swatch} {series.title}" for series, (_, _, swatch) in zip(all_series, styles, strict=True)]
    width = min(max(map(measure_text, labels)), max(top_width, bottom_width) - 1)
    if width < _MIN_LEGEND_WIDTH:
        return
    is_top = top_width > width
    start = 0 if is_top else len(cells[0]) - width
    for line, label, (colour, _, _) in zip(top_lines if is_top else bottom_lines, labels, styles, strict=True):
        line[start : start + width] = [(fit_text(label, width), colour)]


def _count_leading_blanks(line: Line) -> int:
    return next((column for column, (text, _) in enumerate(line) if text != " "), len(line))


def _render_x_axis(item_count: int, width: int) -> list[Line]:
    """Return the axis line and its labels: "all" at the end, and the round numbers that fit before it."""
    log_count = math.log10(max(item_count, 2))
    powers = [10**exponent for exponent in range(math.ceil(log_count))]
    multiples = [multiple * power for power in powers for multiple in ((2, 5) if len(powers) <= 2 else (3,))]
    ranks = [rank for rank in (*powers, *multiples) if rank < item_count]
    dots_per_decade = (width * _DOT_COLUMNS - 1) / log_count
    labels = [(width - 1, "all")]
    labels += [(round(math.log10(rank) * dots_per_decade) // _DOT_COLUMNS, f"{rank:,}") for rank in ranks]
    label_line = render_tick_labels(labels, width)
    tick_columns = {column for column, label in labels if f" {label} " in f" {label_line} "}
    rule = "".join("┬" if column in tick_columns else "─" for column in range(width))
    return [[("└".rjust(_Y_LABEL_WIDTH) + rule, "muted")], [("Top".ljust(_Y_LABEL_WIDTH) + label_line, "muted")]]
