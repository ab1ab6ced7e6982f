"""Speed benchmarks against peer libraries. Run `python -m benchmarks.speed --help`.

Each implementation runs alone in a new process, whose peak memory is recorded. A child's peak starts at the size of its
parent, so these modules import array libraries lazily, and use them only in functions that run in a child.
"""
