"""From the PATH arguments of `check` to the paths that they stand for."""

import glob
import os
import sys
from collections.abc import Iterable, Iterator

from lightforensics.batch.discovery import listed_paths
from lightforensics.core.errors import SettingsError

STDIN = "-"


def expanded(arguments: Iterable[str]) -> Iterator[str]:
    for argument in arguments:
        if argument == STDIN:
            if sys.stdin is None:
                raise SettingsError("- reads a list of paths from standard input, which is closed")
            yield from listed_paths(sys.stdin.buffer.read())
        elif sys.platform == "win32" and not os.path.lexists(argument):
            yield from _matches(argument) or [argument]
        else:
            yield argument


def _matches(pattern: str) -> list[str]:
    """Windows leaves * and ? to the program. A bracket is part of a name there."""
    return sorted(glob.glob(pattern.replace("[", "[[]")))  # noqa: PTH207 (`Path.glob` takes no absolute pattern)
