"""Small pictures of one face and its light."""

from functools import cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageOps

from lightforensics.faces.finding import Face
from lightforensics.faces.head import COARSE, COLUMNS, ROWS, head
from lightforensics.maths import srgb
from lightforensics.output.pictures.charts import INK, font

WIDTH, HEIGHT = 2 * COLUMNS + 14, 2 * ROWS + 16
_BACKDROP = 0.02  # linear
_GREY = 0.3  # the linear level at which a face's mean brightness is drawn


@cache
def _spreading() -> np.ndarray:
    """From the skin points to the whole coarse grid, filling eyes, brows and mouth from around them."""
    cells = np.argwhere(np.ones(COARSE))
    squared = ((cells[:, None] - np.argwhere(head().skin)) ** 2).sum(2)
    weights = 1 / (squared + 0.05) ** 2.5
    return (weights / weights.sum(1, keepdims=True)).astype(np.float32)


def _framed(linear: np.ndarray, mask: np.ndarray) -> Image.Image:
    linear, mask = (
        cv2.resize(x.astype(np.float32), (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC) for x in (linear, mask)
    )
    mask = cv2.GaussianBlur(mask, (0, 0), 1.2).clip(0, 1)[..., None]
    return Image.fromarray(srgb.encode(np.atleast_3d(linear) * mask + _BACKDROP * (1 - mask) * np.ones(3, np.float32)))


def shaded_face(shading: np.ndarray) -> Image.Image:
    """Brightness at the skin points, in grey."""
    features = np.where(head().skin, 1, 0.75)
    return _framed(_GREY * (_spreading() @ shading).reshape(COARSE) * features, head().face)


def textured_face(texture: np.ndarray) -> Image.Image:
    """Linear RGB on the head's grid, seen from the front."""
    return _framed(texture, head().face)


def ball(layers: np.ndarray) -> Image.Image:
    """From linear RGB and opacity."""
    return _framed(0.85 * layers[..., :3], layers[..., 3])


def stamped(image: Image.Image) -> Image.Image:
    """In the pixels, so that the mark survives being copied out of a report."""
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, HEIGHT - 16, WIDTH, HEIGHT), INK)
    draw.text((WIDTH / 2, HEIGHT - 8), "SIMULATION", "white", font(12), "mm")
    return image


def crop(pixels: np.ndarray, face: Face) -> Image.Image:
    """Not straightened, so that light keeps its direction."""
    low, high = face.landmarks.min(0), face.landmarks.max(0)
    half = 0.62 * (high - low).max() * np.array([1, HEIGHT / WIDTH])
    centre = (low + high) / 2 - (0, 0.2 * half[1])
    (left, top), (right, bottom) = np.clip([centre - half, centre + half + 1], 0, pixels.shape[1::-1]).astype(int)
    return ImageOps.pad(Image.fromarray(pixels[top:bottom, left:right]), (WIDTH, HEIGHT), color="#272727")
