"""The recommendation table, and the breakdown of one recommendation's score."""

import re
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from ...api.records import Person, Recommendation, Voter
from ...api.results import Results
from ...core.messages import format_count
from ...core.profiles.sentences import shorten_title
from ...core.recommenders.registry import RECOMMENDERS
from ...output.flags import render_with_flags
from ...output.reasons import MAX_SUMMARY_PARTS, list_breakdown_lines, summarise_reasons
from ...output.tables import (
    build_breakdown_columns,
    build_person_columns,
    build_recommendation_columns,
    build_voter_columns,
)
from ...output.text import format_number
from ..recommendation_controller import MAX_VOTERS, RecommendationResult
from ..selection import ItemRef
from ..session import Session
from ..styled_text import measure_text
from .builder import TableBuilder
from .columns import NumberColumn
from .content import ExportColumn, TableContent, TextColumn
from .moves import add_move_column

_TITLE_WIDTH = 52  # fixed, so that the score column does not shift from user to user
# A content clause with several features, of which the groups keep the first.
_FEATURE_LIST = re.compile(r"^((?:· )?shares “[^”]*”)(?:(?:,| and) (?:“[^”]*”|the year \d{4}))+( with )")


class _ReasonColumn(TextColumn):
    def get_text(self, row: int, width: int) -> str:
        return _fit_features(self.get_value(row), width)


def build_recommendation_table(session: Session, result: RecommendationResult) -> TableContent:
    rows = result.rows
    is_personal = RECOMMENDERS[session.method].is_personal
    table = TableBuilder(rows, build_recommendation_columns(session.dataset))
    title_column = table.add_item()
    table.add_number("score", bar_colour="secondary", prefer_integers=True)
    if session.has_ratings and is_personal:
        table.add_number("predicted", heading="Rating", decimal_places=1)
    else:
        table.add_exports("predicted")
    table.add_exports("voters", "rank", "because", "totals")
    content = table.build(f"Recommended for {result.user_name}", _format_legend(session))
    if result.baseline_items is not None:
        add_move_column(content, [row.item for row in rows], result.baseline_items)
    if is_personal:
        content.fit_detail_line = lambda row, width: _fit_reasons(session, result, rows[row], width)
        title_column.full_width = min(title_column.full_width, _TITLE_WIDTH)
        title_column.padded_width = _TITLE_WIDTH
    return content


def _format_legend(session: Session) -> str:
    """Return the meaning of the numeric columns, starting with the score, by which the rows are sorted."""
    if not RECOMMENDERS[session.method].is_personal:
        return f"Score: {session.recommender.describe_recommender(**session.get_model_arguments()).method}"
    legend = "Score: sum of votes" if session.is_vote else "Score: sum of reasons"
    return f"{legend} · Rating: predicted" if session.has_ratings else legend


def _fit_reasons(session: Session, result: RecommendationResult, recommendation: Recommendation, width: int) -> str:
    """Return the summary of as many of the largest reasons as fit in `width` cells, and of at least one."""
    for max_parts in range(MAX_SUMMARY_PARTS, 0, -1):
        summary = _format_reasons(session, result, recommendation, max_parts)
        if measure_text(summary) <= width:
            break
    return _fit_features(summary, width)


def _fit_features(sentence: str, width: int) -> str:
    """Keep only the first shared feature if `sentence` exceeds `width`, so that the history item stays visible."""
    return sentence if measure_text(sentence) <= width else _FEATURE_LIST.sub(r"\1…\2", sentence)


def _format_reasons(
    session: Session, result: RecommendationResult, recommendation: Recommendation, max_parts: int = MAX_SUMMARY_PARTS
) -> str:
    voters = recommendation.voters
    if not voters:
        return summarise_reasons(_shorten_titles(recommendation), result.user_ratings, max_parts)
    if len(voters) == MAX_VOTERS:
        return f"{MAX_VOTERS} or more neighbours voted on it"
    neighbours = format_count(len(voters), "neighbour")
    if not session.has_ratings:
        return f"{neighbours} voted for it"
    mean = format_number(round(fmean(voter.value for voter in voters), 1))
    if len(voters) == 1:
        return f"{neighbours} rated it {mean}"
    return f"{neighbours} rated it, {mean} on average"


def format_item_rank(session: Session, result: RecommendationResult) -> str:
    """Return the rank and the reasons of the single item in `result`, or else why it is excluded."""
    if not result.rows:
        return " ".join(map(render_with_flags, result.rows.notices))
    recommendation = result.rows[0]
    reasons = _format_reasons(session, result, recommendation)
    return f"{shorten_title(recommendation.title)} is no. {recommendation.rank:,} for {result.user_name}: {reasons}."


def build_explanation_table(session: Session, result: RecommendationResult, row: Recommendation) -> TableContent:
    """Return the contributions that sum to the score of `row`: its votes if it has any, or else its reasons."""
    title = f"No. {row.rank:,}: {shorten_title(row.title)}"
    is_truncated = len(row.voters) == MAX_VOTERS
    subtitle = f"its {MAX_VOTERS} largest votes" if is_truncated else "these add up to its score"
    content = _build_voter_table(session, result, row.voters) if row.voters else _build_reason_table(result, row)
    content.title, content.subtitle = title, subtitle
    return content


def _build_reason_table(result: RecommendationResult, row: Recommendation) -> TableContent:
    lines = list_breakdown_lines(_shorten_titles(row), result.user_ratings)
    items = [None if line.item is None else ItemRef(line.item) for line in lines]
    table = TableBuilder(lines, build_breakdown_columns())
    table.get_entity = items.__getitem__
    table.add_exports("reason", "item")
    titles = {reason.item: reason.title for reason in row.because}
    table.columns.append(ExportColumn("title", lambda index: titles[lines[index].item]))
    table.add_text("description", column_type=_ReasonColumn, min_width=48)
    table.add_number("total", bar_colour="secondary", prefer_integers=True)
    table.add_number("part")
    table.add_number("support", drop_order=2)
    return table.build("", notes=[] if lines else ["Nothing speaks for it or against it."])


def _build_voter_table(session: Session, result: RecommendationResult, voters: Sequence[Voter]) -> TableContent:
    ranks = {user: rank for rank, user in enumerate(result.neighbours, 1)}
    overlaps = {user: neighbour.shared for user, neighbour in result.neighbours.items()}
    table = TableBuilder(voters, build_voter_columns(session.dataset))
    table.add_user(session, with_signature=False)
    table.add_value(session, bar_colour="accent", heading="Rated" if session.has_ratings else "Count")
    table.columns += [
        NumberColumn("Near rank", [ranks.get(voter.user) for voter in voters], drop_order=2, prefer_integers=True),
        NumberColumn("Shared", [overlaps.get(voter.user) for voter in voters], drop_order=2, prefer_integers=True),
    ]
    table.add_number("weight", digits=2)
    table.add_number("part", bar_colour="secondary", digits=2)
    item_noun, value_noun = session.item_noun, session.dataset.traits.value_noun
    note = f"Weight grows with the {item_noun}s shared and agreed on. A voter adds it, scaled by the {value_noun}."
    return table.build("", notes=[note])


def build_people_table(session: Session, people: Results[Person], user_name: str) -> TableContent:
    table = TableBuilder(people, build_person_columns(session.dataset))
    table.add_user(session, with_signature=False)
    table.add_number("weight", digits=2)
    table.add_text("words", colour="muted")
    table.add_exports("words")
    return table.build(f"People for {user_name} to follow", f"with words that {user_name} does not use")


def _shorten_titles(row: Recommendation) -> Recommendation:
    """Return `row` with short titles (without years) in its reasons, so that several fit on one line."""
    because = [replace(reason, title=shorten_title(reason.title)) if reason.title else reason for reason in row.because]
    return replace(row, because=because)
