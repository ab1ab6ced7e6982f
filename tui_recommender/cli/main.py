"""The entry point, which converts every outcome into an exit status and at most one error message."""

import gc
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn
lazy from traceback import extract_tb

from ..core.allocator import raise_malloc_trim_threshold
from ..core.errors import InputError
from ..core.messages import Message
from ..sources.cache import directory as cache
from .commands import PROGRAM
from .parser import parse_arguments
from .terminal import print_messages

EXIT_FAILURE, EXIT_BAD_INPUT, EXIT_INTERRUPTED, EXIT_BROKEN_PIPE = 1, 2, 130, 141
_MAX_CRASH_FRAMES = 3


def run() -> NoReturn:
    """Configure the process, run the command in `sys.argv`, and exit."""
    # The core runs its own thread pool. From import on, OpenBLAS's unused threads would busy-wait beside it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    raise_malloc_trim_threshold()
    gc.set_threshold(100_000)  # imports allocate hundreds of thousands of objects, and almost no garbage
    for name in ("SIGTERM", "SIGHUP"):  # unwind the stack as for Ctrl+C, so that temporary files are deleted
        signal_number = getattr(signal, name, None)
        if signal_number and signal.getsignal(signal_number) == signal.SIG_DFL:
            signal.signal(signal_number, lambda number, _: sys.exit(128 + number))
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # the parent process closed the descriptor
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_WRONLY), "w", encoding="utf-8"))
    cache.delete_stale_entries()
    status = main(sys.argv[1:])
    cache.wait_for_writers()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # otherwise Python retries at exit and prints the error
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    gc.freeze()  # skips the final garbage collection
    sys.exit(status)


def main(argv: list[str]) -> int:
    """Run the command in `argv`, and return its exit status."""
    try:
        arguments = parse_arguments(argv)
        arguments.run(arguments)
        sys.stdout.flush()
        return 0
    except InputError as error:
        return _report_error(error.message, EXIT_BAD_INPUT)
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except BrokenPipeError:
        return EXIT_BROKEN_PIPE
    except MemoryError:
        return _report_error("Out of memory. Try less data, a smaller -k or fewer --components.", EXIT_FAILURE)
    except SystemExit as exit_request:
        return int(exit_request.code or 0)
    except BaseException as error:  # a polars panic does not derive from Exception
        if isinstance(error, OSError) and error.strerror:
            return _report_error(f"Operating system error: {error.strerror}.", EXIT_BAD_INPUT)
        return _report_error(_describe_crash(error), EXIT_FAILURE)


def _report_error(message: str, status: int) -> int:
    with suppress(OSError):
        print_messages(Message(f"{PROGRAM}: ", message))
    return status


def _describe_crash(error: BaseException) -> str:
    """Return the error's type and innermost frames. Its message is omitted, because it may quote the user's data."""
    package = Path(__file__).parents[1]
    locations = []
    for frame in reversed(extract_tb(error.__traceback__)):
        path = Path(frame.filename)
        if path.is_relative_to(package):
            locations.append(f"{path.relative_to(package)}:{frame.lineno}")
    stack = " < ".join(locations[:_MAX_CRASH_FRAMES])
    return f"Unexpected {type(error).__name__} at {stack}. This is a bug: please report this line."
