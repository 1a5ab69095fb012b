"""A morphable 3-D head, and its fit to 68 landmarks.

Lengths are in cm. In the head's frame and the camera's alike, x points to the image's right, y up and z to
the viewer. The face's surface is a grid of ROWS x COLUMNS points, as seen from the front.
"""

import io
from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from lightforensics.core import shipped

ROWS, COLUMNS = 64, 56
SPACING = 0.26  # cm between grid points, which puts 24 of them between the eyes
COARSE = (ROWS // 2, COLUMNS // 2)  # shading is smooth, so most estimators work on every second point
FINE = (2 * ROWS, 2 * COLUMNS)  # for catchlights, highlights and the edges of shadows
_FIT_ROUNDS = 3
_WARP_REACH = 1.2  # cm over which a landmark's misfit pulls the surface along
_Y_UP = np.array([1, -1])


def coarse(grid: np.ndarray) -> np.ndarray:
    """A (ROWS, COLUMNS, ...) grid averaged down to COARSE."""
    return cv2.resize(grid, COARSE[::-1], interpolation=cv2.INTER_AREA)


def fine(grid: np.ndarray) -> np.ndarray:
    """A (ROWS, COLUMNS, ...) grid interpolated to FINE."""
    return cv2.resize(grid, FINE[::-1], interpolation=cv2.INTER_LINEAR)


def normals_of(surface: np.ndarray) -> np.ndarray:
    """Unit normals of a grid of points (rows, columns, 3)."""
    normals = np.cross(*np.gradient(surface, axis=(0, 1)))
    return normals / np.sqrt(np.einsum("ijk,ijk->ij", normals, normals) + 1e-12)[..., None]


@dataclass(frozen=True)
class Pose:
    """A head placed in a picture by a scaled orthographic camera."""

    rotation: np.ndarray  # (3, 3), from the head's frame to the camera's
    scale: float  # pixels a cm
    origin: np.ndarray  # (2,) image point
    shape: np.ndarray  # weights of the head's modes, in standard deviations

    def project(self, points: np.ndarray) -> np.ndarray:
        """Head points (..., 3) as image points (..., 2)."""
        return points @ (self.scale * self.rotation[:2].T * _Y_UP) + self.origin

    @property
    def angles(self) -> tuple[float, float, float]:
        """Yaw (nose to the image's right), pitch (up) and roll (clockwise), in degrees."""
        up, view = self.rotation[:, 1], self.rotation[2]
        yaw, pitch, roll = np.arctan2(-view[0], view[2]), -np.arcsin(view[1]), np.arctan2(up[0], up[1])
        return float(np.degrees(yaw)), float(np.degrees(pitch)), float(np.degrees(roll))


@dataclass(frozen=True)
class Head:
    surface: np.ndarray  # (ROWS, COLUMNS, 3)
    surface_modes: np.ndarray  # (modes, ROWS, COLUMNS, 3)
    landmarks: np.ndarray  # (68, 3)
    landmark_modes: np.ndarray  # (modes, 68, 3)
    landmark_errors: np.ndarray  # (68,) typical misfit
    face: np.ndarray  # (ROWS, COLUMNS) bool: forehead to chin
    skin: np.ndarray  # COARSE bool: the face without eyes, brows and mouth. Its True cells are the skin points
    lamps: np.ndarray  # (lamps, 3) unit vectors, evenly spread
    unshadowed: np.ndarray  # (skin points, lamps) 0 to 1: how much of each lamp the head itself lets through
    albedo: np.ndarray  # (skin points,) typical, with a mean of 1
    scatter: np.ndarray  # (skin points,) how far real faces stray from the model there, relative to their mean

    def fit(self, points: np.ndarray) -> Pose:
        """The pose and shape whose landmarks fall nearest to the image `points` (68, 2)."""
        weights = 1 / self.landmark_errors[:, None]
        share = weights[:, 0] ** 2 / (weights**2).sum()
        centre = share @ points
        seen = (points - centre) * _Y_UP
        mean = self.landmarks - share @ self.landmarks
        modes = self.landmark_modes - (share @ self.landmark_modes)[:, None]
        shape = np.zeros(len(modes))
        for _ in range(_FIT_ROUNDS):
            model = (mean + np.tensordot(shape, modes, 1)) * weights
            left, _, right = np.linalg.svd(np.linalg.solve(model.T @ model, model.T @ (seen * weights)).T, False)
            view = left @ right
            flat = model @ view.T
            scale = float((flat * seen * weights).sum() / (flat**2).sum())
            design = (modes @ view.T * weights).reshape(len(modes), -1)
            misfit = ((seen / scale - mean @ view.T) * weights).ravel()
            shape = np.linalg.solve(design @ design.T + np.eye(len(modes)), design @ misfit)
        origin = centre - scale * (view @ (share @ self.shaped_landmarks(shape))) * _Y_UP
        return Pose(np.vstack([view, np.cross(*view)]), scale, origin, shape)

    def shaped_landmarks(self, shape: np.ndarray) -> np.ndarray:
        return self.landmarks + np.tensordot(shape, self.landmark_modes, 1)

    def eye_distance(self, shape: np.ndarray) -> float:
        """In cm."""
        return float(np.linalg.norm(np.subtract(*self.shaped_landmarks(shape)[36:48].reshape(2, 6, 3).mean(1))))

    def shaped_surface(self, shape: np.ndarray) -> np.ndarray:
        return self.surface + np.tensordot(shape.astype(np.float32), self.surface_modes, 1)

    def pull(self, misfit: np.ndarray) -> np.ndarray:
        """The landmarks' `misfit` (68, 2) spread smoothly over the grid, so that features land where they are."""
        return (self._warp @ misfit.astype(np.float32)).reshape(ROWS, COLUMNS, 2)

    @cached_property
    def _warp(self) -> np.ndarray:
        """Gaussian-process interpolation from the landmarks to the grid."""
        marks = self.landmarks[:, :2].astype(np.float32)

        def kernel(points: np.ndarray) -> np.ndarray:
            squared = (points**2).sum(1)[:, None] - 2 * points @ marks.T + (marks**2).sum(1)
            return np.exp(-np.minimum(squared / (2 * _WARP_REACH**2), 30))

        noise = np.diag(0.3 * (self.landmark_errors / self.landmark_errors.min()) ** 2)
        return kernel(self.surface.reshape(-1, 3)[:, :2]) @ np.linalg.inv(kernel(marks) + noise).astype(np.float32)


@cache
def head() -> Head:
    """The shipped head."""
    arrays = shipped.load(shipped.HEAD, lambda data: dict(np.load(io.BytesIO(data))))
    return Head(**{name: array if array.dtype == bool else array.astype(np.float32) for name, array in arrays.items()})


@cache
def mirror_order() -> np.ndarray:
    """For each skin point, the one on the other side of the face."""
    skin = head().skin
    return (np.cumsum(skin).reshape(COARSE) - 1)[:, ::-1][skin]
