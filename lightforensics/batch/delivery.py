"""A run's results on their way to the files that were asked for."""

import io
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from lightforensics.batch.discovery import Input
from lightforensics.batch.journal import Journal
from lightforensics.batch.run import Run
from lightforensics.core.errors import OutputError, SettingsError
from lightforensics.core.files import replacing, require_writable, writing_to
from lightforensics.core.result import Result
from lightforensics.output.filing import OWN_PICTURE, Filing
from lightforensics.output.text.writers import FORMATS, writer

_STYLES = {".csv": "csv", ".txt": "table"}


@dataclass(frozen=True)
class Destination:
    """JSON Lines are their own journal. Another format has one beside it, and is written whole at the end."""

    path: Path
    style: str
    resume: bool

    @classmethod
    def chosen(cls, path: Path, style: str | None, *, resume: bool, force: bool) -> Self:
        if str(path) == "-" or style not in (None, *FORMATS):
            raise SettingsError(
                f"the output is a file, as {' or '.join(FORMATS)}; without --output, results go to stdout"
            )
        destination = cls(path, style or _STYLES.get(path.suffix.lower(), "jsonl"), resume)
        continuing = resume and destination.journal_path.exists()
        for target in {path, destination.journal_path}:
            if target.is_file() and not force and not resume:
                raise OutputError(f"{target} exists: pass --resume to go on with it, or --force to replace it")
            require_writable(target, force=force or continuing)
        return destination

    @property
    def journal_path(self) -> Path:
        return self.path if self.style == "jsonl" else Path(f"{self.path}.records.jsonl")

    def write(self, results: Iterator[Result]) -> None:
        if self.style != "jsonl":
            with replacing(self.path) as file:
                # The byte-order mark is how spreadsheets know UTF-8.
                text = io.TextIOWrapper(file, "utf-8-sig" if self.style == "csv" else "utf-8", newline="")
                write = writer(self.style, text, brief=True)
                for result in results:
                    write(result)
                text.detach()


def delivered(run: Run, inputs: list[Input], filing: Filing, destination: Destination | None) -> Iterator[Result]:
    """The result of each input, in order, once it is safely stored."""
    for folder in (filing.wanted.report, filing.wanted.annotate):
        if folder is not None:
            with writing_to(folder):
                Path(folder).mkdir(parents=True, exist_ok=True)
                tempfile.TemporaryFile(dir=folder).close()  # fail now, not at the first flag hours from now
                if not filing.wanted.pictures and any(Path(folder).glob(f"*{OWN_PICTURE}")):
                    raise OutputError(
                        f"{folder} holds pictures from an earlier run: use a new folder with --no-pictures"
                    )
    results = run.results(inputs, filing) if destination is None else _stored(run, inputs, filing, destination)
    if filing.wanted.report is not None and not filing.single:
        from lightforensics.output.pages.index import indexed

        results = indexed(results, (item.shown for item in inputs), filing, run.terms)
    return results


def _stored(run: Run, inputs: list[Input], filing: Filing, destination: Destination) -> Iterator[Result]:
    journal = Journal(destination.journal_path)
    if destination.resume:
        journal.resume(
            inputs, run.terms, lambda result: all(Path(path).exists() for path in filing.paths(result).values())
        )
    else:
        journal.start()
    fresh = run.results([item for item in inputs if not journal.holds(item)], filing)
    for item in inputs:
        if journal.holds(item):
            yield from journal.results([item.path])
        else:
            journal.add(result := next(fresh))
            yield result
    journal.finish(inputs)
    destination.write(journal.results())
