"""Stage 1 of the reader: from a path or a Python object to a `Table`. It imports nothing from the later stages.

1. `source` and `locations` resolve the user's argument to files.
2. `files`, `decompression` and `decoding` turn a file into bytes, and bytes into UTF-8 text.
3. `reader` detects the format. Its `open_table` and `list_tables` are the entry points, which `containers`
   applies to every input of a source.
4. A module in `formats` parses that format into a `Table`, which `table` defines.
"""
