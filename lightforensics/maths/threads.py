"""Numeric work in the caller's own process. The arrays are small, so further threads would only wait and spin."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import cv2
from threadpoolctl import threadpool_limits

_LIMITING = threading.RLock()  # the limits are the process's: callers that overlapped would restore each other's


@contextmanager
def one_thread() -> Iterator[None]:
    """BLAS and OpenCV use one thread meanwhile, and get their own settings back."""
    with _LIMITING, threadpool_limits(1):
        before = cv2.getNumThreads()
        cv2.setNumThreads(1)
        try:
            yield
        finally:
            cv2.setNumThreads(before)
