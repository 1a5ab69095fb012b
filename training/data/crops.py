"""Random crops of the training photos, with the faces in them, for the networks that find faces."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from lightforensics.faces.frame import Frame
from training.data.hardships import burden, poorly_photographed
from training.data.labelled import labelled_photos

MIN_SURE_UNIT = 14  # the labels of smaller faces are unreliable


@dataclass(frozen=True)
class Scene:
    levels: list[np.ndarray]  # the photo and two halvings of it
    frames: list[Frame]

    def anywhere(self, rng: np.random.Generator) -> complex:
        return complex(*(rng.random(2) * self.levels[0].shape[1::-1]))

    def crop(
        self, focus: complex, zoom: complex, side: int, flip: bool, behind: np.ndarray | None = None
    ) -> tuple[np.ndarray, list[Frame]]:
        """A square around `focus`, scaled and turned by `zoom`, and where each of the scene's faces is in it.

        Past the photo's edge it shows `behind`, or else the edge drawn out.
        """
        shift = (side - 1) / 2 * (1 + 1j) - zoom * focus
        level = int(np.clip(np.round(-np.log2(abs(zoom)) - 0.3), 0, len(self.levels) - 1))
        step = zoom * 2**level
        matrix = np.array([[step.real, -step.imag, shift.real], [step.imag, step.real, shift.imag]])
        border = cv2.BORDER_REPLICATE if behind is None else cv2.BORDER_TRANSPARENT
        pixels = cv2.warpAffine(self.levels[level], matrix, (side, side), behind, borderMode=border)
        frames = [Frame(zoom * frame.centre + shift, zoom * frame.axis) for frame in self.frames]
        if flip:
            return pixels[:, ::-1], [Frame(side - 1 - f.centre.conjugate(), f.axis.conjugate()) for f in frames]
        return pixels, frames


@dataclass(frozen=True)
class Faces:
    """Every labelled face. Those that stock photos have too few of are drawn more often."""

    scenes: list[Scene]
    places: list[tuple[Scene, Frame]]
    cumulative: np.ndarray

    @classmethod
    def read(cls, data: Path) -> Self:
        scenes, places, weights = [], [], []
        for photo in labelled_photos(data / "groups" / "train"):
            half = cv2.pyrDown(full := photo.read())
            scenes.append(scene := Scene([full, half, cv2.pyrDown(half)], [Frame.of(x) for x in photo.landmarks]))
            for frame, points, (yaw, pitch, _) in zip(scene.frames, photo.landmarks, photo.pose, strict=True):
                if frame.unit > MIN_SURE_UNIT:
                    unsmiling = np.linalg.norm(points[48] - points[54]) < 0.82 * frame.unit
                    turned, dark = max(abs(yaw), abs(pitch)) > 25, frame.chip(full)[30:-30, 30:-30].mean() < 90
                    places.append((scene, frame))
                    weights.append((1 + 1.5 * unsmiling) * (1 + 0.5 * turned) * (1 + 1.5 * dark))
        return cls(scenes, places, np.cumsum(weights) / np.sum(weights))

    def draw(self, rng: np.random.Generator) -> tuple[Scene, Frame]:
        return self.places[np.searchsorted(self.cumulative, rng.random())]

    def backdrop(self, side: int, rng: np.random.Generator) -> np.ndarray | None:
        """Mostly a piece of any photo, upside down so that it holds no upright face."""
        if rng.random() < 0.2:
            return None
        scene = self.scenes[rng.integers(len(self.scenes))]
        return scene.crop(scene.anywhere(rng), -rng.uniform(0.5, 1.5), side, flip=False)[0]


def hardened(pixels: np.ndarray, frames: list[Frame], rng: np.random.Generator) -> np.ndarray:
    """A crop as a user's photo might show it. Pass decoy `frames` too, or a hat alone comes to mean a face."""
    image = pixels.astype(np.float32) / 255
    for frame in frames:
        if rng.random() < 0.75:
            burden(image, frame, rng)
    return poorly_photographed(image, rng)
