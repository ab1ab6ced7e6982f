import numpy as np
import pytest

from tests.core.recommenders.datasets import START_TIME, build_dataset, generate_dataset
from tui_recommender.core.recommenders.blend.chronology import Sequences
from tui_recommender.core.recommenders.blend.config import CooccurrenceConfig
from tui_recommender.core.recommenders.blend.cooccurrence import count_cooccurrences
from tui_recommender.core.recommenders.blend.preference import PreferenceScale


@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.parametrize("pair_count", [4, 100])
def test_pairs_are_weighted_by_their_gap(is_large, pair_count):
    dataset = generate_dataset(2, "ratings", "order")
    config = CooccurrenceConfig(
        max_gap=3, gap_decay=4, backward_weight=0.6, pairs_per_item=pair_count, pairs_per_item_if_large=pair_count
    )
    expected = np.zeros((len(dataset.items), len(dataset.items)))
    for user in range(len(dataset.users)):
        history = dataset.get_history(user)
        items = history.values.indices[np.argsort(history.times)]
        for position, source in enumerate(items):
            for gap, target in enumerate(items[position + 1 : position + 4], 1):
                expected[source, target] += np.exp(-gap / 4)
                expected[target, source] += 0.6 * np.exp(-gap / 4)
    expected /= np.outer((dataset.popularity + 10) ** 0.6, (dataset.popularity + 10) ** 0.25)
    thresholds = np.sort(expected, axis=1)[:, -pair_count:][:, :1]
    expected[expected < thresholds * (1 - 1e-6)] = 0

    sequences = Sequences.from_dataset(dataset, PreferenceScale.from_dataset(dataset), seed=0)
    table = count_cooccurrences(sequences, len(dataset.items), config, 0, is_large)
    np.testing.assert_allclose(table.toarray(), expected, rtol=1e-5)


def test_sampled_occurrences_are_reweighted():
    dataset = build_dataset([(user, item, 1, item + 1) for user in range(2000) for item in (0, 1)])
    sequences = Sequences.from_dataset(dataset, PreferenceScale(), seed=0)
    unsampled = count_cooccurrences(sequences, 2, CooccurrenceConfig(max_occurrences=2000), 0, False)
    sampled = count_cooccurrences(sequences, 2, CooccurrenceConfig(max_occurrences=50), 0, False)
    np.testing.assert_allclose(sampled.toarray(), unsampled.toarray(), rtol=1e-4)


def test_tied_times_are_not_ordered_by_id():
    dataset = build_dataset([(user, item, 1, START_TIME) for user in range(400) for item in (0, 1)])
    table = count_cooccurrences(
        Sequences.from_dataset(dataset, PreferenceScale(), seed=0), 2, CooccurrenceConfig(), 0, False
    )
    assert table[0, 1] == pytest.approx(table[1, 0], rel=0.1)
