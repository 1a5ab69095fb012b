"""The images that a model is made from, and those that were passed over."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from lightforensics.batch.discovery import Skipped, discover
from lightforensics.core.errors import DataError, LightForensicsError
from lightforensics.core.files import StrPath
from lightforensics.core.progress import Progress, counted
from lightforensics.photos.photo import Source
from lightforensics.workers.pool import LocalPool

T = TypeVar("T")
Sources = StrPath | Iterable[Source]


@dataclass
class Images:
    """Named images, and those that turned out to be of no use."""

    named: list[tuple[str, Source]]
    skipped: list[Skipped] = field(default_factory=list)
    placed_by_series: int = 0  # frames whose face was taken to be where the other frames have it

    @classmethod
    def of(cls, sources: Sources) -> "Images":
        images = cls([])
        for number, source in enumerate([sources] if isinstance(sources, str | os.PathLike) else sources, 1):
            if not isinstance(source, str | os.PathLike):
                images.named.append((f"image {number}", source))
                continue
            if not os.path.lexists(source):
                raise DataError(f"there is no file or folder {os.fspath(source)}")
            found = discover([source])
            images.skipped += found.skipped
            for item in found.inputs:
                if problem := item.problem or (item.path.lower().endswith(".bad") and "its name marks it as bad"):
                    images.skipped.append(Skipped(item.path, problem))
                else:
                    images.named.append((item.path, item.path))
        return images

    def through(
        self, work: Callable[[Source], T], pool: LocalPool, progress: Progress | None
    ) -> Iterator[tuple[str, Source, T]]:
        """Do `work` on each image. One on which it fails is skipped."""
        outcomes = pool.map(partial(work, source) for _, source in self.named)
        for (name, source), outcome in counted(zip(self.named, outcomes, strict=True), len(self.named), progress):
            if isinstance(outcome, LightForensicsError):
                self.skipped.append(Skipped(name, str(outcome)))
            else:
                yield name, source, outcome

    def why_skipped(self) -> str:
        """For the end of an error message."""
        if not self.skipped:
            return ""
        return f"; {len(self.skipped)} skipped, such as {self.skipped[0].path}: {self.skipped[0].reason}"
