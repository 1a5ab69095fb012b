"""Why a face can't be measured, and what the user can do about it."""

import numpy as np

from lightforensics.faces.head import Pose, head
from lightforensics.faces.skin import Skin
from lightforensics.maths import srgb

MIN_EYE_DISTANCE = 20  # pixels: the head's grid has 24 points there
MAX_TURN = 45  # degrees of yaw or pitch: further round, the landmarks on the far side are guesses
MIN_LEVEL = 16  # of 255, for the mean of the skin: below it shading is a few levels of noise
MAX_CLIPPED = 0.6
MIN_SEEN = 0.55

NO_FACE = "no eyes, nose and mouth could be placed in this box: draw it from forehead to chin"


def geometry_problem(eye_distance: float, pose: Pose) -> str | None:
    turn = max(abs(angle) for angle in pose.angles[:2])
    if turn > MAX_TURN:
        return f"turned {np.ceil(turn):.0f}° from the camera, {MAX_TURN}° at most: look for another frame of the scene"
    if eye_distance < MIN_EYE_DISTANCE:
        return f"eyes {int(eye_distance)} px apart, {MIN_EYE_DISTANCE} needed: look for a larger copy"
    return None


def light_problem(skin: Skin, min_level: int = MIN_LEVEL) -> str | None:
    if (seen := skin.visible.sum() / head().face.sum()) < MIN_SEEN:
        return f"only {seen:.0%} of the face is in view, {MIN_SEEN:.0%} needed: look for an uncropped copy"
    if (level := int(srgb.encode(skin.mean_colour @ srgb.LUMINANCE))) < min_level:
        return f"too dark (level {level} of 255, {min_level} needed): look for a brighter export of the original"
    if (clipped := skin.clipped.mean()) > MAX_CLIPPED:
        return f"{clipped:.0%} of the skin is clipped to white, {MAX_CLIPPED:.0%} at most: look for a darker export"
    return None
