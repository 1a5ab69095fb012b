"""The same jobs on Dask distributed. Each Dask thread keeps a worker process, so limits and faults are as at home."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, Self, TypeVar
from weakref import WeakSet

from lightforensics.core.errors import LightForensicsError, PhotoError, RunError
from lightforensics.core.limits import MAX_SECONDS
from lightforensics.workers.pool import Job, Worker, in_order

T = TypeVar("T")

_CONNECT_SECONDS = 10
_PATIENCE = 60  # seconds to wait while the cluster has no worker
_POLL = 2
_workers: dict[tuple[str, int], Worker] = {}  # on a Dask worker: by run and thread


def _run_isolated(run: str, job: Job[T], seconds: float) -> T | LightForensicsError:
    if (key := (run, threading.get_ident())) not in _workers:
        _workers[key] = Worker()
    return _workers[key].run(job, seconds)


def _end(run: str) -> None:
    for key in [key for key in list(_workers) if key[0] == run]:
        _workers.pop(key).close()


class ClusterPool:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise RunError("--scheduler needs the cluster extra: pip install distributed") from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # its failures reach the user as ours
        self._dask = distributed
        self._pending: WeakSet[Any] = WeakSet()
        try:
            self._client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as failure:
            raise RunError(f"can't reach a Dask scheduler at {address}: {failure}") from failure

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(Exception):  # the cluster may be gone
            self._client.cancel(list(self._pending))
            self._client.run(_end, self._client.id)
        self._client.close()

    def _threads(self) -> dict[str, int]:
        """Of each worker, once there is one."""
        deadline = time.monotonic() + _PATIENCE
        while not (threads := self._client.nthreads()):
            if time.monotonic() > deadline:
                raise RunError(f"the cluster has had no worker for {_PATIENCE} s: start one with `dask worker`")
            time.sleep(0.2)
        return threads

    def require_on_all(self, job: Job[Any]) -> None:
        """Refuse the cluster if `job` fails on any of its workers."""
        self._threads()
        for address, outcome in self._client.run(job, on_error="return").items():
            if isinstance(outcome, BaseException):
                raise RunError(f"worker {address} is refused: {outcome}")

    def _submit(self, job: Job[T], seconds: float) -> Callable[[], T | LightForensicsError]:
        future = self._client.submit(_run_isolated, self._client.id, job, seconds, pure=False)
        self._pending.add(future)

        def outcome() -> T | LightForensicsError:
            while True:
                try:
                    return future.result(timeout=_POLL)
                except TimeoutError:
                    self._threads()
                except self._dask.KilledWorker:
                    return PhotoError("every worker that took it was lost")

        return outcome

    def map(self, jobs: Iterable[Job[T]], seconds: float = MAX_SECONDS) -> Iterator[T | LightForensicsError]:
        try:
            yield from in_order(lambda job: self._submit(job, seconds), jobs, sum(self._threads().values()))
        except LightForensicsError:
            raise
        except Exception as failure:
            raise RunError(f"the cluster failed: {type(failure).__name__}: {failure}") from failure
