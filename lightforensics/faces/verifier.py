"""A closer look at one proposal: a second small network says whether it is a face, and corrects its frame."""

from functools import cache

import cv2
import numpy as np

from lightforensics import shipped
from lightforensics.faces.frame import CHIP_SIZE, Frame
from lightforensics.faces.proposals import network_input

SIDE = CHIP_SIZE // 2


@cache
def _network() -> cv2.dnn.Net:
    return cv2.dnn.readNetFromONNX(np.fromfile(shipped.VERIFIER, np.uint8))


def verify(pixels: np.ndarray, frame: Frame) -> tuple[float, Frame]:
    """The logit that there is an upright face at about `frame`, and where that face is."""
    chip = cv2.resize(frame.chip(pixels), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    _network().setInput(network_input(chip)[None])
    logit, right, down, size, tilt = _network().forward()[0].tolist()
    return logit, Frame(frame.centre + frame.axis * complex(right, down), frame.axis * np.exp(complex(size, tilt)))
