"""One sentence on why two metrics rank a neighbour differently: the ranks, then a clause about each metric."""

from ..messages import format_count
from ..similarity.minkowski import RatingDistance
from ..similarity.ranking import Ranking
from .pair_evidence import PairEvidence
from .rank_factors import Factor, RankCause, find_rank_cause, is_tie, list_factors

_MAX_LENGTH = 215  # a longer sentence omits the example for the metric that is not the cause
_CLOSE_RANK_FRACTION = 0.1  # ranks that differ by less than this fraction of the larger one need no cause


def explain_rank_difference(ranking: Ranking, versus: Ranking, neighbour: int) -> str:
    """Return the sentence for the stored user `neighbour`. Both rankings must have the same query."""
    pair, versus_pair = PairEvidence(ranking, neighbour), PairEvidence(versus, neighbour)
    rank, versus_rank = ranking.get_rank(neighbour), versus.get_rank(neighbour)
    if rank is None and versus_rank is None:
        return f"Neither {pair.title} nor {versus_pair.title} can compare them: {pair.explain_undefined()}."
    if rank is None or versus_rank is None:
        ranked, unranked = (versus_pair, pair) if rank is None else (pair, versus_pair)
        clause = f"{unranked.title} cannot compare them: {unranked.explain_undefined()}"
        return f"{ranked.rank_phrase}, which {_describe_basis(ranked, is_favourable=True)}; {clause}."
    if rank == versus_rank:
        return f"{pair.rank_phrase} and by {versus_pair.title} alike: they {pair.describe_overlap()}."
    ranks = f"{pair.rank_phrase}, {versus_pair.rank_phrase}"
    if abs(rank - versus_rank) < _CLOSE_RANK_FRACTION * max(rank, versus_rank):
        return f"{ranks}, so the two nearly agree: they {pair.describe_overlap()}."

    better, worse = (pair, versus_pair) if rank < versus_rank else (versus_pair, pair)
    cause = find_rank_cause(better.ranking, worse.ranking, neighbour)
    causal, contrast = (better, worse) if cause.is_favourable else (worse, better)
    sentence = f"{ranks}: {_describe_cause(causal, contrast, cause, has_example=True)}."
    if len(sentence) > _MAX_LENGTH:
        return f"{ranks}: {_describe_cause(causal, contrast, cause, has_example=False)}."
    return sentence


def _describe_cause(pair: PairEvidence, contrast: PairEvidence, cause: RankCause, has_example: bool) -> str:
    """Return a clause for each metric. The factor of `cause` belongs to the metric of `pair`."""
    rival = PairEvidence(pair.ranking, cause.rival)
    factor_clause = f"{pair.title} {_describe_factor(pair, rival, cause)}"
    if isinstance(contrast.ranking.similarity, RatingDistance):
        if cause.factor is Factor.SQUARE:
            comparison = _compare_manhattan(contrast, PairEvidence(contrast.ranking, cause.rival))
            outlier = rival if cause.is_favourable else pair
            return f"{contrast.title} {comparison}; {pair.title} squares them, so {outlier.describe_largest_gap()}"
        if cause.factor is Factor.SELECTION and cause.is_favourable:
            verb = "sums the gaps on those," if contrast.is_summed else "finds them"
            return f"{factor_clause}, but {contrast.title} {verb} {contrast.describe_gaps(has_example)}"
    return f"{contrast.title} {_describe_basis(contrast, not cause.is_favourable, has_example)}; {factor_clause}"


def _compare_manhattan(pair: PairEvidence, rival: PairEvidence) -> str:
    """Return a predicate that compares the Manhattan distances of `pair` and `rival`, on ratings."""
    premise = f"{'adds' if pair.is_summed else 'averages'} the rating gaps"
    user, other = pair.describe_manhattan(), rival.describe_manhattan()
    if not is_tie(pair.value, rival.value):
        return f"{premise}, and {user} {'beats' if pair.value < rival.value else 'trails'} {other}"
    if pair.shared_count == rival.shared_count:
        return f"{premise}, so {user} and {other} tie and go by name"
    return f"{premise}, so {user} and {other} tie"


def _describe_basis(pair: PairEvidence, is_favourable: bool, has_example: bool = True) -> str:
    """Return a predicate on what the metric of `pair` measures, with the evidence for or against the pair."""
    match list_factors(pair.ranking.similarity):
        case (*_, Factor.ACTIVITY, Factor.COMPONENTS) if pair.dataset.traits.has_ratings:
            return f"counts an unrated item as 0 ({pair.describe_shared_count(is_favourable)})"
        case (*_, Factor.COMPONENTS):
            leaning = pair.describe_leaning(is_favourable) if has_example else ""
            return f"compares broad patterns{leaning or f' over all {pair.noun}s'}"
        case (*_, Factor.MEANING):
            return f"compares what their posts mean{pair.describe_meaning(is_favourable and has_example)}"
        case (Factor.CENTRING,):
            return f"finds a correlation of {pair.value:z.2f} on their {pair.shared_phrase}"
        case (Factor.BASELINE, _):
            return f"compares how they stray from the expected rating on their {pair.shared_phrase}"
        case (_, Factor.UNION | Factor.REGRESSION):
            return f"counts only which {pair.noun}s they have ({pair.describe_shared_count(is_favourable)})"
        case (Factor.SELECTION, *_):
            return f"matches {pair.noun}s one by one ({pair.describe_shared_count(is_favourable)})"
    gaps = pair.describe_gaps(names_largest=has_example and not is_favourable)
    if pair.is_summed and not is_favourable:
        return f"sums the gaps over their {pair.shared_phrase}, {gaps}"
    return f"sees only their {pair.shared_phrase}, {gaps}"


def _describe_factor(pair: PairEvidence, rival: PairEvidence, cause: RankCause) -> str:
    """Return a predicate on the factor of `cause`, which belongs to the metric of `pair`, and on its evidence."""
    noun, traits, is_favourable = pair.noun, pair.dataset.traits, cause.is_favourable
    penalised = rival if is_favourable else pair
    shared_counts = f"{pair.name} shares {pair.shared_count:,}, {rival.name} shares {rival.shared_count:,}"
    match cause.factor:
        case Factor.SUM:
            return f"sums the gaps, so sharing fewer items is an advantage: {shared_counts}"
        case Factor.SQUARE:
            return f"squares the rating gaps, so {penalised.describe_largest_gap()}"
        case Factor.IMPUTATION:
            return f"also counts items that only one rated, such as {penalised.describe_unshared_rating()}"
        case Factor.CENTRING:
            return f"asks only whether their ratings rise and fall together (correlation {pair.value:z.2f})"
        case Factor.BASELINE:
            return f"asks whether they stray alike from the expected rating{pair.describe_residual(is_favourable)}"
        case Factor.SHRINKAGE:
            return f"gives more weight to a result on many items: {shared_counts}"
        case Factor.SELECTION if is_favourable:
            return f"rewards choosing the same {noun}s ({pair.describe_shared_count(is_favourable)})"
        case Factor.SELECTION if pair.unshared_count == 0:
            return f"rewards choosing the same {noun}s, as {rival.name} does too"
        case Factor.SELECTION:
            return f"also counts the {format_count(pair.unshared_count, noun)} that only one of them rated"
        case Factor.UNION:
            counts = f"{pair.fraction_phrase}, against {rival.fraction_phrase} for {rival.name}"
            return f"divides the shared {noun}s by all that either has: {counts}"
        case Factor.REGRESSION:
            return f"discounts {noun}s that other users already cover{pair.describe_rarity(is_favourable)}"
        case Factor.RARITY:
            weights = f"rare {noun}s more" if is_favourable else f"common {noun}s less"
            return f"weighs {weights}{pair.describe_rarity(is_favourable)}"
        case Factor.VALUES:
            return f"also weighs the {traits.value_noun}s, and so {pair.describe_top_value(is_favourable)}"
        case Factor.ACTIVITY:
            own_total = f"{pair.name}'s {traits.value_noun}s total {pair.total_phrase}"
            totals = f"{own_total}, {rival.name}'s {rival.total_phrase}"
            return f"does not adjust for activity{' or generosity' if traits.has_ratings else ''}: {totals}"
        case Factor.ABSOLUTE:
            return f"does not stress large counts, and so makes less of {pair.describe_top_value(not is_favourable)}"
        case Factor.COMPONENTS if is_favourable:
            return f"keeps only broad patterns{pair.describe_discarded_share()}{pair.describe_leaning(True)}"
        case Factor.COMPONENTS:
            return f"keeps only broad patterns{pair.describe_leaning(False)}"
        case Factor.TOPICS:
            return f"also compares their broad topics{pair.describe_leaning(is_favourable)}"
        case Factor.MEANING if is_favourable:
            return f"also compares what their posts mean{pair.describe_meaning(has_example=True)}"
        case Factor.MEANING:
            cosines = f"{rival.name} is at {rival.embedding_cosine:z.2f}, {pair.name} at {pair.embedding_cosine:z.2f}"
            return f"also compares what their posts mean: {cosines}"
        case Factor.UNDEFINED:
            return f"leaves out users that it cannot compare, such as {rival.name} ({rival.shared_phrase})"
        case Factor.THIN:
            assert pair.ranking.search.min_overlap is not None
            threshold = format_count(int(pair.ranking.search.min_overlap[0]), noun)
            return f"ranks last those who share fewer than {threshold}: {shared_counts}"
        case Factor.TIE if pair.ranking.similarity.requires_overlap and pair.shared_count != rival.shared_count:
            return f"breaks a tie by shared {noun}s: {shared_counts}"
        case Factor.TIE:
            return f"ties {pair.name} with {rival.name}, so they go by name"
