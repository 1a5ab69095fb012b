"""The far end of a worker: runs the jobs that arrive on standard input, until that closes."""

import faulthandler
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from importlib import import_module
from queue import SimpleQueue
from typing import Any, BinaryIO

from lightforensics.core.errors import attributed

_GRACE = 5.0  # seconds past a job's limit after which the worker ends itself, in case the run is no longer there


def _own_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Requests and replies, moved to where no library finds them."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # On Windows, a library that looks at standard input as it loads hangs while a thread reads it (numpy issue 24290).
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # stray output must not land among the replies
    return requests, replies


def _load_libraries() -> None:
    """Before any job, so that one that is missing or crashes as it loads isn't blamed on a photo."""
    try:
        import_module("lightforensics.examination.examine")
    except Exception as failure:  # a damaged library raises whatever it trips
        raise ImportError(f"{type(failure).__name__}: {failure}") from failure


def _listen(requests: BinaryIO, jobs: SimpleQueue[Any]) -> None:
    try:
        while True:
            jobs.put(pickle.load(requests))
    finally:  # the run ended or was killed: don't outlive it, even in the middle of a job
        os._exit(0)


def _unpickled_and_run(job: bytes) -> object:
    return pickle.loads(job)()


def _answer(replies: BinaryIO, work: Callable[..., object], *arguments: object) -> None:
    try:
        reply = pickle.dumps(work(*arguments))
    except Exception as failure:
        reply = pickle.dumps(attributed(failure))
    faulthandler.cancel_dump_traceback_later()
    replies.write(reply)
    replies.flush()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    faulthandler.enable()  # a crash leaves its place on stderr
    requests, replies = _own_pipes()
    _answer(replies, _load_libraries)
    jobs: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, jobs), daemon=True).start()
    while True:
        seconds, job = jobs.get()
        faulthandler.dump_traceback_later(seconds + _GRACE, exit=True, file=sys.stderr)
        _answer(replies, _unpickled_and_run, job)


if __name__ == "__main__":
    main()
