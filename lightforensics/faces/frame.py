"""Where a face is in a picture, and upright cut-outs (chips) of it.

Image points are (x, y) in pixels, x to the right and y down, with pixel centres at whole numbers.
"""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from lightforensics.maths import srgb

# Eye centres and mouth corners of a typical frontal face, in units of its eye distance.
ANCHORS = np.array([-0.5 - 0.54j, 0.5 - 0.54j, -0.43 + 0.54j, 0.43 + 0.54j])
CHIP_SIZE = 96
CHIP_UNIT = 28.0  # pixels between the eyes: the whole jaw fits, with a margin
_CHIP_CENTRE = (CHIP_SIZE - 1) / 2 * (1 + 1j)


def eye_centres(landmarks: np.ndarray) -> np.ndarray:
    """The two eyes (2, 2) of 68 landmarks in dlib's order, the image's left first."""
    return landmarks[36:48].reshape(2, 6, 2).mean(1)


@dataclass(frozen=True)
class Frame:
    """A similarity from face units to image points, as complex numbers: `centre + axis * point`."""

    centre: complex
    axis: complex

    @classmethod
    def of(cls, landmarks: np.ndarray) -> Self:
        """The frame that best fits the eyes and mouth of 68 landmarks."""
        return cls.anchored(np.vstack([eye_centres(landmarks), landmarks[[48, 54]]]))

    @classmethod
    def anchored(cls, anchors: np.ndarray) -> Self:
        """The same from those four points (4, 2), in the order of ANCHORS."""
        points = anchors @ np.array([1, 1j])
        return cls(complex(points.mean()), complex(np.vdot(ANCHORS, points) / np.vdot(ANCHORS, ANCHORS)))

    @property
    def unit(self) -> float:
        """The eye distance in pixels that the face would have if it were frontal."""
        return abs(self.axis)

    def overlaps(self, other: Self) -> bool:
        """Whether the two are too close to be two faces."""
        return abs(self.centre - other.centre) < max(self.unit, other.unit)

    def gap(self, other: Self) -> float:
        """How far `other` is from being this very frame, by place or by size and tilt, in eye distances."""
        return max(abs(self.centre - other.centre), abs(self.axis - other.axis)) / self.unit

    def from_chip(self, points: np.ndarray) -> np.ndarray:
        """Chip points (n, 2) as image points."""
        moved = self.centre + self.axis * (points @ np.array([1, 1j]) - _CHIP_CENTRE) / CHIP_UNIT
        return np.column_stack([moved.real, moved.imag])

    def to_chip(self, points: np.ndarray) -> np.ndarray:
        """Image points (n, 2) as chip points."""
        moved = (points @ np.array([1, 1j]) - self.centre) / self.axis * CHIP_UNIT + _CHIP_CENTRE
        return np.column_stack([moved.real, moved.imag])

    def chip(self, pixels: np.ndarray) -> np.ndarray:
        """The face upright, CHIP_SIZE pixels square."""
        corners = self.from_chip(np.array([[0, 0], [1, 0], [0, 1], [1, 1]]) * (CHIP_SIZE - 1.0))
        patch, corners = reduce_around(pixels, corners, self.unit / CHIP_UNIT)
        steps = (corners[1:3] - corners[0]) / (CHIP_SIZE - 1)
        return cv2.warpAffine(
            patch,
            np.column_stack([steps.T, corners[0]]),
            (CHIP_SIZE, CHIP_SIZE),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )


def reduce_around(
    pixels: np.ndarray, points: np.ndarray, spacing: float, levels: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The patch that holds `points` (n, 2), and the points in it.

    The patch is looked up in the table `levels`, if given, and then averaged down so that samples `spacing`
    pixels apart don't alias.
    """
    size = np.array(pixels.shape[1::-1])
    low = np.clip(np.floor(points.min(0)).astype(int) - 2, 0, size - 1)
    high = np.clip(np.ceil(points.max(0)).astype(int) + 3, low + 1, size)
    patch, points = pixels[low[1] : high[1], low[0] : high[0]], points - low
    if levels is not None:
        patch = cv2.LUT(patch, levels)
    if spacing <= 1:
        return patch, points
    reduced = np.maximum(np.rint((high - low) / spacing), 1).astype(int)
    patch = cv2.resize(patch, (int(reduced[0]), int(reduced[1])), interpolation=cv2.INTER_AREA)
    return patch, (points + 0.5) * reduced / (high - low) - 0.5


def linear_around(pixels: np.ndarray, points: np.ndarray, spacing: float) -> tuple[np.ndarray, np.ndarray]:
    """`reduce_around` in linear light, for a grid of `points` (rows, columns, 2). Only uint8 `pixels` are encoded."""
    levels = srgb.LINEAR if pixels.dtype == np.uint8 else None
    patch, places = reduce_around(pixels, points.reshape(-1, 2), spacing, levels)
    return patch, places.reshape(points.shape).astype(np.float32)


def grey(chip: np.ndarray) -> np.ndarray:
    """A chip as dlib sees it: grey, at a set contrast, so that dark faces look like light ones."""
    roots = np.sqrt(cv2.cvtColor(chip, cv2.COLOR_RGB2GRAY).astype(np.float32) + 4)
    inner = slice(CHIP_SIZE // 4, -CHIP_SIZE // 4)
    mean, spread = cv2.meanStdDev(roots[inner, inner])
    return np.clip((roots - mean.item()) * (36 / (spread.item() + 0.05)) + 140, 0, 255).astype(np.uint8)
