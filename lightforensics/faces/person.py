"""What an estimator is shown of a person: the face's grid, its landmarks, and the pictures that it asked for."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, TypeVar

import cv2
import numpy as np

from lightforensics.faces.frame import Frame, linear_around
from lightforensics.faces.skin import Skin

T = TypeVar("T")

_HEAD_SPAN = 3.0  # eye distances across a head: a forger who pastes one brings this much along


@dataclass(frozen=True)
class View:
    """A square picture. It is not straightened, so that light keeps its direction."""

    side: int  # pixels
    span: float | None = None  # eye distances across it, around the face; None for the whole scene

    @property
    def of_head(self) -> bool:
        return self.span is not None and self.span <= _HEAD_SPAN


@dataclass(frozen=True)
class Cutout:
    light: np.ndarray  # (side, side, 3) linear RGB
    inside: np.ndarray  # (side, side) bool: within the photo
    landmarks: np.ndarray  # (68, 2) in its pixels

    @classmethod
    def of(cls, view: View, pixels: np.ndarray, landmarks: np.ndarray) -> Self:
        size = np.array(pixels.shape[1::-1])
        if view.span is None:
            centre, reach = (size - 1) / 2, float(size.max())
        else:
            frame = Frame.of(landmarks)
            centre, reach = np.array([frame.centre.real, frame.centre.imag]), view.span * frame.unit
        spacing, middle = reach / view.side, (view.side - 1) / 2
        points = centre + spacing * (np.dstack(np.meshgrid(range(view.side), range(view.side))) - middle)
        patch, places = linear_around(pixels, points, spacing)
        light = cv2.remap(patch, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return cls(light, ((points >= -0.5) & (points <= size - 0.5)).all(2), (landmarks - centre) / spacing + middle)


@dataclass(frozen=True)
class Person:
    """It holds no photo, so a worker can send it back."""

    skin: Skin
    landmarks: np.ndarray | None = None  # (68, 2) in the photo; None for a face that was rendered onto the grid
    views: dict[View, Cutout] = field(default_factory=dict)

    @classmethod
    def seen(cls, pixels: np.ndarray, landmarks: np.ndarray, skin: Skin, views: Iterable[View]) -> Self:
        return cls(skin, landmarks, {view: Cutout.of(view, pixels, landmarks) for view in views})

    @property
    def place(self) -> complex:
        """x + iy in the photo, in pixels."""
        return 0j if self.landmarks is None else complex(*self.landmarks.mean(0))

    @cached_property
    def _derived(self) -> dict[Callable[..., Any], Any]:
        return {}

    def derived(self, work: Callable[[Self], T]) -> T:
        """`work(self)`, done once however many estimators need it."""
        if work not in self._derived:
            self._derived[work] = work(self)
        return self._derived[work]

    def recoloured(self, gains: np.ndarray) -> Self:
        """With the head's linear RGB multiplied by `gains` (3,), and clipped as a camera would."""
        heads = {
            view: replace(x, light=np.minimum(x.light * gains, 1)) for view, x in self.views.items() if view.of_head
        }
        texture, detail = (np.minimum(grid * gains, 1) for grid in (self.skin.texture, self.skin.finest))
        skin = replace(self.skin, texture=texture, detail=detail)
        return replace(self, skin=skin, views=self.views | heads)

    def pasted_onto(self, host: Self) -> Self:
        """This head, with the body and the scene of `host`."""
        around = {view: cutout for view, cutout in host.views.items() if not view.of_head}
        return replace(self, views=self.views | around) if around else self
