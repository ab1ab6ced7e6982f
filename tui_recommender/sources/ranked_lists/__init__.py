"""Reads another model's recommendation lists from the tables of stage 1. `reader.read_lists` is the entry point."""
