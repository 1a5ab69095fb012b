"""A closer look at one proposal: a second network says whether it is a face, where its features are, and its turn."""

from dataclasses import dataclass

import cv2
import numpy as np

from lightforensics.core import shipped
from lightforensics.faces.frame import CHIP_SIZE, CHIP_UNIT, Frame
from lightforensics.faces.proposals import network_input
from lightforensics.maths.network import shipped_network

SIDE = 64  # pixels of the chip as the network sees it
UNIT = CHIP_UNIT * SIDE / CHIP_SIZE
YAW_UNIT = 30.0  # degrees in one of its output


@dataclass(frozen=True)
class Reading:
    logit: float  # that this is a face, and about upright in the frame
    landmarks: np.ndarray  # (68, 2) image points. Those on the far side are where they would be if they showed
    yaw: float  # degrees, with the nose to the image's right

    @property
    def frame(self) -> Frame:
        return Frame.of(self.landmarks)


def verify(pixels: np.ndarray, frame: Frame) -> Reading:
    """What there is at about `frame`."""
    chip = cv2.resize(frame.chip(pixels), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    output = shipped_network(shipped.VERIFIER)(input=network_input(chip)[None])[0].astype(float)
    return Reading(
        output[0], frame.from_chip(CHIP_UNIT * output[2:].reshape(68, 2) + (CHIP_SIZE - 1) / 2), YAW_UNIT * output[1]
    )
