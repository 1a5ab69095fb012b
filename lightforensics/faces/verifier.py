"""A closer look at one proposal: a second small network says whether it is a face, and corrects its frame."""

from functools import cache

import cv2
import numpy as np

from lightforensics.core import shipped
from lightforensics.faces.frame import CHIP_SIZE, Frame
from lightforensics.faces.proposals import network_input
from lightforensics.maths.network import Network

SIDE = CHIP_SIZE // 2


@cache
def _network() -> Network:
    return Network.read(shipped.VERIFIER)


def verify(pixels: np.ndarray, frame: Frame) -> tuple[float, Frame]:
    """The logit that there is an upright face at about `frame`, and where that face is."""
    chip = cv2.resize(frame.chip(pixels), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    logit, right, down, size, tilt = _network()(input=network_input(chip)[None])[0].tolist()
    return logit, Frame(frame.centre + frame.axis * complex(right, down), frame.axis * np.exp(complex(size, tilt)))
