"""Random crops of the training photos, with the faces in them, for the networks that find faces."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from lightforensics.faces.frame import Frame
from training.data.corpus import Snapshot
from training.data.hardships import burden, poorly_photographed


@dataclass(frozen=True)
class Placement:
    """A similarity from a photo to a square crop of it, perhaps mirrored."""

    zoom: complex
    shift: complex
    side: int
    flip: bool

    @classmethod
    def around(cls, focus: complex, zoom: complex, side: int, flip: bool = False) -> Self:
        return cls(zoom, (side - 1) / 2 * (1 + 1j) - zoom * focus, side, flip)

    def points(self, points: np.ndarray) -> np.ndarray:
        """Complex points of the photo, in the crop."""
        moved = self.zoom * points + self.shift
        return self.side - 1 - moved.conjugate() if self.flip else moved

    def frame(self, frame: Frame) -> Frame:
        axis = self.zoom * frame.axis
        return Frame(complex(self.points(np.array(frame.centre))), axis.conjugate() if self.flip else axis)

    def cut(self, pixels: np.ndarray, reduction: int = 1, behind: np.ndarray | None = None) -> np.ndarray:
        """From the photo at 1 / `reduction` of its size. Past its edge is `behind`, or else the edge drawn out."""
        step = self.zoom * reduction
        matrix = np.array([[step.real, -step.imag, self.shift.real], [step.imag, step.real, self.shift.imag]])
        border = cv2.BORDER_REPLICATE if behind is None else cv2.BORDER_TRANSPARENT
        crop = cv2.warpAffine(pixels, matrix, (self.side, self.side), behind, borderMode=border)
        return cv2.flip(crop, 1) if self.flip else crop


@dataclass(frozen=True)
class Scene:
    shot: Snapshot

    @cached_property
    def _levels(self) -> list[np.ndarray]:
        return [self.shot.pixels]

    def anywhere(self, rng: np.random.Generator) -> complex:
        return complex(*(rng.random(2) * self.shot.pixels.shape[1::-1]))

    def crop(self, placement: Placement, behind: np.ndarray | None = None) -> np.ndarray:
        """Cut from a halving of the photo that is near its scale, so that it doesn't alias."""
        level = max(round(-np.log2(abs(placement.zoom)) - 0.3), 0)
        while len(self._levels) <= level:
            self._levels.append(cv2.pyrDown(self._levels[-1]))
        return placement.cut(self._levels[level], 2**level, behind)


def hardened(pixels: np.ndarray, frames: list[Frame], rng: np.random.Generator) -> np.ndarray:
    """A crop as a user's photo might show it. Pass decoy `frames` too, or a hat alone comes to mean a face."""
    image = pixels.astype(np.float32) / 255
    for frame in frames:
        if rng.random() < 0.6:
            burden(image, frame, rng)
    return poorly_photographed(image, rng)
