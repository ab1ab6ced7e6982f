"""Option declarations and validation, shared by the command line, the API and the settings screen."""

from dataclasses import dataclass, field, fields
from numbers import Integral
from typing import Any

from .errors import InputError
from .messages import OptionRef, quote_name


def check_count(name: str, value: object, max_value: int | None = None, min_value: int = 1) -> None:
    """Raise `InputError` unless the `value` of the option `name` is an integer from `min_value` to `max_value`."""
    is_valid = (
        isinstance(value, Integral) and int(value) >= min_value and (max_value is None or int(value) <= max_value)
    )
    if not is_valid:
        valid_range = f"of at least {min_value}" if max_value is None else f"from {min_value} to {max_value:,}"
        raise InputError(t"{OptionRef(name)} must be a whole number {valid_range}, got {quote_name(value)}.")


def check_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    """Raise `InputError` unless the `value` of the option `name` is in `choices`."""
    if value not in choices:
        raise InputError(t"{OptionRef(name)} must be {' or '.join(choices)}, got {quote_name(value)}.")


@dataclass(frozen=True)
class Option:
    help: str
    type: type = str
    metavar: str | None = None
    choices: tuple[str, ...] = ()
    max_value: int | None = None

    def check(self, name: str, value: object) -> None:
        if self.choices:
            check_choice(name, value, self.choices)
        if self.type is int:
            check_count(name, value, self.max_value)


def declare_option(help: str, default: Any = None, **option_fields: Any) -> Any:
    """Return a dataclass field for an `Options` subclass. `option_fields` are passed to `Option`."""
    return field(default=default, metadata={"option": Option(help, **option_fields)})


@dataclass(frozen=True)
class Options:
    """A group of options, validated on construction. None and False mean that an option is not set."""

    def __post_init__(self) -> None:
        for name, value in self.get_explicit_values().items():
            self.get_declarations()[name].check(name, value)

    @classmethod
    def get_declarations(cls) -> dict[str, Option]:
        return {option_field.name: option_field.metadata["option"] for option_field in fields(cls)}

    def get_explicit_values(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in self.get_declarations()}
        return {name: value for name, value in values.items() if value is not None and value is not False}
