"""The disk cache of large parsed sources, of the arrays fitted on them, and of the vectors of posts."""
