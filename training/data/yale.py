"""Extended Yale B: aligned crops under known point lights."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from lightforensics.faces.head import head
from lightforensics.faces.skin import Skin, sample_skin
from lightforensics.maths import sphere, srgb

FRONTAL = 0.499  # the z of lights within 60 degrees of the camera


@dataclass(frozen=True)
class Shot:
    person: str
    light: np.ndarray  # (3,) in the camera's frame
    skin: Skin


def template(data: Path) -> np.ndarray:
    return np.loadtxt(data / "yale-b" / "template.csv", delimiter=",", skiprows=1)


def shots(data: Path, split: str, *, linear: bool = True) -> Iterator[Shot]:
    """The set's camera stored values close to linear light, which is what `linear` takes them for."""
    marks = template(data)
    for path in sorted((data / "yale-b" / split).rglob("*.png")):
        azimuth, elevation = map(int, re.findall(r"[AE]([+-]\d+)", path.name))
        pixels = np.asarray(Image.open(path).convert("RGB"))
        points = marks * pixels.shape[1::-1] - 0.5
        skin = sample_skin(srgb.encode(pixels / 255) if linear else pixels, points, head().fit(points))
        yield Shot(path.parent.name, sphere.direction(-azimuth, elevation), skin)
