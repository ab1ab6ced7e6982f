"""The dataset: interactions with timestamps, and the ids, labels and attributes of users and items."""
