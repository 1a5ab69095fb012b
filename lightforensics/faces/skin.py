"""The one alignment: a face's light, sampled on the grid of the fitted head."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from lightforensics.faces.frame import linear_around
from lightforensics.faces.head import COLUMNS, FINE, ROWS, SPACING, Pose, coarse, fine, head, normals_of
from lightforensics.maths import srgb

CLIPPED = srgb.LINEAR[250]  # JPEG ringing spreads a clipped 255 down to about here
_GRAZING = (0.05, 0.3)  # cosines to the camera between which a point fades in: at the rim, background leaks in
_TINY = 1e-5


@dataclass(frozen=True)
class Skin:
    """A face on the head's grid."""

    texture: np.ndarray  # (ROWS, COLUMNS, 3) linear RGB
    visible: np.ndarray  # (ROWS, COLUMNS) 0 to 1: on the face, in the picture, turned to the camera and bare
    normals: np.ndarray  # (ROWS, COLUMNS, 3) in the camera's frame
    rotation: np.ndarray  # (3, 3) from the head's frame to the camera's
    coloured: bool = True  # False in a black-and-white or toned photo
    size: float = 1.0  # pixels a cm. No evidence of light, but a sign of how far apart two faces stand
    bare: float = 1.0  # the share of the face in view that nothing covers
    reliability: float = 1.0  # above 0 and up to 1: less for a small, turned or covered face
    detail: np.ndarray | None = None  # (*FINE, 3) the texture again, with more of what the photo holds

    @classmethod
    def seen(cls, texture: np.ndarray, normals: np.ndarray, rotation: np.ndarray, within: np.ndarray) -> Self:
        """From `normals` in the head's frame, and the grid points that are `within` the face and the picture."""
        normals = (normals @ rotation.T).astype(np.float32)
        facing = np.clip((normals[..., 2] - _GRAZING[0]) / (_GRAZING[1] - _GRAZING[0]), 0, 1)
        return cls(texture, facing * within, normals, rotation)

    def without(self, covered: np.ndarray) -> Self:
        """With the points that are `covered` (ROWS, COLUMNS; 0 to 1) left out."""
        visible = self.visible * (1 - covered)
        return replace(self, visible=visible, bare=self.bare * float(visible.sum() / (self.visible.sum() + _TINY)))

    def showing(self, detail: np.ndarray) -> Self:
        """The same head with another picture (*FINE, 3) on it."""
        texture = cv2.resize(detail, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA)
        return replace(self, texture=texture, detail=detail)

    @property
    def finest(self) -> np.ndarray:
        """Linear RGB, (*FINE, 3)."""
        return fine(self.texture) if self.detail is None else self.detail.astype(np.float32, copy=False)

    @cached_property
    def colours(self) -> np.ndarray:
        """Linear RGB at the skin points, (points, 3)."""
        return coarse(self.texture)[head().skin]

    @cached_property
    def trust(self) -> np.ndarray:
        """How much each skin point should count, (points,): 0 where unseen, low where hair is common."""
        return coarse(self.visible)[head().skin] * (head().scatter.min() / head().scatter) ** 2

    @cached_property
    def mean_colour(self) -> np.ndarray:
        """The mean linear RGB of the skin: its tone, the light's colour and the exposure, all in one."""
        return self.trust @ self.colours / (self.trust.sum() + _TINY) + _TINY

    @cached_property
    def shading(self) -> np.ndarray:
        """Brightness at the skin points relative to their mean, so that exposure and skin tone drop out."""
        return self.colours @ srgb.LUMINANCE / (self.mean_colour @ srgb.LUMINANCE)

    @cached_property
    def clipped(self) -> np.ndarray:
        """Which skin points the camera couldn't record. Red clips first, but brightness follows green."""
        return self.colours[:, 1] >= CLIPPED


def _sampled(pixels: np.ndarray, points: np.ndarray, spacing: float) -> np.ndarray:
    patch, places = linear_around(pixels, points, spacing)
    return cv2.remap(patch, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def sample_skin(
    pixels: np.ndarray, landmarks: np.ndarray, pose: Pose, *, coloured: bool = True, painted: np.ndarray | None = None
) -> Skin:
    """Sample `pixels`, as `Photo.light` gives them, where the posed head lies and `painted` (height, width) is 0."""
    model = head()
    surface = model.shaped_surface(pose.shape)
    points = pose.project(surface) + model.pull(landmarks - pose.project(model.shaped_landmarks(pose.shape)))
    x, y = points[..., 0], points[..., 1]
    inside = (x >= -0.5) & (x <= pixels.shape[1] - 0.5) & (y >= -0.5) & (y <= pixels.shape[0] - 0.5)
    spacing = SPACING * pose.scale / 1.25
    texture, detail = _sampled(pixels, points, spacing), _sampled(pixels, fine(points), spacing * ROWS / FINE[0])
    skin = Skin.seen(texture, normals_of(surface), pose.rotation, inside & model.face)
    if painted is not None:
        at = np.clip(np.rint(points).astype(int), 0, np.array(painted.shape[::-1]) - 1)
        marks = painted[at[..., 1], at[..., 0]]
        skin = skin.without(cv2.dilate(marks, np.ones((3, 3), np.uint8)).astype(np.float32))
    return replace(skin, coloured=coloured, size=pose.scale, detail=detail)
