"""The same jobs on Dask distributed.

Dask waits without end for a process that is stopped but not dead. So every call to it is made on an event loop of ours,
where it can be given up, while one coroutine watches who still answers.
"""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Coroutine, Iterable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from typing import Any, Self, TypeVar

from lightforensics.core.errors import LightForensicsError, PhotoError, RunError
from lightforensics.core.limits import MAX_SECONDS
from lightforensics.workers import guest
from lightforensics.workers.pool import awaited, in_order
from lightforensics.workers.worker import Job

T = TypeVar("T")

_CONNECT_SECONDS = 10
_CLOSE_SECONDS = 2
_POLL = 0.5
# Seconds of silence that mean a loss: the time limit for a photo, within these. Heartbeats are up to 5 s apart.
_MIN_PATIENCE, _MAX_PATIENCE = 10, 60
# A photo's file travels in its task on purpose: unlike scattered data, that outlives the loss of a worker.
_NO_SIZE_WARNING = {"distributed.admin.large-graph-warning-threshold": "1 TB"}


class ClusterPool:
    def __init__(self, address: str, seconds: float = MAX_SECONDS) -> None:
        try:
            import dask
            import distributed
        except ImportError:
            raise RunError("--scheduler needs the cluster extra: pip install distributed") from None
        for name in ("distributed", "distributed.client"):
            logging.getLogger(name).setLevel(logging.CRITICAL)  # its failures reach the user as ours
        self._configured, self._distributed = dask.config.set, distributed
        self._address = address
        self._patience = min(max(seconds, _MIN_PATIENCE), _MAX_PATIENCE)
        self._answering: dict[str, int] = {}  # the threads of each worker that does
        self._allowed: list[str] | None = None  # where jobs may go; None for anywhere
        self._tasks: set[asyncio.Task[Any]] = set()
        self._client: Any = None
        self._loop, self._left = asyncio.new_event_loop(), asyncio.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        self._watch = self._begun(self._watched())
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._left.set)
        self._thread.join(3 * _CLOSE_SECONDS)

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._left.wait())
            runner.run(self._leave())

    def require_on_all(self, job: Job[Any]) -> None:
        """Refuse the cluster if `job` fails on any of its workers."""
        trials = {address: self._begun(self._tried_on(address, job)) for address in self._workers()}
        for address, trial in trials.items():
            if isinstance(outcome := awaited(trial), LightForensicsError):
                raise RunError(f"worker {address} is refused: {outcome}")

    def map(
        self, jobs: Iterable[Job[T] | LightForensicsError], seconds: float = MAX_SECONDS
    ) -> Iterator[T | LightForensicsError]:
        return in_order(lambda job: self._begun(self._outcome(job, seconds)), jobs, sum(self._workers().values()))

    def _workers(self) -> dict[str, int]:
        """Those that answer, once there is one."""
        while not (answering := self._answering):
            self._require_cluster()
            time.sleep(_POLL / 10)
        return answering

    def _require_cluster(self) -> None:
        if self._watch.done():
            self._watch.result()

    def _begun(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        """Start `work` on the loop. Whatever Dask raises in it comes out as a `RunError`."""

        async def explained() -> T:
            task = asyncio.ensure_future(work)
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
            try:
                return await task
            except LightForensicsError:
                raise
            except (OSError, CancelledError, asyncio.CancelledError) as failure:
                raise RunError(f"the Dask scheduler at {self._address} was lost, or stopped answering") from failure
            except Exception as failure:
                raise RunError(f"the cluster failed: {type(failure).__name__}: {failure}") from failure

        return asyncio.run_coroutine_threadsafe(explained(), self._loop)

    async def _connect(self) -> None:
        try:
            self._client = self._distributed.Client(
                self._address, timeout=_CONNECT_SECONDS, set_as_default=False, asynchronous=True
            )
            async with asyncio.timeout(_CONNECT_SECONDS + _POLL):  # Dask's own limit knows the cause, if it applies
                await self._client
        except (OSError, ValueError) as failure:
            why = str(failure) or "it doesn't answer"
            raise RunError(f"can't reach a Dask scheduler at {self._address}: {why}") from failure

    async def _watched(self) -> None:
        """Connect, and keep `_answering` and `_allowed` true. Ends only by raising, when the run can't go on."""
        await self._connect()
        beats: dict[str, tuple[float, float]] = {}  # each worker's last, by the scheduler's clock and by ours
        last_answer = time.monotonic()
        while True:
            if self._client.scheduler is None:
                raise ConnectionError
            described = await asyncio.wait_for(self._client.scheduler.identity(n_workers=-1), self._patience)
            workers, now = described["workers"], time.monotonic()
            for address, worker in workers.items():
                if address not in beats or beats[address][0] != worker["last_seen"]:
                    beats[address] = worker["last_seen"], now
            self._answering = {
                address: worker["nthreads"]
                for address, worker in workers.items()
                if now - beats[address][1] < self._patience
            }
            self._allowed = None if len(self._answering) == len(workers) else sorted(self._answering)
            if self._answering:
                last_answer = now
            elif workers or now - last_answer > _MAX_PATIENCE:
                raise RunError("the cluster has no worker that answers: start one with `dask worker`")
            await asyncio.sleep(_POLL)

    async def _outcome(self, job: Job[T], seconds: float) -> T | LightForensicsError:
        """The job is sent again whenever a worker falls silent, since that worker may hold it or its result."""
        while True:
            allowed = self._allowed
            attempt = asyncio.ensure_future(self._attempt(job, seconds, allowed))
            if await self._finishes(attempt, lambda allowed=allowed: self._allowed == allowed):
                return attempt.result()

    async def _tried_on(self, address: str, job: Job[T]) -> T | LightForensicsError | None:
        """None if that worker is lost first."""
        attempt = asyncio.ensure_future(self._attempt(job, MAX_SECONDS, [address]))
        return attempt.result() if await self._finishes(attempt, lambda: address in self._answering) else None

    async def _finishes(self, attempt: asyncio.Task[Any], hopeful: Callable[..., bool]) -> bool:
        """Wait for `attempt` as long as `hopeful` says so."""
        try:
            while not attempt.done() and hopeful():
                self._require_cluster()
                await asyncio.wait([attempt], timeout=_POLL)
            return attempt.done()
        finally:
            attempt.cancel()

    async def _attempt(self, job: Job[T], seconds: float, workers: list[str] | None) -> T | LightForensicsError:
        with self._configured(_NO_SIZE_WARNING):
            future = self._client.submit(guest.run_isolated, self._client.id, job, seconds, workers=workers, pure=False)
        try:
            return await future
        except self._distributed.KilledWorker:
            return PhotoError("every worker that took it was lost")
        finally:
            future.release()

    async def _leave(self) -> None:
        for task in self._tasks:
            task.cancel()
        with suppress(Exception):  # the cluster may be gone, and then its processes end by themselves
            ending = self._client.run(guest.end, self._client.id, workers=list(self._answering))
            await asyncio.wait_for(ending, _CLOSE_SECONDS)
        with suppress(Exception):
            await asyncio.wait_for(self._client.close(), _CLOSE_SECONDS)
