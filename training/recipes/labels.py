"""Label the faces of the corpus with two open models, YuNet and MediaPipe's face mesh: BUILD/labels.npy."""

from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np

from lightforensics.faces.frame import Frame, reduce_around
from training.data.corpus import EYES_AND_MOUTH, LABEL, photo_paths
from training.data.labelled import labelled_photos, read_pixels
from training.workspace import Workspace

_CHUNK = 200  # photos
_LEAST_SCORE = 0.3  # YuNet's doubtful finds are kept, so that they aren't taught as backgrounds
_MESHED_SCORE = 0.6
_MESHED_UNIT = 13  # pixels: the mesh of a smaller face is a guess
_MESH_SIDE, _MESH_UNITS = 192, 3.7  # its input, and the eye distances across that
_MESH_LOGIT = 3.0  # that it shows a face
_LARGEST_SIDE = 1280  # YuNet misses faces that fill much more than this


@dataclass(frozen=True)
class _Labellers:
    yunet: cv2.FaceDetectorYN
    mesh: cv2.dnn.Net


@cache
def _labellers(folder: Path) -> _Labellers:
    yunet = cv2.FaceDetectorYN.create(str(folder / "yunet_n_dynamic.onnx"), "", (320, 320), _LEAST_SCORE)
    return _Labellers(yunet, cv2.dnn.readNetFromTFLite(str(folder / "face_landmark.tflite")))


def _mesh(network: cv2.dnn.Net, pixels: np.ndarray, frame: Frame) -> tuple[float, np.ndarray]:
    """The logit of a face, and its 468 points as complex numbers."""
    step = frame.axis * _MESH_UNITS / _MESH_SIDE
    origin = frame.centre - 0.1j * frame.axis - step * (_MESH_SIDE - 1) / 2 * (1 + 1j)
    corners = origin + step * (_MESH_SIDE - 1) * np.array([0, 1, 1j, 1 + 1j])
    patch, placed = reduce_around(pixels, np.column_stack([corners.real, corners.imag]), abs(step))
    matrix = np.column_stack([(placed[1:3] - placed[0]).T / (_MESH_SIDE - 1), placed[0]])
    chip = cv2.warpAffine(patch, matrix, (_MESH_SIDE, _MESH_SIDE), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    network.setInput(cv2.dnn.blobFromImage(chip, 1 / 255))
    points, logit = network.forward(network.getUnconnectedOutLayersNames())
    return logit.item(), origin + step * (points.reshape(-1, 3)[:, :2] @ np.array([1, 1j]) - 0.5 - 0.5j)


def _mesh_to_landmarks(work: Workspace) -> np.ndarray:
    """(468, 68): the mixes of mesh points that best give the landmarks of the labelled groups."""
    network, meshes, landmarks = _labellers(work.data / "labellers").mesh, [], []
    for photo in labelled_photos(work.data / "groups" / "train")[::6]:
        pixels = photo.read()
        for points in photo.landmarks[photo.usable]:
            frame = Frame.of(points)
            mesh = _mesh(network, pixels, frame)[1]
            meshes.append((mesh - mesh.mean()) / frame.axis)
            landmarks.append((points @ np.array([1, 1j]) - mesh.mean()) / frame.axis)
    given, wanted = (np.vstack([np.real(x), np.imag(x)]) for x in (meshes, landmarks))
    return np.linalg.solve(given.T @ given + np.eye(given.shape[1]), given.T @ wanted)


def _label(folder: Path, paths: list[Path], mixes: np.ndarray, chunk: int) -> np.ndarray:
    labellers, rows = _labellers(folder), []
    for number in range(chunk * _CHUNK, min((chunk + 1) * _CHUNK, len(paths))):
        pixels = read_pixels(paths[number])
        zoom = min(_LARGEST_SIDE / max(pixels.shape), 1)
        small = cv2.resize(pixels[..., ::-1], None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        labellers.yunet.setInputSize((small.shape[1], small.shape[0]))
        found = labellers.yunet.detect(small)[1]
        for row in [] if found is None else found:
            five, score, logit = row[4:14].reshape(5, 2) / zoom, row[14], -np.inf
            frame = Frame.anchored(five[EYES_AND_MOUTH])
            landmarks = np.full((68, 2), np.nan)
            for _ in range(2 if score > _MESHED_SCORE and frame.unit > _MESHED_UNIT else 0):
                logit, mesh = _mesh(labellers.mesh, pixels, frame)
                points = (mesh - mesh.mean()) @ mixes + mesh.mean()
                frame = Frame.of(landmarks := np.column_stack([points.real, points.imag]))
            rows.append((number, score, row[:4] / zoom, five, landmarks if logit > _MESH_LOGIT else landmarks * np.nan))
    return np.array(rows, LABEL)


def main(work: Workspace) -> None:
    folder, paths = work.data / "labellers", photo_paths(work)
    place = work.place("labels", main, folder, paths[0].parent)
    make = partial(_label, folder, paths, _mesh_to_landmarks(work))
    np.save(work.build / "labels.npy", np.fromfile(work.rows(place, make, -(-len(paths) // _CHUNK)), LABEL))
