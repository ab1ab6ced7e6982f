"""Helps to compose conditions: how many items one selects, and which attributes can be compared."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ...core.errors import InputError
from ..conditions import Where
from ..context import ServiceContext
from ..filters import FilterOptions
lazy from ...sources.attribute_values import parse_ordered_values


@dataclass(frozen=True, slots=True)
class AttributeRange:
    attribute: str
    kind: str  # "number" or "date"
    minimum: str  # this and `maximum` are valid as the value of a condition
    maximum: str
    item_count: int  # of the items that have such a value


@dataclass(frozen=True, eq=False)
class ConditionService:
    context: ServiceContext

    def count_items(self, where: Where | None = None) -> int:
        """Return the number of items that meet `where`. Raise `InputError` if it is invalid, or if none does."""
        dataset = self.context.dataset.with_catalogue_items()
        allowed_mask = FilterOptions(where).build_item_filter(dataset, {}).allowed_mask
        return len(dataset.items) if allowed_mask is None else int(np.count_nonzero(allowed_mask))

    def list_item_ranges(self) -> list[AttributeRange]:
        """Return the range of each attribute of the items that `<` and `>` can compare."""
        ranges = []
        for name, attribute in self.context.dataset.with_catalogue_items().items.filter_attributes.items():
            with suppress(InputError):  # a condition on this attribute states the cause
                values = parse_ordered_values(attribute.tags, name)
                if values and (bounds := values.format_range(attribute.rank_tags_by_frequency())):
                    item_count = int(np.count_nonzero(attribute.mask_tagged_rows(~np.isnan(values.first))))
                    ranges.append(AttributeRange(name, values.kind, *bounds, item_count))
        return ranges
