import numpy as np
import pytest
from textual.geometry import Size

from tui_recommender.tui.styled_text import measure_line
from tui_recommender.tui.tables.exposure import ExposurePlot, ExposureSeries
from tui_recommender.tui.widgets.exposure_chart import render_plot


def make_plot(item_count, **slot_counts):
    series = [ExposureSeries.from_counts(title, np.array(counts, int)) for title, counts in slot_counts.items()]
    return ExposurePlot(series, item_count)


def render_text(plot, size):
    return ["".join(text for text, _ in line) for line in render_plot(plot, size)]


def test_sentence_counts_the_items_that_take_half_of_the_slots():
    plot = make_plot(1000, A=[5, 3, 2], B=[4, 3, 3])
    assert plot.sentence == "A gives half of its list slots to 1 of 1,000 items, and B to 2."
    assert make_plot(5, A=[], B=[1]).sentence == "A lists no items."
    assert make_plot(5, A=[1], B=[]).sentence == "A gives half of its list slots to 1 of 5 items."


def test_curve_passes_through_the_labelled_values():
    *plot_lines, rule, labels = render_text(make_plot(1000, Even=[1] * 20), Size(61, 9))
    assert [line[:4].strip() for line in plot_lines[::2]] == ["100%", "75%", "50%", "25%", "0%"]
    assert labels.split() == ["Top", "1", "3", "10", "30", "100", "300", "all"]
    for rank, expected_line in (("10", 4), ("30", 0)):
        column = labels.index(f" {rank} ") + 1
        assert rule[column] == "┬"
        assert [index for index, line in enumerate(plot_lines) if line[column] != " "] == [expected_line]


@pytest.mark.parametrize("slot_counts", [[], [9], [1] * 1000], ids=["empty", "one item", "uniform"])
def test_legend_takes_a_free_corner(slot_counts):
    plot = make_plot(1000, 山田=slot_counts, Other=[1] * 500)
    lines = render_plot(plot, Size(60, 7))
    assert {measure_line(line) for line in lines} == {65}
    assert all(title in "".join(render_text(plot, Size(60, 7))) for title in ("山田", "Other"))
