"""The keywords that constrain a list, and their conversion to the `Candidates` that a model takes."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from os import PathLike, fspath
from typing import Any, TypedDict

from ..core.data.attribute import Attribute
from ..core.data.id_index import IdIndex
from ..core.errors import InputError
from ..core.fit_context import FitContext
from ..core.linalg.arrays import Array
from ..core.linalg.sparse import CsrMatrix
from ..core.messages import Notice, OptionRef, quote_name
from ..core.recommenders.blend.config import BlendConfig
from ..core.recommenders.filters import get_attribute
from ..core.recommenders.rules import Diversity, ListRules, TagLimits
from ..core.recommenders.top_n import Candidates
from ..core.similarity.item_vectors import get_item_vectors
from .conditions import build_condition_mask, parse_conditions
from .filters import CandidateFilter, FilterOptions, IdList, Where
lazy from .excluded_pairs import build_excluded_pairs

type MaxPer = Mapping[str, int] | str | Iterable[str]  # {"genres": 2}, "genres=2" or several such strings


class SimilarKeywords(TypedDict, total=False):
    where: Where | None
    include: IdList | None
    exclude: IdList | None
    max_per: MaxPer | None
    diversity: float | None
    max_exposure: float | None


class RuleKeywords(SimilarKeywords, total=False):
    exclude_pairs: Any  # a file, a frame or (user, item) pairs


@dataclass(frozen=True, eq=False)
class AttributeLimit:
    name: str
    attribute: Attribute
    max_count: int


@dataclass(frozen=True, eq=False)
class ResolvedRules:
    """`RuleOptions` on one dataset. Only `candidates` reaches a model; the rest explains its results."""

    options: RuleOptions
    candidates: Candidates
    item_filter: CandidateFilter
    limits: list[AttributeLimit]
    notices: list[Notice]


@dataclass(frozen=True, eq=False)
class RuleOptions(FilterOptions):
    """A caller's `RuleKeywords`. Construction raises `InputError` for a value that is invalid on any data."""

    exclude_pairs: Any = None
    max_per: MaxPer | None = None
    diversity: float | None = None
    max_exposure: float | None = None

    def __post_init__(self) -> None:
        # A generator could be read only once.
        object.__setattr__(self, "max_per", _parse_limits(self.max_per))
        if self.diversity is not None and not 0 <= _to_number(self.diversity) <= 1:
            expected = "a number from 0 (off) to 1, such as 0.5"
            raise InputError(t"{OptionRef('diversity')} must be {expected}, got {quote_name(self.diversity)}.")
        if self.max_exposure is not None and not 0 < _to_number(self.max_exposure) <= 1:
            expected = "a share of the lists above 0 and at most 1, such as 0.2 for 20%"
            raise InputError(t"{OptionRef('max_exposure')} must be {expected}, got {quote_name(self.max_exposure)}.")

    @property
    def input_paths(self) -> list[str]:
        """The files that the options name, which an output must not replace."""
        sources = self.include, self.exclude, self.exclude_pairs
        return [fspath(source) for source in sources if isinstance(source, str | PathLike)]

    def refer_to_filter(self, name: str, items: IdIndex, item: int) -> OptionRef:
        """Return a reference to the option `name` that excludes `item`, with the failed condition or the file."""
        if name == "where":
            conditions = parse_conditions(self.where or [], items)
            failed = (entry.option for entry in conditions if not build_condition_mask(items, [entry], "item")[0][item])
            return next(failed, OptionRef(name))
        source = getattr(self, name)
        return OptionRef(name, fspath(source) if isinstance(source, str | PathLike) else None)

    def check_single_list(self) -> None:
        """Raise `InputError` if an option needs all lists."""
        if self.max_exposure is not None:
            raise InputError(
                t"{OptionRef('max_exposure')} limits an item's share of all lists, so it does not apply to one list. "
                t"Omit it, or compute all lists: with --all, or in Python with `recommend_all` or `similar_all`."
            )

    def check_item_lists(self) -> None:
        """Raise `InputError` if an option needs lists that belong to users."""
        if self.exclude_pairs is not None:
            raise InputError(
                t"{OptionRef('exclude_pairs')} names users, and a list of similar items has none. "
                t"To exclude items, pass {OptionRef('exclude')}."
            )

    def resolve(self, context: FitContext, columns: Mapping[str, str], repeats: bool = False) -> ResolvedRules:
        """Return the rules for a model that is fitted in `context`. `columns` is `ReadReport.columns`."""
        dataset = context.dataset
        item_filter = self.build_item_filter(dataset, columns)
        limits = self.resolve_limits(dataset.items, dataset.traits.item_noun)
        excluded_pairs, pair_notices = self.resolve_pairs(context, columns)
        is_large = BlendConfig().is_large(dataset)  # the blend then loads Numba anyway
        list_rules = self.build_list_rules(len(dataset.items), limits, lambda: get_item_vectors(context), is_large)
        candidates = Candidates(item_filter.allowed_mask, repeats, excluded_pairs, list_rules)
        return ResolvedRules(self, candidates, item_filter, limits, item_filter.notices + pair_notices)

    def resolve_pairs(self, context: FitContext, columns: Mapping[str, str]) -> tuple[CsrMatrix | None, list[Notice]]:
        if self.exclude_pairs is None:
            return None, []
        return build_excluded_pairs(self.exclude_pairs, context.dataset, columns)

    def resolve_limits(self, items: IdIndex, noun: str) -> list[AttributeLimit]:
        limits = []
        for name, max_count in _parse_limits(self.max_per).items():
            try:
                limits.append(AttributeLimit(name, get_attribute(items, name, noun), max_count))
            except InputError as error:
                raise InputError(t"{OptionRef('max_per', f'{name}={max_count}')}: {error.message}") from None
        return limits

    def build_list_rules(
        self,
        item_count: int,
        limits: list[AttributeLimit],
        get_vectors: Callable[[], CsrMatrix | Array],
        prefers_kernel: bool = False,
    ) -> ListRules | None:
        """Return None if no option constrains a list as a whole. `get_vectors` is called only for `diversity`."""
        tag_limits = None
        if limits:
            memberships = [limit.attribute.membership for limit in limits]
            tag_limits = TagLimits.from_attributes(memberships, [min(limit.max_count, item_count) for limit in limits])
        diversity = Diversity(float(self.diversity), get_vectors(), prefers_kernel) if self.diversity else None
        max_exposure = None if self.max_exposure in (None, 1) else _to_number(self.max_exposure)
        if tag_limits is None and diversity is None and max_exposure is None:
            return None
        return ListRules(item_count, tag_limits, diversity, max_exposure)


def _to_number(value: object) -> float:
    """Return NaN, which fails every range check, for a value that is not a number."""
    return float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan


def _parse_limits(max_per: MaxPer | None) -> dict[str, int]:
    """Return the limit of each attribute name. Of two limits for one name, the lower holds."""
    if max_per is None:
        return {}
    entries: Iterable[Any]
    if isinstance(max_per, Mapping):
        entries = [f"{name}={int(count) if isinstance(count, Integral) else count}" for name, count in max_per.items()]
    else:
        entries = max_per if isinstance(max_per, Iterable) and not isinstance(max_per, str) else [max_per]
    limits: dict[str, int] = {}
    for entry in entries:
        name, _, count = (part.strip() for part in str(entry).rpartition("="))
        if not name or not count.isdecimal() or int(count) < 1:
            expected = "attribute=N with a whole number N of at least 1, such as genres=2"
            raise InputError(t"{OptionRef('max_per')} must be {expected}, got {quote_name(entry)}.")
        limits[name] = min(int(count), limits.get(name, int(count)))
    return limits
