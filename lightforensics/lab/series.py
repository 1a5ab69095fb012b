"""Frames from a camera that didn't move: where their face is, and which of them are shown to hold it."""

import cv2
import numpy as np

from lightforensics.faces.frame import Frame
from lightforensics.faces.skin import Skin

_SAME_PLACE = 0.15  # eye distances
_MIN_AGREEING = 3  # frames that must show the face in one place
_MIN_STILL = 0.6  # of the frames with one face
_SHADOW_FLOOR = 0.1  # of the mean brightness: without it the log makes much of noise in deep shadow
_FINE = 0.8  # grid points: the light changes what is broader than this blur, and the face owns what is finer
_NEARBY = 2.0  # grid points over which contrast is evened out, so that the dim side counts like the lit one
_FAINT = 0.02  # in log brightness: weaker detail than this is not raised
_SHADOW_EDGE = 0.2  # and stronger detail fades out: two people behind one cast shadow share its edge
# Correlation. In Yale B a frame reaches this with its own person's; with another's, 1 in 100 reaches 0.33.
# Blobs, noise and other pictures stay under 0.2.
_MIN_LIKENESS = 0.4


def together(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two sets of landmarks are in one place."""
    return Frame.of(first).gap(Frame.of(second)) < _SAME_PLACE


def usual_place(places: list[np.ndarray]) -> np.ndarray | None:
    """The landmarks that most of `places` agree on, if they do."""
    if len(places) < _MIN_AGREEING:
        return None
    usual = np.median(places, axis=0)
    agreeing = sum(together(usual, place) for place in places)
    return usual if agreeing >= max(_MIN_AGREEING, _MIN_STILL * len(places)) else None


def detail_of(skin: Skin) -> np.ndarray:
    """The pattern of lashes, creases and pores, which stays as the light moves: (grid points,), of unit length."""
    levels, seen = skin.texture.mean(2), skin.visible > 0
    logs = np.log(levels + _SHADOW_FLOOR * skin.mean_colour.mean())
    fine = logs - cv2.GaussianBlur(logs, (0, 0), _FINE)
    contrast = np.sqrt(cv2.GaussianBlur(fine**2, (0, 0), _NEARBY))
    evened = fine / (contrast + _FAINT) * np.exp(-((contrast / _SHADOW_EDGE) ** 2))
    pattern = ((evened - evened[seen].mean()) * seen).ravel()
    return (pattern / (np.linalg.norm(pattern) + 1e-3)).astype(np.float32)


def hold_the_face(doubtful: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Which `doubtful` details (n, points) match one that is `known` to be of the face, (n,) bool.

    A frame that matches vouches for others in turn: the harshest light has most in common with the next harshest.
    """
    held = np.zeros(len(doubtful), bool)
    while len(known):
        newly = ~held & ((doubtful @ known.T).max(1) > _MIN_LIKENESS)
        held, known = held | newly, doubtful[newly]
    return held
