"""Where one photo ends in a picture that holds several, as a small network sees it. Its recipe is `panels`."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from lightforensics.core import shipped
from lightforensics.maths.network import chances, shipped_network

SIDE = 352  # the network sees as many pixels as a square of this side has
BLOCK = 32  # and sides that are multiples of this
STRIDE = 4  # pixels to a cell of its maps
CHANNELS = 5
_LONGEST = 4 * SIDE
_LEVELS = np.arange(256, dtype=np.float32) / 64 - 2
_STEPS = np.log1p(np.arange(256, dtype=np.float32)) * 0.7 - 1.2  # in logs, a faint edge on a flat page stands out


def network_size(width: float, height: float) -> tuple[int, int]:
    zoom = SIDE / np.sqrt(width * height)
    across, down = (int(np.clip(BLOCK * round(side * zoom / BLOCK), 2 * BLOCK, _LONGEST)) for side in (width, height))
    return across, down


def network_input(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Encoded RGB as (height, width, CHANNELS): the colours, and the steps to the right and downwards."""
    while pixels.shape[0] >= 4 * size[1] and pixels.shape[1] >= 4 * size[0]:  # much quicker than one long step
        pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_LINEAR)
    small = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    padded = cv2.copyMakeBorder(small, 0, 1, 0, 1, cv2.BORDER_REPLICATE)
    steps = [cv2.cvtColor(cv2.absdiff(small, x), cv2.COLOR_RGB2GRAY) for x in (padded[:-1, 1:], padded[1:, :-1])]
    return cv2.merge([cv2.LUT(small, _LEVELS), *(cv2.LUT(step, _STEPS) for step in steps)])


@dataclass(frozen=True)
class PanelMaps:
    """Chances from 0 to 1, each (rows, columns) over the whole picture."""

    edge: np.ndarray  # that a photo ends here
    page: np.ndarray  # that this is no photo, but what photos lie on
    avatar: np.ndarray  # that this is a profile picture

    @classmethod
    def of(cls, pixels: np.ndarray) -> Self:
        planes = network_input(pixels, network_size(*pixels.shape[1::-1])).transpose(2, 0, 1)
        return cls(*chances(shipped_network(shipped.PANELS)(input=planes[None])[0]))
