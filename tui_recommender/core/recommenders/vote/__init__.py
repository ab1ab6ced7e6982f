"""User-based k-nearest neighbours: they vote for items, and their ratings predict the user's. It needs the dataset."""
