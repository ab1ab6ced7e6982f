"""The peers' batch jobs, from a ratings CSV to a CSV of top-k lists. They use polars, the fastest option for I/O."""

import warnings

lazy import numpy as np
lazy import polars as pl
lazy from implicit.als import AlternatingLeastSquares
lazy from implicit.nearest_neighbours import BM25Recommender, CosineRecommender
lazy from implicit.utils import ParameterWarning
lazy from scipy.sparse import csr_matrix
lazy from similaripy import cosine
lazy from threadpoolctl import threadpool_limits

K = 10


def run_similaripy_cosine(source_path: str, output_path: str, axis: str) -> None:
    matrix, ids = _read_rows(source_path, axis)
    _write_similarities(cosine(matrix, k=K + 1, verbose=False), ids, axis, output_path)


def run_implicit_cosine(source_path: str, output_path: str, axis: str) -> None:
    matrix, ids = _read_rows(source_path, axis)
    model = CosineRecommender(K=K + 1)
    _fit_model(model, matrix.T.tocsr().astype(float))
    _write_similarities(model.similarity, ids, axis, output_path)


def run_implicit_bm25(source_path: str, output_path: str) -> None:
    _write_recommendations(BM25Recommender(), source_path, output_path, float)


def run_implicit_als(source_path: str, output_path: str) -> None:
    model_class = AlternatingLeastSquares  # resolves the lazy import, since a limit applies only to loaded libraries
    with threadpool_limits(1, "blas"):  # as implicit's documentation advises
        _write_recommendations(model_class(factors=64, random_state=0), source_path, output_path, "float32")


def _read_matrix(path: str):
    """Return the users × items matrix, the user ids and the item ids."""
    dtypes = {"userId": pl.Int32, "movieId": pl.Int32, "rating": pl.Float32}
    frame = pl.read_csv(path, columns=list(dtypes), schema_overrides=dtypes)

    def encode_ids(column: str):
        ids = frame[column].to_numpy()
        used_mask = np.bincount(ids) > 0
        return (np.cumsum(used_mask, dtype=np.int32) - 1)[ids], np.flatnonzero(used_mask)

    user_indices, user_ids = encode_ids("userId")
    item_indices, item_ids = encode_ids("movieId")
    return csr_matrix((frame["rating"].to_numpy(), (user_indices, item_indices))), user_ids, item_ids


def _read_rows(path: str, axis: str):
    """Return the matrix with one row per "user" or "item", according to `axis`, and the ids of its rows."""
    matrix, user_ids, item_ids = _read_matrix(path)
    if axis == "user":
        return matrix, user_ids
    return matrix.T.tocsr(), item_ids


def _fit_model(model, matrix) -> None:
    warnings.simplefilter("ignore", ParameterWarning)  # implicit warns about its own format conversion
    model.fit(matrix, show_progress=False)


def _write_similarities(similarities, ids, axis: str, output_path: str) -> None:
    """Write the positive similarities, except that of each row with itself, which the peers include."""
    pairs = similarities.tocoo()
    frame = pl.DataFrame({axis: ids[pairs.row], "other": ids[pairs.col], "value": pairs.data})
    frame.filter(pl.col(axis) != pl.col("other"), pl.col("value") > 0).write_csv(output_path)


def _write_recommendations(model, source_path: str, output_path: str, dtype) -> None:
    matrix, user_ids, item_ids = _read_matrix(source_path)
    matrix = matrix.astype(dtype)
    _fit_model(model, matrix)
    items, scores = model.recommend(np.arange(len(user_ids)), matrix, N=K)
    frame = pl.DataFrame({"user": user_ids.repeat(K), "item": item_ids[items.ravel()], "score": scores.ravel()})
    frame.write_csv(output_path)
