"""The batch jobs on a Dask cluster whose processes the tests start on the loopback address."""

import json
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

import tui_recommender
from tests.core.batch.factories import generate_orders, make_shop_recommender, make_tied_recommender
from tui_recommender import InputError, Recommender
from tui_recommender.core import progress
from tui_recommender.core.batch.graph import GraphConfig, GraphJob
from tui_recommender.core.batch.runner import run_job
from tui_recommender.core.similarity.factory import get_similarity
from tui_recommender.core.similarity.pairs import Pairs
lazy from tui_recommender.core.batch.cluster import _wait_for_result, run_on_cluster

distributed = pytest.importorskip("distributed")


PACKAGE = Path(tui_recommender.__file__).parent


# Runs Dask's command line. The first argument is the directory to import the package from, or "" to hide it.
DASK_LAUNCHER = """
import sys
from importlib.abc import MetaPathFinder

class Absent(MetaPathFinder):
    def find_spec(self, name, *_):
        if name == "tui_recommender":
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)

directory = sys.argv.pop(1)
if directory:
    sys.path.insert(0, directory)
else:
    sys.meta_path.insert(0, Absent())
from dask.__main__ import main
main()
"""


@contextmanager
def run_dask(package_directory, *arguments):
    on_loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    command = [sys.executable, "-c", DASK_LAUNCHER, str(package_directory), *arguments, *on_loopback]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Cluster:
    def __init__(self, scheduler, client, directory):
        self.scheduler = scheduler
        self.client = client
        self.address = client.scheduler.address
        self.directory = directory

    @contextmanager
    def start_worker(self, package_directory=PACKAGE.parent):
        count = len(self.client.nthreads())
        options = ["--no-nanny", "--nthreads", "1", "--local-directory", str(self.directory)]
        with run_dask(package_directory, "worker", self.address, *options) as process:
            wait_until(lambda: len(self.client.nthreads()) > count)
            yield process
        wait_until(lambda: self.scheduler.poll() is not None or len(self.client.nthreads()) == count)


@contextmanager
def start_cluster(directory):
    """Start one working worker, and a scheduler that lacks the package."""
    file = directory / "scheduler.json"
    with run_dask("", "scheduler", "--port", "0", "--scheduler-file", str(file)) as scheduler:
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        with distributed.Client(json.loads(file.read_text())["address"], set_as_default=False) as client:
            dask_cluster = Cluster(scheduler, client, directory)
            with dask_cluster.start_worker():
                yield dask_cluster


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with start_cluster(tmp_path_factory.mktemp("cluster")) as dask_cluster:
        yield dask_cluster


def make_graph_job(recommender, metric, **config):
    config = GraphConfig(batch_size=8, compiled_batch_size=8, **config)
    return GraphJob(get_similarity(recommender.fit_context, metric), 5, is_local=False, config=config)


def assert_pairs_equal(batches, job):
    actual, expected = Pairs.concatenate(batches), Pairs.concatenate(list(run_job(job)))
    np.testing.assert_array_equal(actual.user, expected.user)
    np.testing.assert_array_equal(actual.value, expected.value)


@pytest.mark.parametrize(
    ("method_name", "options"),
    [
        ("graph", {}),
        ("graph", {"metric": "pca"}),
        ("similar_all", {"where": "colour=red"}),
        ("recommend_all", {"where": "colour=red", "repeats": True}),
        ("recommend_all", {"metric": "regression"}),
        ("recommend_all", {"metric": "trending"}),
        ("recommend_all", {"max_per": "colour=2", "diversity": 0.5, "exclude_pairs": [("customer-1", "sku-3")]}),
        ("recommend_all", {"n": 4, "max_per": "colour=2", "diversity": 0.5, "max_exposure": 0.2}),
        ("similar_all", {"max_per": "colour=2", "diversity": 0.5}),
        ("similar_all", {"k": 3, "max_exposure": 0.2}),
    ],
)
def test_a_cluster_gives_the_same_rows(cluster, method_name, options):
    method = getattr(make_shop_recommender(), method_name)
    assert method(scheduler=cluster.address, **options) == method(**options)


def test_compiled_search_runs_on_the_cluster(cluster):
    job = make_graph_job(make_tied_recommender("ratings"), "manhattan", min_work_to_compile=0)
    assert_pairs_equal(list(run_job(job, cluster.address)), job)


@contextmanager
def cancel_after(seconds):
    monitor = progress.ProgressMonitor()
    timer = threading.Timer(seconds, setattr, (monitor, "cancelled", True))
    timer.start()
    try:
        with progress.attach_monitor(monitor):
            yield
    finally:
        timer.cancel()


def submit_slow_download(client):
    """Return a future whose result, 7, takes the worker longer than the polling interval to send."""

    class SlowResult:
        def __reduce__(self):
            time.sleep(1.5)
            return int, (7,)

    return client.submit(lambda: ("worker", None, SlowResult()), pure=False)


def test_download_may_outlast_the_polling_interval(cluster):
    with cancel_after(20):
        assert _wait_for_result(cluster.client, submit_slow_download(cluster.client)) == 7


def test_download_can_be_cancelled(cluster):
    with cancel_after(0), pytest.raises(progress.CancelledError):
        _wait_for_result(cluster.client, submit_slow_download(cluster.client))


def test_timeout_error_of_a_task_is_raised(cluster):
    def raise_timeout():
        raise TimeoutError("from the task")

    with cancel_after(20), pytest.raises(TimeoutError, match="from the task"):
        _wait_for_result(cluster.client, cluster.client.submit(raise_timeout))


def test_job_survives_a_killed_worker(cluster):
    job = make_graph_job(make_tied_recommender("ratings"), "residual")
    with cluster.start_worker() as killed_worker:
        results = run_job(job, cluster.address)
        batches = [next(results) for _ in range(3)]
        killed_worker.kill()
        batches += results
    assert_pairs_equal(batches, job)
    plugins = cluster.client.run(lambda dask_worker: list(dask_worker.plugins))
    assert "tui-recommender" not in str(plugins)


def test_a_worker_without_the_package_is_named(cluster, tmp_path):
    with (
        cluster.start_worker(""),
        pytest.raises(InputError, match=r"worker at “tcp://127.*lacks the package tui-recommender"),
    ):
        make_shop_recommender().write_graph(tmp_path / "graph.csv", scheduler=cluster.address)
    assert list(tmp_path.iterdir()) == []


def test_worker_of_another_version_is_rejected_even_if_it_joins_late(cluster, tmp_path):
    copy = shutil.copytree(PACKAGE, tmp_path / PACKAGE.name, ignore=shutil.ignore_patterns("__pycache__"))
    with (copy / "core" / "similarity" / "cosine.py").open("a") as source:
        source.write("# changed\n")
    job = make_graph_job(make_tied_recommender("ratings", users=1000), "cosine")
    results = run_job(job, cluster.address)
    next(results)
    with cluster.start_worker(tmp_path):
        with pytest.raises(InputError, match="has another version"):
            list(results)
        with pytest.raises(InputError, match="has another version"):
            next(run_job(job, cluster.address))


def test_the_command_writes_the_same_file(cluster, tmp_path):
    generate_orders().write_csv(tmp_path / "orders.csv")
    command = [sys.executable, "-m", "tui_recommender", "recommend", tmp_path / "orders.csv", "--all", "--output"]
    subprocess.run([*command, tmp_path / "local.csv"], check=True, cwd=PACKAGE.parent)
    subprocess.run([*command, tmp_path / "remote.csv", "--scheduler", cluster.address], check=True, cwd=PACKAGE.parent)
    assert (tmp_path / "remote.csv").read_text() == (tmp_path / "local.csv").read_text()


def test_scheduler_failure_raises_input_error(tmp_path):
    job = make_graph_job(make_tied_recommender("ratings"), "cosine")
    with start_cluster(tmp_path) as failing_cluster:
        results = run_on_cluster(
            job.run, job.plan_batches(), failing_cluster.address, with_times=False, connect_timeout=1
        )
        next(results)
        failing_cluster.client.close()
        failing_cluster.scheduler.kill()
        failing_cluster.scheduler.wait()
        with pytest.raises(InputError, match="failed on the cluster"):
            list(results)


def test_unresponsive_scheduler_raises_input_error():
    job = make_graph_job(Recommender("bands"), "cosine")
    with socket.socket() as unresponsive_socket:
        unresponsive_socket.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler"):
            next(
                run_on_cluster(
                    job.run,
                    job.plan_batches(),
                    f"tcp://127.0.0.1:{unresponsive_socket.getsockname()[1]}",
                    with_times=False,
                    connect_timeout=0.2,
                )
            )
