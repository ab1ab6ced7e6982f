"""The blend's hyperparameters. They are the same for all datasets; what depends on the dataset is learned."""

from dataclasses import dataclass

from ...data.dataset import Dataset


@dataclass(frozen=True)
class EaseConfig:
    max_items: int = 3000  # the matrix covers only the most popular items
    ridge_factor: float = 15.0  # base ridge = this × (mean item popularity over stored values) ** `ridge_power`
    ridge_power: float = 0.75
    activity_damping: float = 0.25  # a user's weight is (item count) ** −this
    min_dense_history_length: int = 100  # from this length, a dense product is faster than a sparse one
    max_products: int = 300_000_000  # above this many multiplications, the users are sampled


@dataclass(frozen=True)
class CooccurrenceConfig:
    max_gap: int = 16  # maximum distance between the positions of two items in a history
    gap_decay: float = 8.0  # a pair's weight is exp(−gap / this)
    backward_weight: float = 0.4  # factor for a pair in reverse chronological order
    max_unordered_gap: int = 16  # without times, histories are shuffled and all pairs within this gap have weight 1
    source_damping: float = 0.6  # a count is divided by these powers of the popularity of its two items
    target_damping: float = 0.25
    shrinkage: float = 10.0  # added to each popularity, which discounts pairs with little support
    max_occurrences: int = 1200  # sample size for an item with more users
    pairs_per_item: int = 200
    pairs_per_item_if_large: int = 64


@dataclass(frozen=True)
class ContentConfig:
    popularity_power: float = 0.25  # a cosine is multiplied by (the scored item's user count + 1) ** this
    cold_lift_power: float = 0.5  # for an item without users, by the popularity lift of its features to this power
    length_power: float = 0.5  # and by its vector's norm to this power, or the shortest titles would match everything
    frequency_damping: float = 0.125  # a shared feature's part is divided by (its number of items) ** this
    items_per_feature: int = 100  # a feature scores only this many of the items with users: those that it scores most
    items_per_feature_if_large: int = 32


@dataclass(frozen=True)
class ItemFeatureConfig:
    shrinkage: float = 5.0  # pseudo-count of average users that is added to each item before a ratio is taken
    position_shrinkage: float = 20.0  # the same for earliness and lateness
    position_decay: float = 3.0  # in positions from either end of a history
    age_offset: float = 0.03  # fraction of the time range that is added to each item's age
    disliked_share: float = 2 / 3  # an item ranks last if more than this fraction of its users disliked it


@dataclass(frozen=True)
class TuningConfig:
    max_values: int = 1_000_000  # a larger dataset is sampled by user before it is split
    max_catalogue_items: int = 20_000  # a larger number of catalogue-only items is sampled
    max_users: int = 3000  # validation users
    max_history_values: int = 200_000  # total history length of the validation users
    min_sample_users: int = 500  # takes precedence over `max_values` and `max_history_values`
    min_users: int = 30  # with fewer validation users, the default weights are used
    candidate_count: int = 200  # items per user that the weights learn to rank
    ridge_step: float = 2.5
    noise_odds: float = 2.0  # odds that a held-out item is unrelated to all signals
    initial_logit_scale: float = 3.0  # the inverse temperature of the softmax
    weight_penalty: float = 0.5  # L2 penalty towards the defaults, relative to a loss that is summed over users
    exponent_penalty: float = 5.0
    max_iterations: int = 40


@dataclass(frozen=True)
class BlendConfig:
    ease: EaseConfig = EaseConfig()
    cooccurrence: CooccurrenceConfig = CooccurrenceConfig()
    content: ContentConfig = ContentConfig()
    item_features: ItemFeatureConfig = ItemFeatureConfig()
    tuning: TuningConfig = TuningConfig()
    calibration_user_count: int = 200  # users whose scores set the unit of each signal
    # The first compilation of the kernels takes seconds, which only a large job repays.
    large_value_count: int = 1_500_000
    large_cell_count: int = 200_000_000  # users × items
    large_user_count: int = 10_000  # the NumPy path takes about 0.5 ms per user, even with few items

    def is_large(self, dataset: Dataset) -> bool:
        return bool(dataset.matrix.nnz > self.large_value_count)

    def should_compile(self, dataset: Dataset) -> bool:
        user_count, item_count = dataset.matrix.shape
        has_many_cells = user_count * item_count > self.large_cell_count
        return self.is_large(dataset) or user_count > self.large_user_count or has_many_cells
