"""What a report shows beside a result: each light as it looks, and where the ratio stands among known photos."""

import json
from dataclasses import dataclass
from functools import cache
from typing import Any

import cv2
import numpy as np

from lightforensics.core import shipped
from lightforensics.core.result import FaceResult, Result
from lightforensics.evidence.calibration import Calibration
from lightforensics.examination.examine import Examination
from lightforensics.faces.head import COLUMNS, ROWS, coarse
from lightforensics.faces.skin import Skin
from lightforensics.lighting.eigenfaces import shading_of
from lightforensics.maths import sphere, srgb
from lightforensics.model.model import Model

_BINS = 24
_BALL = np.meshgrid(np.linspace(-1.1, 1.1, 63), np.linspace(1.1, -1.1, 72) * 72 / 63)  # x and y around a unit ball
_LEAST_LIGHT = 0.15  # of a face's mean: dividing by less would only bring up noise
_MAX_GAIN = 4  # a relit face can't show what its own shadow hid


@dataclass(frozen=True)
class Likeness:
    """One face's light, made visible. All are linear."""

    face: FaceResult
    colour: np.ndarray  # (3,) RGB, with the strongest channel at 1
    ball: np.ndarray  # (rows, columns, 4): RGB up to 1, and opacity, of a matt ball in that light
    shading: np.ndarray  # (skin points,) as the eigenfaces rebuild it
    relit: np.ndarray | None  # (ROWS, COLUMNS, 3): a flagged face under the others' light


@dataclass(frozen=True)
class Standing:
    """A photo's ratio among those of the calibration."""

    cap: float
    photos: int
    bars: list[list[float]]  # from -cap to cap: authentic and spliced photos, as shares of the tallest bar
    authentic_above: int
    spliced_above: float


@dataclass(frozen=True)
class Explanation:
    likenesses: list[Likeness]  # of the assessed faces
    standing: Standing
    accuracy: dict[str, Any] | None  # by test suite, if this model and method were measured


def explain(examination: Examination, model: Model) -> Explanation:
    result = examination.result
    assessed = [face for face in result.faces if face.assessed]
    likenesses = []
    for face in assessed:
        coefficients, colour = _light(face)
        skin, others = (
            examination.faces[face.id - 1].skin,
            [other for other in assessed if other is not face and other.panel == face.panel],
        )
        usual = [other for other in others if not other.flagged] or others
        relit = _relit(skin, face, usual) if skin and face.flagged and usual else None
        shading = shading_of(model.eigenfaces.basis.reconstruct(np.array(face.light.weights)))
        likenesses.append(Likeness(face, colour / colour.max(), _ball(coefficients, colour), shading, relit))
    accuracy = _accuracy().get(result.terms.model, {}).get(result.terms.method)
    return Explanation(likenesses, _standing(model.calibrations[result.terms.method], result), accuracy)


def _light(face: FaceResult) -> tuple[np.ndarray, np.ndarray]:
    """Its harmonics, and its colour at a luminance of 1."""
    light = face.light
    colour = np.array(light.colour.rgb if light.colour else (1.0, 1.0, 1.0)).clip(0.02)
    return np.array(light.shading.coefficients if light.shading else np.eye(9)[0]), colour / (colour @ srgb.LUMINANCE)


def _ball(coefficients: np.ndarray, colour: np.ndarray) -> np.ndarray:
    x, y = _BALL
    depth = 1 - x**2 - y**2
    light = sphere.irradiance(coefficients, np.dstack([x, y, np.sqrt(depth.clip(0))])).clip(0)
    light /= light[depth > 0].max() + 1e-6
    return np.dstack([light[..., None] * colour / colour.max(), (depth * 16 + 0.5).clip(0, 1)])


def _relit(skin: Skin, face: FaceResult, others: list[FaceResult]) -> np.ndarray:
    """The face's own light divided out, and the mean of the others' put in."""
    own, own_colour = _light(face)
    usual, usual_colour = (np.mean(values, 0) for values in zip(*map(_light, others), strict=True))
    normals = cv2.GaussianBlur(coarse(skin.normals), (0, 0), 0.6)
    before, after = (sphere.irradiance(light, normals).clip(_LEAST_LIGHT) for light in (own, usual))
    change = cv2.resize((after / before).clip(1 / _MAX_GAIN, _MAX_GAIN), (COLUMNS, ROWS))
    return skin.texture * change[..., None] * usual_colour / own_colour


def _standing(calibration: Calibration, result: Result) -> Standing:
    authentic = calibration.questioned if result.terms.settings.question else calibration.authentic
    score, span = result.log10_lr or 0, (-calibration.cap, calibration.cap)
    shares = [np.histogram(scores, _BINS, span)[0] / len(scores) for scores in (authentic, calibration.spliced)]
    return Standing(
        calibration.cap,
        len(authentic),
        (np.transpose(shares) / np.max(shares)).tolist(),
        int((authentic >= score).sum()),
        float((calibration.spliced >= score).mean()),
    )


@cache
def _accuracy() -> dict[str, Any]:
    """By the hash of the model that was measured, so that no page shows another model's figures."""
    return shipped.load(shipped.ACCURACY, json.loads)
