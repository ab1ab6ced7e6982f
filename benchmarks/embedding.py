"""Compare the encoder's throughput, vectors and install size with those of sentence-transformers.

    python -m benchmarks.embedding DATA_DIRECTORY PEER_PYTHON

DATA_DIRECTORY has banking77/ and congress-tweets/. PEER_PYTHON is the interpreter of an environment that has only
sentence-transformers and its dependencies. The two encoders take turns, and each one's fastest run counts.
"""

import argparse
import json
import random
import subprocess
import time
import tomllib
from collections.abc import Callable, Iterable
from functools import partial
from importlib import metadata
from pathlib import Path

import numpy as np
import polars as pl
from packaging.requirements import Requirement

from tui_recommender.core.parallel import get_core_count
from tui_recommender.core.settings import DEFAULT_TEXT_MODEL
from tui_recommender.sources.embedding.encoder import get_encoder

from .congress import CongressTweets

RUN_COUNT = 2

type Measurement = tuple[list[float], np.ndarray]  # wall and CPU seconds, and the vectors


def measure_encoder(texts: list[str]) -> Measurement:
    start, cpu_start = time.perf_counter(), time.process_time()
    vectors = get_encoder(DEFAULT_TEXT_MODEL).encode(texts)
    return [time.perf_counter() - start, time.process_time() - cpu_start], vectors


def measure_peer(process: subprocess.Popen, texts: list[str]) -> Measurement:
    print(json.dumps(texts), file=process.stdin, flush=True)
    reply = json.loads(process.stdout.readline())
    return reply["times"], np.array(reply["vectors"])


def compare_throughput(name: str, texts: list[str], contenders: dict[str, Callable[[list[str]], Measurement]]) -> None:
    runs = [[measure(texts) for measure in contenders.values()] for _ in range(RUN_COUNT)]
    cosines = np.einsum("ij,ij->i", *(vectors for _, vectors in runs[0]))
    print(f"{name}: {len(texts)} posts; cosine of the two vectors: median {np.median(cosines):.6f}, ", end="")
    print(f"minimum {cosines.min():.6f}, {np.sum(cosines < 0.9999)} below 0.9999")
    for index, contender in enumerate(contenders):
        rate, cpu_rate = len(texts) / np.min([run[index][0] for run in runs], axis=0)
        print(f"  {contender:<22} {rate:5.0f} posts a second, {cpu_rate:5.0f} per CPU second")


def collect_dependencies(requirements: Iterable[str]) -> set[str]:
    """Return the names of the installed distributions that `requirements` need, directly or indirectly."""
    names = set()
    for requirement in map(Requirement, requirements):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            distribution = metadata.distribution(requirement.name)
            names |= {distribution.name} | collect_dependencies(distribution.requires or [])
    return names


def sum_megabytes(distributions: Iterable[metadata.Distribution]) -> float:
    files = (file for distribution in distributions for file in distribution.files or [])
    return sum(file.size or 0 for file in files) / 1e6


def compare_install_size(peer_python: str) -> None:
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    base_names = collect_dependencies(project["dependencies"])
    added_names = collect_dependencies(project["optional-dependencies"]["semantic"]) - base_names
    print(f"The extra adds {sum_megabytes(map(metadata.distribution, added_names)):,.0f} MB")
    command = [peer_python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))"]
    distributions = list(metadata.distributions(path=[subprocess.check_output(command, text=True).strip()]))
    non_gpu_distributions = [
        entry for entry in distributions if not entry.name.startswith(("nvidia", "cuda", "triton"))
    ]
    print(f"sentence-transformers takes {sum_megabytes(distributions):,.0f} MB, ", end="")
    print(f"or {sum_megabytes(non_gpu_distributions):,.0f} MB without its GPU packages")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("peer_python")
    arguments = parser.parse_args()
    questions = pl.read_csv(arguments.data_directory / "banking77/train.csv")["text"]
    tweets = CongressTweets(arguments.data_directory / "congress-tweets").select_single_posts().posts["text"]
    samples = {
        "banking77": random.Random(0).sample(questions.to_list(), 300),
        "congress": random.Random(0).sample(tweets.to_list(), 100),
    }
    script = Path(__file__).with_name("sentence_transformers_encode.py")
    command = [arguments.peer_python, script, str(get_core_count())]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        contenders = {"tui-recommender": measure_encoder, "sentence-transformers": partial(measure_peer, process)}
        for measure in contenders.values():
            measure(["This call loads the model."])
        for name, texts in samples.items():
            compare_throughput(name, texts, contenders)
    compare_install_size(arguments.peer_python)


if __name__ == "__main__":
    main()
