"""Similarity metrics and nearest-neighbour search over rows: users, or items under `FitContext.item_context`."""
