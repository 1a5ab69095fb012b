"""Jobs in worker processes, so that a crash or a hang costs one job. Outcomes come back in the jobs' order."""

import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import LifoQueue
from typing import Any, Self, TypeVar

from lightforensics.core.errors import LightForensicsError, PhotoError, RunError, SettingsError
from lightforensics.core.limits import MAX_SECONDS

T = TypeVar("T")
Job = Callable[[], T]  # it must pickle

_AHEAD = 8  # jobs in flight for each worker: enough to ride out a slow photo, few enough to keep memory flat
# The libraries' own threads would fight the other workers for the cores.
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OPENCV_FOR_THREADS_NUM"],
    "1",
)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Worker:
    """A fresh interpreter, replaced whenever it dies. Forked ones hang in dlib."""

    def __init__(self) -> None:
        self._process = self._start()
        self._closed = False
        self._changing = threading.Lock()

    @staticmethod
    def _start() -> subprocess.Popen[bytes]:
        # -P keeps the working directory, which may be a seized disk, off the import path.
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "lightforensics.workers.process"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )

    def run(self, job: Job[T], seconds: float) -> T | LightForensicsError:
        with self._changing:
            if self._closed:
                return RunError("the run was stopped")
            if self._process.poll() is not None:
                self._release()
                self._process = self._start()
        process, late = self._process, threading.Event()
        assert process.stdin and process.stdout

        def give_up() -> None:
            late.set()
            process.kill()

        timer = threading.Timer(seconds, give_up)
        timer.daemon = True
        timer.start()
        try:
            pickle.dump((seconds, pickle.dumps(job)), process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            process.kill()
            status = process.wait()
            if late.is_set():
                return PhotoError(f"it took longer than the limit of {seconds:g} s, which --timeout sets")
            return PhotoError(f"the worker crashed or was killed (status {status})")
        finally:
            timer.cancel()
            timer.join()
            if late.is_set():  # even just after the reply: the next job must find it dead
                process.wait()

    def stop(self) -> None:
        """End the job in hand, from any thread."""
        with self._changing:
            self._closed = True
            self._process.kill()

    def close(self) -> None:
        self.stop()
        self._release()

    def _release(self) -> None:
        with suppress(OSError), self._process:  # closes the pipes and waits
            pass


def in_order(submit: Callable[[Job[T]], Callable[[], Any]], jobs: Iterable[Job[T]], workers: int) -> Iterator[Any]:
    """`submit` starts a job and gives the function that waits for it."""
    waiting: deque[Callable[[], Any]] = deque()
    for job in jobs:
        waiting.append(submit(job))
        if len(waiting) >= _AHEAD * workers:
            yield waiting.popleft()()
    while waiting:
        yield waiting.popleft()()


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

    def map(self, jobs: Iterable[Job[T]], seconds: float = MAX_SECONDS) -> Iterator[T | LightForensicsError]:
        """A job that fails, crashes or takes more than `seconds` gives an error as its outcome."""
        return in_order(lambda job: self._threads.submit(self._run, job, seconds).result, jobs, len(self._workers))
