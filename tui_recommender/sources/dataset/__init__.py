"""Stage 3 of the reader: reads all rows of the tables by their schemas, and builds the dataset."""
