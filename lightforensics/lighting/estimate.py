"""What every kind of lighting evidence gives, and the interface that it offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from lightforensics.faces.person import Person, View


@dataclass(frozen=True)
class Lighting:
    """One kind of evidence about the light on one face."""

    features: np.ndarray | None  # (d,), alike under like light; None where the face has no such evidence
    summary: Any  # what the record shows, in JSON's types
    mirrored: np.ndarray | None = None  # the features of the face's mirror image
    noise: float | np.ndarray = 1.0  # the variance of the features, or of each (d,), relative to a typical face's
    expected: "Lighting | None" = None  # the light that belongs here. With it the face is scored alone, against that

    @classmethod
    def absent(cls, reason: str) -> Self:
        return cls(None, {"reason": reason})

    @property
    def present(self) -> bool:
        return self.features is not None

    def flipped(self) -> Self:
        """Of the face's mirror image, in the same place."""
        return replace(self, features=self.mirrored, mirrored=self.features)


class Estimator(ABC):
    """A frozen dataclass of arrays, so that a model file can hold it."""

    @property
    def views(self) -> tuple[View, ...]:
        """The pictures that it needs of each person, besides the grid and the landmarks."""
        return ()

    @abstractmethod
    def measure(self, people: Sequence[Person]) -> list[Lighting]:
        """One for each of a photo's people."""


def rounded(values: np.ndarray, digits: int = 3) -> list[float]:
    """For a summary. Adding 0 turns -0.0 into 0.0."""
    return (np.round(np.asarray(values, float), digits) + 0).tolist()
