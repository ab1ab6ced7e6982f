"""Summarises a leaderboard's ranking in prose."""

from ..core.evaluation.measures import is_significantly_lower
from ..core.evaluation.method_names import get_method_title
from ..core.linalg.arrays import Array
from ..core.messages import format_count, join_names
from .records import Quality, SelfMatch

_MAX_TIES_LISTED = 4


def format_verdict(rows: list[Quality | SelfMatch], user_count: int, test_set: str) -> str:
    leader = rows[0]
    prefix = f"Tested on {test_set}, for {format_count(user_count, 'user')}"
    if _get_score(leader) == 0:
        return f"{prefix}, no method finds anything that was held out."

    summary = f"{prefix}, {_get_title(leader)} does best"
    if isinstance(leader, SelfMatch):
        summary += f": it finds the same user's other half {leader.self_match:.0%} of the time"
    trailing_rows = [row for row in rows if row.behind]
    if trailing_rows:
        summary += f", {_format_lead(leader, trailing_rows[0])}"
    tied_titles = [_get_title(row) for row in rows[1:] if not row.behind]
    if len(rows) == 1:
        return f"{summary}."
    if not tied_titles:
        return f"{summary}. Its lead over every other method is more than chance."
    if not trailing_rows:
        return f"{summary}, but its lead over the others could be chance."
    if len(tied_titles) > _MAX_TIES_LISTED:
        tied_titles = [*tied_titles[: _MAX_TIES_LISTED - 1], f"{len(tied_titles) - _MAX_TIES_LISTED + 1} more"]
    verb = "ties" if len(tied_titles) == 1 else "tie"
    return f"{summary}. {join_names(tied_titles)} {verb} with it: that gap could be chance."


def format_rule_cost(name: str, scores: Array, reference_scores: Array) -> str:
    """Return a sentence on the method's nDCG, given its value for each user with the rules and without them."""
    score, reference = float(scores.mean()), float(reference_scores.mean())
    subject = f"{get_method_title(name)}'s nDCG"
    if score == reference:
        return f"The rules do not change {subject}."
    change = f"The rules {'lower' if score < reference else 'raise'} {subject} from {reference:.3f} to {score:.3f}"
    if reference > 0:
        change += f", by {abs(score / reference - 1):.1%}"
    if is_significantly_lower(scores, reference_scores) or is_significantly_lower(reference_scores, scores):
        return f"{change}."
    return f"{change}, which could be chance."


def _format_lead(leader: Quality | SelfMatch, other: Quality | SelfMatch) -> str:
    if _get_score(other) == 0:
        return f"while {_get_title(other)} finds nothing"
    ratio = _get_score(leader) / _get_score(other)
    if ratio >= 2:
        return f"scoring {ratio:.1f} times as high as {_get_title(other)}"
    return f"scoring {ratio - 1:.0%} higher than {_get_title(other)}"


def _get_score(row: Quality | SelfMatch) -> float:
    return row.ndcg if isinstance(row, Quality) else row.self_match


def _get_title(row: Quality | SelfMatch) -> str:
    return get_method_title(row.metric)
