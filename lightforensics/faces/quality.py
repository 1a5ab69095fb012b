"""How far a face's light can be relied on; why it can't be measured at all; and what the user can do about that.

Reliability falls to nothing as a face nears a limit, so that no verdict jumps when the face crosses it.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lightforensics.faces.detection import MIN_CONFIDENCE
from lightforensics.faces.head import Pose, head
from lightforensics.faces.skin import Skin
from lightforensics.maths import srgb

MIN_EYE_DISTANCE = 8  # pixels, if the face were frontal
SHARP_EYE_DISTANCE = 20  # with more, little is gained: the head's grid has 24 points there
MAX_YAW = 66  # degrees: a head that is turned 60 is measured, though its yaw may be overestimated
MAX_PITCH = 45
MIN_LEVEL = 16  # of 255, for the mean of the skin: below it shading is a few levels of noise
MIN_HARSH_LEVEL = 4  # an eigenface basis should know harsh light, which leaves most of a face dark
MAX_CLIPPED = 0.6
MIN_SEEN = 0.45  # of the face: inside the picture and turned to the camera
MIN_BARE = 0.25  # of the skin that is in view

# Reliability at each value, and in a straight line between. Chosen on the validation photos.
_BY_EYE_DISTANCE = {MIN_EYE_DISTANCE: 0.02, 10: 0.25, 12: 0.8, 14: 0.95, SHARP_EYE_DISTANCE: 1}
_BY_YAW = {30: 1, 50: 0.35, MAX_YAW: 0.02}
_BY_CONFIDENCE = {MIN_CONFIDENCE: 0.1, 7: 1}
_BY_BARE_SHARE = {MIN_BARE: 0.02, 0.5: 0.25, 0.95: 1}

NO_FACE = "no eyes, nose and mouth could be placed there: point at the nose, or draw a box from forehead to chin"
AVATAR = "a profile picture, not part of a photo: --no-panels compares it all the same"


def _along(curve: dict[Any, float], value: float) -> float:
    return float(np.interp(value, list(curve), list(curve.values())))


@dataclass(frozen=True)
class Geometry:
    eye_distance: float  # full-size pixels, if the face were frontal
    yaw: float  # degrees either way
    pitch: float

    @classmethod
    def of(cls, pose: Pose, yaw: float, reduction: int) -> Self:
        """Of the fitted yaw and a second opinion, the larger counts."""
        fitted, pitch, _ = pose.angles
        return cls(pose.scale * head().eye_distance(pose.shape) * reduction, max(abs(fitted), abs(yaw)), abs(pitch))

    @property
    def problem(self) -> str | None:
        if self.yaw > MAX_YAW:
            return f"in profile (turned about {round(self.yaw, -1):.0f}°): look for another frame of the scene"
        if self.pitch > MAX_PITCH:
            return f"tipped {np.ceil(self.pitch):.0f}° up or down, {MAX_PITCH}° at most: look for another frame"
        if self.eye_distance < MIN_EYE_DISTANCE:
            return f"eyes {int(self.eye_distance)} px apart, {MIN_EYE_DISTANCE} needed: look for a larger copy"
        return None


def reliability(geometry: Geometry, skin: Skin, confidence: float) -> float:
    """Above 0 and up to 1. `confidence` is the detection's."""
    size, turn = _along(_BY_EYE_DISTANCE, geometry.eye_distance), _along(_BY_YAW, geometry.yaw)
    return size * turn * _along(_BY_BARE_SHARE, skin.bare) * _along(_BY_CONFIDENCE, confidence)


def light_problem(skin: Skin, min_level: int) -> str | None:
    if skin.bare < MIN_BARE:
        return f"covered: only {skin.bare:.0%} of its skin shows, {MIN_BARE:.0%} needed"
    if (seen := skin.visible.sum() / skin.bare / head().face.sum()) < MIN_SEEN:
        return f"only {seen:.0%} of the face is in view, {MIN_SEEN:.0%} needed: look for an uncropped copy"
    if (level := int(srgb.encode(skin.mean_colour @ srgb.LUMINANCE))) < min_level:
        return f"too dark (level {level} of 255, {min_level} needed): look for a brighter export of the original"
    if (clipped := skin.clipped @ skin.trust / skin.trust.sum()) > MAX_CLIPPED:
        return f"{clipped:.0%} of the skin is clipped to white, {MAX_CLIPPED:.0%} at most: look for a darker export"
    return None
