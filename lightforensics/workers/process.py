"""The far end of a worker: runs the jobs that arrive on standard input, until that closes."""

import faulthandler
import os
import pickle
import signal
import sys
import threading
from queue import SimpleQueue
from typing import Any, BinaryIO

from lightforensics.core.errors import LightForensicsError, PhotoError

_GRACE = 5.0  # seconds past a job's limit after which the worker ends itself, in case the run is no longer there


def _listen(requests: BinaryIO, jobs: SimpleQueue[Any]) -> None:
    try:
        while True:
            jobs.put(pickle.load(requests))
    finally:  # the run ended or was killed: don't outlive it, even in the middle of a job
        os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # stray output from a library must not land among the replies
    jobs: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, jobs), daemon=True).start()
    while True:
        seconds, job = jobs.get()
        faulthandler.dump_traceback_later(seconds + _GRACE, exit=True, file=sys.stderr)
        try:
            outcome = pickle.loads(job)()
        except LightForensicsError as failure:
            outcome = failure
        except Exception as failure:
            outcome = PhotoError(f"the examination failed ({type(failure).__name__}: {failure})")
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(outcome, replies)
        replies.flush()


if __name__ == "__main__":
    main()
