from tests.core.factories import make_post_dataset, make_recommender
from tui_recommender.core.evaluation.self_match import split_posts
from tui_recommender.core.settings import Settings
from tui_recommender.core.similarity.registry import list_metrics


def test_score_is_the_share_of_users_whose_halves_match():
    consistent_posts = [(f"u{n}", f"tea topic{n} word{n}") for n in range(6)] * 2
    disjoint_posts = [("v0", "jam"), ("v0", "figs"), ("v1", "rye"), ("v1", "oats"), ("single", "tea")]
    rows = make_recommender(make_post_dataset(consistent_posts + disjoint_posts)).evaluate()
    assert {row.metric: row.self_match for row in rows} == dict.fromkeys(list_metrics("posts"), 0.75)
    assert "75% of the time" in rows.verdict


def test_vocabulary_comes_only_from_the_training_half():
    dataset = make_post_dataset([(f"u{n}", " ".join([f"w{n}{half}"] * (n + 1))) for n in range(6) for half in "ab"])
    split = split_posts(dataset, Settings(vocabulary=3), 0)
    assert len(split.fit_context.source_dataset.items) == 6
    assert len(split.fit_context.dataset.items) == 3
    assert split.query_matrix.nnz == 0
