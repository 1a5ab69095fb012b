"""Knowing a photo again, though resaved, resized, cropped, recoloured or mirrored, or in the next frame of a burst.

A coarse grid is laid over each face and what surrounds it, and each cell says only whether it is lighter or darker than
its neighbours. That is 64 bytes a face, with no colour, no level and no feature as fine as an eye.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from lightforensics.core.settings import Box
from lightforensics.faces.frame import reduce_around
from lightforensics.photos.photo import Photo

# Stored models rely on these, and on how a face's box is drawn.
_CELLS = 16  # along a side of the grid
_SPAN = 3.0  # face boxes across the grid: hair, collar and background tell two photos of one person apart
_BLACK = 20  # of 255, added before the logarithm so that noise in the shadows isn't taken for pattern
_NEIGHBOURHOOD = 1.0  # cells: the deviation of the blur that a cell is compared with
_FLAT = 0.4  # of the median contrast: a cell with less is neither lighter nor darker
_NOISE = 0.003  # nor is one with less than this, even where most of the picture is a plain backdrop
_SAMPLES = 4  # along a side of a cell

_DOUBT = 50  # cells taken to be unrelated, so that the few cells of a tight crop, mostly face, can't agree by chance
_SAME = 0.45  # likeness: a copy has about 0.7, a burst 0.45 to 0.6, and two other photos pass it once in 500,000
_BY_CHANCE = 0.3  # about the best likeness that a face finds among the faces of other photos
_PLANE_BYTES = _CELLS**2 // 8


@dataclass(frozen=True)
class Fingerprints:
    """Of any number of photos."""

    bits: np.ndarray  # (faces, 2, 32) uint8: the cells that are lighter, and darker. Both means outside the picture
    faces: np.ndarray  # (photos,) how many of those faces each photo has

    def __post_init__(self) -> None:
        fits = self.bits.shape == (self.faces.sum(), 2, _PLANE_BYTES) and self.bits.dtype == np.uint8
        if not fits or self.faces.dtype.kind != "i" or (self.faces < 1).any():
            raise ValueError("the fingerprints don't fit their photos")

    def __len__(self) -> int:
        return len(self.faces)

    @classmethod
    def of(cls, photo: Photo, boxes: Sequence[Box]) -> Self:
        """Of one photo, from the boxes of one or more of its faces."""
        grey = cv2.cvtColor(photo.pixels, cv2.COLOR_RGB2GRAY)
        bits = [_marks(*_levels(photo, grey, box)) for box in boxes]
        return cls(np.array(bits), np.array([len(boxes)], np.int32))

    @classmethod
    def joined(cls, parts: Sequence[Self] = ()) -> Self:
        return cls(
            np.concatenate([np.zeros((0, 2, _PLANE_BYTES), np.uint8), *(part.bits for part in parts)]),
            np.concatenate([np.zeros(0, np.int32), *(part.faces for part in parts)]),
        )

    def matching(self, photo: Self) -> np.ndarray:
        """The positions of those that are near-copies of one `photo`, or of the same burst."""
        return np.flatnonzero(self.likeness(photo) > _SAME)

    def likeness(self, photo: Self) -> np.ndarray:
        """(photos,), up to 1: the mean correlation of the two faces of `photo` that each of these has most nearly."""
        signs, marked, inside = self._cells
        # Each (2 × its faces, cells): as it is, then mirrored.
        its_signs, its_marked, its_inside = (np.vstack([cells, _mirrored(cells)]) for cells in photo._cells)
        # A crop cuts cells away, so only those that lie inside both pictures are compared.
        compared = np.sqrt((its_marked @ inside.T) * (its_inside @ marked.T))
        correlations = its_signs @ signs.T / (compared + _DOUBT)
        nearest = np.maximum.reduceat(correlations, np.cumsum(self.faces) - self.faces, axis=1)
        ranked = np.sort(nearest.reshape(2, len(photo.bits), len(self)), axis=1)
        second = ranked[:, -2] if len(photo.bits) > 1 else _BY_CHANCE
        return ((ranked[:, -1] + second) / 2).max(0)

    @cached_property
    def _cells(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each (faces, cells): +1 if lighter and -1 if darker; 1 if either; 1 if inside the picture."""
        lighter, darker = np.unpackbits(self.bits, axis=2).astype(np.float32).swapaxes(0, 1)
        return lighter - darker, abs(lighter - darker), 1 - lighter * darker


def _mirrored(cells: np.ndarray) -> np.ndarray:
    return cells.reshape(-1, _CELLS, _CELLS)[..., ::-1].reshape(cells.shape)


def _levels(photo: Photo, grey: np.ndarray, box: Box) -> tuple[np.ndarray, np.ndarray]:
    """The mean level of each cell around `box`, and whether the cell lies inside the picture."""
    x, y, width, height = box
    side = _CELLS * _SAMPLES
    spacing = _SPAN * np.sqrt(width * height) / photo.reduction / side
    offsets = np.dstack(np.meshgrid(range(side), range(side))).reshape(-1, 2) - (side - 1) / 2
    points = photo.from_full(np.array([x + width / 2, y + height / 2])) + spacing * offsets
    patch, places = reduce_around(grey, points, spacing)
    places = places.reshape(side, side, 2).astype(np.float32)
    samples = cv2.remap(patch, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    inside = ((points >= -0.5) & (points <= np.array(grey.shape[::-1]) - 0.5)).all(1)
    by_cell = (_CELLS, _SAMPLES, _CELLS, _SAMPLES)
    return samples.reshape(by_cell).mean((1, 3)), inside.reshape(by_cell).all((1, 3))


def _marks(levels: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """One face's bits, (2, 32)."""

    def blurred(cells: np.ndarray) -> np.ndarray:
        return cv2.GaussianBlur(cells.astype(float), (0, 0), _NEIGHBOURHOOD)

    logs = np.log(levels + _BLACK)
    contrast = logs - blurred(logs * inside) / np.maximum(blurred(inside), 1e-9)
    flat = max(_FLAT * np.median(abs(contrast[inside])), _NOISE) if inside.any() else _NOISE
    planes = np.array([contrast > flat, contrast < -flat]) | ~inside
    return np.packbits(planes.reshape(2, -1), axis=1)
