"""Changes to a scene's faces, (*FINE, 3) in linear RGB. Light is changed for all alike; what isn't, for each alone."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from lightforensics.faces.head import COLUMNS, FINE, ROWS, head
from lightforensics.maths import sphere, srgb
from training.rendering.lights import tint
from training.rendering.transfer import MELANIN, Shape, darkens

_PIGMENTS = np.column_stack([MELANIN, (0.15, 0.6, 0.45)])  # and blood, which absorbs green most
_GRID = np.dstack(np.meshgrid(np.arange(FINE[1]), np.arange(FINE[0]))).astype(np.float32)
_EYES = 24 * FINE[0] / ROWS  # points between them
_STEPS = 4095  # of linear light, in the table that encodes it
_ENCODED = srgb.encode(np.arange(_STEPS + 1) / _STEPS)


@dataclass(frozen=True)
class Lamp:
    """One more light on real faces, which casts the shadows of the mean head."""

    towards: np.ndarray
    colour: np.ndarray
    softness: int  # how many of the head's lamps it covers

    @classmethod
    def random(cls, rng: np.random.Generator) -> Self:
        towards = sphere.direction(rng.normal(0, 45), rng.normal(20, 25))
        return cls(towards, np.float32(np.exp(rng.normal(0, 0.8))) * tint(rng, 0.15), int(rng.integers(3, 30)))

    def gains(self, shape: Shape, rotation: np.ndarray) -> np.ndarray:
        """(ROWS, COLUMNS, 3), for a head turned by `rotation`."""
        nearest = np.argpartition(head().lamps @ (self.towards @ rotation), -self.softness)[-self.softness :]
        lit = shape.responses[nearest].mean(0).reshape(ROWS, COLUMNS, 1)
        return (1 + lit * self.colour) / (1 + 0.6 * self.colour)


@dataclass(frozen=True)
class Camera:
    """White balance, saturation, exposure, contrast, flare and clipping."""

    mix: np.ndarray  # (3, 3)
    curve: np.ndarray  # encoded sRGB for each step of linear light from 0 to 2

    @classmethod
    def random(cls, grey: bool, rng: np.random.Generator) -> Self:
        saturation = 0 if grey else np.exp(rng.normal(0, 0.1))
        mix = (saturation * np.eye(3) + (1 - saturation) * srgb.LUMINANCE) * tint(rng, 0.1)
        light = np.linspace(0, 2, _STEPS + 1) ** np.exp(rng.normal(0.04, 0.11))
        shoulder = rng.exponential(0.8) * (rng.random() < 0.4)  # how softly highlights are rolled off
        light = light * (1 + shoulder) / (1 + shoulder * light) + rng.exponential(0.003)
        return cls(mix * np.exp(rng.normal(-0.1, 0.25)), _ENCODED[np.rint(light.clip(0, 1) * _STEPS).astype(int)])

    def picture(self, light: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Encoded sRGB. Faces stand nearer the light or further."""
        steps = cv2.transform(light, self.mix * np.exp(rng.normal(0, 0.1)) * _STEPS / 2)
        return self.curve.take((steps + 0.5).astype(np.int32), mode="clip")


def _smooth(across: int, channels: int, rng: np.random.Generator) -> np.ndarray:
    """Noise (*FINE, channels) with about `across` bumps each way."""
    knots = rng.standard_normal((across, across, channels), np.float32)
    return cv2.resize(knots, FINE[::-1], interpolation=cv2.INTER_CUBIC)


def other_person(light: np.ndarray, retoned: float, rng: np.random.Generator) -> np.ndarray:
    """Another skin, for the share `retoned`; other make-up and proportions; and something in front of the face."""
    if rng.random() < retoned:
        absorbed = cv2.exp(cv2.transform(darkens(), rng.uniform(-1.3, 0.3) * MELANIN[:, None]))
        blue = light[..., 2]
        sheen = cv2.merge([blue * blue * (rng.uniform(0, 0.1) / (float(blue.mean()) + 1e-4))] * 3)
        light = np.maximum(light * absorbed + (1 - absorbed) * sheen, 0)
    if rng.random() < 0.5:  # tan, flush and make-up, which are about the same on both sides
        marks = _smooth(int(rng.integers(5, 14)), 2, rng) * rng.uniform(0, 0.05)
        light = light * cv2.exp(cv2.transform(marks + cv2.flip(marks, 1), _PIGMENTS))
    if rng.random() < 0.06:
        turn = rng.uniform(0, 2 * np.pi)
        centre = (FINE[1] / 2 * (1 + np.cos(turn)), FINE[0] / 2 * (1 + np.sin(turn)))
        cover = np.array(cv2.mean(light)[:3]) * np.exp(rng.normal(-1, 1)) * tint(rng, 0.3)
        outline = centre, tuple(rng.uniform(0.5, 1.6, 2) * _EYES), rng.uniform(0, 180)
        light = cv2.ellipse(light.copy(), outline, cover.tolist(), -1)
    places = _GRID + _smooth(2, 2, rng) * (0.02 * _EYES) + _smooth(6, 2, rng) * rng.uniform(0, 0.025 * _EYES)
    return cv2.remap(light, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def worn(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """An encoded face with its own focus, size, noise and compression, so that no such trace joins it to another."""
    if rng.random() < 0.35:
        blurred = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.012, 0.045) * _EYES)
        picture = blurred if rng.random() < 0.6 else cv2.addWeighted(picture, 1.8, blurred, -0.8, 0)
    if rng.random() < 0.4:
        return picture
    zoom = rng.triangular(11, 34, 1.1 * _EYES) / _EYES
    small = cv2.resize(picture, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    if rng.random() < 0.4:
        grain = rng.standard_normal(small.shape[:2], np.float32) * rng.uniform(0, 4)
        small = cv2.add(small, cv2.merge([grain] * 3), dtype=cv2.CV_8U)
    top, left = rng.integers(16, size=2).tolist()  # where the blocks fall
    small = cv2.copyMakeBorder(cv2.cvtColor(small, cv2.COLOR_RGB2BGR), top, 0, left, 0, cv2.BORDER_REPLICATE)
    file = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 96))])[1]
    return cv2.resize(np.asarray(cv2.imdecode(file, cv2.IMREAD_COLOR_RGB))[top:, left:], FINE[::-1])
