"""What the lighting networks are shown of a face.

Most get its left half, and its right half mirrored: treating both alike makes a network exact under mirroring. The
mean colour is divided out of those, so it never sees skin tone or exposure.
"""

import cv2
import numpy as np

from lightforensics.faces.head import fine
from lightforensics.faces.person import Person
from lightforensics.faces.skin import Skin
from lightforensics.lighting.illuminant import tint_of

CHANNELS = 8
_OPPONENT = np.array([[0.25, 0.6, 0.15], [3, -3, 0], [0, -3, 3]], np.float32) * 1.5  # brightness, red, blue
_MIRROR = np.diag(np.array([1, 1, 1, 1, -1, 1, -1, 1], np.float32))  # the channels with a normal's x change sign
_FLOOR, _LOW_FLOOR = 0.06, 0.03  # of the mean brightness. The lower lets haze show, and more noise
_MIDDLING = (84, 96)  # columns and rows, with 36 between the eyes
_BROWS_TO_LIP = np.s_[20:84]  # rows of the fine grid
_SMOOTH = (15, 15)  # points of the fine grid, or 2 cm: shading that is broader than this isn't detail


def _logs(skin: Skin, light: np.ndarray, floor: float) -> np.ndarray:
    relative = cv2.transform(light, np.column_stack([np.diag(1 / skin.mean_colour), [floor] * 3]))
    return cv2.transform(cv2.log(relative), _OPPONENT)


def _halved(logs: np.ndarray, visible: np.ndarray, normals: np.ndarray, columns: slice) -> np.ndarray:
    """(2, CHANNELS, rows, columns). The halves overlap on the nose."""
    light, red, blue, across, up = (plane * visible for plane in (*cv2.split(logs), *cv2.split(normals)[:2]))
    planes = cv2.merge([light, red, blue, visible, across, up, 2 * light * across, 2 * light * up])
    right = cv2.transform(cv2.flip(planes, 1)[:, columns], _MIRROR)
    return np.stack([planes[:, columns], right]).transpose(0, 3, 1, 2)


def halves(person: Person) -> np.ndarray:
    """The whole face, 64 by 32."""
    skin = person.skin
    return _halved(_logs(skin, skin.texture, _FLOOR), skin.visible, skin.normals, np.s_[:32])


def fine_halves(person: Person) -> np.ndarray:
    """The whole face, 96 by 48."""
    skin = person.skin
    light, visible, normals = (cv2.resize(grid, _MIDDLING) for grid in (skin.finest, skin.visible, skin.normals))
    return _halved(_logs(skin, light, _LOW_FLOOR), visible, normals, np.s_[:48])


def detail_halves(person: Person) -> np.ndarray:
    """Eyes and nose, 64 by 48, without broad shading: catchlights, highlights and the edges of shadows are left."""
    skin = person.skin
    logs = _logs(skin, skin.finest[_BROWS_TO_LIP], _LOW_FLOOR)
    visible, normals = (fine(grid)[_BROWS_TO_LIP] for grid in (skin.visible, skin.normals))
    weights = cv2.merge([visible + 1e-3] * 3)
    broad = cv2.blur(logs * weights, _SMOOTH) / cv2.blur(weights, _SMOOTH)
    return _halved(2 * (logs - broad), visible, normals, np.s_[12:60])


def turns(person: Person) -> np.ndarray:
    """(2, 9): the head's rotation and that of its mirror image, as 0 for a head that faces the camera."""
    rotation, flip = person.skin.rotation, np.diag([-1, 1, 1])
    return (np.array([rotation, flip @ rotation @ flip]) - np.eye(3)).reshape(2, 9).astype(np.float32)


def tint(person: Person) -> np.ndarray:
    """(1, 2): the face's mean colour. It is part light and part skin, and highlights help a network to part them."""
    return tint_of(person.skin.mean_colour)[None].astype(np.float32)


# Stored networks name these, so each computes the same for good. Another way of looking gets another name.
INPUTS = {"halves": halves, "fine_halves": fine_halves, "detail_halves": detail_halves, "turns": turns, "tint": tint}
