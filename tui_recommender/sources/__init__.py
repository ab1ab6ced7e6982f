"""The reader: `tables` opens a source, `schema` infers the column roles, and `dataset` builds the dataset."""
