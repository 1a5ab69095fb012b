"""What runs on a Dask worker. Each of its threads keeps a worker process, so limits and faults are as at home."""

import threading
from typing import TypeVar

from lightforensics.core.errors import LightForensicsError
from lightforensics.workers.worker import Job, Worker

T = TypeVar("T")
_Key = tuple[str, int]  # a run and a thread

IDLE_SECONDS = 10  # after which a process is ended: a client that is killed can't say that it is done
_resting: dict[_Key, tuple[Worker, threading.Timer]] = {}


def run_isolated(run: str, job: Job[T], seconds: float) -> T | LightForensicsError:
    key = run, threading.get_ident()
    worker = _taken(key) or Worker()
    try:
        return worker.run(job, seconds)
    finally:
        timer = threading.Timer(IDLE_SECONDS, _dismiss, [key])
        timer.daemon = True
        _resting[key] = worker, timer
        timer.start()


def end(run: str) -> None:
    for key in list(_resting):
        if key[0] == run:
            _dismiss(key)


def _taken(key: _Key) -> Worker | None:
    """Of the threads that ask at once, only one gets it."""
    if (entry := _resting.pop(key, None)) is None:
        return None
    worker, timer = entry
    timer.cancel()
    return worker


def _dismiss(key: _Key) -> None:
    if worker := _taken(key):
        worker.close()
