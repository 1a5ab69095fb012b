"""A run's pages and pictures on their way to the disk, where they replace nothing that someone has worked on."""

import logging
import tempfile
from pathlib import Path

from lightforensics.batch.jobs import Outcome
from lightforensics.core.errors import InstallationError, OutputError, log_trace
from lightforensics.core.files import Protected, write_file, writing_to
from lightforensics.core.result import Result
from lightforensics.output import seal
from lightforensics.output.filing import OWN_PICTURE, Filing

_log = logging.getLogger(__name__)
_PHOTO_IN_PAGE = b'<figure class="photo">'


class ReportFiles:
    def __init__(self, filing: Filing, protected: Protected, *, force: bool) -> None:
        self.filing, self.force = filing, force
        self.undrawn = 0  # photos whose files couldn't be drawn
        self._protected = protected
        self._unwritten: set[str] = set()

    def prepare(self) -> None:
        """Fail now, not at the first flag hours from now."""
        wanted = self.filing.wanted
        for folder in (Path(name) for name in (wanted.report, wanted.annotate) if name is not None):
            with writing_to(folder):
                folder.mkdir(parents=True, exist_ok=True)
                tempfile.TemporaryFile(dir=folder).close()
                if not wanted.pictures and (found := _showing_faces(folder)):
                    raise OutputError(
                        f"{folder} holds pictures from an earlier run, in {found.name}: "
                        "use a new folder with --no-pictures"
                    )
        if wanted.report is not None and not self.filing.single:
            self._protected.require_none_of(*Path(wanted.report).glob("index*.html"))

    def exist_for(self, result: Result) -> bool:
        return all(Path(path).exists() for path in self.filing.paths(result).values())

    def written_for(self, result: Result) -> dict[str, str]:
        """By role."""
        return {role: path for role, path in self.filing.paths(result).items() if path not in self._unwritten}

    def store(self, outcome: Outcome) -> None:
        if isinstance(outcome.undrawn, InstallationError):
            raise outcome.undrawn
        if outcome.undrawn:
            self.undrawn += 1
            self._unwritten.update(self.filing.paths(outcome.result).values())
            log_trace(outcome.undrawn)
            _log.warning("can't draw the report of %s, whose result stands: %s", outcome.result.path, outcome.undrawn)
        for path, data in outcome.files.items():
            self._protected.require_none_of(path)
            if self.force or _loses_nothing(Path(path), data):
                write_file(path, data)
            else:
                self._unwritten.add(path)
                _log.warning("kept %s, which was edited after it was written: --force replaces it", path)


def _loses_nothing(path: Path, data: bytes) -> bool:
    """A picture needs no seal: its name stands for all that it shows, so it is drawn the same each time."""
    with writing_to(path):
        old = path.read_bytes() if path.exists() else data
    return old == data or seal.is_unedited(old)


def _showing_faces(folder: Path) -> Path | None:
    """One of our pictures, or of our pages with a photo in it."""
    for path in sorted(folder.iterdir()):
        if path.name.endswith(OWN_PICTURE):
            return path
        if path.suffix.lower() in (".html", ".htm") and path.is_file() and _PHOTO_IN_PAGE in path.read_bytes():
            return path
    return None
