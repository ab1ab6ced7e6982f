import threading

from textual.app import App

from tests.tui.driver import wait_until_idle
from tui_recommender.core import progress
from tui_recommender.tui.worker import LatestWorker


async def test_only_newest_job_delivers_and_intermediate_jobs_are_skipped():
    resume_event, started_jobs, results = threading.Event(), [], []

    def run_task(number):
        started_jobs.append(number)
        resume_event.wait(10)
        return number

    async with App().run_test() as pilot:
        worker = pilot.app.worker = LatestWorker(pilot.app)
        for number in range(50):
            worker.submit(lambda number=number: run_task(number), results.append, results.append)
        resume_event.set()
        await wait_until_idle(pilot)
    assert (started_jobs, results) == ([0, 49], [49])


async def test_cancelled_job_neither_blocks_next_job_nor_delivers():
    resume_event, finish_event, results = threading.Event(), threading.Event(), []

    def ignore_cancellation():
        resume_event.wait(10)
        finish_event.set()
        return "stale"

    async with App().run_test() as pilot:
        worker = pilot.app.worker = LatestWorker(pilot.app)
        worker.submit(ignore_cancellation, results.append, results.append)
        worker.cancel()
        worker.submit(lambda: "fresh", results.append, results.append)
        await wait_until_idle(pilot)
        assert not finish_event.is_set()
        resume_event.set()
        finish_event.wait(10)
        await wait_until_idle(pilot)
    assert results == ["fresh"]


async def test_reusable_work_completes_when_superseded():
    resume_event, log = threading.Event(), []

    def fit_model():
        with progress.mark_reusable():
            resume_event.wait(10)
            progress.raise_if_cancelled()
            log.append("fit")
        progress.raise_if_cancelled()
        log.append("old result")

    async with App().run_test() as pilot:
        worker = pilot.app.worker = LatestWorker(pilot.app)
        worker.submit(fit_model, log.append, log.append)
        worker.submit(lambda: "new result", log.append, log.append)
        resume_event.set()
        await wait_until_idle(pilot)
    assert log == ["fit", "new result"]
