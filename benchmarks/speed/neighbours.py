"""The search for one user's ten nearest neighbours in 32M ratings."""

from collections.abc import Iterator

lazy import numpy as np
lazy from scipy.sparse import load_npz
lazy from sklearn.neighbors import NearestNeighbors

lazy from tui_recommender import Recommender

from .datasets import QUERY_COUNT, get_matrix_path, get_source_path, sample_user_ids, sample_user_indices
from .report import ResultRow, is_close
from .runner import measure_self_timed, run_in_subprocess, time_queries

K = 10


def benchmark_neighbours() -> Iterator[ResultRow]:
    path = get_source_path("32m")
    matrix_path = get_matrix_path(path)
    scipy_run = measure_self_timed(time_scipy_cosine, matrix_path)
    peers = {"SciPy product": scipy_run, "scikit-learn": measure_self_timed(time_scikit_learn_cosine, matrix_path)}
    for metric in ("cosine", "manhattan", "euclidean", "pearson", "residual", "jaccard", "pca"):
        run = measure_self_timed(time_neighbours, path, metric)
        task = f"one user's neighbours, 32M ratings, {metric}"
        if metric == "cosine":
            for peer_name, peer in peers.items():
                yield ResultRow(task, run, peer_name, peer, is_close(run.result, peer.result), min_speedup=3)
        elif metric == "manhattan":  # no peer has this metric: time it against their cosine, check it against NumPy
            results_agree = is_close(run.result[:3], run_in_subprocess(compute_reference_manhattan, matrix_path, 3))
            yield ResultRow(task, run, "SciPy product (cosine)", scipy_run, results_agree, min_speedup=3)
        else:
            yield ResultRow(task, run, max_seconds=0.030)
    run = measure_self_timed(time_neighbours, path, "regression", 3)
    yield ResultRow("one user's neighbours, 32M ratings, regression", run)


def time_neighbours(path: str, metric: str, query_count: int = QUERY_COUNT, options: dict | None = None):
    recommender = Recommender(path, **options or {})
    user_ids = sample_user_ids(recommender, query_count)
    return time_queries(lambda user: [row.value for row in recommender.neighbours(user, metric, K)], user_ids)


def _load_normalised_rows(matrix_path: str):
    """Return the matrix with rows of unit L2 norm, in float32, which is the peers' fastest dtype."""
    matrix = load_npz(matrix_path).astype(np.float32)
    norms = np.sqrt(matrix.power(2).sum(axis=1))
    matrix.data /= np.repeat(np.where(norms > 0, norms, 1), np.diff(matrix.indptr))
    return matrix


def time_scipy_cosine(matrix_path: str):
    matrix = _load_normalised_rows(matrix_path)

    def find_top_cosines(user):
        cosines = matrix @ matrix[[user]].toarray()[0]
        cosines[user] = 0
        return np.sort(np.partition(cosines, -K)[-K:])[::-1]

    return time_queries(find_top_cosines, sample_user_indices(matrix.shape[0]))


def time_scikit_learn_cosine(matrix_path: str):
    matrix = _load_normalised_rows(matrix_path)
    index = NearestNeighbors(n_neighbors=K + 1, metric="cosine", algorithm="brute").fit(matrix)
    users = sample_user_indices(matrix.shape[0])
    return time_queries(lambda user: 1 - index.kneighbors(matrix[[user]])[0][0, 1:], users)


def compute_reference_manhattan(matrix_path: str, query_count: int):
    """Return the K smallest mean absolute differences for each of the first `query_count` sampled users."""
    matrix = load_npz(matrix_path)
    user_count = matrix.shape[0]
    results = []
    for user in sample_user_indices(user_count)[:query_count]:
        query = matrix[[user]]
        others = matrix[:, query.indices].tocoo()
        overlaps = np.bincount(others.row, minlength=user_count)
        distances = np.bincount(others.row, np.abs(others.data - query.data[others.col]), user_count)
        overlaps[user] = 0
        eligible_mask = overlaps >= min((query.nnz + 1) // 2, 20)
        results.append(np.sort(distances[eligible_mask] / overlaps[eligible_mask])[:K])
    return results
