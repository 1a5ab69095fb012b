"""A cheap first look: a small network proposes where faces may be, with their size and tilt."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from lightforensics.core import shipped
from lightforensics.faces.frame import Frame
from lightforensics.maths.network import shipped_network

STRIDE = 8  # pixels between the cells of the network's output
TURNS = 4  # it tells upright faces from those in each quarter turn, so one search serves a photo that lies sideways
TYPICAL_UNIT = 9.0  # eye distance at the middle of the range that one pass covers
UNIT_RANGE = (5.5, 14.5)  # more than an octave, so that halving the picture leaves no gap
MIN_LOGIT = -0.5  # lower proposals almost never pass the closer look
_LOGS = np.log(np.arange(256, dtype=np.float32) + 12) - 4.5  # about 0 for mid-grey
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_SMALLEST_LEVEL = 16  # pixels: about one face
_MAX_PASS = 1_200_000  # pixels that the network takes at once, which bounds its memory
_MARGIN = 4 * STRIDE  # rows that a band shares with its neighbours: half of what a cell sees


@dataclass(frozen=True)
class Proposal:
    logit: float
    frame: Frame
    turn: int  # quarter turns clockwise by which the face lies over


def network_input(pixels: np.ndarray) -> np.ndarray:
    """Encoded RGB (..., h, w, 3) as logs (..., 3, h, w), in which a dark face is a light one shifted."""
    planes = np.ascontiguousarray(np.moveaxis(pixels, -1, -3))
    return cv2.LUT(planes.reshape(-1, planes.shape[-1]), _LOGS).reshape(planes.shape)


def search(pixels: np.ndarray, scale: float, min_logit: float = MIN_LOGIT) -> list[Proposal]:
    """Likely faces in encoded RGB, the likeliest first: those with eyes `scale * UNIT_RANGE[0]` apart or more."""
    found = [proposal for level in _pyramid(pixels, scale) for proposal in _scan(*level, min_logit)]
    kept: list[Proposal] = []
    for proposal in sorted(found, key=lambda proposal: -proposal.logit):
        if not any(_is_repeat(proposal, other) for other in kept):
            kept.append(proposal)
    return kept


def _is_repeat(one: Proposal, other: Proposal) -> bool:
    """Of the same face, from another level."""
    return one.turn == other.turn and one.frame.overlaps(other.frame) and 0.6 < one.frame.unit / other.frame.unit < 1.7


def _pyramid(pixels: np.ndarray, scale: float) -> Iterator[tuple[np.ndarray, float]]:
    """Copies that are `scale` times smaller, then twice that and so on, each with its scale."""
    reached = 1.0
    while min(pixels.shape[:2]) * reached / scale >= _SMALLEST_LEVEL:
        step = min(scale / reached, 2)  # a longer step would alias
        pixels, reached = cv2.resize(pixels, None, fx=1 / step, fy=1 / step), reached * step
        if reached > 0.999 * scale:
            yield pixels, reached
            scale *= 2


def _maps(pixels: np.ndarray) -> np.ndarray:
    """The network's output (TURNS + 4, rows, columns), worked out in bands."""
    height = max(_MAX_PASS // pixels.shape[1] // STRIDE, 2 * _MARGIN // STRIDE) * STRIDE
    bands = []
    for top in range(0, len(pixels), height):
        above = min(top, _MARGIN)
        maps = shipped_network(shipped.PROPOSALS)(
            input=network_input(pixels[top - above : top + height + _MARGIN])[None]
        )[0]
        bands.append(maps[:, above // STRIDE : (above + height) // STRIDE])
    return np.concatenate(bands, 1)


def _scan(pixels: np.ndarray, scale: float, min_logit: float) -> Iterator[Proposal]:
    *logits, right, down, size, tilt = _maps(pixels)
    for turn, logit in enumerate(logits):
        for row, column in np.argwhere((logit > min_logit) & (logit >= cv2.dilate(logit, _NEIGHBOURS))):
            centre = STRIDE * complex(column + right[row, column], row + down[row, column])
            axis = TYPICAL_UNIT * np.exp(complex(size[row, column], tilt[row, column])) * 1j**turn
            yield Proposal(
                float(logit[row, column]), Frame((centre + 0.5 + 0.5j) * scale - 0.5 - 0.5j, axis * scale), turn
            )
