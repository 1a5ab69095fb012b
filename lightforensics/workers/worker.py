"""The near end of a worker: one process that is given jobs, and replaced whenever it dies."""

import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from lightforensics.core.errors import LightForensicsError, PhotoError, RunError

T = TypeVar("T")
Job = Callable[[], T]  # it must pickle

_START_SECONDS = 120.0  # a virus scanner can hold up the libraries' first load for a long time
_KEPT_LINES = 60  # of a worker's stderr: enough for a traceback
_ENVIRONMENT = {
    "PYTHONIOENCODING": "utf-8",
    # The libraries' own threads would fight the other workers for the cores.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
}


class _Process:
    """A fresh interpreter. Forked ones hang in dlib."""

    def __init__(self) -> None:
        # -P keeps the working directory, which may be a seized disk, off the import path.
        self.child = subprocess.Popen(
            [sys.executable, "-P", "-m", "lightforensics.workers.process"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | _ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
        self._started = False
        self._stderr: deque[bytes] = deque(maxlen=_KEPT_LINES)
        self._listener = threading.Thread(target=self._stderr.extend, args=(self.child.stderr,), daemon=True)
        self._listener.start()

    def run(self, job: Job[T], seconds: float) -> T | LightForensicsError:
        if not self._started and (failure := self._await_start()):
            return failure
        try:
            return self._exchange(pickle.dumps((seconds, pickle.dumps(job))), seconds)
        except TimeoutError:
            return PhotoError(f"it took longer than the limit of {seconds:g} s, which --timeout sets")
        except EOFError:
            crash = PhotoError(f"the worker crashed or was killed (status {self.child.returncode})")
            crash.trace = self._last_words()
            return crash

    def _await_start(self) -> LightForensicsError | None:
        """The first reply says whether the libraries loaded. If not, the failure ends the run."""
        try:
            failure = self._exchange(b"", _START_SECONDS)
        except TimeoutError:
            return RunError(f"a worker didn't start within {_START_SECONDS:g} s")
        except EOFError:
            said = " ".join(self._last_words().split()) or "it said nothing"
            return RunError(f"a worker died as it started (status {self.child.returncode}): {said}")
        self._started = True
        return failure

    def _exchange(self, request: bytes, seconds: float) -> Any:
        """The reply. Raises `TimeoutError` or `EOFError` if there is none, and then the process has ended."""
        child, late = self.child, threading.Event()
        assert child.stdin and child.stdout

        def give_up() -> None:
            late.set()
            child.kill()

        timer = threading.Timer(seconds, give_up)
        timer.daemon = True
        timer.start()
        try:
            child.stdin.write(request)
            child.stdin.flush()
            return pickle.load(child.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            with suppress(subprocess.TimeoutExpired):
                child.wait(1)  # one that is on its way out has a status of its own to give
            child.kill()
            child.wait()
            raise (TimeoutError if late.is_set() else EOFError) from None
        finally:
            timer.cancel()
            timer.join()
            if late.is_set():  # even just after the reply: the next job must find it dead
                child.wait()

    def _last_words(self) -> str:
        self._listener.join()
        return b"".join(self._stderr).decode(errors="replace")

    def close(self) -> None:
        self.child.kill()
        self._listener.join()
        with suppress(OSError), self.child:  # closes the pipes and waits
            pass


class Worker:
    def __init__(self) -> None:
        self._process = _Process()
        self._stopped = False
        self._changing = threading.Lock()

    def run(self, job: Job[T], seconds: float) -> T | LightForensicsError:
        with self._changing:
            if self._stopped:
                return RunError("the run was stopped")
            if self._process.child.poll() is not None:
                self._process.close()
                self._process = _Process()
        return self._process.run(job, seconds)

    def stop(self) -> None:
        """End the job in hand, from any thread."""
        with self._changing:
            self._stopped = True
            self._process.child.kill()

    def close(self) -> None:
        self.stop()
        self._process.close()
