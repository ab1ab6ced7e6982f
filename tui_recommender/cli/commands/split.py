"""The `split` command: write the training and the test rows of `evaluate` to two files."""

from argparse import ArgumentParser, Namespace

from ...core.messages import format_count
from .. import options
from ..context import CommandContext
from ..holdout_options import add_holdout, get_holdout_options
from ..terminal import print_messages, show_progress


def add_arguments(parser: ArgumentParser) -> None:
    help_text = "write train.csv and test.csv here"
    parser.add_argument("--output", dest="output_directory", required=True, metavar="DIRECTORY", help=help_text)
    parser.add_argument("--force", action="store_true", help="replace the files if they exist")
    parser.set_defaults(output=None)
    add_holdout(parser)
    options.add_sources(parser)


def run(arguments: Namespace) -> None:
    recommender = CommandContext(arguments).recommender
    with show_progress():
        files = recommender.write_split(
            arguments.output_directory, force=arguments.force, **get_holdout_options(arguments)
        )
    print_messages(
        f"Wrote {format_count(files.train_rows, 'row')} to {files.train}.",
        f"Wrote {format_count(files.test_rows, 'row')} to {files.test}: {files.description} (--split {files.split}).",
        *files.notices,
    )
