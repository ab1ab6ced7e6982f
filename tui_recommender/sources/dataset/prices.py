"""Derives each item's median unit price from the rows of an order log."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from ...core.data.attribute import Attribute
from ...core.data.exclusions import Action
from ...core.data.id_index import IdIndex
from ...core.errors import InputError
from ...core.linalg.arrays import Array
from ...core.messages import Notice, quote_name
from ..quantities import format_number, parse_quantity, resolve_numbers
from ..schema.schema import TableWithSchema
from .encoding import BatchEncoder, EncodedRows

_SIGNIFICANT_DIGITS = 12  # hides the rounding error in the mean of two middle prices


@dataclass(frozen=True)
class UnitPrices:
    column_name: str
    price_by_code: Array  # float64; NaN for a text that is no number

    def attach_medians(self, items: IdIndex, index_by_code: Array, batches: list[EncodedRows]) -> IdIndex:
        """Return `items` with the median price of their sales as a derived attribute, if any has a sale."""
        sales = pl.concat(self._select_sales(rows, index_by_code) for rows in batches)
        if sales.is_empty():
            return items
        medians = sales.group_by("item").agg(pl.col("price").median().round_sig_figs(_SIGNIFICANT_DIGITS))
        prices = np.full(len(items), np.nan)
        prices[medians["item"].to_numpy()] = medians["price"].to_numpy()
        return replace(items, derived_attributes={self.column_name: Attribute.from_numbers(prices, format_number)})

    def _select_sales(self, rows: EncodedRows, index_by_code: Array) -> pl.DataFrame:
        """Return the `item` and `price` of the rows that are neither returns nor free."""
        prices = np.full(len(rows), np.nan) if rows.price is None else self.price_by_code[rows.price]
        is_sale = (prices > 0) & np.isfinite(prices) & (rows.value > 0)
        if rows.action is not None:
            is_sale &= rows.action != Action.RETURN
        return pl.DataFrame({"item": index_by_code[rows.item[is_sale]], "price": prices[is_sale]})


def parse_unit_prices(
    tables: list[TableWithSchema], encoder: BatchEncoder, decimal: str | None
) -> tuple[UnitPrices | None, list[Notice]]:
    """Return the prices that `encoder` has read, or None if there are none. A notice states why they are unusable."""
    names = [schema.column_labels[schema.roles["price"]] for _, schema in tables if "price" in schema.roles]
    if not names:
        return None, []
    texts = encoder.prices.get_strings().to_list()
    try:
        column = resolve_numbers(texts, list(map(parse_quantity, texts)), decimal)
    except InputError as error:
        message = t"{quote_name(names[0])} is not available to conditions: {error.message}"
        return None, [Notice("prices_unparsable", message, column=names[0])]
    return UnitPrices(names[0], np.array(column.values)), []
