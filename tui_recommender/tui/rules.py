"""The steps of the diversity key, and the wording of the active rules."""

import re

from .session import RuleOptions

DIVERSITY_STEPS = (0.3, 0.5, 0.8)

_EQUALITY_PREFIX = re.compile(r"^[^<>!=]*=")


def get_next_diversity(diversity: float) -> float:
    """Return the next larger step, or 0 after the last."""
    return next((step for step in DIVERSITY_STEPS if step > diversity), 0.0)


def parse_limit(limit: str) -> tuple[str, str]:
    """Return the attribute and the count of a limit such as "genres=2". The API validates both."""
    name, _, count = limit.rpartition("=")
    return name.strip(), count.strip()


def format_limit(limit: str) -> str:
    name, count = parse_limit(limit)
    return f"{count} per {name}" if name else limit


def format_filter(rules: RuleOptions) -> str:
    """Return the conditions and limits in short. An equality is only its value: "Comedy + year<2000 + 2 per genres"."""
    conditions = [_EQUALITY_PREFIX.sub("", condition) for condition in rules.where]
    return " + ".join([*conditions, *map(format_limit, rules.max_per)])
