"""The light as small networks see it, from the face alone. training/network.py is their recipe."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from lightforensics.faces.skin import Skin
from lightforensics.lighting.estimate import Lighting
from lightforensics.lighting.illuminant import COLOURLESS, tint_of

HALF = 32  # columns in each half of the face; the halves overlap on the nose
CHANNELS = 8
_SHADOW_FLOOR = 0.06  # of the mean brightness: darker detail is mostly noise
_OPPONENT = np.array([[0.25, 0.6, 0.15], [3, -3, 0], [0, -3, 3]], np.float32) * 1.5  # brightness, red, blue
_MIRROR = np.array([1, 1, 1, 1, -1, 1, -1, 1], np.float32)  # the two channels with a normal's x change sign


def halves(skin: Skin) -> np.ndarray:
    """The network's input (2, ROWS, HALF, CHANNELS): the left half of the face, and the right half mirrored.

    The mean colour is divided out, so the network never sees skin tone or exposure. Treating both halves alike
    makes it exact under mirroring.
    """
    logs = cv2.log(skin.texture * (1 / skin.mean_colour).astype(np.float32) + np.float32(_SHADOW_FLOOR))
    light, red, blue = (plane * skin.visible for plane in cv2.split(cv2.transform(logs, _OPPONENT)))
    across, up = skin.normals[..., 0] * skin.visible, skin.normals[..., 1] * skin.visible
    planes = cv2.merge([light, red, blue, skin.visible, across, up, 2 * light * across, 2 * light * up])
    return np.stack([planes[:, :HALF], planes[:, : -HALF - 1 : -1] * _MIRROR])


@dataclass(frozen=True)
class Network:
    """For the shading."""

    graph: np.ndarray  # the bytes of an ONNX file. Its output is the log of the noise, then the features
    mirror: np.ndarray  # for each feature, -1 if it changes sign in a mirror and 1 if not

    @cached_property
    def _network(self) -> cv2.dnn.Net:
        return cv2.dnn.readNetFromONNX(self.graph)

    @staticmethod
    def inputs(skin: Skin) -> dict[str, np.ndarray]:
        return {"halves": halves(skin).transpose(0, 3, 1, 2)}

    def measure(self, skin: Skin) -> Lighting:
        for name, values in self.inputs(skin).items():
            self._network.setInput(values.copy(), name)
        output = self._network.forward().ravel().astype(float)
        noise, features = float(np.exp(output[0])), output[1:]
        return Lighting(features, {"noise": round(noise, 2)}, features * self.mirror, noise)

    def compare(self, lightings: list[Lighting]) -> dict[str, np.ndarray]:
        return {}


@dataclass(frozen=True)
class ColourNetwork(Network):
    """For the light's colour. The face's own colour is part light and part skin, and highlights help to part them."""

    @staticmethod
    def inputs(skin: Skin) -> dict[str, np.ndarray]:
        return Network.inputs(skin) | {"tint": tint_of(skin.mean_colour)[None].astype(np.float32)}

    def measure(self, skin: Skin) -> Lighting:
        return super().measure(skin) if skin.coloured else COLOURLESS
