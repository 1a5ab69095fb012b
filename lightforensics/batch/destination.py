"""The file that `--output` names, and those that go with it."""

import hashlib
import io
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from lightforensics.core.errors import OutputError, SettingsError
from lightforensics.core.files import replacing, require_writable, write_file, writing_to
from lightforensics.core.result import Result
from lightforensics.output.text.writers import FORMATS, writer

_STYLES = {".csv": "csv", ".txt": "table"}


@dataclass(frozen=True)
class Destination:
    """JSON Lines are their own journal. Another format has one beside it, and is written whole at the end."""

    path: Path
    style: str
    resume: bool
    force: bool

    @classmethod
    def chosen(cls, path: Path, style: str | None, *, resume: bool, force: bool) -> Self:
        if str(path) == "-" or style not in (None, *FORMATS):
            raise SettingsError(
                f"the output is a file, as {' or '.join(FORMATS)}; without --output, results go to stdout"
            )
        destination = cls(path, style or _STYLES.get(path.suffix.lower(), "jsonl"), resume, force)
        for target in destination.files:
            require_writable(target, force=True)
        return destination

    @property
    def journal_path(self) -> Path:
        return self.path if self.style == "jsonl" else Path(f"{self.path}.records.jsonl")

    @property
    def _checksum_path(self) -> Path:
        return Path(f"{self.path}.records.sha256")

    @property
    def files(self) -> list[Path]:
        return [self.path] if self.style == "jsonl" else [self.path, self.journal_path, self._checksum_path]

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keep other runs out."""
        with ExitStack() as locks:
            for target in dict.fromkeys([self.path, self.journal_path]):
                locks.enter_context(_locked(target))
            self.require_no_loss()  # again, since another run may have ended meanwhile
            yield

    def require_no_loss(self) -> None:
        for target in (self.path, self.journal_path):
            if target.exists() and not self.force and not self.resume:
                raise OutputError(f"{target} exists: pass --resume to go on with it, or --force to replace it")
        if self.style != "jsonl":
            if not self.journal_path.exists():
                require_writable(self.path, force=self.force)
            self._require_unedited()

    def write(self, results: Iterator[Result]) -> None:
        if self.style == "jsonl":
            return
        self._require_unedited()  # again, since the run may have taken hours
        with replacing(self.path) as file:
            # The byte-order mark is how spreadsheets know UTF-8.
            text = io.TextIOWrapper(file, "utf-8-sig" if self.style == "csv" else "utf-8", newline="")
            write = writer(self.style, text, brief=True)
            for result in results:
                write(result)
            text.detach()
        write_file(self._checksum_path, self._checksum())

    def _checksum(self) -> bytes:
        with self.path.open("rb") as file:
            return f"{hashlib.file_digest(file, 'sha256').hexdigest()}\n".encode()

    def _require_unedited(self) -> None:
        if self.force or not self.path.exists():
            return
        noted = self._checksum_path.exists()
        if not noted or self._checksum_path.read_bytes() != self._checksum():
            why = "was edited after it was written" if noted else f"may be edited, since {self._checksum_path} is gone"
            raise OutputError(f"{self.path} {why}: move it away and --resume, or add --force to replace it")


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """The lock is the system's, so it ends with the process, however that ends."""
    import filelock  # slow to import

    real = Path(os.path.realpath(path))
    marker = real.with_name(f".{real.name}.lock")
    lock = filelock.FileLock(marker, blocking=False, thread_local=False)
    with writing_to(path):
        try:
            lock.acquire()
        except filelock.Timeout:
            raise OutputError(f"another run is writing {path}: wait for it, or choose another --output") from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows can't remove an open file, and there `release` does it
            marker.unlink()
        lock.release()
