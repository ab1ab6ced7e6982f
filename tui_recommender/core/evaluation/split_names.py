"""The names of the splits, apart from `splits` so that the first frame can list them without importing NumPy."""

SPLIT_DESCRIPTIONS = {
    "auto": "date where enough users span the cut, else latest; without times, random",
    "date": "everything from a date on; by default the latest tenth of the rows",
    "latest": "each user's latest fifth",
    "last": "each user's last item",
    "random": "a random fifth of each user's items",
}
