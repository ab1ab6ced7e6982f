from tests.core.evaluation.leaderboards import evaluate_datasets
from tests.core.factories import make_dataset


def test_verdict_names_the_leader_its_lead_and_its_ties():
    # Twenty clusters of users with four items each, so that neighbours predict the fourth and popularity does not.
    histories = {f"u{n}": [f"c{n % 20}-{(n // 20 + i) % 4}" for i in range(4)] for n in range(80)}
    train = make_dataset({user: dict.fromkeys(items[:3], 1) for user, items in histories.items()}, "counts")
    test = make_dataset({user: {items[3]: 1} for user, items in histories.items()}, "counts")
    rows_by_key, leaderboard = evaluate_datasets(train, test, ["cosine", "jaccard"])
    assert [row.behind for row in leaderboard] == [False, False, True]
    ratio = 1 / rows_by_key["popular", None].ndcg
    assert leaderboard.verdict == (
        f"Tested on data, for 80 users, Cosine does best, scoring {ratio:.1f} times as high as Most popular. "
        "Jaccard ties with it: that gap could be chance."
    )
