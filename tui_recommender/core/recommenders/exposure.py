"""Caps the share of the lists that any item is in, and says which cap would work if one is too low."""

import math
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from .. import progress
from ..errors import InputError
from ..messages import Notice, OptionRef, format_count
from .reranking import ListBuilder, Ranker, Ranking
from .rules import ListRules

_ROUNDING_MARGIN = 1e-9  # 0.29 × 100 is below 29 in floating point


def cap_exposure(
    ranker: Ranker, pools: Iterable[Ranking], row_count: int, rules: ListRules, n: int
) -> tuple[Ranking, list[Notice]]:
    """Return all lists under all `rules`, and a notice if the cap shortens any. `pools` are as in `ListBuilder`.

    The share is of the lists that are not empty. Raise `InputError` if no lists can meet it.
    """
    share = rules.max_exposure
    assert share is not None
    allocator = _Allocator(ranker, list(pools), row_count, rules, n)
    progress.report("Capping the exposure")
    allocation = allocator.allocate(share)
    if allocation is not None and allocation.shortened_count == 0:
        return allocation.lists, []

    progress.report("Finding the lowest cap that shortens no list")
    min_share = allocator.find_min_share(share)
    option = OptionRef("max_exposure", share)
    advice = t"The lowest cap that shortens no list is {OptionRef('max_exposure', min_share)}."
    total = format_count(allocator.list_count, "list")
    if allocation is None:
        raise InputError(t"{option} cannot be met: there are too few lists or items for it, with {total}. " + advice)
    count = allocation.shortened_count
    message = t"{option} cannot be met with full lists, so it shortens {count:,} of {total}. " + advice
    return allocation.lists, [Notice("exposure_shortens_lists", message, list_count=count, min_share=min_share)]


@dataclass(frozen=True, eq=False)
class _Allocation:
    lists: Ranking
    shortened_count: int


@dataclass(frozen=True, eq=False)
class _Allocator:
    ranker: Ranker
    pools: list[Ranking]
    row_count: int
    rules: ListRules
    n: int

    @property
    def list_count(self) -> int:
        """The number of rows that have a candidate."""
        return sum(map(_count_lists, self.pools))

    def allocate(self, share: float) -> _Allocation | None:
        """Return the lists under the cap `share`, or None if it allows no item in any list."""
        if self.list_count == 0:
            return _Allocation(self.pools[0], 0)
        max_lists = _to_max_lists(share, self.list_count)
        while max_lists > 0:
            builder = ListBuilder(self.ranker, self.pools, self.row_count, self.rules, self.n, max_lists)
            lists = builder.build_lists()
            max_lists = _to_max_lists(share, _count_lists(lists))  # lower if the cap has emptied lists
            if np.bincount(lists["item"]).max() <= max_lists:
                return _Allocation(lists, builder.count_shortened_lists())
        return None

    def find_min_share(self, failed_share: float) -> float:
        """Return the lowest share above `failed_share`, with two significant digits, that shortens no list."""
        exponents = range(-len(str(self.list_count)) - 1, -1)
        shares = [float(f"{digits}e{exponent}") for exponent in exponents for digits in range(10, 100)]
        shares = [share for share in shares if share > failed_share]

        def is_feasible(share: float) -> bool:
            allocation = self.allocate(share)
            return allocation is not None and allocation.shortened_count == 0

        return [*shares, 1.0][bisect_left(shares, True, key=is_feasible)]


def _count_lists(ranking: Ranking) -> int:
    return int(np.count_nonzero(np.diff(ranking["query"], prepend=-1)))


def _to_max_lists(share: float, list_count: int) -> int:
    return math.floor(share * list_count + _ROUNDING_MARGIN)
