"""Which of an earlier run's records still hold, and which of this run's photos each is about."""

import logging
import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path, PurePath

from lightforensics.batch.journal import Entry, Journal
from lightforensics.batch.run import sha256_of
from lightforensics.core.errors import OutputError
from lightforensics.core.result import Terms

_log = logging.getLogger(__name__)
_Parts = tuple[str, ...]
_Origin = tuple[int, _Parts]  # of a relative path: how many folders it first goes up, and the folder that it reaches


def resume(journal: Journal, paths: list[str], terms: Terms, *, force: bool) -> None:
    """Drop the errors and changed files among `paths`. A record that stays takes this run's spelling of its path."""
    entries, photos = list(journal.entries(terms)), _Photos(paths)
    matches = photos.matched(entries)
    if not force and photos.are_namesakes(entries, matches):
        raise OutputError(
            f"can't resume {journal.path}: the photos here have its records' names, but none has the same content. "
            "Resume from the directory where it began, or add --force if they have all changed"
        )
    kept: dict[str, int] = {}
    unread = 0
    for entry in entries:
        path = matches.get(entry)
        if path is None:
            if not (entry.failed and _is_folder(entry.path)):  # one that was out of reach, and now isn't
                kept.setdefault(entry.path, entry.place)
        elif not entry.failed and photos.sha256(path) in (entry.sha256, None):
            kept[path] = entry.place
            unread += photos.sha256(path) is None
    journal.keep(kept)
    if unread:
        _log.warning("%s of the photos can't be read now, and their earlier records are kept unchecked", f"{unread:,}")


def _is_folder(path: str) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 (Path.is_dir raises on names that are too long)


class _Photos:
    """This run's photos, found by any spelling of their paths."""

    def __init__(self, paths: list[str]) -> None:
        self.sha256 = cache(sha256_of)
        self._real_folder = cache(os.path.realpath)
        self._paths = set(paths)
        self._by_place = {self._place(path): path for path in reversed(paths)}

    def _place(self, path: str) -> _Parts:
        """Where a path leads from here. A link to a file is a photo of its own, so only folders are resolved."""
        spelled = PurePath(path)
        return PurePath(os.path.normcase(Path(self._real_folder(str(spelled.parent)), spelled.name))).parts

    def matched(self, entries: list[Entry]) -> dict[Entry, str]:
        """The photo that each entry is about, if it is one of these."""
        matches = {}
        for entry in entries:
            path = entry.path if entry.path in self._paths else self._by_place.get(self._place(entry.path))
            if path is not None:
                matches[entry] = path
        astray = [entry for entry in entries if self._is_astray(entry)]
        return matches | dict(self._matched_from_elsewhere(astray)) if astray else matches

    def are_namesakes(self, entries: list[Entry], matches: dict[Entry, str]) -> bool:
        """Whether these are another directory's photos with the records' names: some differ, and none is the same."""
        relative = [entry for entry in entries if not entry.failed and not PurePath(entry.path).anchor]
        if len(relative) < 2:  # one alone may well have been edited
            return False
        confirmed = any(self.sha256(matches.get(entry, entry.path)) == entry.sha256 for entry in relative)
        return not confirmed and any(self.sha256(matches[entry]) for entry in relative if entry in matches)

    def _is_astray(self, entry: Entry) -> bool:
        """Whether its path is relative, and from here doesn't lead to the file that it describes."""
        if PurePath(entry.path).anchor:
            return False
        return self.sha256(entry.path) != entry.sha256 if entry.sha256 else not os.path.lexists(entry.path)

    def _matched_from_elsewhere(self, entries: list[Entry]) -> Iterator[tuple[Entry, str]]:
        """Records don't say in which directory their run began. It is the one from which most lead to their files."""
        by_ending: dict[_Parts, list[_Parts]] = defaultdict(list)
        for place in self._by_place:
            for start in range(1, len(place)):
                by_ending[place[start:]].append(place)
        candidates: dict[Entry, dict[_Origin, str]] = {}
        for entry in entries:
            parts = PurePath(os.path.normcase(os.path.normpath(entry.path))).parts
            ups = parts.count(os.pardir)
            ending = parts[ups:]
            candidates[entry] = {(ups, place[: -len(ending)]): self._by_place[place] for place in by_ending[ending]}
        votes = Counter(
            origin
            for entry, paths in candidates.items()
            for origin, path in paths.items()
            if entry.sha256 and self.sha256(path) == entry.sha256
        )
        for entry, paths in candidates.items():
            if supported := [origin for origin in paths if votes[origin]]:
                yield entry, paths[max(supported, key=votes.__getitem__)]
