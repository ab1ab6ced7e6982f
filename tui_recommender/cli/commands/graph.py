"""The `graph` command: write all users' neighbours to a file."""

from argparse import ArgumentParser, Namespace

from ...api.recommender import Recommender
from ...core.settings import DEFAULT_NEIGHBOUR_COUNT
from .. import options
from ..context import run_batch_job


def add_arguments(parser: ArgumentParser) -> None:
    options.add_output_file(parser, "a .csv or .parquet file")
    options.add_metric(parser)
    options.add_count(parser, "-k", "how many neighbours", DEFAULT_NEIGHBOUR_COUNT)
    options.add_scheduler(parser)
    options.add_sources(parser)


def run(arguments: Namespace) -> None:
    run_batch_job(arguments, Recommender.write_graph)
