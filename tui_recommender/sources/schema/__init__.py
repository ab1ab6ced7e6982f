"""Stage 2 of the reader: infers the role of each column, and raises every question about how to read a source."""
