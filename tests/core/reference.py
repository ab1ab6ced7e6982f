"""Naive reference implementations of the metrics, on a dense (users, items) table with NaN for absent values."""

import math
from functools import partial

import numpy as np

from tui_recommender.core.similarity.factory import get_similarity


def apply_weighting(table, kind, power, is_weighted=True):
    dense = np.nan_to_num(table)
    if kind == "ratings" or not is_weighted:
        return dense
    idf = 1 + np.log((1 + len(table)) / (1 + (dense > 0).sum(axis=0)))
    return normalise_rows(np.log(1 + dense) * idf, power)


def normalise_rows(rows, power=2):
    return np.array([row / (np.linalg.norm(row, power) or 1) for row in rows])


def fit_biases(table, user_damping, item_damping):
    """Return the global mean, the user biases and the item biases, by solving the normal equations."""
    users, items = np.nonzero(~np.isnan(table))
    design = np.hstack([np.eye(table.shape[0])[users], np.eye(table.shape[1])[items]])
    penalty = np.diag(np.repeat([user_damping, item_damping], table.shape))
    mean = np.nanmean(table)
    solution = np.linalg.solve(design.T @ design + penalty, design.T @ (table[users, items] - mean))
    return mean, solution[: len(table)], solution[len(table) :]


def predict_baseline(biases):
    return biases.mean + biases.user[:, None] + biases.item


def compute_pca_coordinates(table, kind, component_count, is_weighted=True):
    rows = apply_weighting(table, kind, 2, is_weighted)
    if kind == "ratings" and is_weighted:
        is_dense = np.mean(~np.isnan(table)) > 0.5
        rows = np.where(np.isnan(table), np.nanmean(table, axis=0), table) if is_dense else normalise_rows(rows)
    svd = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    return (svd.U * svd.S)[:, :component_count]


def get_shared_values(table, user, other):
    """Return the (2, shared items) values of the two users."""
    return table[[user, other]][:, ~np.isnan(table[user] + table[other])]


def compute_vector_cosine(a, b):
    return a @ b / math.sqrt((a @ a) * (b @ b)) if a.any() and b.any() else None


def compute_minkowski(table, user, other, context, power):
    if context.dataset.kind != "ratings":
        rows = apply_weighting(table, context.dataset.kind, power, context.is_weighted)
        return np.linalg.norm(rows[user] - rows[other], power)
    a, b = get_shared_values(table, user, other)
    is_averaged = context.is_weighted and table.shape[1] > 30
    return (sum(abs(a - b) ** power) / (len(a) if is_averaged else 1)) ** (1 / power)


def compute_pca_distance(table, user, other, context):
    component_count = context.settings.get_effective("components")
    coordinates = compute_pca_coordinates(table, context.dataset.kind, component_count, context.is_weighted)
    return np.sum((coordinates[user] - coordinates[other]) ** 2)


def compute_pearson(table, user, other, _):
    a, b = get_shared_values(table, user, other)
    return compute_vector_cosine(a - a.mean(), b - b.mean()) if len(set(a)) > 1 and len(set(b)) > 1 else None


def compute_residual(table, user, other, context):
    a, b = get_shared_values(table - predict_baseline(context.biases), user, other)
    return compute_vector_cosine(a, b) * len(a) / (len(a) + get_similarity(context, "residual").shrinkage)


def compute_cosine(table, user, other, context):
    rows = apply_weighting(table, context.dataset.kind, 2, context.is_weighted)
    return compute_vector_cosine(rows[user], rows[other])


def compute_jaccard(table, user, other, _):
    user_items, other_items = (set(np.flatnonzero(~np.isnan(table[row]))) for row in (user, other))
    return len(user_items & other_items) / len(user_items | other_items)


def compute_regression(table, user, other, context):
    binary = 1.0 * ~np.isnan(table)
    others = np.delete(binary, user, axis=0)
    penalty = get_similarity(context, "regression").ridge * np.eye(len(others))
    coefficients = np.linalg.solve(others @ others.T + penalty, others @ binary[user])
    return coefficients[other - (other > user)]


METRIC_FUNCTIONS = {
    "manhattan": partial(compute_minkowski, power=1),
    "pca": compute_pca_distance,
    "euclidean": partial(compute_minkowski, power=2),
    "pearson": compute_pearson,
    "residual": compute_residual,
    "cosine": compute_cosine,
    "jaccard": compute_jaccard,
    "regression": compute_regression,
}


def find_neighbours(table, user, metric, context):
    """Return (user id, value, shared, thin) tuples, nearest first."""
    requires_overlap = metric not in ("pca", "regression")
    min_overlap = 1 if metric == "pca" else 0
    if context.dataset.kind == "ratings" and metric in ("manhattan", "euclidean", "pearson"):
        half_item_count = math.ceil(np.sum(~np.isnan(table[user])) / 2)
        default = max(min(half_item_count, 20), 5 if metric == "pearson" else 1)
        min_overlap = context.settings.get_effective("min_overlap") or default
    neighbours = []
    for other in range(len(table)):
        shared = get_shared_values(table, user, other).shape[1]
        if other != user and (shared or not requires_overlap):
            value = METRIC_FUNCTIONS[metric](table, user, other, context)
            if value is not None:
                neighbours.append((other, value, shared, shared < min_overlap))

    def get_sort_key(neighbour):
        other, value, shared, is_thin = neighbour
        distance = round(value if metric in ("manhattan", "euclidean", "pca") else -value, 10)
        return (is_thin, -shared * is_thin, distance, -shared, other) if requires_overlap else (distance, other)

    return [(f"u{other}", *fields) for other, *fields in sorted(neighbours, key=get_sort_key)]
