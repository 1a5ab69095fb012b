"""Things that hide a face, drawn on its grid; and light, which only seems to. All in linear RGB."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from lightforensics.faces.head import COLUMNS, ROWS, SPACING, head
from lightforensics.maths import srgb
from training.rendering.lights import tint
from training.rendering.morphable import TOP

_X, _Y = np.meshgrid(np.arange(COLUMNS, dtype=np.float32), np.arange(ROWS, dtype=np.float32))
_FINE = 4  # shapes are drawn this much larger, for soft edges


@dataclass(frozen=True)
class Sitting:
    texture: np.ndarray  # (ROWS, COLUMNS, 3): the face that is to be covered
    other: np.ndarray  # the portrait of someone else, encoded: its top is hair and its edges are anything
    rng: np.random.Generator

    @property
    def level(self) -> float:
        """About what white cloth would be, in this light."""
        return float(self.texture.mean() * np.exp(self.rng.normal(0.9, 0.55)))

    def draped(self, colour: np.ndarray) -> np.ndarray:
        """`colour` under about the face's own light, with folds; or quite flat, as if painted on."""
        if self.rng.random() < 0.25:
            return colour * np.ones((ROWS, COLUMNS, 1), np.float32)
        light = cv2.GaussianBlur(self.texture[..., 1], (0, 0), self.rng.uniform(4, 9))
        folds = cv2.resize(self.rng.normal(0, self.rng.uniform(0, 0.2), (self.rng.integers(4, 24), 4)), (COLUMNS, ROWS))
        return colour * (light / (light.mean() + 1e-6) * np.exp(folds))[..., None]

    def piece(self, rows: slice, columns: slice) -> np.ndarray:
        return cv2.resize(srgb.LINEAR[self.other[rows, columns]], (COLUMNS, ROWS))


Covering = tuple[np.ndarray, np.ndarray]  # its colours, and how much of each point it hides (ROWS, COLUMNS)


@cache
def marks() -> np.ndarray:
    """The mean head's landmarks as (column, row)."""
    x, y = head().landmarks[:, :2].T
    return np.column_stack([x / SPACING + (COLUMNS - 1) / 2, (TOP - y) / SPACING])


def _drawn(draw: Callable[[np.ndarray], object]) -> np.ndarray:
    draw(canvas := np.zeros((_FINE * ROWS, _FINE * COLUMNS), np.uint8))
    return cv2.resize(canvas, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA).astype(np.float32) / 255


def _polygon(points: np.ndarray) -> np.ndarray:
    return _drawn(lambda canvas: cv2.fillPoly(canvas, [np.rint(_FINE * points).astype(np.int32)], [255]))


def _blob(x: float, y: float, width: float, height: float, power: float = 2) -> np.ndarray:
    radius = (abs((_X - x) / width) ** power + abs((_Y - y) / height) ** power) ** (1 / power)
    return ((1 - radius) * min(width, height) + 0.5).clip(0, 1).astype(np.float32)


def lenses(size: float, drop: float, power: float = 2.6) -> np.ndarray:
    eyes = marks()[36:48].reshape(2, 6, 2).mean(1)
    return np.maximum(*(_blob(x, y + drop, size, 0.72 * size, power) for x, y in eyes))


def mask(sitting: Sitting) -> Covering:
    rng, (nose_x, nose_y) = sitting.rng, marks()[sitting.rng.choice([28, 28, 29, 29, 30, 33])]
    side, gap = nose_y + rng.uniform(0, 12), rng.uniform(-8, 6)
    outline = np.array([(gap, side), (nose_x, nose_y), (COLUMNS - gap, side), (COLUMNS - gap - 2, 80), (gap + 2, 80)])
    shape = _polygon(outline + rng.normal(0, 1.5, (5, 2)))
    if rng.random() < 0.2:
        return sitting.piece(np.s_[-36:], np.s_[:]), shape
    colours = [(1, 1, 1), (0.04, 0.04, 0.04), (0.4, 0.65, 0.9), rng.random(3) ** 2]
    return sitting.draped(np.array(colours[rng.integers(4)]) * tint(rng, 0.12) * sitting.level), shape


def sunglasses(sitting: Sitting) -> Covering:
    rng = sitting.rng
    shape = lenses(rng.uniform(9, 13), rng.uniform(0, 3), rng.uniform(2, 4))
    shape = np.maximum(shape, _blob(COLUMNS / 2, marks()[27, 1] - rng.uniform(0, 3), 30, rng.uniform(0.6, 1.8), 6))
    mirrored = sitting.piece(np.s_[:], np.s_[:20]) * sitting.level * rng.exponential(0.12)
    return (sitting.texture * rng.exponential(0.06) + mirrored + 0.01 * sitting.level) * tint(rng, 0.2), shape


def hand(sitting: Sitting) -> Covering:
    """Fingers of the face's own skin, side by side, each round and with a dark crease beside it."""
    rng, skin = sitting.rng, np.median(sitting.texture[30:42].reshape(-1, 3), 0)
    way, tip = np.exp(1j * rng.normal(-np.pi / 2, 1.0)), complex(rng.uniform(8, 48), rng.uniform(25, 52))
    place = (_X + 1j * _Y - tip) / way
    width, shape, relief = rng.uniform(2.8, 4.2), np.zeros((ROWS, COLUMNS), np.float32), np.ones((ROWS, COLUMNS))
    for finger in np.arange(count := rng.integers(2, 6)) - count / 2:
        across = (place.imag - finger * (2 * width + rng.exponential(0.3)) + place.real * rng.normal(0, 0.04)) / width
        radius = np.hypot(across, np.maximum(place.real + rng.uniform(0, 8), 0) / width)
        inside = ((1 - radius) * width + 0.8).clip(0, 1)
        relief += inside * (np.sqrt(1.1 - radius.clip(0, 1) ** 2) * (1 + 0.2 * across.clip(-1, 1)) - relief)
        shape = np.maximum(shape, inside)
    return sitting.draped(skin * np.exp(rng.normal(0.15, 0.3)) * tint(rng, 0.06)) * relief[..., None], shape


def hair(sitting: Sitting) -> Covering:
    """Someone's real hair, as a fringe or down one side, with a ragged edge."""
    rng, fringe = sitting.rng, sitting.rng.random() < 0.55
    strands = cv2.resize(rng.normal(0, 1, (3, 40) if fringe else (5, 20)), (COLUMNS, ROWS))
    if fringe:
        depth = (
            rng.uniform(6, 20) + rng.normal(0, 0.25) * (_X - COLUMNS / 2) + rng.uniform(0, 0.02) * (_X - 28) ** 2 - _Y
        )
    else:
        depth = rng.uniform(6, 22) - rng.uniform(-0.05, 0.45) * (_Y - 15) - _X[:, :: rng.choice([-1, 1])]
    colours = sitting.piece(np.s_[6:18], np.s_[40:72]) * np.exp(0.15 * strands)[..., None]
    colours *= sitting.texture.mean() / (srgb.LINEAR[sitting.other[40:72, 40:72]].mean() + 1e-3) * rng.uniform(0.5, 1)
    return colours, ((depth + strands * rng.uniform(0.5, 3)) / rng.uniform(1, 3) + 0.5).clip(0, 1)


def thing(sitting: Sitting) -> Covering:
    """A hat, a shoulder, a microphone or a cup: at the edge of the face."""
    rng = sitting.rng
    turn, (width, height) = rng.uniform(0, 2 * np.pi), rng.uniform(7, 26, 2)
    shape = _blob(
        28 + 26 * np.cos(turn), 32 + 30 * np.sin(turn), width * (1 + abs(np.sin(turn))), height, rng.uniform(2, 5)
    )
    if rng.random() < 0.5:
        return sitting.piece(np.s_[-22:], np.s_[:30]), shape
    return sitting.draped(rng.random() ** 2 * tint(rng, 0.6) * sitting.level), shape


def sticker(sitting: Sitting) -> Covering:
    """A bar over the eyes, an emoji or a blot."""
    rng = sitting.rng
    if rng.random() < 0.35:
        shape = _blob(28, marks()[27, 1] + rng.normal(0, 2), rng.uniform(22, 34), rng.uniform(3, 8), 12)
        return np.full((ROWS, COLUMNS, 3), rng.choice([0, 0, 1.0])), shape
    size = rng.uniform(6, 22)
    colours = np.where(
        rng.normal(0, 1, (4, 4, 1)) > -1, rng.random(3) ** 2 * rng.permutation([1, 1, 0.1]), rng.random()
    )
    shape = _blob(rng.uniform(8, 48), rng.uniform(8, 58), size, size * rng.uniform(0.6, 1.3), rng.choice([2, 2, 12]))
    return cv2.resize(colours, (COLUMNS, ROWS), interpolation=cv2.INTER_NEAREST), shape


def caption(sitting: Sitting) -> Covering:
    rng, height = sitting.rng, sitting.rng.uniform(5, 18)
    text, base = bytes(rng.integers(65, 91, 12).tolist()).decode(), rng.uniform(height, ROWS + 3)
    place, font, weight = (int(rng.uniform(-40, 60)), int(_FINE * base)), int(rng.integers(5)), int(rng.integers(2, 7))
    letters = _drawn(lambda canvas: cv2.putText(canvas, text, place, font, _FINE * height / 22, [255], weight))
    ink = np.ones(3) if rng.random() < 0.6 else rng.random(3) ** 3
    backing = cv2.dilate(letters, np.ones((3, 3) if rng.random() < 0.6 else (5, 15), np.uint8))
    return (ink * letters[..., None], backing) if rng.random() < 0.6 else (ink + 0 * sitting.texture, letters)


def pixelation(sitting: Sitting) -> Covering:
    rng = sitting.rng
    cells = int(rng.integers(4, 12))
    blocks = cv2.resize(sitting.texture, (cells, cells + 1), interpolation=cv2.INTER_AREA)
    blocks = cv2.resize(blocks, (COLUMNS, ROWS), interpolation=cv2.INTER_NEAREST)
    warp = np.array([[1, 0, 0], [0, 1, 0]]) + rng.normal(0, (0.07, 0.07, 2), (2, 3))
    whole = rng.random() < 0.6
    shape = np.ones((ROWS, COLUMNS)) if whole else _blob(28, rng.uniform(15, 50), 30, rng.uniform(7, 16), 12)
    return cv2.warpAffine(blocks, warp, (COLUMNS, ROWS), borderMode=cv2.BORDER_REPLICATE), shape


# With how often each is drawn.
COVERINGS = {mask: 5, sunglasses: 3, hand: 3, hair: 4, thing: 3, sticker: 2, caption: 2, pixelation: 1}


def shadowed(texture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """With the shadow of a brim, of a neighbour or of leaves, in which the face's own detail still shows."""
    if rng.random() < 0.3:
        depth = cv2.resize(rng.normal(0, 6, (5, 5)), (COLUMNS, ROWS), interpolation=cv2.INTER_CUBIC)
    else:
        way = rng.normal(-np.pi / 2, 0.3) if rng.random() < 0.5 else rng.uniform(0, 2 * np.pi)
        depth = (_X - 28) * np.cos(way) + (_Y - 32) * np.sin(way) + 3 * head().surface[..., 2] - rng.normal(32, 10)
    shade = (1 + np.tanh(depth / rng.uniform(0.8, 6)))[..., None] / 2
    return texture * (1 + shade * (np.exp(-rng.uniform(0.5, 2.8)) * tint(rng, 0.25) - 1))
