"""Render BUILD/sample_images: a group under one light, the same with one head from another, and a training set."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from lightforensics.maths import srgb
from training.rendering.morphable import Morphable
from training.rendering.sitters import Sitter, parts_of
from training.rendering.studio import Lamp, on_backdrop, photograph, seated
from training.workspace import Workspace

SITTERS = [
    Sitter(3, (0.47, 0.28, 0.19), (0.035, 0.02, 0.012), 12, (0.06, 0.03, 0.012), (0.03, 0.09, 0.16), 0.55),
    Sitter(11, (0.2, 0.1, 0.06), (0.012, 0.01, 0.009), 3.5, (0.035, 0.018, 0.01), (0.42, 0.26, 0.05), 0.6),
    Sitter(26, (0.56, 0.35, 0.27), (0.17, 0.07, 0.025), 15, (0.07, 0.13, 0.15), (0.05, 0.14, 0.1), 0.5),
    Sitter(8, (0.4, 0.24, 0.14), (0.015, 0.013, 0.013), 6, (0.045, 0.022, 0.01), (0.24, 0.04, 0.04), 0.45),
]
POSES = [(12, -1, 3), (4, 1, -2), (-5, -2, 3), (-13, 0, -3)]
PLACES = [(-51, 0, -6), (-17, 3, 6), (17, -1.5, -8), (51, 2, 5)]
SCENE = Lamp(-38, 24, (1.0, 0.97, 0.92))
DONOR, PASTED = Lamp(48, 12, (1.1, 0.92, 0.7)), 2
RAYS = 49  # a pixel
TRAINING_LAMPS = [(azimuth, elevation) for elevation in (-25, 5, 40) for azimuth in (-75, -50, -25, 0, 25, 50, 75)]


def save(linear: np.ndarray, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(srgb.encode(linear)).save(path, quality=90)


def main(work: Workspace) -> None:
    mesh, folder = Morphable.read(work.data), work.build / "sample_images"
    parts = [parts_of(mesh, sitter) for sitter in SITTERS]
    group = [seated(*sitter) for sitter in zip(parts, POSES, PLACES, strict=True)]
    wide = partial(photograph, size=(1280, 560), width=140, samples=RAYS, centre=-4)
    whole = on_backdrop(wide([part for sitter in group for part in sitter], SCENE))
    save(whole, folder / "consistent.jpg")
    donor = wide(group[PASTED], DONOR)
    # Only the head is cut out: what stays bright when the head is white and the jumper black.
    head, jumper = parts[PASTED]
    stencil = (
        [replace(part, colours=np.ones_like(part.colours)) for part in head],
        replace(jumper, colours=0 * jumper.colours),
    )
    white = wide(seated(stencil, POSES[PASTED], PLACES[PASTED]), Lamp(0, 0), samples=9)
    cut = np.minimum(white[..., 3:], 5 * white[..., 1:2])
    save(whole * (1 - cut) + on_backdrop(donor) * cut, folder / "spliced.jpg")
    sitter = seated(parts[0], (0, 0, 0), (0, 0, 0))
    for azimuth, elevation in TRAINING_LAMPS:
        lamp = Lamp(azimuth, elevation, fill=(0.05, 0.05, 0.05))
        portrait = on_backdrop(photograph(sitter, lamp, (192, 224), 32, RAYS, 1))
        save(portrait, folder / "faces" / f"azimuth{azimuth:+03d}_elevation{elevation:+03d}.jpg")
