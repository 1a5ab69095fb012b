"""Which pages and pictures a run was asked for, and where they go."""

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path, PurePath

from lightforensics.batch.discovery import OWN_PICTURE
from lightforensics.result import Result


@dataclass(frozen=True)
class Request:
    report: str | None = None  # a folder
    annotate: str | None = None  # a folder
    everything: bool = False  # for every photo that could be read, not only the flagged
    pictures: bool = True  # in reports
    case: str | None = None
    examiner: str | None = None
    batch: bool = False  # rather than one photo by name
    batch_size: int = 1
    skipped: int = 0  # files that the batch passed over
    model: str | None = None  # as the user named it

    def paths(self, result: Result) -> dict[str, str]:
        """The files that `result` gets, by role: page, thumbnail, annotation."""
        paths: dict[str, str] = {}
        if result.verdict == "inconsistent" or (self.everything and result.verdict != "error"):
            stem = _stem(result)
            if self.report is not None:
                paths["page"] = str(Path(self.report, f"{stem}.html"))
                if self.pictures and self.batch:
                    paths["thumbnail"] = str(Path(self.report, f"{stem}.small{OWN_PICTURE}"))
            if self.annotate is not None:
                paths["annotation"] = str(Path(self.annotate, f"{stem}{OWN_PICTURE}"))
        return paths


def _stem(result: Result) -> str:
    """A name that is safe on any disk and in any link, and differs for each photo and each way of examining it."""
    path = result.path or ""
    readable = re.sub(r"[^A-Za-z0-9_]+", "-", PurePath(path).stem).strip("-")[:40] or "photo"
    identity = os.fsencode(path) + f"{result.sha256}{result.terms}".encode()
    return f"{readable}-{hashlib.sha256(identity).hexdigest()[:12]}"
