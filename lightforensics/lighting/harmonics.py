"""Where the light comes from: nine harmonics and a main direction, fitted to the posed head's shading."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from lightforensics.core.light import Bearing, Shading
from lightforensics.faces.head import coarse, head
from lightforensics.faces.person import Person
from lightforensics.faces.skin import Skin
from lightforensics.lighting.estimate import Estimator, Lighting, rounded
from lightforensics.lighting.main_light import even_response, main_light
from lightforensics.maths import sphere

_ROUNDS = 4
_OUTLIER = 2.0  # in median misfits: a point this far off counts half
# Neighbouring skin points err together; a face is worth about this many independent ones.
_INDEPENDENT_POINTS = 30
# The spread of each coefficient around even light. A face shows half the sphere, so the fit needs this prior.
_PRIOR = np.array([3.0, 1, 1, 1, 0.7, 0.7, 0.7, 0.7, 0.7])
_EVEN = np.eye(9)[0] * 2 / np.sqrt(np.pi)  # even light that gives a brightness of 1
_LOG_FLOOR = 0.1  # of the mean brightness
_RIDGE = 3e-4
_ODD = np.array([1, 1, 1, -1, -1, 1, 1, -1, 1])  # the harmonics that change sign in a mirror
_MIRROR = np.r_[_ODD, -1, 1, 1, -1, 1, 1, 1, _ODD, 1, _ODD[:4], _ODD[:4]]  # and so the features


@dataclass(frozen=True)
class Fit:
    coefficients: np.ndarray  # (9,) in the camera's frame, for a mean brightness of 1
    shading: np.ndarray  # (points,) what they predict
    weights: np.ndarray  # (points,) summing to 1; low on beards, glasses, hair and highlights


def fit_light(skin: Skin) -> Fit:
    """Iteratively reweighted least squares, through the head's own shadows and typical albedo."""
    model = head()
    lamps = model.lamps @ skin.rotation.T.astype(np.float32)
    responses = np.maximum(coarse(skin.normals)[model.skin] @ lamps.T, 0)
    responses *= model.unshadowed
    responses *= model.albedo[:, None]
    transfer = responses @ sphere.harmonics(lamps).astype(np.float32) * (4 / len(lamps))  # solid angle over pi
    trust = skin.trust * ~skin.clipped + 1e-9
    weights, misfit = trust / trust.sum(), 0.15
    for _ in range(_ROUNDS):
        prior = misfit**2 / _INDEPENDENT_POINTS / (np.pi * _PRIOR) ** 2
        weighted = transfer.T * weights
        coefficients = np.linalg.solve(
            weighted @ transfer + np.diag(prior), weighted @ skin.shading + prior * np.pi * _EVEN
        )
        shading = transfer @ coefficients
        errors = abs(skin.shading - shading)
        weights = trust / (1 + (errors / (_OUTLIER * (weights @ errors) + 1e-3)) ** 2)
        weights /= weights.sum()
        misfit = float(np.sqrt(weights @ errors**2)) + 0.01
    return Fit(coefficients / np.pi, shading, weights)


def _log_features(skin: Skin, weights: np.ndarray) -> np.ndarray:
    """The same fit in logs, where shadows count as much as highlights and a camera's contrast is only a factor.

    Nine harmonics of brightness and the depth of the hollows' shade, then four each of the red and the blue share.
    """
    model = head()
    design = np.column_stack([sphere.harmonics(coarse(skin.normals)[model.skin]), np.log(even_response())])
    red, green, blue = np.log(skin.colours / skin.mean_colour + _LOG_FLOOR).T
    seen = np.column_stack([np.log(skin.shading / model.albedo + _LOG_FLOOR), red - green, blue - green])
    weighted = design.T * weights
    fitted = np.linalg.solve(weighted @ design + _RIDGE * np.eye(10), weighted @ seen)
    return np.r_[fitted[:, 0], fitted[:4, 1], fitted[:4, 2]]


def _lighting(skin: Skin) -> Lighting:
    fit = fit_light(skin)
    main = main_light(skin, fit.weights)
    angles = (*sphere.azimuth_elevation(main.direction), main.uncertainty)
    bearing = None if main.flat else Bearing(*(round(angle, 1) + 0 for angle in angles))
    shading = Shading(rounded(fit.coefficients), round(main.directionality, 2), bearing)
    lamp = np.r_[main.direction * main.directionality, main.direction, main.directionality]
    features = np.r_[fit.coefficients, lamp, _log_features(skin, fit.weights)]
    return Lighting(features, asdict(shading), features * _MIRROR)


@dataclass(frozen=True)
class Harmonics(Estimator):
    def measure(self, people: Sequence[Person]) -> list[Lighting]:
        return [_lighting(person.skin) for person in people]
