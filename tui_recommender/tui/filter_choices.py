"""The rows of the filter dialog: the conditions and limits that match what the user has typed."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from ..api.records import Tag
from ..api.services.conditions import AttributeRange
from ..core.data.id_index import fold_text
from ..core.errors import InputError
from .rules import format_limit, parse_limit
from .session import RuleOptions, Session

_MAX_COMPLETIONS = 20  # each one is counted with a query of its own
_OPERATOR = re.compile(r"!=|<=|>=|[=<>]")
_LIMIT = re.compile(r"(?:at most )?([0-9]{1,6}) per\b *(.*)", re.IGNORECASE)

type Section = Literal["In use", "Condition", "Numbers and dates", "Limits", "Values"]


@dataclass(frozen=True)
class FilterChoice:
    """Selecting a choice applies its `rules`. If there are none, it replaces the typed text with `draft`."""

    section: Section
    label: str
    rules: RuleOptions | None = None
    draft: str = ""
    detail: str = ""
    item_count: int | None = None


@dataclass(frozen=True)
class FilterChoices:
    """The methods block, so call them in a worker."""

    session: Session

    def find_choices(self, query: str) -> list[FilterChoice]:
        """Return the choices for `query`. Raise `InputError` if it is an invalid condition that nothing completes."""
        query = query.strip()
        if (limit := _LIMIT.fullmatch(query)) and (names := self._match_names(limit[2])):
            return self._list_limits(int(limit[1]), names)
        if operator := _OPERATOR.search(query):
            name = self._complete_name(query[: operator.start()])
            return self._complete_condition(name + query[operator.start() :])
        if "|" in query and (attribute := self._find_attribute(query.partition("|")[0])):
            return self._complete_condition(f"{attribute}={query}")

        folded_query = fold_text(query)
        active = [choice for choice in self._list_active() if folded_query in fold_text(choice.label)]
        ranges = [choice for choice in self._list_ranges() if folded_query in fold_text(choice.label)]
        tag_names = {tag.attribute for tag in self._all_tags} - {bounds.attribute for bounds in self._ranges}
        limits = self._list_limits(1, [name for name in self._match_names("") if name in tag_names])
        limits = [choice for choice in limits if folded_query in fold_text(choice.label)]
        tags = [tag for tag in self._unused_tags if folded_query in fold_text(_format_condition(tag))]
        tags.sort(key=lambda tag: not fold_text(tag.value).startswith(folded_query))
        values = [self._describe_tag(tag) for tag in tags]
        return [*active, *ranges, *values, *limits] if query else [*active, *ranges, *limits, *values]

    @cached_property
    def _all_tags(self) -> list[Tag]:
        return self.session.recommender.item_tags()

    @cached_property
    def _unused_tags(self) -> list[Tag]:
        """The tags of the items that pass the filter, or none if it is invalid."""
        where = self.session.rules.where
        try:
            tags = self.session.recommender.item_tags(where) if where else self._all_tags
        except InputError:
            return []
        return [tag for tag in tags if _format_condition(tag) not in where]

    @cached_property
    def _ranges(self) -> list[AttributeRange]:
        return self.session.recommender.item_ranges()

    def _match_names(self, text: str) -> list[str]:
        """Return the attributes whose name contains `text`."""
        folded_text = fold_text(text.strip())
        return [name for name in self.session.dataset.items.filter_attributes if folded_text in fold_text(name)]

    def _complete_name(self, text: str) -> str:
        """Return the only attribute that contains `text`, as "UnitPrice" does "price", or else `text`."""
        names = self._match_names(text)
        return names[0] if len(names) == 1 else text

    def _find_attribute(self, value: str) -> str | None:
        return next((tag.attribute for tag in self._all_tags if fold_text(tag.value) == fold_text(value.strip())), None)

    def _list_active(self) -> list[FilterChoice]:
        rules = self.session.rules
        choices = []
        for condition in rules.where:
            try:
                item_count, detail = self.session.recommender.count_items(condition), ""
            except InputError:
                item_count, detail = None, "invalid"
            where = tuple(other for other in rules.where if other != condition)
            choices.append(FilterChoice("In use", condition, replace(rules, where=where), "", detail, item_count))
        for limit in rules.max_per:
            max_per = tuple(other for other in rules.max_per if other != limit)
            choices.append(FilterChoice("In use", f"at most {format_limit(limit)}", replace(rules, max_per=max_per)))
        return choices

    def _list_ranges(self) -> list[FilterChoice]:
        return [
            FilterChoice(
                "Numbers and dates",
                bounds.attribute,
                draft=bounds.attribute + (">=" if bounds.kind == "date" else "<"),
                detail=f"{bounds.minimum} to {bounds.maximum}",
                item_count=bounds.item_count,
            )
            for bounds in self._ranges
        ]

    def _list_limits(self, max_count: int, names: list[str]) -> list[FilterChoice]:
        """Return a limit for each attribute in `names`. It replaces that attribute's earlier limit."""
        rules = self.session.rules
        if max_count < 1:
            raise InputError(f"A limit must be at least 1, got {max_count}.")
        choices = []
        for name in names:
            limit = f"{name}={max_count}"
            if limit not in rules.max_per:
                others = [other for other in rules.max_per if fold_text(parse_limit(other)[0]) != fold_text(name)]
                new_rules = replace(rules, max_per=(*others, limit))
                choices.append(FilterChoice("Limits", f"at most {format_limit(limit)}", new_rules))
        return choices

    def _describe_tag(self, tag: Tag) -> FilterChoice:
        rules = self._add_condition(_format_condition(tag))
        return FilterChoice("Values", tag.value, rules, detail=tag.attribute, item_count=tag.item_count)

    def _add_condition(self, condition: str) -> RuleOptions:
        rules = self.session.rules
        return replace(rules, where=tuple(dict.fromkeys([*rules.where, condition])))

    def _complete_condition(self, query: str) -> list[FilterChoice]:
        """Return `query` if it is valid, and then the conditions that complete its last value."""
        choices = []
        first_error = None
        for condition in dict.fromkeys([query, *self._list_completions(query)]):
            rules = self._add_condition(condition)
            try:
                item_count = self.session.recommender.count_items(rules.where)
            except InputError as error:
                first_error = first_error or error
            else:
                choices.append(FilterChoice("Condition", condition, rules, item_count=item_count))
        if first_error and not choices:
            raise first_error
        return choices

    def _list_completions(self, query: str) -> list[str]:
        operator = _OPERATOR.search(query)
        if operator is None or operator[0] not in ("=", "!="):
            return []
        name = fold_text(query[: operator.start()].strip())
        *values, prefix = query[operator.end() :].split("|")
        typed_values = {fold_text(value.strip()) for value in (*values, prefix)}
        stem, folded_prefix = query.removesuffix(prefix), fold_text(prefix.strip())
        matches = [
            tag.value
            for tag in self._all_tags
            if fold_text(tag.attribute) == name and fold_text(tag.value).startswith(folded_prefix)
        ]
        return [stem + value for value in matches if fold_text(value) not in typed_values][:_MAX_COMPLETIONS]

    def describe_range(self, query: str) -> str:
        """Return the range of the attribute that `query` compares, or "" if that is no number or date."""
        name = fold_text(self._complete_name(_OPERATOR.split(query)[0]).strip()) if _OPERATOR.search(query) else None
        bounds = next((bounds for bounds in self._ranges if fold_text(bounds.attribute) == name), None)
        return f"{bounds.attribute} runs from {bounds.minimum} to {bounds.maximum}." if bounds else ""


def _format_condition(tag: Tag) -> str:
    return f"{tag.attribute}={tag.value}"
