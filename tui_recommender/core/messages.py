"""Structured text for errors and notices, and the phrases that such text shares.

A message keeps its references to options apart from its text, so that each interface spells them in its own way:
`missing=0` in Python, and --missing 0 on the command line and in the browser. Build one from a t-string. An f-string,
`+` or `str.join` gives a plain string, which has lost the references.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from string.templatelib import Template, convert
from typing import Any, Self


@dataclass(frozen=True)
class OptionRef:
    """A reference to an option in a message, with the value to pass if `value` is not None."""

    name: str
    value: str | float | None = None

    def __str__(self) -> str:
        if self.value is None:
            return f"`{self.name}=`"
        return f"`{self.name}={self.value!r}`"


type MessageSource = str | Template | OptionRef


class Message(str):
    """The concatenation of `sources`. As a string, it spells options as Python keywords."""

    parts: tuple[str | OptionRef, ...]

    def __new__(cls, *sources: MessageSource) -> Self:
        parts = tuple(part for source in sources for part in _iter_parts(source))
        message = super().__new__(cls, "".join(map(str, parts)))
        message.parts = parts
        return message

    @property
    def options(self) -> list[OptionRef]:
        return [part for part in self.parts if isinstance(part, OptionRef)]

    def render(self, format_option: Callable[[OptionRef], str]) -> str:
        """Return the text with each option spelled by `format_option`."""
        return "".join(format_option(part) if isinstance(part, OptionRef) else part for part in self.parts)


class Notice(Message):
    """A fact that accompanies a result, such as skipped rows.

    `code` identifies the kind of notice in snake_case, and `parameters` holds the values that its text states, as JSON
    types. Code reads these two, and never the text.
    """

    code: str
    parameters: dict[str, Any]

    def __new__(cls, code: str, message: MessageSource, /, **parameters: Any) -> Self:
        notice = super().__new__(cls, message)
        notice.code = code
        notice.parameters = parameters
        return notice

    def __getnewargs__(self) -> tuple[str, str]:  # type: ignore[override]
        return self.code, str(self)  # pickle restores `parts` and `parameters` afterwards

    def to_json(self) -> dict[str, Any]:
        parts = [vars(part) if isinstance(part, OptionRef) else part for part in self.parts]
        return {"code": self.code, "parts": parts, "parameters": self.parameters}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        parts = [OptionRef(**part) if isinstance(part, dict) else part for part in fields["parts"]]
        return cls(fields["code"], Message(*parts), **fields["parameters"])


def _iter_parts(source: MessageSource) -> Iterator[str | OptionRef]:
    if isinstance(source, Message):
        yield from source.parts
    elif isinstance(source, Template):
        for element in source:
            if isinstance(element, str):
                yield element
            elif isinstance(element.value, Message | Template | OptionRef):
                yield from _iter_parts(element.value)
            else:
                yield format(convert(element.value, element.conversion), element.format_spec)
    else:
        yield source


def join_messages(separator: str, sources: Iterable[MessageSource]) -> Message:
    """Return `separator.join(sources)`, with the references to options preserved."""
    separated = [part for source in sources for part in (separator, source)]
    return Message(*separated[1:])


def format_count(count: int, noun: str) -> str:
    """Return a phrase such as "1 user" or "2,000 users"."""
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {noun}s"


def truncate_text(text: str, max_length: int) -> str:
    if len(text) > max_length:
        return text[: max_length - 1] + "…"
    return text


def quote_name(name: object, max_length: int = 60) -> str:
    """Return user-supplied text in quotes, truncated to `max_length` characters."""
    return f"“{truncate_text(str(name), max_length)}”"


def quote_names(names: Iterable[object], max_count: int = 12) -> str:
    """Return the first `max_count` names in quotes, and the number of remaining ones."""
    all_names = list(names)
    return join_truncated([quote_name(name) for name in all_names[:max_count]], len(all_names))


def join_truncated(names: Sequence[str], total_count: int) -> str:
    """Return a phrase such as "A, B and 5 more", for two `names` and a `total_count` of 7."""
    text = ", ".join(names)
    if total_count > len(names):
        return f"{text} and {total_count - len(names):,} more"
    return text


def join_names(names: Iterable[str]) -> str:
    """Return a phrase such as "A, B and C"."""
    all_names = list(names)
    if len(all_names) < 2:
        return "".join(all_names)
    return f"{', '.join(all_names[:-1])} and {all_names[-1]}"


def to_sentence(clause: str) -> str:
    """Return `clause` with an initial capital and a full stop."""
    return f"{clause[:1].upper()}{clause[1:]}."
