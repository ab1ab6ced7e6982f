"""The names in the files that `write_split` writes, which the reader also recognises."""

TRAIN_FILE_NAME = "train.csv"
TEST_FILE_NAME = "test.csv"
# Only where events or statuses weighted the rows: each row's `Action` in lower case, and its unweighted quantity.
EFFECT_COLUMNS = ("effect", "effect_units")
