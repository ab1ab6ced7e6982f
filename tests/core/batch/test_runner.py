import pytest
from scipy.sparse import eye_array

from tui_recommender import Recommender
from tui_recommender.core.batch.graph import GraphConfig, GraphJob
from tui_recommender.core.batch.scoring import RecommendJob
from tui_recommender.core.recommenders.popularity import Popular
from tui_recommender.core.recommenders.top_n import Candidates
from tui_recommender.core.similarity.factory import get_similarity

ROW_COUNT = 50_000


@pytest.mark.parametrize(("length", "sizes"), [(10, (128, 1024)), (10**9, (20, 20))])
def test_longer_lists_give_smaller_batches(length, sizes):
    context = Recommender(eye_array(ROW_COUNT, format="csr"), kind="counts").fit_context
    graph = GraphJob(get_similarity(context, "cosine"), length, config=GraphConfig(min_work_to_compile=float("inf")))
    lists = RecommendJob(context, Popular().fit(context), Candidates(), length)
    for job, size in zip((graph, lists), sizes, strict=True):
        batches = job.plan_batches()
        assert (batches[0], batches[-1][1]) == ((0, size), ROW_COUNT)
