"""Small pictures of one face and its light."""

from functools import cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageOps

from lightforensics import srgb
from lightforensics.faces.finding import Face
from lightforensics.faces.head import COARSE, COLUMNS, ROWS, coarse, head
from lightforensics.lighting import sphere
from lightforensics.output.charts import INK, font

WIDTH, HEIGHT = 2 * COLUMNS + 14, 2 * ROWS + 16
_BACKDROP = 0.02  # linear
_GREY = 0.3  # the linear level at which a face's mean brightness is drawn
_MAX_GAIN = 4  # a relit face can't show what its own shadow hid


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


def lit_sphere(coefficients: np.ndarray, colour: np.ndarray) -> Image.Image:
    x, y = np.meshgrid(np.linspace(-1.1, 1.1, WIDTH // 2), np.linspace(1.1, -1.1, HEIGHT // 2) * HEIGHT / WIDTH)
    depth = 1 - x**2 - y**2
    light = sphere.irradiance(coefficients, np.dstack([x, y, np.sqrt(depth.clip(0))])).clip(0)
    return _framed(0.85 * light[..., None] / (light[depth > 0].max() + 1e-6) * colour, (depth * 16 + 0.5).clip(0, 1))


def relit(face: Face, own: np.ndarray, wanted: np.ndarray, gains: np.ndarray) -> Image.Image:
    """The face, seen from the front, with the harmonics `own` traded for `wanted` and its colour scaled by `gains`."""
    assert face.skin
    normals = cv2.GaussianBlur(coarse(face.skin.normals), (0, 0), 0.6)
    before, after = (sphere.irradiance(light, normals).clip(0.15) for light in (own, wanted))
    change = cv2.resize((after / before).clip(1 / _MAX_GAIN, _MAX_GAIN), (COLUMNS, ROWS))
    return _framed(face.skin.texture * change[..., None] * gains, head().face)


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
