"""From the paths that a user gave to the photos to examine, in a stable order."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from lightforensics import formats
from lightforensics.files import StrPath, cause

OWN_PICTURE = ".lightforensics.jpg"  # the ending of every picture that a report or an annotation writes


@dataclass(frozen=True, slots=True)
class Input:
    path: str  # as given, or starting with the folder as given
    named: bool  # by the user, rather than found in a folder
    problem: str | None = None  # a folder that couldn't be listed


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


@dataclass
class Found:
    inputs: list[Input] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


def discover(paths: Iterable[StrPath], selection: Selection | None = None) -> Found:
    """A file that is named is always tried. In a folder, one needs an image's extension or an image's content."""
    found, seen = Found(), set()
    for path in paths:
        for item in _walk(os.fspath(path), selection or Selection()):
            if (key := str(Path(item.path).absolute())) not in seen:
                seen.add(key)
                if isinstance(item, Input):
                    found.inputs.append(item)
                else:
                    found.skipped.append(item)
    return found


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
        elif not named and not selection.follow_links and os.path.islink(path):  # noqa: PTH114
            yield Skipped(path, "a link: --follow-links follows it")
        elif not folder:
            if selection.include and not _matches(below, selection.include):
                yield Skipped(path, "matches no --include")
            elif not named and (reason := _not_a_photo(Path(path))):
                yield Skipped(path, reason)
            else:
                yield Input(path, named)
        elif (real := os.path.realpath(path)) in entered:
            yield Skipped(path, "a link to a folder that was already searched")
        else:
            entered.add(real)
            try:
                with os.scandir(path) as entries:
                    pending += sorted((entry.path for entry in entries), reverse=True)
            except OSError as failure:
                yield Input(path, named, f"can't list the folder: {cause(failure)}")


def _not_a_photo(path: Path) -> str | None:
    if path.name.endswith(OWN_PICTURE):
        return "a picture that lightforensics wrote"
    sidecar = path.name.startswith("._")
    try:
        if not path.is_file():
            return "a pipe, socket, device or broken link"
        if (formats.has_photo_suffix(path.name) and not sidecar) or formats.is_photo(path):
            return None
    except OSError:
        return None  # it may be a photo, so it gets an error record
    return "macOS metadata" if sidecar else "not a photo"
