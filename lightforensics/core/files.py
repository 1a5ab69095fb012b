"""Bounded reads and atomic writes."""

import os
import secrets
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from lightforensics.core import formats
from lightforensics.core.errors import LightForensicsError, OutputError

StrPath = str | os.PathLike[str]


def read_file(path: StrPath, limit: int, error: type[LightForensicsError]) -> bytes:
    """The bytes of a regular file of at most `limit` bytes. A failure raises `error`, without the name."""
    try:
        status = Path(path).stat()
        if not stat.S_ISREG(status.st_mode):
            raise error("this is a folder, pipe or device, not a file")
        if status.st_size > limit:
            raise error(f"the file has {status.st_size / 1e6:,.0f} MB; the limit is {limit / 1e6:,.0f} MB")
        if not status.st_size:
            raise error("the file is empty")
        return Path(path).read_bytes()
    except (OSError, ValueError) as failure:
        raise error(f"can't read the file: {cause(failure)}") from failure


def cause(failure: Exception) -> str:
    """What the system said, without the number and the path."""
    return (getattr(failure, "strerror", None) or str(failure)).lower()


@contextmanager
def writing_to(path: StrPath) -> Iterator[None]:
    """Turn a failure to write, such as a full disk, into a message that names `path`."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as failure:
        raise OutputError(f"can't write {os.fspath(path)}: {cause(failure)}") from failure


class Protected:
    """A command's inputs, as paths or open descriptors. None is ever an output, under any name or link."""

    def __init__(self, inputs: Iterable[StrPath | int]) -> None:
        self._inputs = inputs  # not looked at unless an output exists

    @cached_property
    def _identities(self) -> set[tuple[int, int] | None]:
        return set(map(_identity, self._inputs))

    def require_none_of(self, *outputs: StrPath) -> None:
        for output in outputs:
            if (identity := _identity(output)) and identity in self._identities:
                raise OutputError(f"{output} is this command's input, which is never replaced: choose another name")


def _identity(file: StrPath | int) -> tuple[int, int] | None:
    try:
        status = os.stat(file)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def require_writable(path: StrPath, *, force: bool, inputs: Iterable[StrPath] = (), plot: bool = False) -> None:
    """Fail now, before any work, if the result would have nowhere to go. Not even `force` replaces an input."""
    target = Path(path)
    if plot and target.suffix.lower() != ".png":
        raise OutputError(f"a plot is a PNG: end {target} in .png")
    with writing_to(path):
        if target.exists() and not target.is_file():
            raise OutputError(f"{target} is a folder or a device: name a file")
        Protected(inputs).require_none_of(target)
        if target.exists() and not plot and formats.is_photo(target):
            raise OutputError(f"{target} is a photo, which is never replaced: choose another name")
        if target.exists() and not force:
            raise OutputError(f"{target} exists: choose another name, or pass --force to replace it")
        if not os.access(target.parent, os.W_OK):
            raise OutputError(f"can't write {target}: its folder is missing or read-only")


@contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole, and otherwise leaves no trace."""
    draft = Path(path).with_name(f".lightforensics-{secrets.token_hex(6)}.tmp")
    with writing_to(path):
        try:
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            with suppress(FileNotFoundError):
                shutil.copymode(path, draft)  # a private file stays private
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def write_file(path: StrPath, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)
