"""The one lamp that, with some even fill light, best explains a face.

Unlike nine harmonics, a lamp casts a sharp shadow from the nose and has a sharp edge to its light. Those don't move
when a camera changes the contrast, so the contrast is left free and they pin the direction down.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from lightforensics.faces.head import coarse, head, normals_of
from lightforensics.faces.skin import Skin

FALLOFF = 1.5  # skin darkens as this power of the cosine, faster than Lambert's law (fitted on Yale B)
_FILLS = (0.03, 0.12, 0.4, 1.5)  # fill light, relative to the lamp
_BEHIND = -0.4  # a lamp further back than this z lights too little of the face
_SHADOW_FLOOR = 0.03
_CONTRAST_PRIOR = 0.03  # how firmly the camera's contrast is held to 1
_FRONT_PRIOR = 2.5  # the concentration of main lights around the camera
_INDEPENDENT_POINTS = 20  # neighbouring skin points err together; a face is worth about this many
_MIN_DIRECTIONALITY = 0.3
_MAX_UNCERTAINTY = 35.0  # degrees: a wider cone doesn't tell left from right
_LEAST_UNCERTAINTY = 7.0  # degrees, since no face has the model's shape


@dataclass(frozen=True)
class MainLight:
    direction: np.ndarray  # (3,) in the camera's frame
    uncertainty: float  # degrees, root mean square
    directionality: float  # the lamp's share of the light on a surface that faces it, 0 to 1

    @property
    def flat(self) -> bool:
        """There is no main light to speak of."""
        return self.directionality < _MIN_DIRECTIONALITY or self.uncertainty > _MAX_UNCERTAINTY


def _cosines() -> np.ndarray:
    return np.maximum(coarse(normals_of(head().surface))[head().skin] @ head().lamps.T, 0)


def lamp_responses() -> np.ndarray:
    """The mean head's skin points under each lamp alone, (points, lamps)."""
    return _cosines() ** FALLOFF * head().unshadowed


@cache
def even_response() -> np.ndarray:
    """The same under even light, (points,): 1 in the open and less in hollows."""
    return 4 * (_cosines() * head().unshadowed).mean(1)


@cache
def _candidates() -> tuple[np.ndarray, ...]:
    """Lamps, their responses, even light's, and the log shading of every lamp with every fill, and its square."""
    model = head()
    front = model.lamps[:, 2] > _BEHIND
    responses, even = lamp_responses()[:, front] * model.albedo[:, None], even_response() * model.albedo
    shadings = np.hstack([responses + fill * even[:, None] for fill in _FILLS])
    logs = np.log(shadings / shadings.mean(0) + _SHADOW_FLOOR)
    return model.lamps[front], responses, even, logs, logs**2


def main_light(skin: Skin, weights: np.ndarray) -> MainLight:
    """With the skin points counting by `weights`, which sum to 1."""
    lamps, responses, even, logs, squares = _candidates()
    lamps, weights = lamps @ skin.rotation.T, weights.astype(np.float32)
    seen = np.log(skin.shading + _SHADOW_FLOOR, dtype=np.float32)
    seen -= weights @ seen
    # Regress what is seen on every candidate at once.
    total, spread, common = weights @ seen**2, weights @ squares - (weights @ logs) ** 2, (weights * seen) @ logs
    hold = _CONTRAST_PRIOR * total + 1e-6
    contrast = np.maximum((common + hold) / (spread + hold), 0)
    errors = np.maximum(total - 2 * contrast * common + contrast**2 * spread + hold * (contrast - 1) ** 2, 0) + 1e-3
    belief = ((errors.min() / errors) ** (_INDEPENDENT_POINTS / 2)).reshape(len(_FILLS), -1).sum(0)
    belief = belief * np.exp(_FRONT_PRIOR * lamps[:, 2])
    belief /= belief.sum()
    mean = belief @ lamps
    length = min(float(np.linalg.norm(mean)), 1.0)
    lights = np.array([responses @ belief.astype(np.float32), even])
    power, fill = np.maximum(
        np.linalg.solve(lights * weights @ lights.T + 1e-6 * np.eye(2), lights * weights @ skin.shading), 0
    )
    uncertainty = np.hypot(np.degrees(np.sqrt(2 * (1 - length))), _LEAST_UNCERTAINTY) / np.sqrt(skin.reliability)
    return MainLight(mean / max(length, 1e-9), float(uncertainty), float(power / (power + fill + 1e-9)))
