"""Sampled faces, kept on disk between recipes and read one at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import cv2
import numpy as np

from lightforensics.core import shipped
from lightforensics.faces.detection import refine
from lightforensics.faces.finding import face_at
from lightforensics.faces.frame import Frame
from lightforensics.faces.head import COLUMNS, FINE, ROWS
from lightforensics.faces.skin import Skin
from lightforensics.maths import srgb
from lightforensics.photos.panels import Layout, find_panels
from lightforensics.photos.photo import Photo, is_coloured, open_picture
from training.data.corpus import Corpus
from training.workspace import Workspace

_RECORD = np.dtype(
    [
        ("detail", "u1", (*FINE, 3)),  # encoded sRGB
        ("visible", "u1", (ROWS, COLUMNS)),
        ("normals", "i1", (ROWS, COLUMNS, 3)),
        ("rotation", float, (3, 3)),
        ("coloured", bool),
        ("size", "f4"),
        ("reliability", "f4"),
        ("landmarks", "f4", (68, 2)),
        ("photo", int),
        ("panel", int),
    ]
)
_MIN_UNIT = 11  # pixels between the eyes
_MIN_RELIABILITY = 0.15
_MAX_FACES = 16  # the largest of a photo


@dataclass(frozen=True)
class Sitting:
    """A face, and where it was found."""

    skin: Skin
    photo: int
    panel: int = 0
    landmarks: np.ndarray | float = np.nan


def records_of(faces: Iterable[Sitting]) -> np.ndarray:
    def row(face: Sitting) -> tuple[object, ...]:
        x = face.skin
        grids = srgb.encode(x.finest), np.rint(255 * x.visible), np.rint(127 * x.normals)
        return *grids, x.rotation, x.coloured, x.size, x.reliability, face.landmarks, face.photo, face.panel

    return np.fromiter(map(row, faces), _RECORD)


@dataclass(frozen=True)
class Skins:
    """Faces in scenes. A scene is a photo or one panel of it; its faces share a light, and follow each other."""

    file: Path

    def __getstate__(self) -> dict[str, Path]:
        return {"file": self.file}  # another process maps the file itself

    @cached_property
    def records(self) -> np.ndarray:
        return np.memmap(self.file, _RECORD, "r")

    def __len__(self) -> int:
        return len(self.records)

    def __getitem__(self, index: int) -> Skin:
        record = self.records[index]
        detail = cv2.LUT(np.asarray(record["detail"]), srgb.LINEAR)
        return Skin(
            cv2.resize(detail, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA),
            np.multiply(record["visible"], 1 / 255, dtype=np.float32),
            np.multiply(record["normals"], 1 / 127, dtype=np.float32),
            record["rotation"],
            bool(record["coloured"]),
            float(record["size"]),
            reliability=float(record["reliability"]),
            detail=detail,
        )

    def __iter__(self) -> Iterator[Skin]:
        return map(self.__getitem__, range(len(self)))

    def scenes(self) -> list[np.ndarray]:
        ends = np.diff(self.records["photo"]) | np.diff(self.records["panel"])
        return np.split(np.arange(len(self)), np.flatnonzero(ends) + 1)


def sittings(path: Path, frames: list[Frame], number: int) -> list[Sitting]:
    """The faces at `frames`, aligned, sorted into panels and sampled as `check` does it."""
    frames = sorted((frame for frame in frames if frame.unit >= _MIN_UNIT), key=lambda x: -x.unit)[:_MAX_FACES]
    if not frames:
        return []
    photo = Photo.of(open_picture(path)[0], reduction=1)
    found, layout = [refine(photo.pixels, frame) for frame in frames], Layout.whole(photo.pixels, 1)
    if len(found) > 1:
        layout = find_panels(photo.pixels, np.array([x.landmarks.mean(0) for x in found]))
    coloured, faces = [is_coloured(pixels) for pixels in layout.insides(photo.pixels)], []
    for x, panel in zip(found, layout.homes, strict=True):
        if panel is not None and x.confidence > 0:
            skin = face_at(photo, x.landmarks, yaw=x.yaw, coloured=coloured[panel]).skin
            if skin and skin.reliability >= _MIN_RELIABILITY:
                faces.append(Sitting(skin, number, panel, x.landmarks))
    return sorted(faces, key=lambda face: face.panel)


def _chunk(corpus: Corpus, chunk: int) -> np.ndarray:
    return records_of(x for at in corpus.chunk(chunk) for x in sittings(corpus.paths[at], corpus.faces(at), at))


def photographed(work: Workspace) -> Skins:
    """The faces of the corpus. `photo` is the position in its `paths`."""
    corpus = Corpus.of(work)
    finders = shipped.VERIFIER, shipped.LANDMARKS, shipped.HEAD, shipped.COVER, shipped.PANELS
    place = work.place("corpus", photographed, corpus.file, *finders)
    return Skins(work.rows(place, partial(_chunk, corpus), corpus.chunks))
