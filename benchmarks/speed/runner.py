"""Run a command or a function in a child process, and measure its time and peak memory. Requires POSIX."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

PRODUCT_COMMAND = [sys.executable, "-m", "tui_recommender"]
_WARM_UP_QUERY_COUNT = 2


@dataclass
class Measurement:
    seconds: float
    peak_bytes: int  # resident set size, including memory-mapped files
    result: Any = None


def wait_for_exit(child: subprocess.Popen) -> int:
    """Return the peak memory of `child` in bytes. Raise `CalledProcessError` if its exit code is not 0."""
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, child.args)
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def measure_command(command: list[str], **environment: str) -> Measurement:
    """Time a process from start to exit. The result is the JSON on its standard output."""
    start_time = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | environment) as child:
        output, peak_bytes = child.stdout.read(), wait_for_exit(child)
    return Measurement(time.perf_counter() - start_time, peak_bytes, json.loads(output or "null"))


def measure_process(function: Callable, *arguments: Any) -> Measurement:
    """Time a process that calls `function`, from start to exit. The arguments and the result pass through JSON."""
    command = [sys.executable, "-m", __name__, function.__module__, function.__name__, json.dumps(arguments)]
    return measure_command(command)


def run_in_subprocess(function: Callable, *arguments: Any) -> Any:
    return measure_process(function, *arguments).result


def measure_self_timed(function: Callable, *arguments: Any) -> Measurement:
    """Run a `function` that returns (seconds, result) in a child process, so that its set-up is not timed."""
    process = measure_process(function, *arguments)
    seconds, result = process.result
    return Measurement(seconds, process.peak_bytes, result)


def measure_interleaved(round_count: int, *tasks: Callable[[], Measurement]) -> list[Measurement]:
    """Return each task's median measurement. Interleaving the tasks spreads system noise evenly over them."""
    rounds = [[task() for task in tasks] for _ in range(round_count)]
    return [sorted(runs, key=lambda run: run.seconds)[round_count // 2] for runs in zip(*rounds, strict=True)]


def time_call(function: Callable, *arguments: Any) -> tuple[float, Any]:
    start_time = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start_time, result


def time_queries(run_query: Callable, queries: list) -> tuple[float, list]:
    """Return the median seconds per query after a warm-up, and the result of each query."""
    for query in queries[:_WARM_UP_QUERY_COUNT]:
        run_query(query)
    seconds, results = zip(*[time_call(run_query, query) for query in queries], strict=True)
    return statistics.median(seconds), list(results)


if __name__ == "__main__":
    module_name, function_name, json_arguments = sys.argv[1:]
    result_stream, sys.stdout = sys.stdout, sys.stderr  # some peers log to standard output
    return_value = getattr(import_module(module_name), function_name)(*json.loads(json_arguments))
    json.dump(return_value, result_stream, default=lambda array: array.tolist())
