"""The labelled group photos."""

import csv
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from lightforensics.faces.frame import Frame

# For each of the 68 landmarks, the one that takes its place in a mirror.
MIRRORED = np.r_[
    16:-1:-1, 26:16:-1, 27:31, 35:30:-1, 45:41:-1, 47, 46, 39:35:-1, 41, 40, 54:47:-1, 59:54:-1, 64:59:-1, 67:64:-1
]


@dataclass(frozen=True)
class LabelledPhoto:
    path: Path
    landmarks: np.ndarray  # (faces, 68, 2)
    usable: np.ndarray  # (faces,)
    pose: np.ndarray  # (faces, 3): yaw, pitch and roll in degrees

    def read(self) -> np.ndarray:
        return read_pixels(self.path)


def read_pixels(path: Path) -> np.ndarray:
    return np.asarray(ImageOps.exif_transpose(Image.open(path)).convert("RGB"))


def labelled_photos(folder: Path) -> list[LabelledPhoto]:
    """The photos of a folder with `faces.csv` and `landmarks.npy`."""
    with (folder / "faces.csv").open() as file:
        rows = list(csv.DictReader(file))
    landmarks = np.load(folder / "landmarks.npy").astype(float)
    usable = np.array([row["usable"] == "1" for row in rows])
    pose = np.array([[float(row[angle]) for angle in ("yaw", "pitch", "roll")] for row in rows])
    members = defaultdict(list)
    for index, row in enumerate(rows):
        members[row["file"]].append(index)
    return [LabelledPhoto(folder / name, landmarks[at], usable[at], pose[at]) for name, at in sorted(members.items())]


def jittered(frame: Frame, amount: float, rng: np.random.Generator) -> Frame:
    shift, turn = (complex(*rng.normal(0, amount, 2)) for _ in range(2))
    return Frame(frame.centre + frame.axis * shift, frame.axis * np.exp(0.8 * turn))
