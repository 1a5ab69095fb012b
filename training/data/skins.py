"""Sampled faces, kept on disk between recipes."""

import io
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from lightforensics.faces.detection import refine
from lightforensics.faces.frame import Frame
from lightforensics.faces.head import COLUMNS, ROWS, head
from lightforensics.faces.skin import Skin, sample_skin
from lightforensics.photos.photo import is_coloured
from training.data.labelled import CACHE, labelled_photos
from training.recipes.landmarks import jittered

_RECORD = np.dtype(
    [("grid", np.float16, (ROWS, COLUMNS, 7)), ("rotation", float, (3, 3)), ("coloured", bool), ("scene", int)]
)
_MIN_UNIT = 19  # a little under what `check` accepts
_MAX_YAW = 45


@dataclass(frozen=True)
class Skins:
    """Faces, each with the number of the scene whose light it shows. A scene's faces follow each other."""

    records: np.ndarray

    @classmethod
    def cached(cls, name: str, make: Callable[[], Iterable[tuple[int, Skin]]]) -> "Skins":
        path = CACHE / f"{name}.npy"
        if not path.exists():
            CACHE.mkdir(parents=True, exist_ok=True)
            rows = ((np.dstack([s.texture, s.visible, s.normals]), s.rotation, s.coloured, n) for n, s in make())
            np.save(path, np.fromiter(rows, _RECORD))
        return cls(np.load(path, mmap_mode="r"))

    def __len__(self) -> int:
        return len(self.records)

    def __getitem__(self, index: int) -> Skin:
        record = self.records[index]
        grid = record["grid"].astype(np.float32)
        texture, visible, normals = (
            np.ascontiguousarray(part) for part in (grid[..., :3], grid[..., 3], grid[..., 4:])
        )
        return Skin(texture, visible, normals, record["rotation"], bool(record["coloured"]))

    def scenes(self) -> list[np.ndarray]:
        return np.split(np.arange(len(self)), np.flatnonzero(np.diff(self.records["scene"])) + 1)


def _worn(pixels: np.ndarray, frame: Frame, rng: np.random.Generator) -> tuple[np.ndarray, Frame]:
    """One face shrunk and compressed in its own way, so that faces of one photo share no such trace."""
    zoom = min(1.0, rng.uniform(20, 45) / frame.unit)
    small = cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    Image.fromarray(small).save(file := io.BytesIO(), "JPEG", quality=int(rng.integers(35, 90)))
    return np.asarray(Image.open(file)), Frame(frame.centre * zoom, frame.axis * zoom)


def _photographed(folder: Path, worn: bool) -> Iterator[tuple[int, Skin]]:
    rng = np.random.default_rng(int(worn))
    for number, photo in enumerate(labelled_photos(folder)):
        whole = photo.read()
        coloured = is_coloured(whole)
        for points, usable, (yaw, _, _) in zip(photo.landmarks, photo.usable, photo.pose, strict=True):
            pixels, frame = whole, Frame.of(points)
            inside = (points >= 0).all() and (points < pixels.shape[1::-1]).all()
            if usable or (inside and frame.unit >= _MIN_UNIT and abs(yaw) <= _MAX_YAW):
                if worn:
                    pixels, frame = _worn(pixels, frame, rng)
                landmarks = refine(pixels, jittered(frame, 0.05, rng)).landmarks
                yield number, sample_skin(pixels, landmarks, head().fit(landmarks), coloured=coloured)


def photographed(data: Path, split: str, *, worn: bool = False) -> Skins:
    """The labelled faces of `groups/<split>`, aligned as `check` aligns them."""
    return Skins.cached(f"{split}{'-worn' * worn}", lambda: _photographed(data / "groups" / split, worn))
