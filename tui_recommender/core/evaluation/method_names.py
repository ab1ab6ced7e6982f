"""The names and titles of a leaderboard's methods: recommenders, recommenders without rules, and list files."""

from ..recommenders.registry import RECOMMENDERS


def format_no_rules_name(name: str) -> str:
    return f"{name}-no-rules"


METHOD_TITLES = {name: info.title for name, info in RECOMMENDERS.items()}
METHOD_TITLES |= {format_no_rules_name(name): f"{info.title} without rules" for name, info in RECOMMENDERS.items()}


def get_method_title(name: str) -> str:
    """Return the title of a built-in method. That of a list file is its name."""
    return METHOD_TITLES.get(name, name)
