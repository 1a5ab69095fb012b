"""A file of records that grows as a batch runs, and from which an interrupted batch goes on."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from lightforensics.batch.discovery import Input
from lightforensics.batch.run import sha256_of
from lightforensics.core.errors import OutputError
from lightforensics.core.files import replacing, writing_to
from lightforensics.core.result import RECORD_FORMAT, Result, Terms

_RECORD_START = b'{"path": '


class Journal:
    """JSON Lines. Only the place of each record is held in memory."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._places: dict[str | None, int] = {}

    def start(self) -> None:
        with replacing(self.path):
            self._places = {}

    def resume(self, inputs: list[Input], terms: Terms, complete: Callable[[Result], bool]) -> None:
        """Drop a torn record and, among `inputs`, errors, changed files and results that aren't `complete`."""
        wanted = {Path(item.path).absolute(): item.path for item in inputs}
        with writing_to(self.path), self.path.open("ab+") as file:
            file.seek(0)
            place = 0
            for number, line in enumerate(file, 1):
                torn = not line.endswith(b"\n") and _RECORD_START.startswith(line[: len(_RECORD_START)].rstrip(b"\0"))
                if not torn:
                    result = self._parsed(line, number)
                    self._require_same(result.terms, terms)
                    typed = wanted.get(Path(result.path or "").absolute())
                    holds = typed == result.path and result.verdict != "error" and complete(result)
                    if typed is None or (holds and result.sha256 == sha256_of(typed)):
                        self._places[result.path] = place
                place += len(line)
        self._rewrite(list(self._places))

    def holds(self, item: Input) -> bool:
        return item.path in self._places

    def add(self, result: Result) -> None:
        with writing_to(self.path), self.path.open("ab", buffering=0) as file:
            place, line = file.tell(), result.line().encode()
            try:
                while line:
                    line = line[file.write(line) :]
            except BaseException:  # a full disk, or Ctrl-C
                file.truncate(place)
                raise
        self._places[result.path] = place

    def finish(self, inputs: list[Input]) -> None:
        """Put the records in the order of `inputs`. Those of photos that this run didn't name come last."""
        order = list(dict.fromkeys([*(item.path for item in inputs), *self._places]))
        if order != list(self._places):
            self._rewrite(order)

    def results(self, paths: Iterable[str | None] | None = None) -> Iterator[Result]:
        for line in self._lines(list(self._places) if paths is None else paths):
            yield Result.from_record(json.loads(line))

    def _lines(self, paths: Iterable[str | None]) -> Iterator[bytes]:
        with self.path.open("rb") as file:
            for path in paths:
                file.seek(self._places[path])
                yield file.readline()

    def _rewrite(self, order: list[str | None]) -> None:
        places = {}
        with replacing(self.path) as file:
            for path, line in zip(order, self._lines(order), strict=True):
                places[path] = file.tell()
                file.write(line if line.endswith(b"\n") else line + b"\n")
        self._places = places

    def _parsed(self, line: bytes, number: int) -> Result:
        try:
            record = json.loads(line)
            if record["format"] > RECORD_FORMAT:
                raise OutputError(f"{self.path} was written by a newer release: upgrade lightforensics")
            return Result.from_record(record)
        except (ValueError, KeyError, TypeError) as failure:
            raise OutputError(f"can't resume {self.path}: line {number} is not a lightforensics record") from failure

    def _require_same(self, old: Terms, new: Terms) -> None:
        said = {
            "version": "another version",
            "model": "another model",
            "method": "another method",
            "settings": "other settings",
        }
        changed = [words for name, words in said.items() if getattr(old, name) != getattr(new, name)]
        if changed:
            raise OutputError(
                f"can't resume {self.path}: it was written with {changed[0]}. Use the same as before, or a new --output"
            )
