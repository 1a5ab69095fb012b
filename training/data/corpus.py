"""The corpus's training photos and their model-made labels. Photos are read when asked for, and never kept."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from lightforensics.faces.frame import Frame
from training.data.labelled import read_pixels
from training.workspace import Workspace

# A face: the number of its photo, YuNet's score, box (x, y, w, h) and five points, and 68 landmarks or NaN.
LABEL = np.dtype(
    [("photo", "i4"), ("score", "f4"), ("box", "f4", 4), ("five", "f4", (5, 2)), ("landmarks", "f4", (68, 2))]
)
_CHUNK = 200  # photos that one process takes at a time
EYES_AND_MOUTH = [0, 1, 3, 4]  # among the five points
SURE_SCORE = 0.7  # a find below this is taught neither as a face nor as background
# How often a photo of each source is drawn. Amateur and event photos are the fewest, and the most like users'.
_WEIGHTS = {"news": 1, "stock": 3, "ibug": 10, "wider": 10, "voc": 16}


def photo_paths(work: Workspace) -> list[Path]:
    return sorted((work.data / "corpus" / "train").iterdir())


def frame_of(label: np.void) -> Frame:
    """From its landmarks, or else from the eyes and mouth corners among its five points."""
    if np.isfinite(label["landmarks"]).all():
        return Frame.of(label["landmarks"])
    return Frame.anchored(label["five"][EYES_AND_MOUTH])


def _sure(labels: np.ndarray) -> list[Frame]:
    return [frame_of(label) for label in labels if label["score"] >= SURE_SCORE]


@dataclass(frozen=True)
class Snapshot:
    pixels: np.ndarray
    labels: np.ndarray  # of LABEL

    @cached_property
    def faces(self) -> list[Frame]:
        """The sure ones."""
        return _sure(self.labels)


@dataclass(frozen=True)
class Corpus:
    paths: list[Path]
    file: Path  # of the labels

    @classmethod
    def of(cls, work: Workspace) -> Self:
        if not (file := work.build / "labels.npy").exists():
            raise SystemExit("run the recipe `labels` first")
        return cls(photo_paths(work), file)

    @cached_property
    def labels(self) -> np.ndarray:
        return np.load(self.file)

    @cached_property
    def _starts(self) -> np.ndarray:
        return np.searchsorted(self.labels["photo"], np.arange(len(self.paths) + 1))

    @cached_property
    def weights(self) -> np.ndarray:
        """Of each photo."""
        return np.array([_WEIGHTS[path.name.split("-")[0]] for path in self.paths], float)

    @property
    def chunks(self) -> int:
        return -(-len(self.paths) // _CHUNK)

    def chunk(self, number: int) -> range:
        """The numbers of its photos."""
        return range(len(self.paths))[number * _CHUNK : (number + 1) * _CHUNK]

    def __getitem__(self, number: int) -> Snapshot:
        return Snapshot(read_pixels(self.paths[number]), self._labels_of(number))

    def _labels_of(self, number: int) -> np.ndarray:
        return self.labels[self._starts[number] : self._starts[number + 1]]

    def faces(self, number: int) -> list[Frame]:
        """The sure ones of a photo, which isn't read."""
        return _sure(self._labels_of(number))

    def draw(self, count: int, rng: np.random.Generator) -> list[Snapshot]:
        return [self[number] for number in rng.choice(len(self.paths), count, p=self.weights / self.weights.sum())]
