"""Generates count data with planted groups, as ground truth for clustering."""

import numpy as np

TOPICS = ("tea", "bike", "film", "code", "bird")


def generate_planted_groups(sizes=(60, 40, 20), in_group_probability=0.85, seed=0):
    """Return {user: {item: count}}. A user such as `tea7` has mostly items such as `tea-3`."""
    rng = np.random.default_rng(seed)
    counts_by_user = {}
    for group, size in enumerate(sizes):
        for index in range(size):
            topics = np.where(rng.random(10) < in_group_probability, group, rng.integers(len(sizes), size=10))
            items = [f"{TOPICS[topic]}-{rng.integers(12)}" for topic in topics]
            counts_by_user[f"{TOPICS[group]}{index}"] = {item: items.count(item) for item in items}
    return counts_by_user


def write_club_files(directory):
    """Write the planted groups and their users' labels, towns and emails, and return the paths by option name.

    `tea-twin` duplicates `tea1`, and `tea0` has the label of the `bike` group.
    """
    counts_by_user = generate_planted_groups()
    counts_by_user["tea-twin"] = counts_by_user["tea1"]
    rows = [f"{user},{item},{count}" for user, counts in counts_by_user.items() for item, count in counts.items()]
    (directory / "club.csv").write_text("\n".join(["user,item,count", *rows]), encoding="utf-8")
    user_rows = ["user,label,town,email"]
    for index, user in enumerate(counts_by_user):
        label = "indoors" if user.startswith(("tea", "film")) and user != "tea0" else "outdoors"
        user_rows.append(f"{user},{label},{('Leeds', 'Ghent', 'Ghent')[index % 3]},{user}@example.org")
    (directory / "people.csv").write_text("\n".join(user_rows), encoding="utf-8")
    return {"source": directory / "club.csv", "user_labels": directory / "people.csv"}
