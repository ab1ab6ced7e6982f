"""The sentence embeddings of a dataset's posts."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array

from .. import progress
from ..linalg.arrays import Array
from ..linalg.quantization import QuantizedVectors

_POSTS_PER_BATCH = 16_384


@dataclass(frozen=True, eq=False)
class PostVectors:
    """The order of `texts`, and its vectors that no post refers to, depend on the cache. No result may."""

    texts: QuantizedVectors  # one vector per distinct text
    text_indices: Array  # each post's index in `texts`; equal for posts with identical text

    def get_post_vectors(self, posts: Array | slice) -> Array:
        """Return the float32 unit vectors of the posts at the indices `posts`."""
        return self.texts.take(self.text_indices[posts])

    def sum_by_author(self, author: Array, user_count: int) -> Array:
        """Return the float32 sum of each user's post vectors. A post whose `author` is negative is skipped."""
        sums = np.zeros((user_count, self.texts.dimension), np.float32)
        included_posts = np.flatnonzero(author >= 0)
        for start in range(0, len(included_posts), _POSTS_PER_BATCH):
            progress.raise_if_cancelled()
            posts = included_posts[start : start + _POSTS_PER_BATCH]
            users, rows = np.unique(author[posts], return_inverse=True)
            authorship = coo_array((np.ones(len(posts), np.float32), (rows, np.arange(len(posts)))))
            sums[users] += authorship.tocsr() @ self.get_post_vectors(posts)
        return sums
