"""The keymap: the key bindings of all actions, from which BINDINGS, the footer, the help and the palette derive.

A key press is handled by the method `action_<handler>`: `m` by `action_toggle_metric`. That method belongs to:

- the active view in `views/`, if the action lists `views`;
- the focused pane in `widgets/`, if the action is in `CURSOR_GROUP`;
- otherwise `BrowserScreen` in `screens/browser.py`, or `MainScreen` in `screens/main.py` for those that open a dialog.

The table [keys] in config.toml overrides a key binding by the action's id; see `config.py`.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, repeat

from textual.binding import Binding, BindingType

from ..core.similarity.registry import METRICS, MetricInfo

VIEW_GROUP = "Views"
CURSOR_GROUP = "Move"
CHART_GROUP = "Evaluation charts"

HOME_VIEW = "neighbours"
RECOMMEND_VIEW = "recommend"
WHAT_IF_VIEW = "what_if"
ITEMS_VIEW = "swap"  # released config files use this id
LISTS_VIEW = "lists"
POSTS_VIEW = "posts"
PROFILE_VIEW = "profile"
TIMELINE_VIEW = "timeline"
TABS = {  # the modes of each tab, which are views that the header lists on its second line
    HOME_VIEW: (),
    PROFILE_VIEW: (),
    RECOMMEND_VIEW: (WHAT_IF_VIEW, "leaderboard", LISTS_VIEW),
    ITEMS_VIEW: (POSTS_VIEW,),
    TIMELINE_VIEW: (),
    "groups": ("map",),
}
_NUMBER_KEYS = "123456789"  # of the first nine metrics; the others are in the metric dialog and the palette
_ZOOM_VIEWS = ("map", TIMELINE_VIEW)
_LIST_VIEWS = (RECOMMEND_VIEW, WHAT_IF_VIEW)
_HOLDOUT_VIEWS = ("leaderboard", LISTS_VIEW)
_RULE_VIEWS = (*_LIST_VIEWS, ITEMS_VIEW, *_HOLDOUT_VIEWS)


@dataclass(frozen=True)
class Action:
    id: str  # the name in config.toml
    keys: str  # the default keys, separated by commas; empty if only the command palette offers it
    label: str
    help: str
    handler: str  # a Textual action string, which names the method `action_<handler>`
    views: tuple[str, ...] = ()  # the views that handle it; empty if it is global

    @property
    def command(self) -> str:
        """The Textual action string that the key binding runs."""
        return f"run_in_view('{self.id}')" if self.views else self.handler

    def is_enabled_in(self, view_name: str | None) -> bool:
        return not self.views or view_name in self.views

    def shares_view_with(self, other: Action) -> bool:
        """Return whether both actions are enabled in some view, so that they cannot have the same key."""
        return not self.views or any(map(other.is_enabled_in, self.views))


def get_tab(view_name: str) -> str:
    """Return the tab of which `view_name` is a mode, or else the home view unless it is a tab itself."""
    return next((tab for tab, modes in TABS.items() if view_name in (tab, *modes)), HOME_VIEW)


def create_metric_actions(metrics: Iterable[MetricInfo]) -> list[Action]:
    keys = chain(_NUMBER_KEYS, repeat(""))
    return [
        Action(metric.name, key, metric.title, metric.summary, f"select_metric('{metric.name}')")
        for metric, key in zip(metrics, keys, strict=False)
    ]


def _make_view_action(view_name: str, keys: str, label: str, help: str) -> Action:
    return Action(view_name, keys, label, help, f"toggle_view('{view_name}')")


def _make_evaluate_action(action_id: str, keys: str, label: str, help: str, handler: str) -> Action:
    return Action(action_id, keys, label, help, handler, ("leaderboard",))


# By the heading in the help.
KEYMAP = {
    VIEW_GROUP: [
        _make_view_action(HOME_VIEW, "n", "Neighbours", "Who is alike, and why"),
        _make_view_action(PROFILE_VIEW, "h", "Profile", "One user's history, tastes and group"),
        _make_view_action(RECOMMEND_VIEW, "r", "Recommend", "What to try next, and why"),
        _make_view_action(WHAT_IF_VIEW, "w", "What if", "Be a newcomer: rate items or type a sentence"),
        _make_view_action(ITEMS_VIEW, "t", "Items", "An item or word: its fans, and what is like it"),
        _make_view_action(TIMELINE_VIEW, "l", "Timeline", "What changed over time; choose a date range"),
        _make_view_action("map", "p", "Map", "All users, coloured by group or label"),
        _make_view_action("groups", "u", "Groups", "What kinds of user there are"),
        _make_view_action("leaderboard", "e", "Evaluate", "Which method to trust on this data"),
        _make_view_action(LISTS_VIEW, "B", "Lists", "Each model's list side by side, with its hits"),
        _make_view_action(POSTS_VIEW, "f", "Posts", "Search and read everybody's posts"),
    ],
    "Users and items": [
        Action("next_pane", "tab", "Pane", "Go to the next pane", "app.focus_next"),
        Action("enlarge", "z", "Enlarge", "Fill the screen with the pane in focus, and back", "toggle_maximize"),
        Action("find", "/", "Find", "Find a user or an item as you type", "start_search"),
        Action("back", "backspace", "Back", "Go back along the trail of users and items", "navigate_back"),
        Action("pin", "v", "Pin", "Pin this user, to compare anybody with", "pin_user"),
        Action("unpin", "V", "Unpin", "Let the pinned user go", "unpin_user"),
        Action("sort", "a", "Sort", "Sort the table in focus by its next column", "cycle_sort"),
        Action("reverse_sort", "", "Reverse", "Reverse the order of the table in focus", "reverse_sort"),
    ],
    "Metrics": [
        Action(
            "breakdown",
            "b",
            "Breakdown",
            "Switch between likeness and the metric's sum",
            "toggle_breakdown",
            (HOME_VIEW,),
        ),
        Action("flip", "m", "Switch metric", "Flip between Manhattan and PCA-Euclidean", "toggle_metric"),
        Action("compare", "c", "Compare", "Explain how two metrics rank the neighbours", "compare_metrics"),
        Action("metrics", "M", "All metrics", "List all metrics", "show_metrics"),
        Action(
            "textbook_ratings", "", "Textbook Manhattan", "Sum the gaps between ratings", "open_textbook('ratings')"
        ),
        Action("textbook_posts", "", "Textbook PCA", "Reduce 25 words to 5 components", "open_textbook('posts')"),
        *create_metric_actions(METRICS.values()),
    ],
    "Data": [
        Action("open", "o", "Open", "Open a sample or a file", "open_source"),
        Action("export", "x", "Export", "Export the pane in focus, or write the report", "export_pane"),
        Action("info", "i", "Info", "What was read, and how the metric works", "show_info"),
        Action("settings", "s", "Settings", "Change k, components, weighting, classic and more", "show_settings"),
        Action(
            "user_labels",
            "L",
            "Attach user labels",
            "Add users' names or attributes from a file",
            "attach_labels('user')",
        ),
        Action(
            "item_titles", "", "Attach item titles", "Add items' titles and tags from a file", "attach_labels('item')"
        ),
        Action("all_dates", "A", "All dates", "Clear the date range", "clear_date_range"),
        Action("theme", "", "Theme", "Choose the colours, dark or light", "show_themes"),
        Action("help", "?", "Help", "Explain the keys and the metric", "show_help"),
        Action("palette", "ctrl+p", "Commands", "Search all commands", "show_palette"),
        Action("close", "escape", "Close", "Close or cancel", "close"),
        Action("quit", "q", "Quit", "Quit", "app.quit"),
    ],
    "Posts": [  # control keys, since a focused text input consumes the others
        Action("meaning", "ctrl+t", "Meaning", "Search by words or by meaning", "toggle_meaning", (POSTS_VIEW,)),
        Action("similar_posts", "ctrl+n", "More like this", "Find posts like this one", "show_similar_posts"),
        Action(
            "reposts",
            "ctrl+r",
            "No reposts",
            "Leave reposts out of a search, or list them",
            "toggle_reposts",
            (POSTS_VIEW, WHAT_IF_VIEW),
        ),
    ],
    "Timeline": [
        Action(
            "earlier",
            "left",
            "Earlier",
            "Go to the previous day, week, month or year",
            "move_interval(-1)",
            (TIMELINE_VIEW, PROFILE_VIEW),
        ),
        Action(
            "later",
            "right",
            "Later",
            "Go to the next day, week, month or year",
            "move_interval(1)",
            (TIMELINE_VIEW, PROFILE_VIEW),
        ),
        Action(
            "select_dates",
            "space",
            "Select",
            "Start or drop a selection of several intervals",
            "toggle_selection",
            (TIMELINE_VIEW,),
        ),
        Action(
            "dates", "d", "Type dates", "Type a date to go to, or two dates to select", "prompt_dates", (TIMELINE_VIEW,)
        ),
    ],
    "Map and groups": [
        Action("zoom_in", "+,=", "Zoom in", "Zoom in on the map or the timeline", "zoom_in", _ZOOM_VIEWS),
        Action("zoom_out", "-", "Zoom out", "Zoom out of the map or the timeline", "zoom_out", _ZOOM_VIEWS),
        Action("across", "]", "Axis across", "Put the next component across the map", "cycle_x_axis", ("map",)),
        Action("upward", "[", "Axis up", "Put the next component up the map", "cycle_y_axis", ("map",)),
        Action("colouring", "C", "Colour", "Colour the map by group or by label", "cycle_colouring", ("map",)),
        Action("symbols", "D", "Symbols", "Draw the map in symbols or in dots", "toggle_symbols", ("map",)),
        Action("more_groups", ">", "More groups", "Divide into one group more", "add_group", ("groups",)),
        Action("fewer_groups", "<", "Fewer groups", "Divide into one group fewer", "remove_group", ("groups",)),
    ],
    "Recommend and evaluate": [
        Action("vote", "0", "Vote", "Switch between the blend and the neighbours' vote", "toggle_vote", _LIST_VIEWS),
        Action("filter", "F", "Filter", "List only some items: comedies, price<10", "edit_filter", _RULE_VIEWS),
        Action("diversity", "D", "Diversity", "Trade score for unlike items, in steps", "cycle_diversity", _RULE_VIEWS),
        Action(
            "repeats",
            "R",
            "Repeats",
            "Allow items that the user already has",
            "toggle_repeats",
            (*_LIST_VIEWS, *_HOLDOUT_VIEWS),
        ),
        Action("split", "H", "Hold out", "Choose what the evaluation holds out", "select_split", _HOLDOUT_VIEWS),
    ],
    "Lists": [
        Action("attach_lists", "I", "Attach lists", "Add or remove a file of a model's lists", "attach_lists"),
        Action("previous_list", "left", "Previous list", "Go to the list on the left", "move_list(-1)", (LISTS_VIEW,)),
        Action("next_list", "right", "Next list", "Go to the list on the right", "move_list(1)", (LISTS_VIEW,)),
        Action(
            "next_difference",
            ">",
            "Next difference",
            "Go to the next user whose lists differ most",
            "move_difference(1)",
            (LISTS_VIEW,),
        ),
        Action(
            "previous_difference",
            "<",
            "Previous difference",
            "Go back in that order",
            "move_difference(-1)",
            (LISTS_VIEW,),
        ),
    ],
    CHART_GROUP: [
        _make_evaluate_action("previous_page", "left", "Previous chart", "Go to the previous chart", "turn_page(-1)"),
        _make_evaluate_action("next_page", "right", "Next chart", "Go to the next chart", "turn_page(1)"),
        _make_evaluate_action("intervals", "", "Intervals", "How sure each method's score is", "show_pane('verdict')"),
        _make_evaluate_action("segments", "", "Segments", "Which method wins for whom", "show_pane('segments')"),
        _make_evaluate_action("exposure", "", "Exposure", "How few items fill the lists", "show_pane('exposure')"),
        _make_evaluate_action("measures", "", "Measures", "All measures, and what they mean", "show_pane('legend')"),
        _make_evaluate_action("segment_by", "S", "Segment by", "Divide by activity or an attribute", "cycle_segments"),
    ],
    "What if": [
        Action("rate_higher", "right", "Higher", "Raise your rating", "raise_rating", (WHAT_IF_VIEW,)),
        Action("rate_lower", "left", "Lower", "Lower your rating", "lower_rating", (WHAT_IF_VIEW,)),
        Action("unrate", "delete,d", "Remove", "Remove your rating", "remove_rating", (WHAT_IF_VIEW,)),
        Action("save_ratings", "ctrl+s", "Save", "Save your ratings to a CSV file", "save_ratings", (WHAT_IF_VIEW,)),
        Action("load_ratings", "ctrl+l", "Load", "Load your ratings from a CSV file", "load_ratings", (WHAT_IF_VIEW,)),
    ],
    CURSOR_GROUP: [
        Action("up", "up,k", "Up", "Move up", "move_cursor(-1)"),
        Action("down", "down,j", "Down", "Move down", "move_cursor(1)"),
        Action("page_up", "pageup", "Page up", "Move a page up", "move_page(-1)"),
        Action("page_down", "pagedown", "Page down", "Move a page down", "move_page(1)"),
        Action("top", "g,home", "Top", "Go to the first row", "move_to_end(-1)"),
        Action("bottom", "G,end", "Bottom", "Go to the last row", "move_to_end(1)"),
        Action("choose", "enter", "Go to", "Go to the user or item under the cursor", "open_selection"),
    ],
}
ACTIONS = {action.id: action for actions in KEYMAP.values() for action in actions}

# config.toml may not assign the default keys of these actions to another one. Every other action yields its key,
# since a file that predates the action may already use it.
RESERVED_ACTION_IDS = {
    *(HOME_VIEW, RECOMMEND_VIEW, WHAT_IF_VIEW, ITEMS_VIEW, "map", "compare", "leaderboard"),
    *("next_pane", "find", "back", "pin", "unpin", "sort", "flip", "metrics"),
    *("manhattan", "pca", "euclidean", "pearson", "residual", "cosine", "jaccard", "regression"),
    *("settings", "open", "export", "info", "help", "palette", "close", "quit"),
    *("zoom_in", "zoom_out", "across", "upward"),
    *("rate_higher", "rate_lower", "unrate", "save_ratings", "load_ratings"),
    *(action.id for action in KEYMAP[CURSOR_GROUP]),
}


def format_binding_keys(action_id: str, keys: str) -> str:
    """Return `keys`, or if it is empty a key name that no terminal sends, since a Textual binding needs one."""
    return keys or f"unbound_{action_id}"


def create_bindings(actions: Iterable[Action]) -> list[BindingType]:
    """Return priority key bindings, which run in the order typed. A focused text input still consumes its keys."""
    return [
        Binding(format_binding_keys(action.id, action.keys), action.command, show=False, id=action.id, priority=True)
        for action in actions
    ]
