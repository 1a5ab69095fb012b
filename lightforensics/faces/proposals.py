"""A cheap first look: a small network proposes where faces may be, with their size and tilt."""

from functools import cache

import cv2
import numpy as np

from lightforensics import shipped
from lightforensics.faces.frame import Frame

STRIDE = 8  # pixels between the cells of the network's output
TYPICAL_UNIT = 11.0  # eye distance at the middle of the range that one pass covers
UNIT_RANGE = (6.5, 18.0)  # more than an octave, so that halving the picture leaves no gap
MIN_LOGIT = 0.0  # lower proposals almost never pass the closer look, which costs 2 ms each
_LOOK_SIZE = 49  # a chip at this size has its eyes 14 px apart and its centre on a cell
_NEIGHBOURS = np.ones((3, 3), np.uint8)


def network_input(pixels: np.ndarray) -> np.ndarray:
    """Encoded RGB (..., h, w, 3) as the network takes it, (..., 3, h, w). The root lifts dark faces."""
    levels = np.sqrt(np.arange(256, dtype=np.float32) / 255) * 4 - 2.5
    return cv2.LUT(np.ascontiguousarray(np.moveaxis(pixels, -1, -3)).reshape(-1, pixels.shape[-2]), levels).reshape(
        *pixels.shape[:-3], 3, *pixels.shape[-3:-1]
    )


@cache
def _network(purpose: str) -> cv2.dnn.Net:
    """One copy for each `purpose`, since OpenCV plans a network anew whenever the input's size changes."""
    return cv2.dnn.readNetFromONNX(np.fromfile(shipped.PROPOSALS, np.uint8))


def scan(pixels: np.ndarray, scale: float) -> list[tuple[float, Frame]]:
    """Likely faces in one pass over `pixels`, as (logit, frame). Frames are multiplied by `scale`."""
    network = _network("scan")
    network.setInput(network_input(pixels)[None])
    logit, right, down, size, tilt = network.forward()[0]
    found = []
    for row, column in np.argwhere((logit > MIN_LOGIT) & (logit >= cv2.dilate(logit, _NEIGHBOURS))):
        centre = STRIDE * complex(column + right[row, column], row + down[row, column])
        axis = TYPICAL_UNIT * np.exp(complex(size[row, column], tilt[row, column]))
        found.append((float(logit[row, column]), Frame((centre + 0.5 + 0.5j) * scale - 0.5 - 0.5j, axis * scale)))
    return found


def second_look(chip: np.ndarray) -> float:
    """The logit for a straightened chip: far higher than the first for a face, and lower for a chance pattern."""
    small = cv2.resize(chip, (_LOOK_SIZE, _LOOK_SIZE), interpolation=cv2.INTER_AREA)
    network = _network("second look")
    network.setInput(network_input(np.stack([small, small[:, ::-1]])))
    middle = _LOOK_SIZE // 2 // STRIDE
    return float(network.forward()[:, 0, middle, middle].mean())
