"""The eigenface lighting model (Mazumdar and Bora 2019, after Hallinan 1994), on log shading."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lightforensics.faces.head import coarse, head, mirror_order
from lightforensics.faces.person import Person
from lightforensics.faces.skin import Skin
from lightforensics.lighting.estimate import Estimator, Lighting, rounded
from lightforensics.maths.pca import Basis

_SHADOW_FLOOR = 0.1  # of the mean brightness: without it the log makes much of noise in deep shadow


def log_shading(skin: Skin) -> np.ndarray:
    """What the eigenfaces span, (skin points,). Points that the camera didn't see count as average."""
    return np.log((skin.shading + _SHADOW_FLOOR) / (1 + _SHADOW_FLOOR)) * coarse(skin.visible)[head().skin]


def shading_of(logs: np.ndarray) -> np.ndarray:
    """The inverse of `log_shading`."""
    return np.exp(logs) * (1 + _SHADOW_FLOOR) - _SHADOW_FLOOR


@dataclass(frozen=True)
class Eigenfaces(Estimator):
    basis: Basis

    def measure(self, people: Sequence[Person]) -> list[Lighting]:
        return [self.weigh(log_shading(person.skin)) for person in people]

    def weigh(self, logs: np.ndarray) -> Lighting:
        weights = self.basis.project(logs)
        return Lighting(weights, rounded(weights), self.basis.project(logs[mirror_order()]))
