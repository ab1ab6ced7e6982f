from tui_recommender.api.records import Quality, SelfMatch
from tui_recommender.output.leaderboard import build_leaderboard_columns, describe_ranking_measure


def test_columns_are_those_that_any_row_has():
    rows = [Quality("cosine", 5, 0.2, 0.1, 0.3, 0.5, None, None, 0.01, None, False, 0.1, 0.2, None, None, 40, 5)]
    measures = ["ndcg", "ndcg_margin", "precision", "recall", "map", "mrr", "coverage"]
    assert list(build_leaderboard_columns(rows)) == ["metric", "title", "k", "behind", *measures]
    assert describe_ranking_measure(rows).startswith("nDCG@5 is how high in the top 5 ")


def test_marker_distinguishes_the_best_row_from_ties():
    rows = [SelfMatch("cosine", 0.9, 0.1, False), SelfMatch("pca", 0.8, 0.1, False), SelfMatch("jaccard", 0.1, 0, True)]
    columns = build_leaderboard_columns(rows)
    assert list(columns) == ["metric", "title", "behind", "self_match", "self_match_margin"]
    assert [columns["behind"].get_value(row) for row in rows] == ["best", "ties", ""]
