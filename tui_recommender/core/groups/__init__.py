"""User segmentation: clustering, cluster profiles and names, the map layout, and outliers in the neighbour graph."""
