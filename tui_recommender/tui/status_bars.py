"""The chips of the two header lines (tabs, options) and of the footer."""

from collections.abc import Sequence
from dataclasses import replace

from ..core.messages import format_count
from ..core.settings import DEFAULT_VOTER_COUNT
from .config import Config
from .keymap import ACTIONS, ITEMS_VIEW, LISTS_VIEW, POSTS_VIEW, TABS, get_tab
from .rules import format_filter
from .session import Session
from .styled_text import truncate_text
from .widgets.chip_bar import Chip
lazy from ..core.data.dataset import PostDataset
lazy from ..core.recommenders.registry import RECOMMENDERS

PRIMARY_METRICS: tuple[str, str] = ("manhattan", "pca")  # always listed; the action `flip` toggles between them
MAX_FOOTER_HINTS = 6  # excluding the palette, help and quit

_MAX_NAME_WIDTH = 28
_FILTER_WIDTHS = (20, 60)  # of the filter's chip, in its short and its long form

# The values of `Chip.drop_order` on the option bar.
_ESSENTIAL = 1
_USEFUL = 2
_OPTIONAL = 3


def get_action_label(action_id: str, session: Session | None) -> str:
    return "Words" if action_id == ITEMS_VIEW and session and session.has_posts else ACTIONS[action_id].label


def build_tab(config: Config, action_id: str, is_active: bool = False, label: str = "", drop_order: int = 0) -> Chip:
    """Return a header chip with an action's key and label. An active tab is bracketed, and is never dropped."""
    action = ACTIONS[action_id]
    key = "".join(f"{key} " for key in config.get_key_labels(action_id)[:1])
    label = label or action.label
    if is_active:
        return Chip([(f"[{key}{label}]", "active")], action.command)
    return Chip([(key, "key"), (label, "muted")], action.command, drop_order)


# The first line


def build_tab_bar(config: Config, session: Session | None, view_name: str) -> list[Chip]:
    chips = []
    for tab in TABS:
        chip = build_tab(config, tab, tab == get_tab(view_name), get_action_label(tab, session), drop_order=1)
        chips.append(replace(chip, action="") if tab == view_name else chip)  # the action would toggle back
    return chips


def build_dataset_chips(dataset_name: str, session: Session | None, with_counts: bool) -> list[Chip]:
    """Return the dataset's name and, if `with_counts`, its dimensions, each with its source column."""
    name = truncate_text(dataset_name, _MAX_NAME_WIDTH)
    chips = [Chip([(name, "strong")], "show_info", _OPTIONAL, align_right=True)]
    if session is None or not with_counts:
        return chips
    counts = []
    counts_with_columns = []
    for role, count, noun in _list_dimensions(session):
        counts.append(format_count(count, noun))
        column = session.read_report.columns.get(role, "")
        has_other_name = column and column.lower() not in (noun, f"{noun}s")
        counts_with_columns.append(f"{counts[-1]} ({truncate_text(column, 20)})" if has_other_name else counts[-1])
    spans, long_spans = ([(" · ".join(texts), "muted")] for texts in (counts, counts_with_columns))
    return [*chips, Chip(spans, "show_info", _OPTIONAL, align_right=True, long_spans=long_spans)]


def _list_dimensions(session: Session) -> list[tuple[str, int, str]]:
    """Return the column role, count and noun of each dimension."""
    dataset = session.dataset
    users = ("user", len(dataset.users), "user")
    if isinstance(dataset, PostDataset):
        return [users, ("text", len(dataset.posts.author), "post"), ("", len(dataset.items), "word")]
    return [users, ("item", len(dataset.items), "item"), ("value", dataset.matrix.nnz, dataset.traits.value_noun)]


# The second line


def build_option_bar(config: Config, session: Session, view_name: str, view_chips: Sequence[Chip]) -> list[Chip]:
    """Return the modes of the active tab, followed by `view_chips`."""
    unavailable_mode = LISTS_VIEW if session.has_posts else POSTS_VIEW
    modes = [mode for mode in TABS[get_tab(view_name)] if mode != unavailable_mode]
    chips = [build_tab(config, mode, mode == view_name, drop_order=_ESSENTIAL) for mode in modes]
    if chips and view_chips:
        chips.append(Chip([("│", "faint")], drop_order=_ESSENTIAL))
    return [*chips, *view_chips]


def build_metric_bar(config: Config, active_metrics: Sequence[str]) -> list[Chip]:
    names = dict.fromkeys([*PRIMARY_METRICS, *active_metrics])
    chips = [build_tab(config, name, name in active_metrics, drop_order=_USEFUL) for name in names]
    return [*chips, build_tab(config, "metrics", label="More", drop_order=_OPTIONAL)]


def build_recommender_bar(config: Config, session: Session) -> list[Chip]:
    """Return the active method and its options. The metrics are listed only while the neighbours vote."""
    method_title = RECOMMENDERS[session.non_vote_method].title
    chips = [build_tab(config, "vote", not session.is_vote, method_title, _OPTIONAL)]
    if session.is_vote:
        for name in dict.fromkeys([*PRIMARY_METRICS, session.metric]):
            chips.append(build_tab(config, name, name == session.metric, drop_order=_OPTIONAL))
    chips.append(build_tab(config, "metrics", label="More", drop_order=_OPTIONAL))
    return chips + build_rule_chips(config, session) + build_repeats_chips(config, session)


def build_rule_chips(config: Config, session: Session) -> list[Chip]:
    """Return the filter and the diversity. Neither applies to posts."""
    if session.has_posts:
        return []
    chips = []
    rules = session.rules
    if session.can_filter:
        short_chip, long_chip = (
            build_tab(config, "filter", rules.has_filter, truncate_text(format_filter(rules), width), _USEFUL)
            for width in _FILTER_WIDTHS
        )
        chips.append(replace(short_chip, long_spans=long_chip.spans))
    label = f"Diversity {rules.diversity:g}" if rules.diversity else ""
    return [*chips, build_tab(config, "diversity", bool(rules.diversity), label, _USEFUL)]


def build_repeats_chips(config: Config, session: Session) -> list[Chip]:
    if not session.can_toggle_repeats:
        return []
    return [build_tab(config, "repeats", session.recommend_options.repeats, drop_order=_OPTIONAL)]


def build_repost_chip(config: Config, session: Session) -> Chip:
    return build_tab(config, "reposts", not session.includes_reposts, drop_order=_USEFUL)


def build_search_chips(config: Config, session: Session, is_by_meaning: bool) -> list[Chip]:
    return [build_tab(config, "meaning", is_by_meaning, drop_order=_ESSENTIAL), build_repost_chip(config, session)]


def build_state_chips(config: Config, session: Session) -> list[Chip]:
    """Return what affects every view: the date range, the non-default settings and the number of notices."""
    chips = []
    if date_range := session.date_range_label:
        spans = [(f"[{date_range}]", "active")]
        long_spans = [*spans, (f" {config.get_key_label('all_dates')}", "key"), (" clears", "muted")]
        chips.append(Chip(spans, "invoke('all_dates')", long_spans=long_spans))
    if labels := _list_changed_settings(session):
        summary = " · ".join(labels)
        short_summary = format_count(len(labels), "setting") if len(labels) > 1 else summary
        chips.append(Chip([(short_summary, "accent")], "show_settings", _ESSENTIAL, long_spans=[(summary, "accent")]))
    if notices := session.read_report.notices:
        chips.append(Chip([(format_count(len(notices), "notice"), "accent")], "show_info", _USEFUL))
    return [replace(chip, align_right=True) for chip in chips]


def _list_changed_settings(session: Session) -> list[str]:
    labels = [] if session.k == DEFAULT_VOTER_COUNT else [f"k {session.k}"]
    for name, value in session.settings.get_explicit_values().items():
        labels.append(name if value is True else f"{name.replace('_', ' ')} {value}")
    if session.read_report.transposed:
        labels.append("transposed")
    return labels


# The footer


def build_footer(config: Config, entries: Sequence[str], is_typing: bool) -> list[Chip]:
    """Return the key hints of `entries`, most useful first, and of the palette, help and quit unless `is_typing`.

    An entry is "id", "id:Label", or "id+id:Label" for two actions that share a hint. One without a key is omitted.
    """
    chips: list[Chip] = []
    for entry in entries:
        if config.get_keys(parse_hint(entry)[0][0]) and len(chips) < MAX_FOOTER_HINTS:
            chips.append(_build_hint(config, entry, drop_order=len(chips)))
    if not is_typing:
        chips += [replace(_build_hint(config, entry), align_right=True) for entry in ("palette", "help", "quit")]
    return chips


def parse_hint(entry: str) -> tuple[list[str], str]:
    """Return the action ids and the label of a footer entry."""
    names, _, label = entry.partition(":")
    action_ids = names.split("+")
    return action_ids, label or ACTIONS[action_ids[0]].label


def _build_hint(config: Config, entry: str, drop_order: int = 0) -> Chip:
    action_ids, label = parse_hint(entry)
    keys = "".join(key for action_id in action_ids for key in config.get_key_labels(action_id)[:1])
    return Chip([(keys, "key"), (f" {label}", "plain")], f"invoke('{action_ids[-1]}')", drop_order)
