"""Changes to a scene's faces. What is light is changed for all of them alike; what isn't, for each alone."""

from dataclasses import replace

import cv2
import numpy as np

from lightforensics.faces.head import COLUMNS, ROWS, head
from lightforensics.faces.skin import Skin
from lightforensics.maths import sphere, srgb
from training.rendering.lights import tint
from training.rendering.transfer import MELANIN, Shape, darkens

_PIGMENTS = np.column_stack([MELANIN, (0.15, 0.6, 0.45)])  # and blood, which absorbs green most
_GRID = np.dstack(np.meshgrid(np.arange(COLUMNS), np.arange(ROWS))).astype(np.float32)


def relit(skins: list[Skin], shape: Shape, rng: np.random.Generator) -> list[Skin]:
    """Real faces with one more lamp, which casts the shadows of the mean head."""
    towards = sphere.direction(rng.normal(0, 45), rng.normal(20, 25))
    colour, softness = np.exp(rng.normal(0, 0.8)) * tint(rng, 0.15), rng.integers(3, 30)
    changed = []
    for skin in skins:
        nearest = np.argpartition(head().lamps @ (towards @ skin.rotation), -softness)[-softness:]
        lamp = shape.responses[nearest].mean(0).reshape(ROWS, COLUMNS, 1)
        changed.append(
            replace(skin, texture=skin.texture * ((1 + lamp * colour) / (1 + 0.6 * colour)).astype(np.float32))
        )
    return changed


def _smooth(across: int, channels: int, rng: np.random.Generator) -> np.ndarray:
    """Noise on the grid (ROWS, COLUMNS, channels) with about `across` bumps each way."""
    knots = rng.standard_normal((across, across, channels), np.float32)
    return cv2.resize(knots, (COLUMNS, ROWS), interpolation=cv2.INTER_CUBIC).reshape(ROWS, COLUMNS, channels)


def _other_person(texture: np.ndarray, retoned: float, rng: np.random.Generator) -> np.ndarray:
    """Another skin, something in front of the face, another focus, other proportions and a slip of the landmarks."""
    if rng.random() < retoned:
        absorbed = np.exp(np.float32(-rng.uniform(-0.3, 1.3)) * MELANIN * darkens())
        sheen = np.float32(rng.uniform(0, 0.1)) * texture[..., 2:] ** 2 / (texture[..., 2].mean() + 1e-4)
        texture = np.maximum(texture * absorbed + (1 - absorbed) * sheen, 0)
    if rng.random() < 0.6:  # tan, flush and make-up, which are about the same on both sides
        marks = _smooth(int(rng.integers(5, 14)), 2, rng) * np.float32(rng.uniform(0, 0.06))
        texture = texture * cv2.exp(cv2.transform(marks + marks[:, ::-1], _PIGMENTS))
    if rng.random() < 0.12:
        turn = rng.uniform(0, 2 * np.pi)
        centre = (COLUMNS / 2 * (1 + np.cos(turn)), ROWS / 2 * (1 + np.sin(turn)))
        cover = texture.mean((0, 1)) * np.exp(rng.normal(-1, 1)) * tint(rng, 0.3)
        texture = cv2.ellipse(
            texture.copy(), (centre, tuple(rng.uniform(12, 40, 2)), rng.uniform(0, 180)), cover.tolist(), -1
        )
    if rng.random() < 0.35:
        blurred = cv2.GaussianBlur(texture, (0, 0), rng.uniform(0.5, 1.2))
        texture = blurred if rng.random() < 0.7 else np.maximum(1.6 * texture - 0.6 * blurred, 0.5 * texture)
    places = _GRID + _smooth(2, 2, rng) * 0.45 + _smooth(6, 2, rng) * np.float32(rng.uniform(0, 0.7))
    return cv2.remap(texture, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def rephotographed(skins: list[Skin], retoned: float, grey: float, rng: np.random.Generator) -> list[Skin]:
    """The scene through another camera: white balance, saturation, contrast, exposure and clipping."""
    saturation = 0 if rng.random() < grey else np.exp(rng.normal(0, 0.12))
    mix = (
        (saturation * np.eye(3) + (1 - saturation) * srgb.LUMINANCE) * tint(rng, 0.12) * np.exp(rng.normal(-0.15, 0.3))
    )
    contrast, flare = np.exp(rng.normal(0.1, 0.14)), rng.exponential(0.003)
    shoulder = np.float32(rng.exponential(0.8) * (rng.random() < 0.5))  # how softly highlights are rolled off
    changed = []
    for skin in skins:
        texture = cv2.transform(_other_person(skin.texture, retoned, rng), mix * np.exp(rng.normal(0, 0.1)))
        texture = cv2.pow(np.maximum(texture, 1e-4), contrast)
        texture = np.minimum(texture * (1 + shoulder) / (1 + shoulder * texture), 1) + np.float32(flare)
        if rng.random() < 0.3:
            texture *= 1 + rng.standard_normal((ROWS, COLUMNS, 1), np.float32).clip(-3, 3) * np.float32(
                rng.uniform(0, 0.06)
            )
        changed.append(replace(skin, texture=texture))
    return changed
