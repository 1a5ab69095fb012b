"""The light as small networks see it, from the face alone. training/recipes/lighting_networks.py is their recipe."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from lightforensics.core.errors import ModelError
from lightforensics.faces.person import Person
from lightforensics.lighting.estimate import Estimator, Lighting
from lightforensics.lighting.illuminant import COLOURLESS, tint_of
from lightforensics.maths.network import Network

HALF = 32  # columns in each half of the face; the halves overlap on the nose
CHANNELS = 8
_SHADOW_FLOOR = 0.06  # of the mean brightness: darker detail is mostly noise
_OPPONENT = np.array([[0.25, 0.6, 0.15], [3, -3, 0], [0, -3, 3]], np.float32) * 1.5  # brightness, red, blue
_MIRROR = np.array([1, 1, 1, 1, -1, 1, -1, 1], np.float32)  # the two channels with a normal's x change sign


def halves(person: Person) -> np.ndarray:
    """(2, CHANNELS, ROWS, HALF): the left half of the face, and the right half mirrored.

    The mean colour is divided out, so the network never sees skin tone or exposure. Treating both halves alike
    makes it exact under mirroring.
    """
    skin = person.skin
    logs = cv2.log(skin.texture * (1 / skin.mean_colour).astype(np.float32) + np.float32(_SHADOW_FLOOR))
    light, red, blue = (plane * skin.visible for plane in cv2.split(cv2.transform(logs, _OPPONENT)))
    across, up = skin.normals[..., 0] * skin.visible, skin.normals[..., 1] * skin.visible
    planes = cv2.merge([light, red, blue, skin.visible, across, up, 2 * light * across, 2 * light * up])
    return np.stack([planes[:, :HALF], planes[:, : -HALF - 1 : -1] * _MIRROR]).transpose(0, 3, 1, 2)


def tint(person: Person) -> np.ndarray:
    """(1, 2): the face's mean colour. It is part light and part skin, and highlights help a network to part them."""
    return tint_of(person.skin.mean_colour)[None].astype(np.float32)


# Stored networks name these, so each computes the same for good. Another way of looking gets another name.
INPUTS = {"halves": halves, "tint": tint}


@dataclass(frozen=True)
class Learned(Estimator):
    graph: np.ndarray  # the bytes of an ONNX file. Its output is the log of the noise, then the features
    mirror: np.ndarray  # for each feature, -1 if it changes sign in a mirror and 1 if not
    inputs: tuple[str, ...]  # of INPUTS

    def __post_init__(self) -> None:
        if unknown := set(self.inputs) - set(INPUTS):
            raise ModelError(
                f"a network needs an input that this release lacks ({min(unknown)}): upgrade lightforensics"
            )

    @cached_property
    def _network(self) -> Network:
        return Network(self.graph)

    def measure(self, people: Sequence[Person]) -> list[Lighting]:
        return [self._lighting(person) for person in people]

    def _lighting(self, person: Person) -> Lighting:
        if "tint" in self.inputs and not person.skin.coloured:
            return COLOURLESS
        output = self._network(**{name: person.derived(INPUTS[name]) for name in self.inputs}).ravel().astype(float)
        noise, features = float(np.exp(output[0])), output[1:]
        return Lighting(features, {"noise": round(noise, 2)}, features * self.mirror, noise)
