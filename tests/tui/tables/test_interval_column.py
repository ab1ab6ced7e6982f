from tui_recommender.tui.tables.interval_column import Interval, IntervalColumn


def render_lines(*intervals):
    column = IntervalColumn(intervals, min_width=25)
    lines = [column.render_heading(25), *(column.render_cell(row, 25) for row in range(len(intervals)))]
    return ["".join(text for text, _ in line) for line in lines]


def test_intervals_share_a_labelled_axis():
    assert render_lines(Interval(0.4, 0.1, "plain"), Interval(0.2, 0.1, "plain", reference=0.4)) == [
        " 0.1  0.2  0.3  0.4  0.5 ",
        "  ┊    ┊    ├────●────┤  ",
        "  ├────●────┤    ◆    ┊  ",
    ]


def test_whiskers_stop_at_zero_and_a_very_long_one_ends_in_an_arrow():
    assert render_lines(Interval(0.2, 1, "plain")) == [
        " 0.0  0.1  0.2  0.3  0.4 ",
        "  ├─────────●─────────→  ",
    ]
