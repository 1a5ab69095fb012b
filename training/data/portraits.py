"""Upright cut-outs of the corpus's faces, kept on disk."""

from functools import partial
from pathlib import Path

import numpy as np

from lightforensics.core import shipped
from lightforensics.faces.frame import Frame
from lightforensics.faces.head import head
from training.data.corpus import SURE_SCORE, Corpus, frame_of
from training.data.crops import Placement, Scene
from training.workspace import Workspace

SIDE, UNIT = 112, 21.0  # pixels, and those between the eyes
MIDDLE = (SIDE - 1) / 2 * (1 + 1j)
PORTRAIT = np.dtype(
    [
        ("pixels", "u1", (SIDE, SIDE, 3)),
        ("landmarks", "c8", 68),  # NaN if unknown
        ("yaw", "f4"),  # degrees; NaN if unknown
        ("least_yaw", "f4"),  # for a face that is known only to be turned this far or further; else 0
        ("weight", "f4"),  # how often it should be drawn
    ]
)
UNKNOWN = np.full(68, np.nan)

_MIN_UNIT = 8  # pixels in the photo
_TRUSTED_YAW, _TRUSTED_LANDMARKS = 30, 42  # degrees: further round, the labelling mesh turns too little
_PROFILE_YAW = 72  # degrees that a face in profile is turned at least
_PROFILE = 0.36  # the eyes' distance over that from eyes to mouth, by YuNet: 0.93 from the front


def cut_out(scene: Scene, frame: Frame) -> tuple[np.ndarray, Placement]:
    placement = Placement.around(frame.centre, UNIT / frame.axis, SIDE)
    return scene.crop(placement), placement


def _known_of(label: np.void) -> tuple[np.ndarray, float, float]:
    """Its landmarks, yaw and least yaw, as far as the labelling models can be trusted."""
    left, right, nose, *mouth = label["five"] @ np.array([1, 1j])
    down = np.mean(mouth) - (left + right) / 2
    width = abs(right - left) / abs(down)
    if width < _PROFILE:
        return UNKNOWN, np.nan, np.copysign(_PROFILE_YAW, ((nose - (left + right) / 2) / down * 1j).real)
    if not np.isfinite(label["landmarks"]).all():
        return UNKNOWN, np.nan, 0
    yaw, landmarks = head().fit(label["landmarks"]).angles[0], label["landmarks"] @ np.array([1, 1j])
    if width < 1.5 * _PROFILE or abs(yaw) > _TRUSTED_LANDMARKS:
        return UNKNOWN, np.nan, yaw
    return (landmarks, yaw, 0) if abs(yaw) < _TRUSTED_YAW else (landmarks, np.nan, yaw)


def _photographed(corpus: Corpus, chunk: int) -> np.ndarray:
    rows = []
    for number in corpus.chunk(chunk):
        scene = Scene(corpus[number])
        for label in scene.shot.labels[scene.shot.labels["score"] >= SURE_SCORE]:
            if (frame := frame_of(label)).unit < _MIN_UNIT:
                continue
            landmarks, yaw, least_yaw = _known_of(label)
            pixels, placement = cut_out(scene, frame)
            dark, placed = pixels[40:-40, 40:-40].mean() < 85, np.isfinite(yaw) or least_yaw
            weight = np.sqrt(corpus.weights[number]) * (2.5 if dark else 1) * (1 if placed else 0.5)
            rows.append((pixels, placement.points(landmarks), yaw, least_yaw, weight))
    return np.array(rows, PORTRAIT)


def photographed(work: Workspace) -> Path:
    """A file of PORTRAIT rows."""
    corpus = Corpus.of(work)
    place = work.place("portraits", photographed, corpus.file, shipped.HEAD)
    return work.rows(place, partial(_photographed, corpus), corpus.chunks)
