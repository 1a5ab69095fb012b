"""Jobs in worker processes, so that a crash or a hang costs one job. Outcomes come back in the jobs' order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from queue import LifoQueue
from typing import Any, Self, TypeVar

from lightforensics.core.errors import InstallationError, LightForensicsError, RunError, SettingsError, log_trace
from lightforensics.core.limits import MAX_SECONDS
from lightforensics.workers.worker import Job, Worker

T = TypeVar("T")

_AHEAD = 8  # jobs in flight for each worker: enough to ride out a slow photo, few enough to keep memory flat
_GLANCE = 0.2  # seconds of each wait: on Windows, Ctrl-C doesn't interrupt one


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def awaited(future: Future[T]) -> T:
    while not future.done():
        wait([future], _GLANCE)
    return future.result()


def in_order(
    submit: Callable[[Job[T]], Future[Any]], jobs: Iterable[Job[T] | LightForensicsError], workers: int
) -> Iterator[T | LightForensicsError]:
    """The outcome of each job. An error in a job's place is its outcome, and one that no job could escape is raised."""
    waiting: deque[Future[Any] | LightForensicsError] = deque()
    for job in jobs:
        waiting.append(job if isinstance(job, LightForensicsError) else submit(job))
        if len(waiting) >= _AHEAD * workers:
            yield _outcome(waiting.popleft())
    while waiting:
        yield _outcome(waiting.popleft())


def _outcome(entry: Future[Any] | LightForensicsError) -> Any:
    outcome = awaited(entry) if isinstance(entry, Future) else entry
    if isinstance(outcome, InstallationError | RunError):
        raise outcome
    if isinstance(outcome, LightForensicsError):
        log_trace(outcome)
    return outcome


class LocalPool:
    """At most `jobs` workers (None: one a core), and no more than there is `work` for."""

    def __init__(self, jobs: int | None, work: int) -> None:
        if jobs is not None and jobs < 1:
            raise SettingsError("the number of jobs is at least 1")
        self._workers = [Worker() for _ in range(max(min(jobs or cores(), work), 1))]
        self._idle: LifoQueue[Worker] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(len(self._workers))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            worker.stop()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers:
            worker.close()

    def _run(self, job: Job[T], seconds: float) -> T | LightForensicsError:
        worker = self._idle.get()
        try:
            return worker.run(job, seconds)
        finally:
            self._idle.put(worker)

    def map(
        self, jobs: Iterable[Job[T] | LightForensicsError], seconds: float = MAX_SECONDS
    ) -> Iterator[T | LightForensicsError]:
        """A job that fails, crashes or takes more than `seconds` gives an error as its outcome."""
        return in_order(lambda job: self._threads.submit(self._run, job, seconds), jobs, len(self._workers))
