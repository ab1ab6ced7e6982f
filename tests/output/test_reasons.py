from tui_recommender.api.records import Prospect, Reason
from tui_recommender.output.reasons import list_breakdown_lines, summarise_reasons

ALIEN = Reason("taste", "1", "Alien (1979)", 2.0, 7, "you liked")
MATRIX = Reason("taste", "2", "Matrix, The (1999)", 1.0, 5, "you liked")
TRENDING = Reason("trending", None, None, 2.5, None, "trending now")
RATINGS = {"1": 5, "2": 4.5}


def make_row(reasons, **totals):
    return Prospect("Ilka", sum(totals.values()), reasons, totals, activity=1.0, priority=1.0)


def test_summary_orders_reasons_by_total_and_omits_trivial_ones():
    reasons = [TRENDING, ALIEN, MATRIX, Reason("popular", None, None, 0.1, None, "popular")]
    taste = "you liked Alien (5) and The Matrix (4.5)"
    assert summarise_reasons(make_row(reasons, taste=3, trending=2.5, popular=0.1), RATINGS) == f"{taste}; trending now"
    assert summarise_reasons(make_row(reasons, taste=2, trending=2.5, popular=0.1), RATINGS) == f"trending now; {taste}"
    assert summarise_reasons(make_row(reasons, taste=-1, trending=2.5, popular=0.1), RATINGS) == "trending now"


def test_reasons_with_the_same_phrase_share_a_clause_and_name_an_item_once():
    reasons = [Reason(reason, "7", "Mug (red)", 1.0, 1, "you bought") for reason in ("next", "taste")]
    assert summarise_reasons(make_row(reasons, next=1, taste=1)) == "you bought Mug (red)"


def test_summary_omits_a_reason_without_a_phrase():
    assert summarise_reasons(make_row([Reason("popular", None, None, 1.0)], popular=1)) == "no strong reason"


def test_breakdown_lists_each_total_before_its_items_and_has_no_remainder():
    negative = Reason("taste", "2", "Matrix, The (1999)", -1.0, 5, "held back by")
    row = make_row([TRENDING, ALIEN, negative, Reason("rest", None, None, 8.0)], trending=2.5, taste=9, next=0)
    assert [(line.description, line.total, line.part) for line in list_breakdown_lines(row, RATINGS)] == [
        ("your taste", 9, None),
        ("· you liked Alien (5)", None, 2),
        ("· held back by The Matrix (4.5)", None, -1),
        ("trending now", 2.5, None),
    ]


def test_summary_names_three_items_and_a_shorter_one_keeps_each_reason():
    parts = [("taste", "A", 4.0), ("next", "B", 3.0), ("next", "C", 2.0), ("taste", "D", 1.0), ("next", "E", 0.4)]
    row = make_row([Reason(reason, item, item, part, 3, reason) for reason, item, part in parts], taste=5, next=5.4)
    summaries = [summarise_reasons(row, max_parts=count) for count in (4, 2, 1)]
    assert summaries == ["next B and C; taste A", "next B; taste A", "next B"]


def test_summary_says_so_if_no_total_is_positive():
    row = make_row([Reason("taste", "1", "Alien", -1.0, 3, "held back by")], taste=-1)
    assert summarise_reasons(row) == "nothing better is left"
