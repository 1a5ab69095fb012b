"""What makes users' faces harder to find than those of stock photos: hats, shade, dark skin, clutter and poor cameras.

Pictures here are small, float32 and sRGB-encoded, from 0 to 1.
"""

import string

import cv2
import numpy as np

from lightforensics.faces.frame import Frame


def _oval(points: np.ndarray, centre: complex, width: float, height: float, edge: float = 0.15) -> np.ndarray:
    """A mask (h, w, 1) over `points` in face units, from half its width and height."""
    offset = points - np.complex64(centre)
    radius = np.hypot(offset.real * np.float32(1 / width), offset.imag * np.float32(1 / height))
    return ((1 - radius) * np.float32(1 / edge) + 0.5).clip(0, 1)[..., None]


def _lenses(points: np.ndarray, size: float, edge: float = 0.15) -> np.ndarray:
    return np.maximum(*(_oval(points, x - 0.5j, size, 0.75 * size, edge) for x in (-0.5, 0.5)))


def _cloth(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Something to cover a face with: a plain colour, mostly dark, or another part of the picture."""
    if rng.random() < 0.35:
        return np.roll(image[::-1], rng.integers(len(image), size=2), (0, 1))
    colour = rng.random() ** 2 * np.exp(rng.normal(0, 0.25, 3))
    return colour.astype(np.float32) * (0.8 + 0.4 * image[::-1, :, 1:2])


def burden(image: np.ndarray, frame: Frame, rng: np.random.Generator) -> None:
    """Shade, darken and cover the face at `frame`, in place."""
    low = np.maximum(np.array([frame.centre.real, frame.centre.imag]) - 2.4 * frame.unit, 0).astype(int)
    reach = int(4.8 * frame.unit)
    patch = image[low[1] : low[1] + reach, low[0] : low[0] + reach]
    if not patch.size:
        return
    rows, columns = np.indices(patch.shape[:2], np.float32)
    points = np.asarray((columns + 1j * rows + complex(*low) - complex(frame.centre)) / complex(frame.axis))
    whole = _oval(points, -0.1j, rng.uniform(1.2, 1.9), rng.uniform(1.7, 2.1), 0.25)

    def cover(mask: np.ndarray, paint: np.ndarray | np.float32) -> None:
        patch[:] += mask * (paint - patch)

    if rng.random() < 0.3:  # darker skin keeps its highlights
        cover(whole, patch ** rng.uniform(1.1, 2.0) * rng.uniform(0.4, 0.85))
    if rng.random() < 0.3:  # a hard light, whose shadow's edge follows the features
        along = (points * np.complex64(np.exp(1j * rng.uniform(0, 2 * np.pi)))).real[..., None]
        along = along + rng.uniform(0, 4) * (patch[..., 1:2] - patch[..., 1].mean()) + rng.normal(0, 0.3)
        cover(whole, patch * np.exp(rng.uniform(0.2, 0.7) * (np.tanh(along * rng.uniform(1, 5)) - 0.6)))
    if rng.random() < 0.08:  # a beard, or a scarf
        cover(_oval(points, 1.0j, 0.9, rng.uniform(0.5, 0.85), 0.4), patch * rng.uniform(0.25, 0.7))
    if rng.random() < 0.12:  # sunglasses, or eyes in the shadow of the brow
        cover(_lenses(points, rng.uniform(0.3, 0.5), rng.uniform(0.2, 1)), patch * rng.uniform(0.1, 0.6))
    if rng.random() < 0.1:  # spectacles, and the light on them
        size, rim = rng.uniform(0.36, 0.5), rng.uniform(0.72, 0.92)
        outer, inner = _lenses(points, size), _lenses(points, rim * size)
        cover(outer - inner, patch * rng.uniform(0.05, 0.5))
        cover(inner * rng.exponential(0.12), np.float32(0.8))
    if rng.random() < 0.12:  # a bar over the eyes, a caption or a sticker
        place = complex(rng.normal(0, 0.15), -0.55) if rng.random() < 0.6 else complex(*rng.normal(0, 0.5, 2))
        offset, (width, height) = points - place, rng.uniform((0.5, 0.15), (1.4, 0.42))
        inside = (abs(offset.real) < width) & (abs(offset.imag) < height)
        cover(inside[..., None].astype(np.float32), rng.random(3) * rng.choice([0, 0.4, 1]))
    if rng.random() < 0.1:  # a mask
        top = rng.uniform(-0.35, 0.1)
        cloth = _cloth(patch, rng) if rng.random() < 0.4 else rng.uniform(0.5, 0.95) * rng.uniform(0.6, 1, 3) ** 0.5
        shape = _oval(
            points, complex(rng.normal(0, 0.1), (top + 1.4) / 2), rng.uniform(0.95, 1.2), (1.4 - top) / 2, 0.08
        )
        cover(shape, cloth)
    if rng.random() < 0.2:  # a hat, and the shadow of its brim
        brim, height = rng.uniform(-1.15, -0.6), rng.uniform(0.45, 0.75)
        shadow = _oval(points, brim * 1j, 1.3, rng.uniform(0.3, 1.2), rng.uniform(0.2, 0.8))
        cover(shadow, patch * rng.uniform(0.35, 1))
        crown = complex(rng.normal(0, 0.2), brim - height)
        cover(_oval(points, crown, rng.uniform(1.2, 1.9), height), _cloth(patch, rng))
    if rng.random() < 0.2:  # a hand, a shoulder or another head
        width, height = rng.uniform(0.5, 1.1, 2)
        place = np.exp(1j * rng.normal(np.pi / 2, 1.3)) * rng.uniform(0.9, 1.5)
        cover(_oval(points, place, width, height), _cloth(patch, rng))


def clutter(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Signs and patterns drawn on 8-bit `pixels`."""
    side, drawn = (
        len(pixels),
        np.ascontiguousarray(pixels[..., rng.permutation(3) if rng.random() < 0.3 else [0, 1, 2]]),
    )
    if rng.random() < 0.4:
        drawn = cv2.addWeighted(drawn, 0.2, np.full_like(drawn, rng.uniform(0, 255) * rng.uniform(0.7, 1, 3)), 0.8, 0)
    for _ in range(rng.integers(2, 12)):
        place, colour = rng.integers(side, size=2).tolist(), (rng.uniform(0, 255) * rng.uniform(0.5, 1, 3)).tolist()
        if (kind := rng.random()) < 0.45:
            text = "".join(rng.choice(list(string.ascii_letters + string.digits), 5))
            scale, weight = rng.uniform(0.3, 1.2), int(rng.integers(1, 4))
            cv2.putText(drawn, text, (place[0] - side // 3, place[1]), int(rng.integers(8)), scale, colour, weight)
        elif kind < 0.8:
            outline = (place, rng.uniform(3, 35, 2).tolist(), rng.uniform(0, 180))
            cv2.ellipse(drawn, outline, colour, int(rng.choice([-1, 1, 2])), cv2.LINE_AA)
        else:
            cv2.line(drawn, place, rng.integers(side, size=2).tolist(), colour, int(rng.integers(1, 5)), cv2.LINE_AA)
    return drawn


def poorly_photographed(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Dark, tinted, grey, faded, soft and noisy, as 8-bit pixels."""
    saturation = 0 if rng.random() < 0.15 else np.exp(rng.normal(-0.1, 0.3))
    cast = np.exp(rng.normal(0, 0.3 if rng.random() < 0.15 else 0.08, 3))
    image = np.maximum(cv2.transform(image, saturation * np.eye(3) + (1 - saturation) / 3), 1e-4)
    image = cv2.pow(image, np.exp(rng.normal(0.15, 0.3)))
    image = cv2.transform(image, np.diag(cast * min(np.exp(rng.normal(-0.1, 0.4)), 1.25)))
    if rng.random() < 0.3:
        image = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.4, 1.1))
    haze = rng.uniform(0, 0.4) if rng.random() < 0.1 else rng.exponential(0.015)
    noise = rng.standard_normal((*image.shape[:2], 1), np.float32) * rng.exponential(0.01) * image.mean() ** 0.5
    return ((image * (1 - haze) + (noise + haze)).clip(0, 1) * 255).astype(np.uint8)
