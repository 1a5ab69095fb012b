"""A file of records that grows as a batch runs, and from which an interrupted batch goes on."""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from lightforensics.core.errors import OutputError
from lightforensics.core.files import replacing, writing_to
from lightforensics.core.result import RECORD_FORMAT, Result, Terms

_RECORD_START = b'{"path": '


@dataclass(frozen=True, slots=True)
class Entry:
    """As much of a stored record as it takes to decide whether to keep it."""

    place: int  # in the file
    path: str
    sha256: str | None
    failed: bool


class Journal:
    """JSON Lines. Only the place of each record is held in memory."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._places: dict[str, int] = {}

    def start(self) -> None:
        self.keep({})

    def entries(self, terms: Terms) -> Iterator[Entry]:
        """Of the file as an earlier run left it, but for a torn last line. Records with other terms are refused."""
        with writing_to(self.path), self.path.open("rb") as file:
            place = 0
            for number, line in enumerate(file, 1):
                if not _is_torn(line):
                    result = self._parsed(line, number)
                    self._require_same(result.terms, terms)
                    yield Entry(place, result.path or "", result.sha256, result.verdict == "error")
                place += len(line)

    def keep(self, places: dict[str, int]) -> None:
        """Write the file again with only the records at `places`, in that order and under those paths."""
        moved = {}
        with replacing(self.path) as file:
            for path, line in zip(places, self._lines(places.values()), strict=True):
                moved[path] = file.tell()
                file.write(json.dumps(json.loads(line) | {"path": path}).encode() + b"\n")
        self._places = moved

    def holds(self, path: str) -> bool:
        return path in self._places

    def add(self, result: Result) -> None:
        with writing_to(self.path), self.path.open("ab", buffering=0) as file:
            place, line = file.tell(), result.line().encode()
            try:
                while line:
                    line = line[file.write(line) :]
            except BaseException:  # a full disk, or Ctrl-C
                file.truncate(place)
                raise
        self._places[result.path or ""] = place

    def finish(self, paths: list[str]) -> None:
        """Put the records in the order of `paths`. Those of photos that this run didn't name come last."""
        order = list(dict.fromkeys([*paths, *self._places]))
        if order != list(self._places):
            self.keep({path: self._places[path] for path in order})

    def results(self, paths: Iterable[str] | None = None) -> Iterator[Result]:
        places = [self._places[path] for path in (self._places if paths is None else paths)]
        for line in self._lines(places):
            yield Result.from_record(json.loads(line))

    def _lines(self, places: Collection[int]) -> Iterator[bytes]:
        if not places:  # and then there need be no file
            return
        with self.path.open("rb") as file:
            for place in places:
                file.seek(place)
                yield file.readline()

    def _parsed(self, line: bytes, number: int) -> Result:
        try:
            record = json.loads(line)
            if record["format"] > RECORD_FORMAT:
                raise OutputError(f"{self.path} was written by a newer release: upgrade lightforensics")
            return Result.from_record(record)
        except (ValueError, KeyError, TypeError) as failure:
            raise OutputError(f"can't resume {self.path}: line {number} is not a lightforensics record") from failure

    def _require_same(self, old: Terms, new: Terms) -> None:
        if difference := old.difference_from(new):
            raise OutputError(
                f"can't resume {self.path}: it was written with {difference}. Use the same as before, or a new --output"
            )


def _is_torn(line: bytes) -> bool:
    """The start of a record with no end. After a power cut, a disk may give NULs in its place."""
    start = line[: len(_RECORD_START)].rstrip(b"\0")
    return not line.endswith(b"\n") and _RECORD_START.startswith(start)
