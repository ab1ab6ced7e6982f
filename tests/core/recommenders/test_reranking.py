"""The re-ranking stage against a plain reference, for each kind of model."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from tests.core.recommenders.datasets import COMPILED_CONFIG, attach_catalogue, generate_dataset, property_settings
from tui_recommender.core.batch.capped import recommend_with_cap
from tui_recommender.core.fit_context import FitContext
from tui_recommender.core.recommenders.blend.algorithm import Blend
from tui_recommender.core.recommenders.popularity import Popular
from tui_recommender.core.recommenders.rules import Diversity, ListRules, TagLimits
from tui_recommender.core.recommenders.top_n import Candidates
from tui_recommender.core.recommenders.vote.model import NeighbourVote

ALGORITHMS = {
    "blend": Blend(),
    "compiled": Blend(config=COMPILED_CONFIG),
    "popular": Popular(),
    "vote": NeighbourVote("cosine"),
}


@pytest.fixture(scope="module", params=ALGORITHMS)
def fitted(request):
    context = FitContext(attach_catalogue(generate_dataset(0, "ratings", "dates", users=50, items=120), 15))
    return context, ALGORITHMS[request.param].fit(context)


def build_reference_lists(ranking, user_count, n, has_tag, max_count, diversity, max_lists):
    """Fill the lists position by position from each user's whole `ranking`, with Python lists."""
    entries = [[] for _ in range(user_count)]
    for user, *entry in zip(ranking.query, ranking.item, ranking.score, ranking.disliked, strict=True):
        entries[user].append(entry)
    lists, pools, exposure = [[] for _ in entries], [[] for _ in entries], Counter()

    def is_eligible(user, item):
        is_within_limits = has_tag[[*lists[user], item]].sum(axis=0).max() <= max_count
        return item not in lists[user] and exposure[item] < max_lists and is_within_limits

    def propose_item(user):
        pools[user] = [entry for entry in pools[user] if is_eligible(user, entry[0])]
        if not pools[user]:
            pool = [entry for entry in entries[user] if is_eligible(user, entry[0])][:20]
            scores = np.minimum.accumulate([score for _, score, _ in pool])
            for entry, score in zip(pool, scores, strict=True):
                pools[user].append((*entry, (score - scores[-1]) / (scores[0] - scores[-1] or 1)))

        def compute_key(entry):
            item, _, disliked, relevance = entry
            if diversity is None:
                return 0
            similarity = (diversity.vectors[lists[user]] @ diversity.vectors[item]).sum()
            return not disliked, (1 - diversity.weight) * relevance - diversity.weight * 2 / n * similarity

        return max(pools[user], key=compute_key, default=None)

    for position in range(n):
        pending = [user for user in range(user_count) if len(lists[user]) == position]
        while proposals := {user: entry for user in pending if (entry := propose_item(user))}:
            for user, (item, *_) in sorted(proposals.items(), key=lambda proposal: -proposal[1][1]):
                if exposure[item] < max_lists:
                    exposure[item] += 1
                    lists[user].append(item)
            pending = [user for user in proposals if len(lists[user]) == position]
    return lists


@settings(property_settings, max_examples=8)
@given(
    seed=st.integers(0, 100),
    tag_count=st.sampled_from([3, 8, 70]),
    max_count=st.sampled_from([1, 2, 10]),
    weight=st.sampled_from([0, 0.6]),
    share=st.sampled_from([None, 0.1, 0.5]),
)
def test_lists_equal_the_reference(fitted, seed, tag_count, max_count, weight, share):
    context, model = fitted
    rng = np.random.default_rng(seed)
    n, (user_count, item_count) = 6, context.dataset.matrix.shape
    has_tag = rng.random((item_count, tag_count)) < min(0.6, 6 / tag_count)
    vectors = rng.random((item_count, 4), np.float32) ** 3
    diversity = Diversity(weight, vectors / np.linalg.norm(vectors, axis=1, keepdims=True)) if weight else None
    rules = ListRules(item_count, TagLimits.from_attributes([csr_array(has_tag)], [max_count]), diversity, share)
    pairs = csr_array(rng.random((user_count, item_count)) < 0.1)
    candidates = Candidates(rng.random(item_count) < 0.9, False, pairs, rules)
    users = np.arange(user_count)
    histories = context.dataset.get_histories(users)

    if share is None:
        top = model.recommend_top_n(histories, candidates, n)
    else:
        top, _ = recommend_with_cap(context, model, candidates, users, n)

    ranking = model.recommend_top_n(histories, replace(candidates, rules=None), item_count)
    max_lists = int((share or 1) * len(set(ranking.query)))
    expected = build_reference_lists(ranking, user_count, n, has_tag, max_count, diversity, max_lists)
    assert [top.item[top.query == user].tolist() for user in users] == expected
    assert not pairs.toarray()[top.query, top.item].any()


@pytest.mark.parametrize("prefers_kernel", [False, True])
def test_sparse_cosines_equal_the_dense_ones(prefers_kernel):
    rng = np.random.default_rng(0)
    vectors = (rng.random((50, 30)) * (rng.random((50, 30)) < 0.15)).astype(np.float32)
    items, others = rng.integers(50, size=2000), np.repeat(rng.integers(50, size=400), 5)
    cosines = Diversity(0.5, csr_array(vectors), prefers_kernel).compute_cosines(items, others)
    np.testing.assert_allclose(cosines, (vectors[items] * vectors[others]).sum(axis=1), rtol=1e-6)
