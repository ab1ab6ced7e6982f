import pickle

import numpy as np

from tests.core.batch.factories import make_shop_recommender
from tui_recommender import Recommender
from tui_recommender.core.batch import payload
from tui_recommender.core.batch.graph import GraphJob
from tui_recommender.core.batch.scoring import RecommendJob
from tui_recommender.core.recommenders.blend.algorithm import Blend
from tui_recommender.core.recommenders.top_n import Candidates
from tui_recommender.core.similarity.factory import get_similarity


def test_payload_has_no_id_and_no_text():
    recommender = Recommender("posts")
    post = recommender.posts(search="garlic")[0]
    job = GraphJob(get_similarity(recommender.fit_context, "topical"), 5, is_local=False)
    job.plan_batches()
    serialised = payload.serialize_payload(job, job.uses_times)
    for private in (post.text, post.user, "garlic"):
        assert private.encode() in pickle.dumps(job)
        assert private.encode() not in serialised
    np.testing.assert_array_equal(pickle.loads(serialised).run((0, 8)).value, job.run((0, 8)).value)


def test_blend_payload_has_no_item_id():
    context = make_shop_recommender().fit_context
    job = RecommendJob(context, Blend().fit(context), Candidates(), 3)
    serialised = payload.serialize_payload(job, job.uses_times)
    assert b"sku-" in pickle.dumps(job.model)
    assert b"sku-" not in serialised
    np.testing.assert_array_equal(pickle.loads(serialised).run((0, 8)).score, job.run((0, 8)).score)
