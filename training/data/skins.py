"""Sampled faces, kept on disk between recipes and read one at a time."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from lightforensics.core import shipped
from lightforensics.faces.detection import refine
from lightforensics.faces.frame import Frame
from lightforensics.faces.head import COLUMNS, ROWS, head
from lightforensics.faces.skin import Skin, sample_skin
from lightforensics.photos.photo import is_coloured
from training.data.corpus import Corpus
from training.data.labelled import LabelledPhoto, jittered, labelled_photos
from training.workspace import Workspace

_RECORD = np.dtype(
    [
        ("grid", "f2", (ROWS, COLUMNS, 7)),
        ("rotation", float, (3, 3)),
        ("coloured", bool),
        ("size", "f4"),
        ("scene", int),
    ]
)
_MIN_UNIT = 19  # pixels: smaller faces are taught by shrinking larger ones
_MAX_YAW = 45  # degrees, past which the labels are guesses
_CHUNK = 200  # photos


def records_of(faces: Iterable[tuple[int, Skin]]) -> np.ndarray:
    """From each face's scene and skin."""
    rows = ((np.dstack([x.texture, x.visible, x.normals]), x.rotation, x.coloured, x.size, scene) for scene, x in faces)
    return np.fromiter(rows, _RECORD)


@dataclass(frozen=True)
class Skins:
    """Faces, each with the number of the scene whose light it shows. A scene's faces follow each other."""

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
        grid = record["grid"].astype(np.float32)
        texture, visible, normals = (np.ascontiguousarray(x) for x in (grid[..., :3], grid[..., 3], grid[..., 4:]))
        return Skin(texture, visible, normals, record["rotation"], bool(record["coloured"]), float(record["size"]))

    def __iter__(self) -> Iterator[Skin]:
        return map(self.__getitem__, range(len(self)))

    def scenes(self) -> list[np.ndarray]:
        return np.split(np.arange(len(self)), np.flatnonzero(np.diff(self.records["scene"])) + 1)


def _worn(pixels: np.ndarray, frame: Frame, rng: np.random.Generator) -> tuple[np.ndarray, Frame]:
    """One face shrunk and compressed in its own way, so that faces of one photo share no such trace."""
    zoom = min(1.0, rng.uniform(20, 45) / frame.unit)
    small = cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    Image.fromarray(small).save(file := io.BytesIO(), "JPEG", quality=int(rng.integers(35, 90)))
    return np.asarray(Image.open(file)), Frame(frame.centre * zoom, frame.axis * zoom)


def _sampled(photo: LabelledPhoto, worn: bool, rng: np.random.Generator) -> Iterator[Skin]:
    whole = photo.read()
    coloured = is_coloured(whole)
    for points, usable, (yaw, _, _) in zip(photo.landmarks, photo.usable, photo.pose, strict=True):
        pixels, frame = whole, Frame.of(points)
        inside = (points >= 0).all() and (points < pixels.shape[1::-1]).all()
        if usable or (inside and frame.unit >= _MIN_UNIT and abs(yaw) <= _MAX_YAW):
            if worn:
                pixels, frame = _worn(pixels, frame, rng)
            landmarks = refine(pixels, jittered(frame, 0.05, rng)).landmarks
            yield sample_skin(pixels, landmarks, head().fit(landmarks), coloured=coloured)


def _chunk(photos: list[LabelledPhoto], worn: bool, chunk: int) -> np.ndarray:
    rng, numbers = np.random.default_rng([chunk, worn]), range(len(photos))[chunk * _CHUNK : (chunk + 1) * _CHUNK]
    return records_of((number, skin) for number in numbers for skin in _sampled(photos[number], worn, rng))


def photographed(work: Workspace, source: str, *, worn: bool = False) -> Skins:
    """The faces of `groups/<source>`, or of the groups in the "corpus", aligned as `check` aligns them."""
    if source == "corpus":
        photos, origin = (corpus := Corpus.of(work)).groups(), corpus.file
    else:
        photos = labelled_photos(origin := work.data / "groups" / source)
    place = work.place(source, photographed, origin, worn, shipped.VERIFIER, shipped.LANDMARKS, shipped.HEAD)
    return Skins(work.rows(place, partial(_chunk, photos, worn), -(-len(photos) // _CHUNK)))
