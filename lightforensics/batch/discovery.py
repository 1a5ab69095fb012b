"""From the paths that a user gave to the photos to examine, in a stable order."""

import codecs
import os
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from lightforensics.core import formats
from lightforensics.core.errors import SettingsError
from lightforensics.core.files import StrPath, cause
from lightforensics.output.filing import OWN_PICTURE

_SIDE_FOLDERS = {  # full of small copies and side files that are named like the photos beside them
    "@eaDir": "a Synology NAS's thumbnails",
    ".@__thumb": "a QNAP NAS's thumbnails",
    ".wdmc": "a Western Digital NAS's thumbnails",
    ".AppleDouble": "macOS metadata",
}
_JUNCTION = 0xA0000003  # IO_REPARSE_TAG_MOUNT_POINT, which `stat` has only on Windows


@dataclass(frozen=True, slots=True)
class Input:
    path: str  # as given, or starting with the folder as given
    named: bool  # by the user, rather than found in a folder
    problem: str | None = None  # a folder that couldn't be listed

    @property
    def shown(self) -> str:
        """For reports, which are handed on: a folder that we found is not ours to give away."""
        return self.path if self.named else Path(self.path).name


@dataclass(frozen=True, slots=True)
class Skipped:
    path: str
    reason: str


@dataclass(frozen=True)
class Selection:
    """Shell patterns, matched in any letter case against a file's name and against the end of its path."""

    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    follow_links: bool = False


@dataclass(frozen=True)
class Found:
    inputs: list[Input]
    skipped: list[Skipped]


def discover(paths: Iterable[StrPath], selection: Selection | None = None) -> Found:
    """In a folder, a file needs an image's extension or an image's content. One that is named needs neither."""
    inputs: dict[str, Input] = {}
    skipped: dict[str, Skipped] = {}
    for path in paths:
        for item in _walk(os.fspath(path), selection or Selection()):
            key = str(Path(item.path).absolute())
            if isinstance(item, Input):
                inputs.setdefault(key, item)
            else:
                skipped.setdefault(key, item)
    return Found(list(inputs.values()), [item for key, item in skipped.items() if key not in inputs])


def listed_paths(data: bytes) -> list[str]:
    """Paths one a line, or each ended by a NUL. Anything else is refused, since a stray "/" would be searched."""
    if formats.has_photo_signature(data):
        raise SettingsError("- takes a list of paths, not a photo: name the photo's file")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # as Windows PowerShell writes
        data = data.decode("utf-16", "replace").encode()
    data = data.removeprefix(codecs.BOM_UTF8)
    names = data.removesuffix(b"\0").split(b"\0") if b"\0" in data else list(filter(None, data.splitlines()))
    if not all(names) or (len(names) > 1 and b"\0" in data and sum(len(name) == 1 for name in names) > len(names) / 2):
        raise SettingsError("standard input is not a list of paths: give UTF-8 lines, or names that each end in NUL")
    return list(map(os.fsdecode, names))


def _matches(path: str, patterns: tuple[str, ...]) -> bool:
    text = "/" + path.replace(os.sep, "/").lower()
    return any(fnmatchcase(text, "*/" + pattern.lower().strip("/")) for pattern in patterns)


def _walk(root: str, selection: Selection) -> Iterator[Input | Skipped]:
    pending, entered = [root], set()
    while pending:
        path = pending.pop()
        named = path is root
        below = path if named else path[len(root) :]  # patterns do not see the folders above a named one
        folder = os.path.isdir(path)  # noqa: PTH112 (Path.is_dir raises on names that are too long)
        if not (named and folder) and _matches(below, selection.exclude):
            yield Skipped(path, "matches --exclude")
        elif not named and not selection.follow_links and _is_link(path):
            yield Skipped(path, "a link: --follow-links follows it")
        elif not folder:
            if selection.include and not _matches(below, selection.include):
                yield Skipped(path, "matches no --include")
            elif not named and path.endswith(OWN_PICTURE):
                yield Skipped(path, "a picture that lightforensics wrote")
            elif not named and (reason := _not_a_photo(Path(path))):
                yield Skipped(path, reason)
            else:
                yield Input(path, named)
        elif not named and (reason := _SIDE_FOLDERS.get(Path(path).name)):
            yield Skipped(path, reason)
        elif (real := os.path.realpath(path)) in entered:
            yield Skipped(path, "a link to a folder that was already searched")
        else:
            entered.add(real)
            try:
                with os.scandir(path) as entries:
                    pending += sorted((entry.path for entry in entries), reverse=True)
            except OSError as failure:
                yield Input(path, named, f"can't list the folder: {cause(failure)}")


def _is_link(path: str) -> bool:
    """A symbolic link, or a junction on Windows. OneDrive's folders are reparse points too, with other tags."""
    try:
        status = os.lstat(path)
    except OSError:
        return False
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _JUNCTION


def _not_a_photo(path: Path) -> str | None:
    try:
        if not path.is_file():
            return "a pipe, socket, device or broken link"
        return formats.why_no_picture(path)
    except OSError:
        return None  # it may be a photo, so it gets an error record
