"""Portraits of heads at known poses, up to full profile."""

from functools import cache, partial
from pathlib import Path

import numpy as np

from lightforensics.faces.frame import Frame
from lightforensics.faces.head import Pose, head
from training.data.corpus import Corpus
from training.data.crops import Placement, Scene
from training.data.portraits import MIDDLE, PORTRAIT, SIDE, UNIT, photographed
from training.rendering.morphable import Morphable, rotation_of
from training.rendering.turning import Turntable
from training.workspace import Workspace

_CHUNKS, _CHUNK = 70, 200


@cache
def _turntable(data: Path) -> Turntable:
    return Turntable(Morphable.read(data))


def _turned(work: Workspace, file: Path, chunk: int) -> np.ndarray:
    rng, table, real = np.random.default_rng(chunk), _turntable(work.data), np.memmap(file, PORTRAIT, "r")
    corpus, rows = Corpus.of(work), []
    for index in range(_CHUNK):
        if index % 10 == 0:
            scene, paint = Scene(corpus.draw(1, rng)[0]), table.painted(rng)
        behind = scene.crop(Placement.around(scene.anywhere(rng), -rng.uniform(0.8, 3), SIDE))
        if rng.random() < 0.2:
            behind[:] = behind[0, 0]
        if rng.random() < 0.7:
            while not abs((face := real[rng.integers(len(real))])["yaw"]) < 12:
                pass
            points = np.column_stack([face["landmarks"].real, face["landmarks"].imag])
            (surface, colours, marks), relief = table.wrapped(face["pixels"], points), rng.uniform(0.1, 0.6)
        else:
            shape = rng.normal(0, 0.9, len(head().landmark_modes))
            surface, colours, marks, relief = table.surface(shape), paint, head().shaped_landmarks(shape), 1.0
        yaw = rng.choice([-1, 1]) * (rng.uniform(30, 95) if rng.random() < 0.8 else rng.uniform(0, 30))
        rotation = rotation_of(yaw, rng.normal(0, 11), 0)
        # The head is placed so that its frame is the portrait's.
        frame = Frame.of(Pose(rotation, 1, np.zeros(2), np.zeros(0)).project(marks))
        zoom = UNIT / frame.axis
        origin = MIDDLE - zoom * frame.centre
        rotation = rotation_of(0, 0, np.degrees(np.angle(zoom))) @ rotation
        pose = Pose(rotation, abs(zoom), np.array([origin.real, origin.imag]), np.zeros(0))
        pixels = table.photograph(surface, colours, pose, relief, behind, rng)
        rows.append((pixels, pose.project(marks) @ np.array([1, 1j]), pose.angles[0], 0, 1))
    return np.array(rows, PORTRAIT)


def turned(work: Workspace) -> Path:
    """A file of PORTRAIT rows."""
    file = photographed(work)
    return work.rows(work.place("turned", turned, file.name), partial(_turned, work, file), _CHUNKS)
