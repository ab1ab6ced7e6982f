"""PCA: the fit, and the search for one user's ten nearest neighbours in component space."""

from collections.abc import Iterator

lazy import faiss
lazy import numpy as np
lazy from scipy.sparse import load_npz, save_npz
lazy from sklearn.decomposition import PCA
lazy from sklearn.neighbors import NearestNeighbors

lazy from tui_recommender import Recommender
lazy from tui_recommender.core.linalg import pca

from .datasets import QUERY_COUNT, get_source_path, get_temporary_path, sample_user_indices
from .neighbours import K, time_neighbours
from .report import ResultRow, is_close
from .runner import measure_self_timed, run_in_subprocess, time_call, time_queries

COMPONENT_COUNT = 20


def benchmark_search() -> Iterator[ResultRow]:
    path = get_source_path("posts-1m")
    peers = {"faiss flat": time_faiss_search, "scikit-learn brute force": time_scikit_learn_search}
    for component_count in (5, 20):
        points_path = run_in_subprocess(save_coordinates, path, component_count, get_temporary_path("coordinates.npy"))
        run = measure_self_timed(time_neighbours, path, "pca", QUERY_COUNT, {"components": component_count})
        task = f"one user's PCA neighbours, 1M users, {component_count} components"
        for peer_name, time_search in peers.items():
            peer = measure_self_timed(time_search, points_path)
            yield ResultRow(task, run, peer_name, peer, is_close(run.result, peer.result), min_speedup=4)


def benchmark_fit() -> Iterator[ResultRow]:
    for size, description in {"32m": "32M ratings", "posts-1m": "1M users of posts"}.items():
        matrix_path = run_in_subprocess(save_weighted_matrix, get_source_path(size), get_temporary_path("weighted.npz"))
        run = measure_self_timed(time_product_fit, matrix_path)
        peer = measure_self_timed(time_scikit_learn_fit, matrix_path)
        results_agree = is_close(run.result, peer.result, 1e-7)
        yield ResultRow(f"fitting PCA, {description}", run, "scikit-learn", peer, results_agree, min_speedup=2)


def save_coordinates(source_path: str, component_count: int, output_path: str) -> str:
    context = Recommender(source_path, components=component_count).fit_context
    np.save(output_path, context.components.coordinates.astype(np.float32))
    return output_path


def time_faiss_search(points_path: str):
    points = np.load(points_path)
    index = faiss.IndexFlatL2(points.shape[1])
    index.add(points)
    return time_queries(lambda user: index.search(points[[user]], K + 1)[0][0, 1:], sample_user_indices(len(points)))


def time_scikit_learn_search(points_path: str):
    points = np.load(points_path)
    index = NearestNeighbors(n_neighbors=K + 1, algorithm="brute", metric="sqeuclidean").fit(points)
    return time_queries(lambda user: index.kneighbors(points[[user]])[0][0, 1:], sample_user_indices(len(points)))


def save_weighted_matrix(source_path: str, output_path: str) -> str:
    context = Recommender(source_path).fit_context
    save_npz(output_path, context.pca_weighting.apply(context.dataset.matrix), compressed=False)
    return output_path


def _summarise_fit(variance_ratios, coordinates) -> list:
    """Return the variance ratios and sampled users' absolute coordinates, since a component's sign is arbitrary."""
    return [variance_ratios, abs(coordinates[sample_user_indices(len(coordinates))])]


def time_product_fit(matrix_path: str):
    seconds, model = time_call(pca.fit, load_npz(matrix_path), COMPONENT_COUNT)
    return seconds, _summarise_fit(model.variance_ratios, model.coordinates)


def time_scikit_learn_fit(matrix_path: str):
    model = PCA(COMPONENT_COUNT, random_state=0)
    seconds, coordinates = time_call(model.fit_transform, load_npz(matrix_path))
    return seconds, _summarise_fit(model.explained_variance_ratio_, coordinates)
