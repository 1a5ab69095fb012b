"""A cheap first look: a small network proposes where faces may be, with their size and tilt."""

from functools import cache

import cv2
import numpy as np

from lightforensics.core import shipped
from lightforensics.faces.frame import Frame
from lightforensics.maths.network import Network

STRIDE = 8  # pixels between the cells of the network's output
TYPICAL_UNIT = 11.0  # eye distance at the middle of the range that one pass covers
UNIT_RANGE = (6.5, 18.0)  # more than an octave, so that halving the picture leaves no gap
MIN_LOGIT = 0.0  # lower proposals almost never pass the closer look
_LOGS = np.log(np.arange(256, dtype=np.float32) + 12) - 4.5  # about 0 for mid-grey
_NEIGHBOURS = np.ones((3, 3), np.uint8)


def network_input(pixels: np.ndarray) -> np.ndarray:
    """Encoded RGB (..., h, w, 3) as logs (..., 3, h, w), in which a dark face is a light one shifted."""
    planes = np.ascontiguousarray(np.moveaxis(pixels, -1, -3))
    return cv2.LUT(planes.reshape(-1, planes.shape[-1]), _LOGS).reshape(planes.shape)


@cache
def _network() -> Network:
    return Network.read(shipped.PROPOSALS)


def scan(pixels: np.ndarray, scale: float, min_logit: float = MIN_LOGIT) -> list[tuple[float, Frame]]:
    """Likely faces in one pass over `pixels`, as (logit, frame). Frames are multiplied by `scale`."""
    logit, right, down, size, tilt = _network()(input=network_input(pixels)[None])[0]
    found = []
    for row, column in np.argwhere((logit > min_logit) & (logit >= cv2.dilate(logit, _NEIGHBOURS))):
        centre = STRIDE * complex(column + right[row, column], row + down[row, column])
        axis = TYPICAL_UNIT * np.exp(complex(size[row, column], tilt[row, column]))
        found.append((float(logit[row, column]), Frame((centre + 0.5 + 0.5j) * scale - 0.5 - 0.5j, axis * scale)))
    return found
