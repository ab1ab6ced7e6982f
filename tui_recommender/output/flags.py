"""Formats options as command-line flags."""

import os
import re
import shlex
from collections.abc import Iterable

from ..core.messages import Message, OptionRef

_PLAIN_IN_POWERSHELL = re.compile(r"[\w.:=/\\-]+")


def format_flag(name: str) -> str:
    if len(name) == 1:
        return f"-{name}"
    return "--" + name.replace("_", "-")


def quote_shell_word(text: str) -> str:
    """Return `text` quoted as one argument: for PowerShell on Windows, and for a POSIX shell elsewhere."""
    if os.name != "nt":
        return shlex.quote(text)
    if _PLAIN_IN_POWERSHELL.fullmatch(text):
        return text
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", text) + "'"  # PowerShell treats curly quotes as quotes


def format_flag_with_value(name: str, value: object) -> str:
    if value is True:
        return format_flag(name)
    word = quote_shell_word(str(value))
    if str(value).startswith("-"):  # after a space, it would be parsed as another flag
        return f"{format_flag(name)}={word}"
    return f"{format_flag(name)} {word}"


def format_flags(options: Iterable[tuple[str, object]]) -> str:
    """Return `options` as flags that can be pasted into a shell."""
    return " ".join(format_flag_with_value(name, value) for name, value in options)


def render_with_flags(message: str) -> str:
    """Return `message` with its option references spelled as flags. A plain string has none, and is unchanged."""
    return Message(message).render(_format_reference)


def _format_reference(option: OptionRef) -> str:
    if option.value is None:
        return format_flag(option.name)
    return format_flag_with_value(option.name, option.value)
