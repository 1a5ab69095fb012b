"""What every kind of lighting evidence gives, and the interface that it offers."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from lightforensics.faces.skin import Skin


@dataclass(frozen=True)
class Lighting:
    """One kind of evidence about the light on one face."""

    features: np.ndarray | None  # (d,), alike under like light; None where the face has no such evidence
    summary: Any  # what the record shows, in JSON's types
    mirrored: np.ndarray | None = None  # the features of the face's mirror image
    noise: float = 1.0  # the variance of the features, relative to a typical face's


class Estimator(Protocol):
    """A frozen dataclass of arrays, so that a model file can hold it."""

    def measure(self, skin: Skin) -> Lighting: ...

    def compare(self, lightings: list[Lighting]) -> dict[str, np.ndarray]:
        """Physical differences between every two faces, each (n, n) with NaN where there is none to give."""


def rounded(values: np.ndarray, digits: int = 3) -> list[float]:
    """For a summary. Adding 0 turns -0.0 into 0.0."""
    return (np.round(np.asarray(values, float), digits) + 0).tolist()
