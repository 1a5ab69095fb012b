"""Which points of a face's grid show something other than skin: a mask, a hand, hair, dark glasses or a sticker."""

from functools import cache

import cv2
import numpy as np

from lightforensics.core import shipped
from lightforensics.faces.head import COLUMNS, ROWS, head
from lightforensics.maths.network import chances, shipped_network

CHANNELS = 5
_DARK = 0.02  # of the face's mean: darker detail is mostly noise
_DOUBTFUL, _SURE = 0.35, 0.65  # chances between which a point is left out more and more


def network_input(texture: np.ndarray) -> np.ndarray:
    """Linear RGB on the grid as (ROWS, COLUMNS, CHANNELS): its logs whatever the exposure, and where on the face."""
    level = float(texture[head().face].mean()) + 1e-5
    return np.dstack([cv2.log(texture * np.float32(1 / level) + np.float32(_DARK)), _places()])


@cache
def _places() -> np.ndarray:
    return np.dstack(np.meshgrid(abs(np.linspace(-2, 2, COLUMNS)), np.linspace(-2, 2, ROWS))).astype(np.float32)


def covered(texture: np.ndarray) -> np.ndarray:
    """(ROWS, COLUMNS) from 0 to 1. Shadows and highlights are light, and don't count."""
    logits = shipped_network(shipped.COVER)(input=network_input(texture).transpose(2, 0, 1)[None])[0, 0]
    chance = chances(cv2.resize(logits, (COLUMNS, ROWS)))
    return cv2.dilate(np.clip((chance - _DOUBTFUL) / (_SURE - _DOUBTFUL), 0, 1), np.ones((3, 3), np.uint8))
