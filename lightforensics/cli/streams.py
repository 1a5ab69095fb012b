"""The standard streams, which a caller may have closed or cut off."""

import errno
import io
import os
import sys
from pathlib import Path

from lightforensics.core.errors import OutputError

_STDERR = 2


class _Closed(io.TextIOBase):
    def write(self, text: str) -> int:
        raise OutputError("standard output is closed, so the results have nowhere to go")


def prepare() -> None:
    # The next file to be opened would take a closed stream's number, and a library's stray output with it.
    while (spare := os.open(os.devnull, os.O_RDWR)) <= _STDERR:
        pass
    os.close(spare)
    sys.stdout = sys.stdout or _Closed()
    sys.stderr = sys.stderr or Path(os.devnull).open("w", errors="backslashreplace")  # noqa: SIM115
    # A Windows console takes UTF-8 already. A redirection would get a code page, which lacks most of the world's names.
    encoding = "utf-8" if sys.platform == "win32" else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def is_closed_pipe(failure: OSError) -> bool:
    """Windows reports one as an invalid argument, which names no file."""
    invalid = failure.errno == errno.EINVAL and failure.filename is None
    return isinstance(failure, BrokenPipeError) or (sys.platform == "win32" and invalid)


def finish() -> None:
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # or Python would try again as it ends, and exit 120
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
