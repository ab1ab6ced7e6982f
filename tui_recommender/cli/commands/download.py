"""The `download` command: fetch a MovieLens data set from its publisher, or list the available ones."""

from argparse import ArgumentParser, Namespace

from ...output.flags import quote_shell_word
from ...output.text import sanitize_text
from ...sources import downloads
from ..terminal import print_messages, show_progress
from . import PROGRAM


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="the data set to fetch; omit it to list them")


def run(arguments: Namespace) -> None:
    if arguments.name is None:
        paths = downloads.list_downloads()
        for name, entry in downloads.REMOTE_DATASETS.items():
            line = f"{name:<17}{entry.description:<39}{paths.get(name, '')}"
            print(sanitize_text(line.rstrip()))
        return
    with show_progress():
        download = downloads.download_dataset(arguments.name)
    print_messages(download.terms, "", "To open it:")
    print(PROGRAM, sanitize_text(quote_shell_word(str(download.path))))
