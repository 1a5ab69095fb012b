"""Which pages and pictures a run was asked for, and where they go."""

import hashlib
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path, PurePath

from lightforensics.core.errors import SettingsError
from lightforensics.core.files import StrPath
from lightforensics.core.result import Result

OWN_PICTURE = ".lightforensics.jpg"  # the ending of every picture that a report or an annotation writes


@dataclass(frozen=True)
class Reports:
    report: StrPath | None = None  # a folder for pages
    annotate: StrPath | None = None  # a folder for marked-up pictures
    everything: bool = False  # in a batch, for every photo that could be read and not only the flagged
    pictures: bool = True  # in pages
    case: str | None = None
    examiner: str | None = None

    def __post_init__(self) -> None:
        if self.annotate is not None and not self.pictures:
            raise SettingsError("--annotate writes a picture, which --no-pictures forbids")
        if self.report is None and (self.case or self.examiner):
            raise SettingsError("--case and --examiner go on a report: add --report DIR")


@dataclass(frozen=True)
class Filing:
    """`Reports`, with what they say about the run."""

    wanted: Reports = Reports()
    single: bool = False  # one photo by name, rather than a batch
    batch_size: int = 1
    skipped: int = 0  # files that the batch passed over
    model: str | None = None  # as the user named it
    mask: str | None = None  # the same
    windows: bool = sys.platform == "win32"  # where the user is, which a cluster's worker may not be

    def paths(self, result: Result) -> dict[str, str]:
        """The files that `result` gets, by role: page, thumbnail, annotation."""
        wanted, paths = self.wanted, {}
        if result.flagged or ((self.single or wanted.everything) and result.verdict != "error"):
            stem = _stem(result, (wanted.pictures, wanted.case, wanted.examiner))
            if wanted.report is not None:
                paths["page"] = str(Path(wanted.report, f"{stem}.html"))
                if wanted.pictures and not self.single:
                    paths["thumbnail"] = str(Path(wanted.report, f"{stem}.small{OWN_PICTURE}"))
            if wanted.annotate is not None:
                paths["annotation"] = str(Path(wanted.annotate, f"{stem}{OWN_PICTURE}"))
        return paths


def _stem(result: Result, options: object) -> str:
    """A name that is safe on any disk and in any link, and differs for each photo and each way of examining it."""
    path = result.path or ""
    readable = re.sub(r"[^A-Za-z0-9_]+", "-", PurePath(path).stem).strip("-")[:40] or "photo"
    identity = os.fsencode(path) + f"{result.sha256}{result.terms}{options}".encode()
    return f"{readable}-{hashlib.sha256(identity).hexdigest()[:12]}"
